// Scores families for Python: one at a time, or large batches on threads. Variables are indices.
#pragma once

#include "binding.hpp"
#include "family.hpp"

class Scorer {
public:
    Scorer(const CategoricalData& codes, const LinearData& numbers, Priors priors, size_t jobs)
        : priors(std::move(priors)), workers(jobs, FamilyScorer(codes, numbers, this->priors)) {}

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
            for (int& last = family.emplace_back(0); last < int(out.shape(1)) && !stop; ++last)
                if (wanted(i, last)) out(i, last) = workers[w].score(children[i], family);
        });
    }

private:
    Priors priors;
    std::vector<FamilyScorer> workers;
};
