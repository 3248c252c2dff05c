// The Python bindings. Their types are in sepset/_kernels.pyi.
#include <nanobind/stl/string.h>

#include "gaussian.hpp"
#include "mixed.hpp"
#include "scorer.hpp"
#include "searcher.hpp"

using namespace nb::literals;

namespace {

using Codes = Array<const Code, 1>;
using Doubles = Array<const double, 2>;

InstructionSet find_instruction_set(const std::string& name) {
    for (InstructionSet set : instruction_sets())
        if (name == set.name) return set;
    throw nb::value_error("this processor lacks that instruction set");
}

// Each of these keeps alive the arrays that its data points into.
struct Categorical {
    std::vector<Codes> arrays;
    CategoricalData data;

    Categorical(std::vector<Codes> codes, Set levels, size_t rows, const std::string& cpu,
                size_t jobs, nb::handle tick)
        : arrays(std::move(codes)),
          data(rows, find_instruction_set(cpu), std::vector<Column>(arrays.size())) {
        run_released(arrays.size(), jobs, tick, [&](size_t i, size_t, auto&) {
            Column& column = data.columns[i];
            column.codes = arrays[i].data(), column.levels = levels[i];
            if (column.levels) column.index(rows, data.blocks);
        });
    }
};

struct Linear {
    Doubles correlations, scores;
    LinearData data;

    Linear(Doubles matrix, Doubles columns, size_t rows, Set widths, Set curves,
           std::vector<Array<const int32_t, 1>> gaps)
        : correlations(matrix), scores(columns),
          data{rows, {matrix.data(), matrix.shape(0)}, scores.size() ? scores.data() : nullptr, {}} {
        for (int v = 0, first = 0; v < int(widths.size()); first += widths[v] + curves[v], ++v)
            data.variables.push_back(
                {first, widths[v], curves[v], {gaps[v].data(), gaps[v].data() + gaps[v].size()}});
    }
};

template <class Tester>
auto bind_searcher(nb::module_& module, const char* name) {
    return nb::class_<Searcher<Tester>>(module, name)
        .def("search", &Searcher<Tester>::search)
        .def("screen", &Searcher<Tester>::screen);
}

}  // namespace

NB_MODULE(_kernels, module) {
    bind_pseudo_likelihood(module);
    module.def("instruction_sets", [] {
        std::vector<std::string> names;
        for (InstructionSet set : instruction_sets()) names.push_back(set.name);
        return names;
    });
    nb::class_<Categorical>(module, "Categorical")
        .def(nb::init<std::vector<Codes>, Set, size_t, const std::string&, size_t, nb::handle>());
    nb::class_<Linear>(module, "Linear")
        .def(nb::init<Doubles, Doubles, size_t, Set, Set, std::vector<Array<const int32_t, 1>>>());

    nb::class_<Scorer>(module, "Scorer")
        .def(
            "__init__",
            [](Scorer* self, const Categorical& codes, const Linear& numbers,
               std::vector<PseudoCounts> priors, bool divided, size_t jobs) {
                new (self) Scorer(codes.data, numbers.data, {std::move(priors), divided}, jobs);
            },
            nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def_ro_static("impossible", &FamilyScorer::impossible)
        .def("score", &Scorer::score)
        .def("extend", &Scorer::extend)
        .def("screen", &Scorer::screen);

    bind_searcher<ContingencyTester>(module, "ContingencySearcher").def(
        "__init__",
        [](Searcher<ContingencyTester>* self, nb::list names, const Categorical& table,
           bool pearson, bool classic_df, double rows_per_df, size_t jobs) {
            ContingencyTester tester(table.data, {pearson, classic_df, rows_per_df});
            new (self) Searcher(names, tester, jobs);
        },
        nb::keep_alive<1, 3>());
    bind_searcher<GaussianTester>(module, "GaussianSearcher").def(
        "__init__",
        [](Searcher<GaussianTester>* self, nb::list names, const Linear& table, size_t jobs) {
            new (self) Searcher(names, GaussianTester(table.data), jobs);
        },
        nb::keep_alive<1, 3>());
    bind_searcher<MixedTester>(module, "MixedSearcher").def(
        "__init__",
        [](Searcher<MixedTester>* self, nb::list names, const Categorical& codes,
           const Linear& numbers, bool classic_df, double rows_per_df, size_t jobs) {
            ContingencyTester counting(codes.data, {false, classic_df, rows_per_df});
            new (self) Searcher(names, MixedTester(counting, numbers.data), jobs);
        },
        nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>());
}
