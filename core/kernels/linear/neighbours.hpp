// A regression's residual variance with one regressor more or fewer, for all choices at once.
#pragma once

#include "base/vectors.hpp"
#include "linear/cholesky.hpp"

class NeighbouringFits {
public:
    explicit NeighbouringFits(Matrix covariances) : matrix(covariances) {}

    // Extends the Cholesky factor of the regressors by a row for each addition.
    FOR_EACH_CPU void with_each(int target, const Set& regressors, const Set& additions,
                                std::vector<double>& out) {
        factorise(target, regressors, additions);
        const size_t k = regressors.size(), count = additions.size();
        out.resize(count);
        const double left = variances[k];
        const double* variance = &variances[k + 1];
        const double* covariance = &with_target[k + 1];
#pragma omp simd
        for (size_t i = 0; i < count; ++i) {
            const double explained = covariance[i] * covariance[i] / variance[i];
            out[i] = left - (variance[i] < Regression::tolerance ? 0 : explained);
        }
    }

    // A regressor explains β² / its diagonal entry in the inverse. False if some are collinear.
    FOR_EACH_CPU bool without_each(int target, const Set& regressors, std::vector<double>& out) {
        if (!factorise(target, regressors, {})) return false;
        const size_t k = regressors.size();
        out.resize(k);
        inverse.resize(k);
        for (size_t i = 0; i < k; ++i) {
            std::fill(inverse.begin(), inverse.end(), 0);  // becomes column i of the inverse factor
            inverse[i] = 1;
            double beta = 0, precision = 0;
            for (size_t j = i; j < k; ++j) {
                const double* loading = &loadings[j * stride];
                const double entry = inverse[j] * scales[j];
                for (size_t l = j + 1; l < k; ++l) inverse[l] -= entry * loading[l];
                beta += entry * loading[k];
                precision += entry * entry;
            }
            out[i] = variances[k] + beta * beta / precision;
        }
        return true;
    }

private:
    static constexpr size_t lanes = 8;  // rows are padded to whole vectors
    Matrix matrix;
    Set columns;  // the regressors, the target, and the additions
    size_t stride = 0;
    std::vector<double> loadings;                // the transposed factor: a row for each regressor
    std::vector<double> variances, with_target;  // of each column, given the regressors
    std::vector<double> scales, inverse;

    void gather(int row, double* to) const {
        const double* from = matrix.values + row * matrix.size;
        for (size_t c = 0; c < stride; ++c) to[c] = from[columns[c]];
    }

    // Returns whether the regressors have full rank.
    bool factorise(int target, const Set& regressors, const Set& additions) {
        const size_t k = regressors.size();
        columns = regressors;
        columns.push_back(target);
        columns.insert(columns.end(), additions.begin(), additions.end());
        stride = (columns.size() + lanes - 1) / lanes * lanes;
        columns.resize(stride, target);
        loadings.resize(k * stride);
        scales.resize(k);
        variances.resize(stride);
        with_target.resize(stride);
        for (size_t c = 0; c < stride; ++c) variances[c] = matrix(columns[c], columns[c]);
        gather(target, with_target.data());
        for (size_t j = 0; j < k; ++j) {
            double* row = &loadings[j * stride];
            gather(regressors[j], row);
            for (const double* above = loadings.data(); above < row; above += stride) {
                add_scaled(row, -above[j], above, stride);
            }
            const double scale = row[j] < Regression::tolerance ? 0 : 1 / std::sqrt(row[j]);
            const double of_target = row[k] * scale;
            scales[j] = scale;
#pragma omp simd
            for (size_t c = 0; c < stride; ++c) {
                row[c] *= scale;
                variances[c] -= row[c] * row[c];
                with_target[c] -= of_target * row[c];
            }
        }
        return std::ranges::count(scales, 0) == 0;
    }
};
