// Scores families for Python: one at a time, or large batches on threads. Variables are indices.
#include "bindings/tables.hpp"
#include "scores/family.hpp"

namespace {

class Scorer {
public:
    Scorer(const CategoricalData& codes, const LinearData& numbers, Priors priors, size_t jobs)
        : priors(std::move(priors)), workers(jobs, FamilyScorer(codes, numbers, this->priors)) {}

    double impossible() const { return workers[0].impossible; }
    double score(int child, const Set& parents) { return workers[0].score(child, parents); }

    // The score with each of `additions` as one more parent.
    std::vector<double> extend(int child, Set parents, const Set& additions) {
        std::vector<double> scores;
        parents.emplace_back();
        for (int addition : additions) {
            parents.back() = addition;
            scores.push_back(score(child, parents));
        }
        return scores;
    }

    // The same for many children. Each has a row of `wanted` additions, and a row of `out`.
    void screen(const Set& children, std::vector<Set> parents, Array<const uint8_t, 2> wanted,
                Array<double, 2> out, nb::handle tick) {
        run_released(children.size(), workers.size(), tick, [&](size_t i, size_t w, auto& stop) {
            Set family = parents[i];
            family.emplace_back();
            for (size_t addition = 0; addition < out.shape(1) && !stop; ++addition) {
                if (!wanted(i, addition)) continue;
                family.back() = addition;
                out(i, addition) = workers[w].score(children[i], family);
            }
        });
    }

private:
    Priors priors;
    std::vector<FamilyScorer> workers;
};

}  // namespace

void bind_scores(nb::module_& module) {
    nb::class_<Scorer>(module, "Scorer")
        .def(
            "__init__",
            [](Scorer* self, const Categorical& codes, const Linear& numbers,
               std::vector<PseudoCounts> priors, bool divided, size_t jobs) {
                new (self) Scorer(codes.data, numbers.data, {std::move(priors), divided}, jobs);
            },
            nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>())
        .def_prop_ro("impossible", &Scorer::impossible)
        .def("score", &Scorer::score)
        .def("extend", &Scorer::extend)
        .def("screen", &Scorer::screen);
}
