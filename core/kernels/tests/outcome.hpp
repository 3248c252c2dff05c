// The result of one test, and its p-value as a logarithm: p itself underflows.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "base/set.hpp"

// log P(|Z| > z) for a standard normal Z.
inline double log_normal_tails(double z) {
    double t = std::abs(z) / std::numbers::sqrt2;
    if (t < 25) return std::log(std::erfc(t));
    double u = 1 / (2 * t * t);  // erfc underflows, and its asymptotic series is exact enough
    return -t * t + std::log((1 - u * (1 - 3 * u * (1 - 5 * u))) * std::numbers::inv_sqrtpi / t);
}

// log Γ(df / 2). Tabulated, since lgamma is slow and writes to a global.
inline double log_gamma_of_half(int64_t df) {
    static const std::vector<double> table = [] {
        std::vector<double> values(4096);
        for (size_t i = 1; i < values.size(); ++i) values[i] = std::lgamma(i / 2.0);
        return values;
    }();
    if (df < int64_t(table.size())) return table[df];
    double a = df / 2.0;  // Stirling's series
    return (a - 0.5) * std::log(a) - a + 0.5 * std::log(2 * std::numbers::pi) + 1 / (12 * a);
}

// log P(χ² > statistic), which is the incomplete gamma ratio Q(a, x).
inline double log_chi_square_tail(double statistic, int64_t df) {
    if (statistic <= 0) return 0;
    if (df == 1) return log_normal_tails(std::sqrt(statistic));
    double a = df / 2.0, x = statistic / 2;
    double log_scale = a * std::log(x) - x - log_gamma_of_half(df);
    if (x < a + 1) {  // the series for 1 - Q
        double term = 1 / a, sum = term;
        for (double k = a + 1; term > sum * 1e-15; ++k) sum += term *= x / k;
        return std::log1p(-sum * std::exp(log_scale));
    }
    // Legendre's continued fraction, as a running product of ratios of its convergents.
    double b = x + 1 - a, fraction = b, upper = b, lower = 0, ratio = 0;
    for (int k = 1; std::abs(ratio - 1) > 1e-14; ++k) {
        double numerator = k * (a - k);
        b += 2;
        upper = b + numerator / upper;
        lower = 1 / (b + numerator * lower);
        fraction *= ratio = upper * lower;
    }
    return log_scale - std::log(fraction);
}

struct Outcome {
    double statistic = 0;
    int64_t df = 0;  // 0: the test could not be run
    int64_t rows = 0;
    bool normal = false;  // the statistic is a z score, not a χ²

    bool ran() const { return df > 0; }

    double log_p() const {
        return normal ? log_normal_tails(statistic) : log_chi_square_tail(statistic, df);
    }

    // True only if this p-value is at most the other's. Most tests need no more than that.
    bool dominates(const Outcome& other) const {
        return other.ran() && normal == other.normal && (normal || df <= other.df) &&
               std::abs(statistic) >= std::abs(other.statistic);
    }
};
