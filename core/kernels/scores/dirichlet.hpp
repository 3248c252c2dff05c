// The probability of a table of counts, when each of its rows has a Dirichlet prior.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "counting/popcount.hpp"

using PseudoCounts = std::vector<std::vector<double>>;  // for each prior, for each level

// log Γ(a + n) - log Γ(a), for one a and many n.
class LogRising {
public:
    explicit LogRising(double a) : a(a) {
        for (Count n = 0; n < tabulated; ++n) table[n + 1] = table[n] + std::log(a + n);
        offset = table[tabulated] - stirling(a + tabulated);
    }

    double operator()(Count n) const {
        return n <= tabulated ? table[n] : offset + stirling(a + n);
    }

    // For a sum of weights, which need not be whole. Γ(x + 1) = x Γ(x) lifts a small one to where
    // the series is exact.
    double operator()(double n) const {
        if (n <= tabulated && n == std::floor(n)) return table[Count(n)];
        double lift = 0;
        for (; n < tabulated; ++n) lift += std::log(a + n);
        return offset + stirling(a + n) - lift;
    }

private:
    static constexpr Count tabulated = 30;  // from here on, Stirling's series is as exact
    double a, offset;
    std::array<double, tabulated + 1> table{};

    // log Γ(x), without its constant, which cancels.
    static double stirling(double x) {
        const double u = 1 / x;
        return (x - 0.5) * std::log(x) - x + u * (1. / 12 - u * u * (1. / 360 - u * u / 1260));
    }
};

// Several priors, equally likely. One of them holds for the whole table.
// Under pseudo-counts a, a row of counts n has probability
// Γ(Σ a) / Γ(Σ a + Σ n) × Π Γ(a + n) / Γ(a).
class DirichletMixture {
public:
    DirichletMixture(const PseudoCounts& priors, double divisor) : log_evidences(priors.size()) {
        for (const auto& prior : priors) {
            for (double count : prior) terms.emplace_back(count / divisor);
            terms.emplace_back(std::reduce(prior.begin(), prior.end()) / divisor);
        }
    }

    template <class Number>
    void add(std::span<const Number> cells, Number size) {
        const LogRising* term = terms.data();
        for (double& log_evidence : log_evidences) {
            double row = 0;
            for (size_t level = 0; level < cells.size(); ++level) row += term[level](cells[level]);
            log_evidence += row - term[cells.size()](size);
            term += cells.size() + 1;
        }
    }

    // The log of the mean evidence for the rows added. The next row starts a new table.
    double take_log_evidence() {
        const double largest = std::ranges::max(log_evidences);
        double sum = 0;
        for (double log_evidence : log_evidences) sum += std::exp(log_evidence - largest);
        std::ranges::fill(log_evidences, 0);
        return largest + std::log(sum / log_evidences.size());
    }

private:
    std::vector<LogRising> terms;  // for each prior: one for each level, then one for their sum
    std::vector<double> log_evidences;
};
