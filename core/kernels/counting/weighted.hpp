// Counting rows that have weights. Bitsets cannot, so the rows are sorted into strata and summed.
#pragma once

#include <numeric>
#include <span>

#include "base/set.hpp"
#include "counting/categorical.hpp"

class WeightedTables {
public:
    explicit WeightedTables(const CategoricalData& data) : data(data) {}

    // Calls visit(table, its sum) for each stratum of `given` that occurs. The table has these
    // axes, and is row-major. Rows with a missing cell in any of the variables are in no table.
    template <class Visit>
    void for_each_table(const Set& axes, const Set& given, Visit visit) {
        rows.resize(data.rows);
        std::iota(rows.begin(), rows.end(), 0);
        size_t cells = 1;
        for (int axis : axes) {
            drop_gaps(data.columns[axis]);
            cells *= data.columns[axis].levels;
        }
        for (int z : given) {
            drop_gaps(data.columns[z]);
            sort_by(data.columns[z]);
        }
        for (size_t first = 0, next = 0; first < rows.size(); first = next) {
            table.assign(cells, 0);
            double total = 0;
            for (; next < rows.size() && agree(rows[first], rows[next], given); ++next) {
                table[cell_of(rows[next], axes)] += data.weights[rows[next]];
                total += data.weights[rows[next]];
            }
            visit(std::span<const double>(table), total);
        }
    }

private:
    const CategoricalData& data;
    Set rows, sorted, starts;
    std::vector<double> table;

    void drop_gaps(const Column& column) {
        if (column.present.empty()) return;
        std::erase_if(rows, [&](int row) { return column.codes[row] < 0; });
    }

    // A counting sort. It is stable, so the strata of the earlier variables stay together.
    void sort_by(const Column& column) {
        starts.assign(column.levels + 1, 0);
        for (int row : rows) ++starts[column.codes[row] + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        sorted.resize(rows.size());
        for (int row : rows) sorted[starts[column.codes[row]]++] = row;
        rows.swap(sorted);
    }

    bool agree(int row, int other, const Set& variables) const {
        return std::ranges::all_of(variables, [&](int v) {
            return data.columns[v].codes[row] == data.columns[v].codes[other];
        });
    }

    size_t cell_of(int row, const Set& axes) const {
        size_t cell = 0;
        for (int v : axes) cell = cell * data.columns[v].levels + data.columns[v].codes[row];
        return cell;
    }
};
