// Categorical columns, laid out for counting: one bitset of rows for each level.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "counting/popcount.hpp"

using Bitset = std::vector<Block>;

inline Word* words_of(Block* bits) { return reinterpret_cast<Word*>(bits); }
inline const Word* words_of(const Block* bits) { return reinterpret_cast<const Word*>(bits); }

// A word with a bit for each of the first `rows` rows, from 1 to 64 of them.
inline Word first_rows(size_t rows) { return ~Word(0) >> (rows_per_word - rows); }

// Calls visit(row) for each set bit. `word & (word - 1)` clears the lowest.
template <class Visit>
void for_each_row(const Block* bits, size_t blocks, Visit visit) {
    for (size_t w = 0; w < words_per_block * blocks; ++w) {
        for (Word word = words_of(bits)[w]; word; word &= word - 1) {
            visit(rows_per_word * w + std::countr_zero(word));
        }
    }
}

struct Column {
    // Columns with more levels are always cheaper to count row by row.
    static constexpr int most_levels_with_bitsets = 64;

    const Code* codes = nullptr;
    int levels = 0;  // 0: the column is not categorical
    Bitset bits;     // level after level
    Bitset present;  // empty if no cell is missing

    void index(size_t rows, size_t blocks) {
        if (levels <= most_levels_with_bitsets) bits.resize(levels * blocks);
        present.resize(blocks);
        bool complete = true;
        for (size_t start = 0; start < rows; start += rows_per_word) {
            size_t length = std::min(rows_per_word, rows - start);
            complete &= index_word(start / rows_per_word, length, blocks);
        }
        if (complete) present = {};
    }

private:
    static constexpr int codes_per_word = 4;
    static constexpr int packed_words = rows_per_word / codes_per_word;
    static constexpr int sign_bit = 15;  // set in the code of a missing cell
    static constexpr int most_code_bits = std::bit_width(unsigned(most_levels_with_bitsets - 1));

    // Bit `bit` of each of 64 codes, gathered four at a time by a multiplication.
    static Word bit_plane(const Word* packed, int bit) {
        constexpr Word lowest_of_each_code = 0x0001000100010001;
        constexpr Word gather = 0x1000200040008000;  // moves bits 0, 16, 32 and 48 to 60, ..., 63
        Word plane = 0;
        for (int i = 0; i < packed_words; ++i) {
            const Word spread = (packed[i] >> bit) & lowest_of_each_code;
            const Word four_bits = (spread * gather) >> 60;
            plane |= four_bits << (codes_per_word * i);
        }
        return plane;
    }

    // Fills word w of every bitset. Returns whether none of its cells is missing.
    bool index_word(size_t w, size_t length, size_t blocks) {
        static_assert(std::endian::native == std::endian::little);
        Word packed[packed_words] = {};
        std::memcpy(packed, codes + rows_per_word * w, length * sizeof(Code));
        const Word missing = bit_plane(packed, sign_bit);
        const Word known = ~missing & first_rows(length);
        words_of(present.data())[w] = known;
        if (bits.empty()) return !missing;
        // A row is at a level if each bit of its code agrees with that level's.
        Word planes[most_code_bits];
        int width = std::bit_width(unsigned(levels - 1));
        for (int bit = 0; bit < width; ++bit) planes[bit] = bit_plane(packed, bit);
        for (int level = 0; level < levels; ++level) {
            Word matches = known;
            for (int bit = 0; bit < width; ++bit) {
                matches &= ((level >> bit) & 1) ? planes[bit] : ~planes[bit];
            }
            words_of(&bits[level * blocks])[w] = matches;
        }
        return !missing;
    }
};

struct CategoricalData {
    size_t rows, blocks;
    const double* weights;  // how many each row stands for; null if one
    double sample_size;     // their sum
    InstructionSet cpu;
    std::vector<Column> columns;
    Bitset every_row;
    // n log n in fixed point. Sums of integers do not depend on their order, so a statistic
    // is the same however its table was counted and whatever the levels are called.
    std::vector<int64_t> n_log_n_table;
    double unit;  // what 1 stands for in n_log_n

    // The largest n log n is below 2^(this + 1), which leaves an int64_t room for sums of several.
    static constexpr int fixed_point_bits = 59;

    CategoricalData(size_t rows, const double* weights, InstructionSet cpu,
                    std::vector<Column> columns)
        : rows(rows),
          blocks((rows + rows_per_block - 1) / rows_per_block),
          weights(weights),
          sample_size(weights ? std::reduce(weights, weights + rows) : rows),
          cpu(cpu),
          columns(std::move(columns)),
          every_row(blocks),
          n_log_n_table(rows + 1),
          unit(std::ldexp(1.0, std::ilogb(sample_size * std::log(sample_size) + 1) -
                                   fixed_point_bits)) {
        for (size_t row = 0; row < rows; row += rows_per_word) {
            const size_t length = std::min(rows_per_word, rows - row);
            words_of(every_row.data())[row / rows_per_word] = first_rows(length);
        }
        for (size_t n = 2; n <= rows; ++n) n_log_n_table[n] = n_log_n(double(n));
    }

    int64_t n_log_n(Count n) const { return n_log_n_table[n]; }

    // For a sum of weights. These terms all but cancel, so huge ones need a long double's digits.
    int64_t n_log_n(double n) const {
        if (n > std::numeric_limits<Count>::max()) return int64_t(n * logl(n) / unit);
        return n > 0 ? int64_t(n * std::log(n) / unit) : 0;
    }

    // What one popcount over all rows costs, in rows that a plain loop counts meanwhile.
    double cell_cost() const {
        constexpr double call_cost = 2;
        return blocks * cpu.block_cost + call_cost;
    }

    const Block* level_bits(const Column& column, int level) const {
        return &column.bits[level * blocks];
    }

    // Each row's cell in a table with these axes, none of which has gaps. Returns its size.
    size_t locate_rows(const std::vector<int>& axes, std::vector<uint32_t>& cell_of_row) const {
        size_t cells = 1;
        cell_of_row.assign(rows, 0);
        for (int axis : axes) {
            cpu.refine(cell_of_row.data(), columns[axis].levels, columns[axis].codes, rows);
            cells *= columns[axis].levels;
        }
        return cells;
    }

    // Calls visit(cell) for each of those cells, without keeping them.
    template <class Visit>
    void for_each_cell(const std::vector<int>& axes, Visit visit) const {
        for (size_t start = 0; start < rows; start += rows_per_block) {
            const size_t length = std::min(rows_per_block, rows - start);
            uint32_t cells[rows_per_block] = {};
            for (int axis : axes) {
                cpu.refine(cells, columns[axis].levels, columns[axis].codes + start, length);
            }
            std::for_each_n(cells, length, visit);
        }
    }
};
