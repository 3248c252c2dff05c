// The counts of a child's levels under each setting of its parents.
//
// Most families differ from the last one only in their last parent, so the cells of the child and
// the other parents are kept: as bitsets while few of them occur, and else as a number for each
// row.
#pragma once

#include <numeric>
#include <span>

#include "base/set.hpp"
#include "counting/categorical.hpp"

class FamilyCounts {
public:
    explicit FamilyCounts(const CategoricalData& data) : data(data) {}

    // Calls visit(counts, their sum) for each setting of the parents that occurs. No cell of
    // these columns is missing.
    template <class Visit>
    void for_each_setting(int child, const Set& parents, Visit visit) {
        axes.assign(1, child);
        if (!parents.empty()) axes.insert(axes.end(), parents.begin(), parents.end() - 1);
        if (axes != layer_axes) build_layers();
        if (parents.empty()) {
            counts = layers[0].totals;
        } else {
            split(layers[layer_axes.size() - 1], data.columns[parents.back()]);
        }
        for (size_t first = 0; first < counts.size(); first += width) {
            const Count* setting = &counts[first];
            const Count size = std::reduce(setting, setting + width);
            if (size) visit(std::span(setting, width), size);
        }
    }

private:
    // The child's cells in each setting of some parents. Without totals, it has no bitsets.
    struct Layer {
        std::vector<Count> totals;
        Bitset bits;
    };

    const CategoricalData& data;
    Set axes, layer_axes;  // the child, then all parents but the last
    size_t width = 0, cells = 0;
    std::vector<Layer> layers{1};  // layer d is for the child and the first d parents
    std::vector<uint32_t> cell_of_row;
    std::vector<Count> counts;

    bool popcount_is_cheaper(const Layer& layer, const Column& z) const {
        if (z.bits.empty() || layers[0].bits.empty() || layer.totals.empty()) return false;
        const double cost_per_cell = (z.levels - 1) * data.cell_cost();
        return layer.totals.size() * cost_per_cell < data.rows;
    }

    // Rebuilds the layers from the first axis that changed.
    void build_layers() {
        size_t depth = std::ranges::mismatch(axes, layer_axes).in1 - axes.begin();
        layer_axes = axes;
        cell_of_row.clear();
        layers.resize(std::max(layers.size(), layer_axes.size()));
        if (depth == 0) {
            start(data.columns[layer_axes[0]]);
            depth = 1;
        }
        for (; depth < layer_axes.size(); ++depth) {
            descend(layers[depth - 1], data.columns[layer_axes[depth]], layers[depth]);
        }
    }

    void start(const Column& child) {
        Layer& root = layers[0];
        width = child.levels;
        root.bits = child.bits;
        root.totals.assign(width, 0);
        const Block* all = data.every_row.data();
        if (root.bits.empty()) {
            data.for_each_cell({layer_axes[0]}, [&](auto cell) { ++root.totals[cell]; });
        } else {
            data.cpu.count(all, all, root.bits.data(), width, data.blocks, root.totals.data());
        }
    }

    // Splits a layer by z, and keeps the settings that occur.
    void descend(const Layer& layer, const Column& z, Layer& next) {
        next.totals.clear();
        if (!popcount_is_cheaper(layer, z)) return;
        split(layer, z);
        const size_t size = layer.totals.size();
        const size_t blocks = data.blocks;
        next.bits.resize(std::max(next.bits.size(), counts.size() * blocks));
        for (size_t first = 0; first < counts.size(); first += width) {
            if (!std::reduce(&counts[first], &counts[first] + width)) continue;
            for (size_t c = first; c < first + width; ++c) {
                data.cpu.intersect(&layer.bits[c % size * blocks], data.level_bits(z, c / size),
                                   blocks, &next.bits[next.totals.size() * blocks]);
                next.totals.push_back(counts[c]);
            }
        }
    }

    // Fills `counts` with the layer's cells at each level of z.
    void split(const Layer& layer, const Column& z) {
        if (!popcount_is_cheaper(layer, z)) return split_rows(z);
        const size_t size = layer.totals.size();
        counts.resize(z.levels * size);
        Count* last = &counts[(z.levels - 1) * size];  // what the other levels leave
        std::ranges::copy(layer.totals, last);
        for (int level = 0; level < z.levels - 1; ++level) {
            const Block* rows = data.level_bits(z, level);
            data.cpu.count(rows, rows, layer.bits.data(), size, data.blocks, &counts[level * size]);
            for (size_t c = 0; c < size; ++c) last[c] -= counts[level * size + c];
        }
    }

    void split_rows(const Column& z) {
        if (cell_of_row.empty()) {
            cells = data.locate_rows({layer_axes.rbegin(), layer_axes.rend()}, cell_of_row);
        }
        counts.assign(z.levels * cells, 0);
        const Code* level = z.codes;
        for (uint32_t cell : cell_of_row) {
            ++counts[*level * cells + cell];
            ++level;
        }
    }
};
