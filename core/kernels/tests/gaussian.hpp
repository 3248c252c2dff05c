// Fisher's z test of a partial correlation r: z = atanh(r) √(rows - regressors - 3).
#pragma once

#include <limits>

#include "linear/residuals.hpp"
#include "tests/outcome.hpp"

class GaussianTester {
public:
    explicit GaussianTester(const LinearData& data) : residuals(data) {}

    int levels(int) const { return 0; }
    double most_strata(int, int, size_t) const { return std::numeric_limits<double>::infinity(); }
    bool anticipate(int, int, const Set&, const Set&, size_t) { return false; }

    Outcome test(int x, int y, const Set& given) {
        Matrix covariances = residuals.of(x, y, given);
        int64_t df = residuals.rows - residuals.rank() - 3;
        if (df < 1 || std::min(covariances(0, 0), covariances(1, 1)) < Regression::tolerance) {
            return {};
        }
        double r = covariances(0, 1) / std::sqrt(covariances(0, 0) * covariances(1, 1));
        r = std::clamp(r, -largest_correlation, largest_correlation);
        const double effective_df = df / residuals.inflation(x, y);
        const double z = 0.5 * std::log((1 + r) / (1 - r)) * std::sqrt(effective_df);
        return {z, df, residuals.rows, true};
    }

private:
    static constexpr double largest_correlation = 1 - 1e-12;  // keeps z finite
    Residuals residuals;
};
