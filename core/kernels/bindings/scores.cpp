// Scores families for Python: one at a time, or large batches on threads.
#include "bindings/scorer.hpp"

namespace {

// For each child and its parents: the `most` best further parents that gain over `least_gain`.
// A child's row of `permitted` has a bit for each variable.
std::vector<Set> best_additions(Scorer& scorer, const Set& children,
                                const std::vector<Set>& parents, Array<const uint8_t, 2> permitted,
                                size_t most, double least_gain, nb::handle tick) {
    constexpr double grid = 1e6;  // scores are rounded, so that a tie goes by name
    std::vector<Set> found(children.size());
    auto answer = [&](size_t i, size_t w, auto&) {
        FamilyScorer& worker = scorer.workers[w].of(children[i]);
        Set others;
        for (size_t v = 0; v < permitted.shape(0); ++v) {
            const bool is_permitted = permitted(children[i], v / 8) >> (v % 8) & 1;
            if (is_permitted && !std::ranges::count(parents[i], int(v))) others.push_back(v);
        }
        const double present = worker.score(children[i], parents[i]);
        const double least = std::max(present + least_gain, worker.impossible);
        const auto& scores = worker.with_each(children[i], parents[i], others);
        std::vector<std::pair<double, int>> ranking;
        for (size_t o = 0; o < others.size(); ++o) {
            if (scores[o] > least) ranking.emplace_back(-std::round(scores[o] * grid), others[o]);
        }
        const auto end = ranking.begin() + std::min(most, ranking.size());
        std::partial_sort(ranking.begin(), end, ranking.end());
        std::for_each(ranking.begin(), end, [&](auto entry) { found[i].push_back(entry.second); });
    };
    run_released(children.size(), scorer.workers.size(), tick, answer);
    return found;
}

}  // namespace

void bind_scores(nb::module_& module) {
    nb::class_<Scorer>(module, "Scorer")
        .def(nb::init<size_t, double, size_t>())
        .def("add_table", &Scorer::add_table, nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>())
        .def_prop_ro("impossible",
                     [](const Scorer& self) { return self.workers[0].scorers[0].impossible; })
        .def_prop_ro("evaluations",
                     [](const Scorer& self) {
                         size_t total = 0;
                         for (const Worker& worker : self.workers) {
                             for (const auto& each : worker.scorers) total += each.evaluations;
                         }
                         return total;
                     })
        .def("score",
             [](Scorer& self, int child, const Set& parents) {
                 return self.workers[0].of(child).score(child, parents);
             })
        .def("with_each",
             [](Scorer& self, int child, const Set& parents, const Set& additions) {
                 return self.workers[0].of(child).with_each(child, parents, additions);
             })
        .def("best_additions", best_additions);
}
