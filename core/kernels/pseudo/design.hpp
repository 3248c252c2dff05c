// A table coded for a log-linear model: a few numeric columns for each variable.
#pragma once

#include <numeric>

#include "base/set.hpp"
#include "counting/categorical.hpp"

struct DesignVariable {
    int first, width;     // its columns
    int levels;           // 0: continuous
    const Code* codes;    // by row
    const double* basis;  // levels × width: what each level puts into the columns
};

struct Design {
    size_t rows;
    const double *values, *shares;  // column after column; each row's share of the data
    std::vector<DesignVariable> variables;
    Set owner;  // of each column. One more column follows them, all ones.

    const double* column(int index) const { return values + index * rows; }
};

// The rows that a variable's conditional can tell apart: those that differ on its blanket.
// In a sparse model these are a few dozen, however long the table is.
struct Patterns {
    Set blanket;
    std::vector<int32_t> of_row;  // empty if merging would save too little
    std::vector<int32_t> example;
    std::vector<double> shares, averages;  // the latter of the variable's own columns

    Patterns(const Design& design, const DesignVariable& own, Set around) : blanket(around) {
        if (!own.levels || !refine(design)) {
            of_row = {};
            return;
        }
        shares.resize(example.size()), averages.resize(own.width * example.size());
        std::vector<double> joint(example.size() * own.levels);
        for (size_t row = 0; row < design.rows; ++row)
            joint[of_row[row] * own.levels + own.codes[row]] += design.shares[row];
        for (size_t p = 0; p < example.size(); ++p) {
            const double* counts = &joint[p * own.levels];
            shares[p] = std::reduce(counts, counts + own.levels);
            for (int k = 0; k < own.levels; ++k)
                for (int c = 0; c < own.width; ++c)
                    averages[c * example.size() + p] +=
                        counts[k] / shares[p] * own.basis[k * own.width + c];
        }
    }

private:
    bool refine(const Design& design) {
        of_row.assign(design.rows, 0);
        size_t range = 1;
        for (int v : blanket) {
            const DesignVariable& other = design.variables[v];
            if (range * other.levels > 4 * design.rows) range = renumber(range);
            if (!other.levels || range * other.levels > 4 * design.rows) return false;
            for (size_t row = 0; row < design.rows; ++row)
                of_row[row] = of_row[row] * other.levels + other.codes[row];
            range *= other.levels;
        }
        return renumber(range) * std::max<size_t>(3, blanket.size() / 4) <= design.rows;
    }

    size_t renumber(size_t range) {
        std::vector<int32_t> number(range, -1);
        example.clear();
        for (size_t row = 0; row < of_row.size(); ++row) {
            int32_t& id = number[of_row[row]];
            if (id < 0) id = example.size(), example.push_back(row);
            of_row[row] = id;
        }
        return example.size();
    }
};
