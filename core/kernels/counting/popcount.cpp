#include "counting/popcount.hpp"

#include <algorithm>
#include <bit>

#if defined(__x86_64__) && defined(__GNUC__)
#define SEPSET_X86
#include <immintrin.h>
#endif

namespace {

// Each instruction set counts N cells in one sweep, so that a ∩ b is formed once for them all.
struct Portable {
    template <int N>
    static void count(const Block* a, const Block* b, const Block* cells, size_t blocks,
                      Count* out) {
        Word sums[N] = {};
        for (size_t i = 0; i < blocks; ++i) {
            for (size_t w = 0; w < words_per_block; ++w) {
                Word both = a[i].words[w] & b[i].words[w];
                for (int c = 0; c < N; ++c) {
                    sums[c] += std::popcount(both & cells[c * blocks + i].words[w]);
                }
            }
        }
        for (int c = 0; c < N; ++c) out[c] = Count(sums[c]);
    }

    static void intersect(const Block* a, const Block* b, size_t blocks, Block* __restrict out) {
        for (size_t i = 0; i < blocks; ++i) {
            for (size_t w = 0; w < words_per_block; ++w) {
                out[i].words[w] = a[i].words[w] & b[i].words[w];
            }
        }
    }

    static void refine(uint32_t* cells, uint32_t levels, const Code* codes, size_t rows) {
        for (size_t row = 0; row < rows; ++row) cells[row] = cells[row] * levels + codes[row];
    }
};

#ifdef SEPSET_X86
// The portable loops, compiled for a processor with a popcount instruction.
struct Popcnt : Portable {
    template <int N>
    [[gnu::target("popcnt"), gnu::flatten]] static void count(const Block* a, const Block* b,
                                                              const Block* cells, size_t blocks,
                                                              Count* out) {
        Portable::count<N>(a, b, cells, blocks, out);
    }
};

// AVX2 has no popcount, so look each half byte up in a table (Muła, Kurz and Lemire 2018).
struct Avx2 {
    template <int N>
    [[gnu::target("avx2")]] static void count(const Block* a, const Block* b, const Block* cells,
                                              size_t blocks, Count* out) {
        const __m256i table = _mm256_broadcastsi128_si256(
            _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
        const __m256i nibble = _mm256_set1_epi8(15);
        const __m256i zero = _mm256_setzero_si256();
        auto va = (const __m256i*)a, vb = (const __m256i*)b, vc = (const __m256i*)cells;
        const size_t vectors = 2 * blocks;
        constexpr size_t run = 31;  // a byte holds 31 sums of 8
        __m256i sums[N] = {};
        for (size_t start = 0; start < vectors; start += run) {
            __m256i bytes[N] = {};
            for (size_t i = start; i < std::min(start + run, vectors); ++i) {
                __m256i both = va[i] & vb[i];
                __m256i low = both & nibble;
                __m256i high = _mm256_srli_epi16(both, 4) & nibble;
                for (int c = 0; c < N; ++c) {
                    __m256i cell = vc[c * vectors + i];
                    __m256i low_counts = _mm256_shuffle_epi8(table, cell & low);
                    __m256i high_counts =
                        _mm256_shuffle_epi8(table, _mm256_srli_epi16(cell, 4) & high);
                    bytes[c] = _mm256_add_epi8(bytes[c], _mm256_add_epi8(low_counts, high_counts));
                }
            }
            for (int c = 0; c < N; ++c) sums[c] += _mm256_sad_epu8(bytes[c], zero);
        }
        for (int c = 0; c < N; ++c) {
            out[c] = Count(sums[c][0] + sums[c][1] + sums[c][2] + sums[c][3]);
        }
    }

    [[gnu::target("avx2"), gnu::flatten]] static void intersect(const Block* a, const Block* b,
                                                                size_t blocks, Block* out) {
        Portable::intersect(a, b, blocks, out);
    }

    [[gnu::target("avx2"), gnu::flatten]] static void refine(uint32_t* cells, uint32_t levels,
                                                             const Code* codes, size_t rows) {
        Portable::refine(cells, levels, codes, rows);
    }
};

struct Avx512 : Avx2 {
    template <int N>
    [[gnu::target("avx512f,avx512vpopcntdq")]] static void count(const Block* a, const Block* b,
                                                                 const Block* cells, size_t blocks,
                                                                 Count* out) {
        auto va = (const __m512i*)a, vb = (const __m512i*)b, vc = (const __m512i*)cells;
        __m512i sums[N + 1] = {};
        for (size_t i = 0; i < blocks; ++i) {
            __m512i both = va[i] & vb[i];
            for (int c = 0; c < N; ++c) sums[c] += _mm512_popcnt_epi64(both & vc[c * blocks + i]);
        }
        // Summing across lanes is slow, so two counts share each sum.
        for (int c = 0; c < N; c += 2) {
            Word two = _mm512_reduce_add_epi64(sums[c] | (sums[c + 1] << 32));
            out[c] = Count(two);
            if (c + 1 < N) out[c + 1] = Count(two >> 32);
        }
    }

    [[gnu::target("avx512f")]] static void intersect(const Block* a, const Block* b, size_t blocks,
                                                     Block* out) {
        auto va = (const __m512i*)a, vb = (const __m512i*)b;
        for (size_t i = 0; i < blocks; ++i) ((__m512i*)out)[i] = va[i] & vb[i];
    }
};
#endif

template <class Loops>
void count(const Block* a, const Block* b, const Block* cells, size_t n_cells, size_t blocks,
           Count* out) {
    constexpr size_t widest_sweep = 6;  // cells; the sums of more would not stay in registers
    static constexpr decltype(&Loops::template count<1>) sweeps[] = {
        Loops::template count<1>, Loops::template count<2>, Loops::template count<3>,
        Loops::template count<4>, Loops::template count<5>, Loops::template count<6>};
    for (size_t c = 0; c < n_cells; c += widest_sweep) {
        const size_t width = std::min(n_cells - c, widest_sweep);
        sweeps[width - 1](a, b, cells + c * blocks, blocks, out + c);
    }
}

template <class Loops>
InstructionSet describe(const char* name, double block_cost) {
    return {name, count<Loops>, Loops::intersect, Loops::refine, block_cost};
}

}  // namespace

// The block costs only choose between ways of counting, which all give the same counts.
std::vector<InstructionSet> instruction_sets() {
    std::vector<InstructionSet> sets;
#ifdef SEPSET_X86
    if (__builtin_cpu_supports("avx512vpopcntdq")) sets.push_back(describe<Avx512>("avx512", 0.4));
    if (__builtin_cpu_supports("avx2")) sets.push_back(describe<Avx2>("avx2", 1.3));
    if (__builtin_cpu_supports("popcnt")) sets.push_back(describe<Popcnt>("popcnt", 2));
#endif
    sets.push_back(describe<Portable>("portable", 6));
    return sets;
}
