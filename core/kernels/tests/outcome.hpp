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
    constexpr double erfc_limit = 25;  // erfc underflows soon after
    if (t < erfc_limit) return std::log(std::erfc(t));
    // erfc t ≈ exp(-t²) (1 - u + 3u² - 15u³) / (t √π), with u = 1 / (2t²).
    double u = 1 / (2 * t * t);
    double series = 1 - u * (1 - 3 * u * (1 - 5 * u));
    return -t * t + std::log(series * std::numbers::inv_sqrtpi / t);
}

// log Γ(df / 2). Tabulated, since lgamma is slow and writes to a global.
inline double log_gamma_of_half(int64_t df) {
    constexpr size_t tabulated = 4096;  // from here on, Stirling's series is as exact
    static const std::vector<double> table = [] {
        std::vector<double> values(tabulated);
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
    // The relative changes at which the expansions stop: a few times a double's rounding error.
    constexpr double series_tolerance = 1e-15, fraction_tolerance = 1e-14;
    double a = df / 2.0;
    double x = statistic / 2;
    double log_scale = a * std::log(x) - x - log_gamma_of_half(df);  // of x^a exp(-x) / Γ(a)
    if (x < a + 1) {
        // 1 - Q = scale × Σ x^n / (a (a + 1) ... (a + n)), over n from 0.
        double term = 1 / a;
        double sum = term;
        for (double k = a + 1; term > sum * series_tolerance; ++k) {
            term *= x / k;
            sum += term;
        }
        return std::log1p(-sum * std::exp(log_scale));
    }
    // Legendre's continued fraction, as a running product of ratios of its convergents.
    // Q = scale / (b0 + 1 (a - 1) / (b1 + 2 (a - 2) / (b2 + ...))), with bk = x + 1 - a + 2k.
    double b = x + 1 - a;
    double fraction = b;
    double upper = b;
    double lower = 0;
    double ratio = 0;
    for (int k = 1; std::abs(ratio - 1) > fraction_tolerance; ++k) {
        double numerator = k * (a - k);
        b += 2;
        upper = b + numerator / upper;
        lower = 1 / (b + numerator * lower);
        ratio = upper * lower;
        fraction *= ratio;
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

    // What the `other` test would be expected to give if it met a `share` of this association.
    // A z² grows with its df, and a χ²'s excess over its df grows with the rows.
    Outcome carried_over_to(Outcome other, double share) const {
        if (normal) {
            other.statistic = statistic * std::sqrt(share * other.df / df);
        } else {
            other.statistic = other.df + (statistic - df) * share * other.rows / rows;
        }
        return other;
    }

    // True only if this p-value is at most the other's. Most tests need no more than that.
    bool dominates(const Outcome& other) const {
        if (!other.ran() || normal != other.normal) return false;
        if (!normal && df > other.df) return false;
        return std::abs(statistic) >= std::abs(other.statistic);
    }
};
