// Local scores: how well some parents explain a child. A DAG's score is the sum over its nodes.
#pragma once

#include <map>

#include "counting/counts.hpp"
#include "linear/residuals.hpp"
#include "scores/dirichlet.hpp"

struct Priors {
    std::vector<PseudoCounts> of_child;  // if there are none, counts are scored by BIC
    bool divided;                        // among the settings of the parents, as in BDeu
};

class FamilyScorer {
public:
    // The score of a family too large to count or fit. It is finite, so differences are numbers.
    static constexpr double impossible = -1e10;

    FamilyScorer(const CategoricalData& codes, const LinearData& numbers, const Priors& priors)
        : codes(codes), priors(priors), rows(codes.rows),
          per_parameter(std::log(rows) / 2), counts(codes), residuals(numbers) {}

    // Given its categorical variables, a family's continuous ones are Gaussian, with additive
    // means and one covariance. So by Bayes's rule, a categorical child gains from continuous
    // parents what they gain from it, and equivalent DAGs score alike.
    double score(int child, const Set& parents) {
        if (!levels(child)) return regressed(child, parents);
        given.clear(), continuous.clear();
        for (int parent : parents) (levels(parent) ? given : continuous).push_back(parent);
        double total = counted(child, given);
        if (total == impossible) return impossible;
        for (int parent : continuous) {
            const double without = regressed(parent, given);
            given.push_back(child);
            const double with = regressed(parent, given);
            if (with == impossible) return impossible;
            total += with - without;
            given.back() = parent;
        }
        return total;
    }

private:
    static constexpr double most_cells = 1 << 20, few_settings = 256;

    const CategoricalData& codes;
    const Priors& priors;
    double rows, per_parameter;
    Set given, continuous;
    FamilyCounts counts;
    Residuals residuals;
    std::map<std::pair<int, double>, DirichletMixture> mixtures;

    int levels(int variable) const { return codes.columns[variable].levels; }

    double counted(int child, const Set& parents) {
        const int width = levels(child);
        double settings = 1, total = 0;
        for (int parent : parents) settings *= levels(parent);
        // With a setting for each row, a repeated row would look like a law.
        const bool is_saturated = parents.size() > 2 && settings > std::max(rows, few_settings);
        if (is_saturated || settings * width > most_cells) return impossible;
        if (priors.of_child.empty()) {
            counts.for_each_setting(child, parents, [&](std::span<const Count> cells, Count size) {
                int64_t log_likelihood = -codes.n_log_n[size];
                for (Count n : cells) log_likelihood += codes.n_log_n[n];
                total += codes.unit * log_likelihood;
            });
            return total - per_parameter * settings * (width - 1);
        }
        const double shares = priors.divided ? settings : 1;
        auto entry = mixtures.try_emplace({child, shares}, priors.of_child[child], shares).first;
        DirichletMixture& mixture = entry->second;
        counts.for_each_setting(child, parents, [&](auto row, Count n) { mixture.add(row, n); });
        return mixture.take_log_evidence();
    }

    // BIC, up to the child's own scale, which no choice of parents changes.
    double regressed(int child, const Set& parents) {
        int parameters = 2;
        for (int parent : parents) parameters += std::max(levels(parent) - 1, 1);
        if (parameters > std::max(rows / 2, 2.0)) return impossible;  // any fit would look perfect
        const double variance = residuals.of(child, child, parents)(0, 0);
        return -rows / 2 * std::log(std::max(variance, Regression::tolerance)) -
               per_parameter * parameters;
    }
};
