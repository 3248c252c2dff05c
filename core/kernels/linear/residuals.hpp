// What is left of two variables after regression on a conditioning set.
#pragma once

#include <algorithm>
#include <numeric>

#include "linear/cholesky.hpp"

// A variable as numbers: a continuous one is its own column, a categorical one its indicators.
struct LinearVariable {
    int first, width;
    int curves;  // more columns after those, which let a regression on it bend
    Set gaps;    // the rows in which it is missing
};

struct LinearData {
    size_t rows;
    Matrix correlations;
    const double* scores;  // the columns, centred, of length 1, and 0 in gaps; only if any has gaps
    std::vector<LinearVariable> variables;
};

class Residuals {
public:
    int64_t rows = 0;  // those complete in the last call's variables

    explicit Residuals(const LinearData& data) : data(data) {}

    int64_t rank() const { return regression.rank(); }

    // The covariances among x's columns and then y's. Sets come depth first, so the regression
    // on the last one's prefix is kept.
    Matrix of(int x, int y, const Set& given, bool curved = false) {
        rows = data.rows;
        if (data.scores && find_gaps(x, y, given)) return of_complete_rows(x, y, given, curved);
        if (x != first || y != second) {
            columns.clear(), prefix.clear();
            list(first = x, false), list(second = y, false);
            regression.start(data.correlations, columns);
        }
        size_t shared = std::ranges::mismatch(prefix, given).in1 - prefix.begin();
        if (shared < prefix.size()) regression.shrink_to(ranks[shared]);
        prefix.resize(shared), ranks.resize(shared);
        for (size_t i = shared; i < given.size(); ++i) {
            prefix.push_back(given[i]), ranks.push_back(regression.rank());
            const LinearVariable& z = data.variables[given[i]];
            for (int c = 0; c < z.width + curved * z.curves; ++c) regression.add(z.first + c);
        }
        return regression.residual();
    }

private:
    const LinearData& data;
    Regression regression;
    int first = -1, second = -1;
    Set prefix, columns, gaps, merged;
    std::vector<size_t> ranks;  // before each variable of the prefix
    std::vector<double> left_out, sums, local;

    void list(int variable, bool curved) {
        const LinearVariable& v = data.variables[variable];
        for (int c = 0; c < v.width + curved * v.curves; ++c) columns.push_back(v.first + c);
    }

    bool find_gaps(int x, int y, const Set& given) {
        gaps = data.variables[x].gaps;
        auto add = [&](int variable) {
            merged.clear();
            std::ranges::set_union(gaps, data.variables[variable].gaps, std::back_inserter(merged));
            gaps.swap(merged);
        };
        add(y), std::ranges::for_each(given, add);
        return !gaps.empty();
    }

    // Takes the rows with gaps out of the correlations: they are usually the fewer.
    Matrix of_complete_rows(int x, int y, const Set& given, bool curved) {
        columns.clear(), first = -1, rows -= gaps.size();
        list(x, false), list(y, false);
        Set targets(columns.size());
        std::iota(targets.begin(), targets.end(), 0);
        for (int z : given) list(z, curved);
        const size_t n = columns.size(), m = gaps.size();
        left_out.resize(n * m), sums.resize(n), local.resize(n * n);
        for (size_t i = 0; i < n; ++i) {
            double* a = &left_out[i * m];
            for (size_t r = 0; r < m; ++r) a[r] = data.scores[columns[i] * data.rows + gaps[r]];
            sums[i] = std::reduce(a, a + m);
            for (size_t j = 0; j <= i; ++j)
                local[i * n + j] = local[j * n + i] =
                    data.correlations(columns[i], columns[j]) -
                    std::transform_reduce(a, a + m, &left_out[j * m], 0.0) -
                    sums[i] * sums[j] / std::max<int64_t>(rows, 1);
        }
        regression.start({local.data(), n}, targets);
        for (size_t c = targets.size(); c < n; ++c) regression.add(c);
        return regression.residual();
    }
};
