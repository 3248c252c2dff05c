// Fisher's z test of a partial correlation.
#pragma once

#include <algorithm>
#include <limits>

#include "cholesky.hpp"

struct GaussianData {
    size_t rows;
    Matrix correlations;
};

class GaussianTester {
public:
    explicit GaussianTester(const GaussianData& data) : data(data) {}

    int levels(int) const { return 0; }
    double most_strata(int, int, size_t) const { return std::numeric_limits<double>::infinity(); }

    Outcome test(int x, int y, const Set& given) {
        if (x != first || y != second) {
            regression.start(data.correlations, {first = x, second = y});
            prefix.clear();
        }
        size_t shared = std::ranges::mismatch(prefix, given).in1 - prefix.begin();
        if (shared < prefix.size()) regression.shrink_to(ranks[shared]);
        prefix.resize(shared), ranks.resize(shared);
        for (size_t i = shared; i < given.size(); ++i) {
            prefix.push_back(given[i]), ranks.push_back(regression.rank());
            regression.add(given[i]);
        }
        return fisher_z(regression.residual(), data.rows, regression.rank());
    }

private:
    const GaussianData& data;
    Regression regression;
    int first = -1, second = -1;
    Set prefix;
    std::vector<size_t> ranks;  // before each variable of the prefix

    static Outcome fisher_z(Matrix residual, int64_t rows, int64_t rank) {
        int64_t df = rows - rank - 3;
        if (df < 1 || std::min(residual(0, 0), residual(1, 1)) < Regression::tolerance) return {};
        double r = residual(0, 1) / std::sqrt(residual(0, 0) * residual(1, 1));
        r = std::clamp(r, -1 + 1e-12, 1 - 1e-12);
        return {0.5 * std::log((1 + r) / (1 - r)) * std::sqrt(double(df)), df, rows, true};
    }
};
