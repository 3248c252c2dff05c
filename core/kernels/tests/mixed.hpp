// A likelihood-ratio test for any mix of kinds: G² if all its variables are categorical, and else
// Wilks's test on indicators and numbers, with Bartlett's correction.
#pragma once

#include "linear/residuals.hpp"
#include "tests/contingency.hpp"

class MixedTester {
public:
    MixedTester(const ContingencyTester& counting, const LinearData& data)
        : counting(counting), data(data), residuals(data) {}

    int levels(int variable) const { return std::max(counting.levels(variable), 1); }
    double most_strata(int x, int y, size_t size) const { return counting.most_strata(x, y, size); }
    bool anticipate(int, int, const Set&, const Set&, size_t) { return false; }

    Outcome test(int x, int y, const Set& given) {
        auto is_categorical = [&](int variable) { return counting.levels(variable) > 0; };
        const bool both_categorical = is_categorical(x) && is_categorical(y);
        if (both_categorical && std::ranges::all_of(given, is_categorical)) {
            return counting.test(x, y, given);
        }
        // A level's chance is never linear in a number. Two such misfits would look dependent.
        Matrix covariances = residuals.of(x, y, given, both_categorical);

        // Wilks's ratio is the determinant of what x leaves of y, over that of y.
        const size_t x_width = data.variables[x].width;
        alone.start(covariances, {});
        beside_x.start(covariances, {});
        for (size_t c = 0; c < x_width; ++c) beside_x.add(c);
        const int64_t x_rank = beside_x.rank();
        double log_ratio = 0;
        for (size_t c = x_width; c < covariances.size; ++c) {
            const double variance = alone.add(c);
            if (!variance) continue;
            const double variance_beside_x = std::max(beside_x.add(c), least_variance);
            log_ratio += std::log(variance / variance_beside_x);
        }
        const int64_t y_rank = alone.rank();
        const int64_t residual_df = residuals.rows - residuals.rank() - 1;
        if (residual_df <= x_rank + y_rank) return {};
        // Bartlett: this multiple of -log(Wilks's ratio) is χ² on x_rank × y_rank degrees.
        double statistic = (residual_df - (x_rank + y_rank + 1) / 2.0) * log_ratio;
        statistic /= residuals.inflation(x, y);
        return {std::max(statistic, 0.0), x_rank * y_rank, residuals.rows};
    }

private:
    // Stands in for 0 where x determines a column of y. It is far below any variance that counts.
    static constexpr double least_variance = 1e-3 * Regression::tolerance;
    ContingencyTester counting;
    const LinearData& data;
    Residuals residuals;
    Regression alone, beside_x;
};
