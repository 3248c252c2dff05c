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
        for (Count n = 0; n < few; ++n) table[n + 1] = table[n] + std::log(a + n);
        offset = table[few] - stirling(a + few);
    }

    double operator()(Count n) const { return n <= few ? table[n] : offset + stirling(a + n); }

private:
    static constexpr Count few = 30;
    double a, offset;
    std::array<double, few + 1> table{};

    static double stirling(double x) {  // without its constant, which cancels
        const double u = 1 / x;
        return (x - 0.5) * std::log(x) - x + u * (1. / 12 - u * u * (1. / 360 - u * u / 1260));
    }
};

// Several priors, equally likely. One of them holds for the whole table.
class DirichletMixture {
public:
    DirichletMixture(const PseudoCounts& priors, double shares) : logs(priors.size()) {
        for (const auto& prior : priors) {
            for (double count : prior) terms.emplace_back(count / shares);
            terms.emplace_back(std::reduce(prior.begin(), prior.end()) / shares);
        }
    }

    void add(std::span<const Count> cells, Count size) {
        const LogRising* term = terms.data();
        for (double& log : logs) {
            double row = 0;
            for (Count n : cells) row += (*term++)(n);
            log += row - (*term++)(size);
        }
    }

    double take_log_evidence() {
        const double largest = std::ranges::max(logs);
        double sum = 0;
        for (double& log : logs) sum += std::exp(log - largest), log = 0;
        return largest + std::log(sum / logs.size());
    }

private:
    std::vector<LogRising> terms;
    std::vector<double> logs;
};
