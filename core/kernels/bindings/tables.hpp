// The tables that Python hands over. Each keeps alive the arrays that its data points into.
#pragma once

#include "bindings/binding.hpp"
#include "counting/categorical.hpp"
#include "linear/residuals.hpp"

using Codes = Array<const Code, 1>;
using Doubles = Array<const double, 2>;
using RowNumbers = Array<const int32_t, 1>;

struct Categorical {
    std::vector<Codes> arrays;
    CategoricalData data;

    Categorical(std::vector<Codes> codes, Set levels, size_t rows, const std::string& cpu,
                size_t jobs, nb::handle tick);
};

struct Linear {
    Doubles correlations, scores;
    LinearData data;

    Linear(Doubles matrix, Doubles columns, size_t rows, Set widths, Set curves,
           std::vector<RowNumbers> gaps);
};
