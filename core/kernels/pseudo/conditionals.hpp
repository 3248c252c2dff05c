// The pseudo-likelihood of a log-linear model: each variable's distribution given the others.
//
// A feature is a product of columns of the design. Features are multiplied out a chunk of rows at
// a time, and never stored.
#pragma once

#include <array>
#include <memory>

#include "base/vectors.hpp"
#include "pseudo/design.hpp"

// One variable's conditional, under a set of features. The field of one of its columns is the sum
// of weight × context over that column's terms. A level's probability is proportional to
// exp(Σ field × basis), and a number's density to exp(field × x + square's weight × x²).
class Conditional {
public:
    // A feature that involves the variable: one of its own columns, times some of the others'.
    struct Term {
        int feature;
        int own_column;
        Set context;
    };
    std::vector<Term> terms;
    int square = -1;           // the feature x², if x is continuous
    std::vector<double> sums;  // what `accumulate` found for each term, and then for the square
    double loss = 0;

    Conditional(const Design& design, int variable)
        : design(design), own(design.variables[variable]) {}

    // About how many multiplications a pass takes.
    size_t work() const {
        constexpr size_t softmax_work = 40;  // for each column
        return rows * (terms.size() + softmax_work * own.width);
    }

    // Call this once the terms are in. `patterns` is kept for as long as the blanket stays.
    void prepare(std::shared_ptr<const Patterns>& cached) {
        Set used, blanket;
        for (const Term& term : terms) {
            used.insert(used.end(), term.context.begin(), term.context.end());
        }
        std::ranges::sort(used);
        used.erase(std::unique(used.begin(), used.end()), used.end());
        for (int column : used) {
            const bool is_ones = size_t(column) >= design.owner.size();
            if (is_ones) continue;
            const int owner = design.owner[column];
            if (blanket.empty() || blanket.back() != owner) blanket.push_back(owner);
        }
        if (!cached || cached->blanket != blanket) {
            cached = std::make_shared<Patterns>(design, own, blanket);
        }
        patterns = cached;
        rows = design.rows;
        shares = design.shares;
        values = design.values;
        observed = design.column(own.first);
        if (patterns->of_row.empty()) return;

        for (int column : used) {
            for (int32_t row : patterns->example) merged.push_back(design.column(column)[row]);
        }
        for (Term& term : terms) {
            for (int& column : term.context) {
                column = std::ranges::lower_bound(used, column) - used.begin();
            }
        }
        rows = patterns->example.size();
        shares = patterns->shares.data();
        values = merged.data();
        observed = patterns->averages.data();
    }

    // The loss, and each term's gradient or else its second derivative.
    FOR_EACH_CPU void accumulate(const double* weights, bool hessian) {
        sums.assign(terms.size() + 1, 0);
        loss = 0;
        for (Chunk chunk(own); chunk.advance(rows);) {
            predict(chunk, weights);
            const size_t n = chunk.size;
            if (square >= 0) sums.back() += square_derivative(chunk, hessian);
            for (int c = 0; c < own.width; ++c) {
                for (size_t r = 0; r < n; ++r) {
                    double error = chunk.mean[c][r] - observed[c * rows + chunk.start + r];
                    chunk.field[c][r] =
                        shares[chunk.start + r] * (hessian ? chunk.variance[c][r] : error);
                }
            }
            for (size_t t = 0; t < terms.size(); ++t) {
                const double* x = context(terms[t], chunk);
                if (hessian) x = multiply(chunk.product.data(), x, x, n);
                sums[t] += dot(x, chunk.field[terms[t].own_column].data(), n);
            }
        }
    }

    // Each row's share times its columns' expected less observed values, laid out as the design.
    FOR_EACH_CPU void residuals(const double* weights, float* out) {
        std::vector<double> means(own.width * rows);
        for (Chunk chunk(own); chunk.advance(rows);) {
            predict(chunk, weights);
            for (int c = 0; c < own.width; ++c) {
                std::copy_n(chunk.mean[c].data(), chunk.size, &means[c * rows + chunk.start]);
            }
        }
        const auto& of_row = patterns->of_row;
        for (int c = 0; c < own.width; ++c) {
            const double* mean = &means[c * rows];
            const double* value = design.column(own.first + c);
            float* residual = out + (own.first + c) * design.rows;
            for (size_t r = 0; r < design.rows; ++r) {
                const size_t pattern = of_row.empty() ? r : of_row[r];
                residual[r] = design.shares[r] * (mean[pattern] - value[r]);
            }
        }
    }

private:
    static constexpr size_t rows_per_chunk = 256;  // few enough to stay in the fastest cache

    struct Chunk {
        struct alignas(64) Line : std::array<double, rows_per_chunk> {
            Line() {}  // left uninitialised
        };
        size_t start = 0, size = 0;
        std::vector<Line> field, mean, variance;  // by column
        std::vector<Line> odds;                   // by level: its log odds, and then its odds
        Line product, largest, total;

        explicit Chunk(const DesignVariable& own)
            : field(own.width), mean(own.width), variance(own.width), odds(own.levels) {}

        bool advance(size_t rows) {
            start += size;
            size = std::min(product.size(), rows - start);
            return size > 0;
        }
    };

    const Design& design;
    const DesignVariable& own;
    std::shared_ptr<const Patterns> patterns;
    std::vector<double> merged;  // the blanket's columns, a row for each pattern
    size_t rows = 0;
    const double *values = nullptr, *observed = nullptr, *shares = nullptr;

    const double* context(const Term& term, Chunk& chunk) const {
        const double* so_far = values + term.context[0] * rows + chunk.start;
        for (size_t i = 1; i < term.context.size(); ++i) {
            so_far = multiply(chunk.product.data(), so_far,
                              values + term.context[i] * rows + chunk.start, chunk.size);
        }
        return so_far;
    }

    // Fills in the mean and variance of each own column, and adds to the loss.
    void predict(Chunk& chunk, const double* weights) {
        for (auto& line : chunk.field) std::fill_n(line.data(), chunk.size, 0);
        for (const Term& term : terms) {
            const double weight = weights[term.feature];
            if (!weight) continue;
            add_scaled(chunk.field[term.own_column].data(), weight, context(term, chunk),
                       chunk.size);
        }
        if (own.levels) {
            softmax(chunk);
        } else {
            normal(chunk, weights[square]);
        }
        // A row's loss is the log of the normalising constant, less Σ field × observed.
        for (int c = 0; c < own.width; ++c) {
            for (size_t r = 0; r < chunk.size; ++r) {
                chunk.total[r] -= chunk.field[c][r] * observed[c * rows + chunk.start + r];
            }
        }
        loss += dot(shares + chunk.start, chunk.total.data(), chunk.size);
    }

    // Both of these leave the log of the normalising constant in `total`.
    void softmax(Chunk& chunk) const {
        const size_t n = chunk.size;
        std::fill_n(chunk.largest.data(), n, -HUGE_VAL);
        std::fill_n(chunk.total.data(), n, 0);
        for (int k = 0; k < own.levels; ++k) {
            double* odds = chunk.odds[k].data();
            std::fill_n(odds, n, 0);
            for (int c = 0; c < own.width; ++c) {
                add_scaled(odds, own.basis[k * own.width + c], chunk.field[c].data(), n);
            }
            for (size_t r = 0; r < n; ++r) chunk.largest[r] = std::max(chunk.largest[r], odds[r]);
        }
        for (auto& odds : chunk.odds) {
#pragma omp simd
            for (size_t r = 0; r < n; ++r) {
                odds[r] = vector_exp(odds[r] - chunk.largest[r]);
                chunk.total[r] += odds[r];
            }
        }
        for (int c = 0; c < own.width; ++c) {
            double* mean = chunk.mean[c].data();
            double* variance = chunk.variance[c].data();
            std::fill_n(mean, n, 0);
            std::fill_n(variance, n, 0);
            for (int k = 0; k < own.levels; ++k) {
                double value = own.basis[k * own.width + c];
                add_scaled(mean, value, chunk.odds[k].data(), n);
                add_scaled(variance, value * value, chunk.odds[k].data(), n);
            }
#pragma omp simd
            for (size_t r = 0; r < n; ++r) {
                double scale = 1 / chunk.total[r];
                mean[r] *= scale;
                variance[r] = variance[r] * scale - mean[r] * mean[r];
            }
        }
#pragma omp simd
        for (size_t r = 0; r < n; ++r) {
            chunk.total[r] = chunk.largest[r] + vector_log(chunk.total[r]);
        }
    }

    void normal(Chunk& chunk, double square_weight) const {
        const double variance = -0.5 / square_weight;
        const double constant = 0.5 * std::log(2 * std::numbers::pi * variance);
        for (size_t r = 0; r < chunk.size; ++r) {
            const double field = chunk.field[0][r];
            const double x = observed[chunk.start + r];
            chunk.mean[0][r] = variance * field;
            chunk.variance[0][r] = variance;
            chunk.total[r] = constant + 0.5 * variance * field * field - square_weight * x * x;
        }
    }

    // By the square's weight: the gradient is E[x²] - x², and the second derivative Var[x²].
    double square_derivative(const Chunk& chunk, bool hessian) const {
        double sum = 0;
        for (size_t r = 0; r < chunk.size; ++r) {
            const double mean = chunk.mean[0][r];
            const double variance = chunk.variance[0][r];
            const double x = observed[chunk.start + r];
            const double derivative = hessian ? 2 * variance * (variance + 2 * mean * mean)
                                              : variance + mean * mean - x * x;
            sum += shares[chunk.start + r] * derivative;
        }
        return sum;
    }
};
