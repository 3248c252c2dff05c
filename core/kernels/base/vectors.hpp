// Loops over doubles that the compiler turns into vector code.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>

// Compiles a function, with all that it calls, for each generation of processor.
#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define FOR_EACH_CPU \
    [[gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), gnu::flatten]]
#else
#define FOR_EACH_CPU
#endif

inline void add_scaled(double* to, double scale, const double* from, size_t n) {
#pragma omp simd
    for (size_t i = 0; i < n; ++i) to[i] += scale * from[i];
}

inline double* multiply(double* to, const double* a, const double* b, size_t n) {
#pragma omp simd
    for (size_t i = 0; i < n; ++i) to[i] = a[i] * b[i];
    return to;
}

inline double dot(const double* a, const double* b, size_t n) {
    constexpr size_t lanes = 16;  // separate sums, so that no addition waits for the last
    double sums[lanes] = {};
    double sum = 0;
    size_t i = 0;
    for (; i + lanes <= n; i += lanes) {
#pragma omp simd
        for (size_t lane = 0; lane < lanes; ++lane) sums[lane] += a[i + lane] * b[i + lane];
    }
    for (; i < n; ++i) sum += a[i] * b[i];
#pragma omp simd reduction(+ : sum)
    for (size_t lane = 0; lane < lanes; ++lane) sum += sums[lane];
    return sum;
}

// The library's exp and log branch, which stops a loop from being vectorised. These do not, and
// are good to about 1e-15.
constexpr double whole_shift = 0x1.8p52;  // adding it leaves a whole number in the low bits
constexpr int mantissa_bits = 52;         // a double's exponent lies above them

// For x ≤ 0: 2^k exp(rest), by Taylor's series.
inline double vector_exp(double x) {
    constexpr double lowest = -700;  // a little lower, 2^k has no exponent
    x = std::max(x, lowest);
    double shifted = x * std::numbers::log2e + whole_shift;
    double k = shifted - whole_shift;
    double rest = x - k * std::numbers::ln2;
    double sum = 1;
#pragma GCC unroll 12
    for (int n = 12; n > 0; --n) sum = 1 + sum * (rest * (1.0 / n));
    uint64_t k_as_exponent = std::bit_cast<uint64_t>(shifted) << mantissa_bits;
    return std::bit_cast<double>(std::bit_cast<uint64_t>(sum) + k_as_exponent);
}

// For x ≥ 1: k log 2 + log m with m near 1, by the series of 2 atanh((m - 1) / (m + 1)).
inline double vector_log(double x) {
    uint64_t bits = std::bit_cast<uint64_t>(x);
    uint64_t k = (bits - std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2)) >> mantissa_bits;
    double m = std::bit_cast<double>(bits - (k << mantissa_bits));
    double s = (m - 1) / (m + 1);
    double sum = 0;
#pragma GCC unroll 10
    for (int odd = 19; odd > 0; odd -= 2) sum = sum * (s * s) + 2.0 / odd;
    double whole = std::bit_cast<double>(std::bit_cast<uint64_t>(whole_shift) + k) - whole_shift;
    return whole * std::numbers::ln2 + s * sum;
}
