// Counting set bits, once for each instruction set. The choice is made at run time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

using Word = uint64_t;
using Count = int32_t;
using Code = int16_t;  // a level's index; negative for a missing cell

constexpr size_t rows_per_word = 64;
constexpr size_t words_per_block = 8;
constexpr size_t rows_per_block = rows_per_word * words_per_block;

// Bitsets are whole numbers of blocks, so that no vector loop has a tail.
struct alignas(64) Block {
    Word words[words_per_block];
};

struct InstructionSet {
    const char* name;
    // out[c] = |a ∩ b ∩ cell c|, for bitsets of `blocks` blocks. The cells lie end to end.
    void (*count)(const Block* a, const Block* b, const Block* cells, size_t n_cells, size_t blocks,
                  Count* out);
    void (*intersect)(const Block* a, const Block* b, size_t blocks, Block* out);
    // Gives each row's cell one more axis: cell = cell × levels + code.
    void (*refine)(uint32_t* cells, uint32_t levels, const Code* codes, size_t rows);
    // What counting one block costs, in rows that a plain loop counts meanwhile.
    double block_cost;
};

// Those that this processor has, fastest first.
std::vector<InstructionSet> instruction_sets();
