// The tables of sets that differ only in their last variable, counted several at a time.
//
// A row's indicators for the levels of a few variables fill one vector. Adding that vector to the
// row's cell counts them all, in about the time that one would take.
#pragma once

#include <array>
#include <span>

#include "base/set.hpp"
#include "counting/categorical.hpp"

class SiblingTables {
public:
    explicit SiblingTables(const CategoricalData& data) : data(data) {}

    // The variables are sorted and have no gaps. Nothing is held unless it would pay.
    void prepare(int x, int y, const Set& variables) {
        first = x, second = y, pool.clear(), places.clear(), axes.clear();
        if (variables.size() < lanes || data.rows > UINT16_MAX) return;
        Place next{0, 1};  // lane 0 counts every row, and so gives each last level
        for (int z : variables) {
            const int needed = data.columns[z].levels - 1;
            if (needed >= lanes) return;
            if (next.lane + needed > lanes) next = {next.group + 1, 1};
            places.push_back(next);
            next.lane += needed;
        }
        if (3 * next.group > int(variables.size())) return;
        pool = variables;
        indicators.resize(next.group + 1);
        for (auto& group : indicators) group.clear();
    }

    bool holds(int x, int y, const Set& given) const {
        return x == first && y == second && !given.empty() && std::ranges::includes(pool, given);
    }

    // The tables of x against y in all the strata of `given`, end to end.
    std::span<const Count> tables(const Set& given) {
        const Place place = places[std::ranges::lower_bound(pool, given.back()) - pool.begin()];
        wanted.assign(given.begin(), given.end() - 1);
        wanted.insert(wanted.end(), {first, second});
        if (wanted != axes) locate_rows();
        if (place.group != counted) count(place.group);

        const size_t levels = data.columns[given.back()].levels, cells = sums.size();
        counts.resize(levels * cells);
        Count* last = &counts[(levels - 1) * cells];
        for (size_t c = 0; c < cells; ++c) last[c] = sums[c][0];
        for (size_t level = 0; level < levels - 1; ++level)
            for (size_t c = 0; c < cells; ++c)
                last[c] -= counts[level * cells + c] = sums[c][place.lane + level];
        return counts;
    }

private:
    static constexpr int lanes = 16;
    struct alignas(32) Lanes : std::array<uint16_t, lanes> {};
    struct Place {
        int group, lane;
    };

    const CategoricalData& data;
    int first = -1, second = -1, counted = -1;
    Set pool, wanted, axes;
    std::vector<Place> places;                   // of each variable's first level
    std::vector<std::vector<Lanes>> indicators;  // by group and row; filled when first needed
    std::vector<uint32_t> cell_of_row;
    std::vector<Lanes> sums;
    std::vector<Count> counts;

    void locate_rows() {
        axes = wanted, counted = -1;
        sums.resize(data.locate_rows(axes, cell_of_row));
    }

    void count(int group) {
        if (indicators[group].empty()) fill(group);
        std::ranges::fill(sums, Lanes{});
        const Lanes* row = indicators[counted = group].data();
        for (uint32_t cell : cell_of_row) {
            Lanes sum = sums[cell];
            for (int lane = 0; lane < lanes; ++lane) sum[lane] += (*row)[lane];
            sums[cell] = sum, ++row;
        }
    }

    void fill(int group) {
        indicators[group].assign(data.rows, Lanes{{1}});
        for (size_t i = 0; i < pool.size(); ++i) {
            const Column& z = data.columns[pool[i]];
            for (size_t row = 0; places[i].group == group && row < data.rows; ++row)
                if (z.codes[row] < z.levels - 1)
                    indicators[group][row][places[i].lane + z.codes[row]] = 1;
        }
    }
};
