// Counting rows that have weights. Bitsets cannot, so the weights are summed row by row.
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
        const double all_cells = settings(axes) * settings(given);
        if (all_cells <= data.rows) return count_at_once(axes, given, visit);
        count_by_stratum(axes, given, visit);
    }

private:
    const CategoricalData& data;
    Set rows, sorted, starts, cell_of_row;
    std::vector<double> table;

    double settings(const Set& variables) const {
        double product = 1;
        for (int v : variables) product *= data.columns[v].levels;
        return product;
    }

    // One pass fills the tables of all strata, which lie end to end.
    template <class Visit>
    void count_at_once(const Set& axes, const Set& given, Visit visit) {
        const size_t cells = settings(axes);
        cell_of_row.assign(data.rows, 0);
        for (int z : given) add_axis(data.columns[z]);
        for (int axis : axes) add_axis(data.columns[axis]);
        table.assign(cells * size_t(settings(given)), 0);
        for (size_t row = 0; row < data.rows; ++row) {
            if (cell_of_row[row] >= 0) table[cell_of_row[row]] += data.weights[row];
        }
        for (size_t first = 0; first < table.size(); first += cells) {
            const std::span<const double> stratum(&table[first], cells);
            const double total = std::reduce(stratum.begin(), stratum.end());
            if (total > 0) visit(stratum, total);
        }
    }

    // The cell of a row with a gap becomes negative, and stays so.
    void add_axis(const Column& column) {
        const int levels = column.levels;
        for (size_t row = 0; row < data.rows; ++row) {
            const int code = column.codes[row];
            const int cell = cell_of_row[row] * levels + code;
            cell_of_row[row] = code < 0 ? -1 : cell;
        }
    }

    // Most strata are empty, so the rows are sorted and only one table is held.
    template <class Visit>
    void count_by_stratum(const Set& axes, const Set& given, Visit visit) {
        rows.resize(data.rows);
        std::iota(rows.begin(), rows.end(), 0);
        for (int axis : axes) drop_gaps(data.columns[axis]);
        for (int z : given) {
            drop_gaps(data.columns[z]);
            sort_by(data.columns[z]);
        }
        const size_t cells = settings(axes);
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
