// The scorer that Python holds: one `FamilyScorer` for each thread. Variables are indices.
#pragma once

#include "bindings/tables.hpp"
#include "scores/family.hpp"

struct Scorer {
    Priors priors;
    std::vector<FamilyScorer> workers;

    Scorer(const CategoricalData& codes, const LinearData& numbers, Priors priors,
           double edge_penalty, size_t jobs)
        : priors(std::move(priors)),
          workers(jobs, FamilyScorer(codes, numbers, this->priors, edge_penalty)) {}
};
