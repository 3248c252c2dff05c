// The G² and Pearson χ² tests of independence.
#pragma once

#include <limits>

#include "counting/joint.hpp"
#include "counting/siblings.hpp"
#include "counting/strata.hpp"
#include "tests/outcome.hpp"

struct ContingencyOptions {
    bool pearson;        // χ² in place of G²
    bool classic_df;     // count every row and column of every stratum, seen or not
    double rows_per_df;  // what a test on three or more conditioning variables asks for
};

class ContingencyTester {
public:
    ContingencyTester(const CategoricalData& data, ContingencyOptions options)
        : data(data), options(options), strata(data), joint(data), siblings(data) {}

    int levels(int variable) const { return data.columns[variable].levels; }

    // The most strata for which a set of this size has enough rows.
    double most_strata(int x, int y, size_t size) const { return most_strata(x, y, size, data.rows); }

    // Told that sets of `size` are to come, made of `fixed` and some of `free`. Returns whether
    // they are so many, and their variables so few, that one joint table will serve them all.
    bool anticipate(int x, int y, const Set& fixed, const Set& free, size_t size) {
        if (fixed.empty() && !siblings.holds(x, y, free) && are_plain(x, y, free))
            siblings.prepare(x, y, free);
        const double rows = data.rows, largest = std::min(16 * rows, most_joint_cells);
        double cells = double(levels(x)) * levels(y), sets = 1;
        for (const Set* some : {&fixed, &free})
            for (int z : *some)
                if ((cells *= levels(z)) > largest) return false;
        for (size_t k = 0; k < size - fixed.size(); ++k) sets *= double(free.size() - k) / (k + 1);
        double smallest_table = std::ldexp(levels(x) * levels(y), size);
        double each = std::min(rows, smallest_table * data.blocks * data.cpu.block_cost);
        if (sets * each < 3 * (rows + cells)) return false;  // the search may well stop early

        Set all = fixed;
        all.insert(all.end(), free.begin(), free.end());
        if (!are_plain(x, y, all)) return false;
        joint.prepare(x, y, all);
        return true;
    }

    Outcome test(int x, int y, const Set& given) {
        const int height = levels(x), width = levels(y);
        double n_strata = 1;
        for (int z : given) {
            n_strata *= levels(z);
            if (double(height) * width * levels(z) > most_cells) return {};
        }
        int64_t rows = complete_rows(x, y, given);
        if (n_strata > most_strata(x, y, given.size(), rows)) return {};

        sums = {};
        margins.resize(height + width);
        auto add_all = [&](auto height, auto width) {
            auto visit = [&](const Count* table) { add(table, height, width); };
            std::span<const Count> tables;
            if (joint.holds(x, y, given)) tables = joint.tables(given);
            else if (suits_siblings(n_strata * height * width) && siblings.holds(x, y, given))
                tables = siblings.tables(given);
            else strata.for_each_table(x, y, given, visit);
            for (size_t i = 0; i < tables.size(); i += height * width) visit(&tables[i]);
        };
        with_size(height, [&](auto h) { with_size(width, [&](auto w) { add_all(h, w); }); });

        if (sums.df && options.classic_df)
            sums.df = int64_t(std::min(1e15, n_strata * (height - 1) * (width - 1)));
        double statistic = options.pearson ? sums.pearson : 2 * data.unit * sums.log_ratio;
        return {std::max(statistic, 0.0), sums.df, rows};
    }

private:
    static constexpr double most_cells = 1 << 24;  // in one stratum's split
    static constexpr double most_joint_cells = 1 << 20;

    const CategoricalData& data;
    ContingencyOptions options;
    Strata strata;
    JointTable joint;
    SiblingTables siblings;
    std::vector<Count> margins;
    Bitset complete;
    struct {
        int64_t log_ratio, df;
        double pearson;
    } sums;

    // Passes the commonest table sizes as constants, so that their loops unroll.
    template <class Body>
    static void with_size(int size, Body body) {
        if (size == 2) return body(std::integral_constant<int, 2>());
        if (size == 3) return body(std::integral_constant<int, 3>());
        body(size);
    }

    bool are_plain(int x, int y, const Set& others) const {
        auto is_plain = [&](int v) { return levels(v) > 1 && data.columns[v].present.empty(); };
        return is_plain(x) && is_plain(y) && std::ranges::all_of(others, is_plain);
    }

    // So many cells are counted row by row, yet so few that a row's vector finds its cell cached.
    bool suits_siblings(double cells) const {
        return 2 * cells < data.rows && cells * data.cell_cost() > 1.5 * data.rows;
    }

    double most_strata(int x, int y, size_t size, size_t rows) const {
        if (size < 3 || !options.rows_per_df) return std::numeric_limits<double>::infinity();
        auto df = [&](int variable) { return std::max(levels(variable) - 1, 1); };
        return rows / (options.rows_per_df * df(x) * df(y));
    }

    int64_t complete_rows(int x, int y, const Set& given) {
        const Block* rows = nullptr;
        auto restrict_to = [&](int variable) {
            const Bitset& present = data.columns[variable].present;
            if (present.empty()) return;
            if (!rows) rows = (complete = data.every_row).data();
            for (size_t w = 0; w < 8 * data.blocks; ++w)
                words_of(complete.data())[w] &= words_of(present.data())[w];
        };
        restrict_to(x), restrict_to(y);
        for (int z : given) restrict_to(z);
        Count count = Count(data.rows);
        if (rows) data.cpu.count(rows, rows, rows, 1, data.blocks, &count);
        return count;
    }

    // Adds one stratum. Its degrees of freedom count only the rows and columns that occur in it.
    void add(const Count* table, auto height, auto width) {
        const int64_t* n_log_n = data.n_log_n.data();
        Count *down = margins.data(), *across = down + height, total = 0;
        int64_t log_ratio = 0, rows_seen = 0, columns_seen = 0;
        for (int i = 0; i < height; ++i) {
            Count sum = 0;
            for (int j = 0; j < width; ++j) {
                sum += table[i * width + j];
                log_ratio += n_log_n[table[i * width + j]];
            }
            total += down[i] = sum;
            log_ratio -= n_log_n[sum], rows_seen += sum > 0;
        }
        if (!total) return;
        for (int j = 0; j < width; ++j) {
            Count sum = 0;
            for (int i = 0; i < height; ++i) sum += table[i * width + j];
            across[j] = sum;
            log_ratio -= n_log_n[sum], columns_seen += sum > 0;
        }
        sums.log_ratio += log_ratio + n_log_n[total];
        sums.df += (rows_seen - 1) * (columns_seen - 1);
        if (!options.pearson) return;
        for (int i = 0; i < height; ++i)
            for (int j = 0; j < width; ++j)
                if (double expected = double(down[i]) * across[j] / total)
                    sums.pearson += std::pow(table[i * width + j] - expected, 2) / expected;
    }
};
