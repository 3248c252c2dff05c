// A Cholesky factor that grows and shrinks by one column: regression along a depth-first walk.
#pragma once

#include <cmath>
#include <vector>

#include "base/set.hpp"

// A square matrix of correlations, or of covariances on about that scale.
struct Matrix {
    const double* values = nullptr;
    size_t size = 0;

    double operator()(size_t i, size_t j) const { return values[i * size + j]; }
};

// Follows the covariances that remain among some target columns, as regressors come and go.
// With S the covariances, R the regressors, T the targets and L L' = S[R, R], those are
// S[T, T] - B' B, where B = inverse(L) S[R, T]. A new regressor adds a row to L and one to B.
class Regression {
public:
    // A column with less variance left than this is a linear function of the regressors.
    static constexpr double tolerance = 1e-9;

    void start(Matrix covariances, const Set& target_columns) {
        matrix = covariances;
        targets = target_columns;
        n = targets.size();
        regressors.clear();
        reserve(0);
        for (size_t i = 0; i < n; ++i) {
            for (size_t j = 0; j < n; ++j) residuals[i * n + j] = matrix(targets[i], targets[j]);
        }
    }

    size_t rank() const { return regressors.size(); }
    void shrink_to(size_t rank) { regressors.resize(rank); }
    Matrix residual() const { return {residuals.data() + rank() * n * n, n}; }

    // Adds a regressor, unless the others determine it. Returns the variance that it adds.
    double add(int column) {
        const size_t k = rank();
        if (k >= capacity) reserve(k + 1);
        double* row = &factor[k * (k + 1) / 2];  // the diagonal is stored as its inverse
        double variance = matrix(column, column);
        for (size_t i = 0; i < k; ++i) {
            const double* above = &factor[i * (i + 1) / 2];
            double covariance = matrix(regressors[i], column);
            for (size_t j = 0; j < i; ++j) covariance -= above[j] * row[j];
            row[i] = covariance * above[i];
            variance -= row[i] * row[i];
        }
        if (variance < tolerance) return 0;
        row[k] = 1 / std::sqrt(variance);

        double* loading = loadings.data() + k * n;
        for (size_t t = 0; t < n; ++t) {
            double covariance = matrix(targets[t], column);
            for (size_t j = 0; j < k; ++j) covariance -= loadings[j * n + t] * row[j];
            loading[t] = covariance * row[k];
        }
        const double* before = residuals.data() + k * n * n;
        double* after = residuals.data() + (k + 1) * n * n;
        for (size_t i = 0; i < n; ++i) {
            for (size_t j = 0; j < n; ++j) {
                after[i * n + j] = before[i * n + j] - loading[i] * loading[j];
            }
        }
        regressors.push_back(column);
        return variance;
    }

    // Σ β² × variances[column] over the regressors, where β are the target's coefficients, which
    // solve L' β = B. It is what independent errors in the regressors add to the target's residual.
    double propagated(size_t target, const double* variances) {
        coefficients.resize(rank());
        double total = 0;
        for (size_t k = rank(); k-- > 0;) {
            double rest = loadings[k * n + target];
            for (size_t j = k + 1; j < rank(); ++j) {
                rest -= factor[j * (j + 1) / 2 + k] * coefficients[j];
            }
            coefficients[k] = rest * factor[k * (k + 1) / 2 + k];
            total += coefficients[k] * coefficients[k] * variances[regressors[k]];
        }
        return total;
    }

private:
    Matrix matrix;
    Set targets, regressors;
    size_t n = 0, capacity = 0;
    std::vector<double> factor;     // L, as a packed lower triangle
    std::vector<double> loadings;   // B
    std::vector<double> residuals;  // an n × n matrix for each rank
    std::vector<double> coefficients;

    void reserve(size_t rank) {
        capacity = rank;
        factor.resize(std::max(factor.size(), rank * (rank + 1) / 2));
        loadings.resize(std::max(loadings.size(), rank * n));
        residuals.resize(std::max(residuals.size(), (rank + 1) * n * n));
    }
};
