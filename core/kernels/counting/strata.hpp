// The tables of x against y in each stratum of a conditioning set.
//
// Sets arrive depth first, so the strata of the last set's prefix are kept and only split by the
// variables that changed. A large stratum is a bitset, and a cell of its table is one popcount.
// A small one is a list of rows. Strata in which x or y is constant say nothing about their
// dependence, however they are split, and are dropped.
#pragma once

#include <deque>
#include <numeric>
#include <span>
#include <utility>

#include "base/set.hpp"
#include "counting/categorical.hpp"

class Strata {
public:
    explicit Strata(const CategoricalData& data) : data(data) {}

    // Calls visit(table) for the strata of `given`. A table is row-major, x down and y across.
    // Rows with a missing cell in any of the variables are in no table.
    template <class Visit>
    void for_each_table(int x, int y, const Set& given, Visit visit) {
        if (x != first || y != second) start(x, y);
        if (given.empty()) return visit(layers[0].tables.data());
        size_t depth = given.size() - 1, shared = 0;
        while (shared < std::min(depth, prefix.size()) && prefix[shared] == given[shared]) ++shared;
        if (shared < depth) prefix.resize(shared);
        while (prefix.size() < depth) descend(given[prefix.size()]);

        const Column& z = data.columns[given.back()];
        for (Stratum& stratum : layers[depth].strata) {
            count_split(layers[depth], stratum, z);
            for (int level = 0; level < z.levels; ++level) visit(&split[level * cells]);
        }
    }

private:
    static constexpr size_t absent = size_t(-1);

    struct Row {
        int32_t index, cell;
    };
    struct Stratum {
        size_t size, table, bits, rows;  // the last three are offsets into its layer
    };
    struct Layer {
        std::vector<Stratum> strata;
        std::vector<Count> tables;
        Bitset bits;
        std::vector<Row> rows;
        size_t bits_used = 0, rows_used = 0;

        void clear() { strata.clear(), tables.clear(), bits_used = rows_used = 0; }
    };

    const CategoricalData& data;
    int first = -1, second = -1;
    size_t height = 0, width = 0, cells = 0;
    Bitset cell_bits;
    Set prefix;
    std::deque<Layer> layers{1};  // layer d holds the strata of the first d of `prefix`
    std::vector<Count> split;     // one table for each level of the last variable
    std::vector<size_t> cursors;

    // Takes `count` more items of a buffer that never shrinks, and returns their offset.
    template <class Buffer>
    static size_t claim(Buffer& buffer, size_t& used, size_t count) {
        if (buffer.size() < used + count) buffer.resize(used + count);
        return std::exchange(used, used + count);
    }

    bool popcount_is_cheaper(size_t size, int levels) const {
        return (levels - 1) * cells * data.cell_cost() < size;
    }

    void start(int x, int y) {
        const Column &cx = data.columns[first = x], &cy = data.columns[second = y];
        height = cx.levels, width = cy.levels, cells = height * width;
        prefix.clear();
        Layer& root = layers[0];
        root.clear();
        root.tables.resize(cells);
        Stratum all{0, 0, absent, absent};
        if (!cx.bits.empty() && !cy.bits.empty() && popcount_is_cheaper(data.rows, 2)) {
            if (cell_bits.size() < cells * data.blocks) cell_bits.resize(cells * data.blocks);
            for (size_t c = 0; c < cells; ++c)
                data.cpu.intersect(data.level_bits(cx, c / width), data.level_bits(cy, c % width),
                                   data.blocks, &cell_bits[c * data.blocks]);
            all.bits = claim(root.bits, root.bits_used, data.blocks);
            Block* bits = &root.bits[all.bits];
            data.cpu.intersect((cx.present.empty() ? data.every_row : cx.present).data(),
                               (cy.present.empty() ? data.every_row : cy.present).data(),
                               data.blocks, bits);
            data.cpu.count(bits, bits, cell_bits.data(), cells, data.blocks, root.tables.data());
            all.size = std::reduce(root.tables.begin(), root.tables.end());
        } else {
            all.rows = claim(root.rows, root.rows_used, data.rows);
            for (int32_t row = 0; row < int32_t(data.rows); ++row) {
                if (cx.codes[row] < 0 || cy.codes[row] < 0) continue;
                int32_t cell = cx.codes[row] * int32_t(width) + cy.codes[row];
                root.rows[all.size++] = {row, cell};
                ++root.tables[cell];
            }
        }
        root.strata.push_back(all);
    }

    std::span<const Row> rows_of(Layer& layer, Stratum& stratum) {
        if (stratum.rows == absent) {
            stratum.rows = claim(layer.rows, layer.rows_used, stratum.size);
            Row* out = layer.rows.data() + stratum.rows;
            const Code *x = data.columns[first].codes, *y = data.columns[second].codes;
            for_each_row(&layer.bits[stratum.bits], data.blocks, [&](size_t row) {
                *out++ = {int32_t(row), int32_t(x[row] * width + y[row])};
            });
        }
        return {layer.rows.data() + stratum.rows, stratum.size};
    }

    // Fills `split` with the stratum's table at each level of z. Returns whether it used bitsets.
    bool count_split(Layer& layer, Stratum& stratum, const Column& z) {
        if (split.size() < z.levels * cells) split.resize(z.levels * cells);
        if (stratum.bits == absent || z.bits.empty() ||
            !popcount_is_cheaper(stratum.size, z.levels)) {
            std::fill_n(split.data(), z.levels * cells, 0);
            for (Row row : rows_of(layer, stratum))
                if (Code level = z.codes[row.index]; level >= 0) ++split[level * cells + row.cell];
            return false;
        }
        // Unless z has gaps, its last level is what the others leave of the stratum's table.
        Count* last = &split[(z.levels - 1) * cells];
        std::copy_n(&layer.tables[stratum.table], cells, last);
        for (int level = 0; level < z.levels - z.present.empty(); ++level) {
            Count* table = &split[level * cells];
            data.cpu.count(&layer.bits[stratum.bits], data.level_bits(z, level), cell_bits.data(),
                           cells, data.blocks, table);
            if (table != last)
                for (size_t c = 0; c < cells; ++c) last[c] -= table[c];
        }
        return true;
    }

    bool both_vary(const Count* table) const {
        size_t seen = std::find_if(table, table + cells, [](Count n) { return n; }) - table;
        bool x_varies = false, y_varies = false;
        for (size_t i = seen / width, seen_j = seen % width; i < height; ++i)
            for (size_t j = 0; j < width; ++j)
                if (table[i * width + j]) x_varies |= i * width > seen, y_varies |= j != seen_j;
        return x_varies && y_varies;
    }

    // Extends the prefix by one variable, and builds its layer.
    void descend(int variable) {
        const Column& z = data.columns[variable];
        prefix.push_back(variable);
        if (layers.size() <= prefix.size()) layers.emplace_back();
        Layer &layer = layers[prefix.size() - 1], &next = layers[prefix.size()];
        next.clear();
        for (Stratum& stratum : layer.strata) {
            bool as_bits = count_split(layer, stratum, z);
            cursors.assign(z.levels, absent);
            for (int level = 0; level < z.levels; ++level) {
                const Count* table = &split[level * cells];
                if (!both_vary(table)) continue;
                Stratum part{size_t(std::reduce(table, table + cells)), next.tables.size(), absent,
                             absent};
                if (as_bits) {
                    next.tables.insert(next.tables.end(), table, table + cells);
                    part.bits = claim(next.bits, next.bits_used, data.blocks);
                    data.cpu.intersect(&layer.bits[stratum.bits], data.level_bits(z, level),
                                       data.blocks, &next.bits[part.bits]);
                } else {
                    cursors[level] = part.rows = claim(next.rows, next.rows_used, part.size);
                }
                next.strata.push_back(part);
            }
            if (as_bits) continue;
            for (Row row : rows_of(layer, stratum))
                if (Code level = z.codes[row.index]; level >= 0 && cursors[level] != absent)
                    next.rows[cursors[level]++] = row;
        }
    }
};
