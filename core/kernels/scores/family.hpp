// Local scores: how well some parents explain a child. A DAG's score is the sum over its nodes.
#pragma once

#include <map>

#include "counting/counts.hpp"
#include "counting/weighted.hpp"
#include "linear/residuals.hpp"
#include "scores/dirichlet.hpp"

struct Priors {
    std::vector<PseudoCounts> of_child;  // if there are none, counts are scored by BIC
    bool divided;                        // among the settings of the parents, as in BDeu
};

class FamilyScorer {
public:
    // The score of a family too large to count or fit. It is finite, so differences are numbers.
    // A real score loses far less than 100 for each row.
    const double impossible;

    FamilyScorer(const CategoricalData& codes, const LinearData& numbers, const Priors& priors)
        : impossible(-std::max(1e10, 100 * codes.sample_size)),
          codes(codes),
          priors(priors),
          rows(codes.sample_size),
          penalty_per_parameter(std::log(rows) / 2),
          counts(codes),
          weighted(codes),
          residuals(numbers) {}

    // Given its categorical variables, a family's continuous ones are Gaussian, with additive
    // means and one covariance. So by Bayes's rule, a categorical child gains from continuous
    // parents what they gain from it, and equivalent DAGs score alike.
    double score(int child, const Set& parents) {
        if (!levels(child)) return gaussian_score(child, parents);
        given.clear();
        continuous.clear();
        for (int parent : parents) {
            if (levels(parent)) {
                given.push_back(parent);
            } else {
                continuous.push_back(parent);
            }
        }
        double total = categorical_score(child, given);
        if (total == impossible) return impossible;
        for (int parent : continuous) {
            const double without = gaussian_score(parent, given);
            given.push_back(child);
            const double with = gaussian_score(parent, given);
            if (with == impossible) return impossible;
            total += with - without;
            given.back() = parent;
        }
        return total;
    }

private:
    static constexpr double most_cells = 1 << 20;  // bounds a thread's memory for counts
    // A family with no more parents or settings than these is scored however few the rows are.
    static constexpr size_t few_parents = 2;
    static constexpr double few_settings = 256;

    const CategoricalData& codes;
    const Priors& priors;
    double rows, penalty_per_parameter;
    Set given, continuous;
    FamilyCounts counts;
    WeightedTables weighted;
    Residuals residuals;
    std::map<std::pair<int, double>, DirichletMixture> mixtures;

    int levels(int variable) const { return codes.columns[variable].levels; }

    template <class Visit>
    void for_each_setting(int child, const Set& parents, Visit visit) {
        if (codes.weights) return weighted.for_each_table({child}, parents, visit);
        counts.for_each_setting(child, parents, visit);
    }

    // The log evidence under the child's priors. Without any it is BIC:
    // Σ n log(n / its setting's total) - log(rows) / 2 × parameters.
    double categorical_score(int child, const Set& parents) {
        const int width = levels(child);
        double settings = 1, total = 0;
        for (int parent : parents) settings *= levels(parent);
        // With a setting for each row, a repeated row would look like a law.
        const bool is_saturated =
            parents.size() > few_parents && settings > std::max(rows, few_settings);
        if (is_saturated || settings * width > most_cells) return impossible;
        if (priors.of_child.empty()) {
            for_each_setting(child, parents, [&](auto cells, auto size) {
                int64_t log_likelihood = -codes.n_log_n(size);
                for (auto n : cells) log_likelihood += codes.n_log_n(n);
                total += codes.unit * log_likelihood;
            });
            return total - penalty_per_parameter * settings * (width - 1);
        }
        const double divisor = priors.divided ? settings : 1;
        auto entry = mixtures.try_emplace({child, divisor}, priors.of_child[child], divisor).first;
        DirichletMixture& mixture = entry->second;
        for_each_setting(child, parents, [&](auto row, auto n) { mixture.add(row, n); });
        return mixture.take_log_evidence();
    }

    // BIC, up to the child's own scale, which no choice of parents changes:
    // -rows / 2 × log(residual variance) - log(rows) / 2 × parameters.
    double gaussian_score(int child, const Set& parents) {
        int parameters = 2;  // the mean and the variance
        for (int parent : parents) parameters += std::max(levels(parent) - 1, 1);
        if (parameters > std::max(rows / 2, 2.0)) {
            return impossible;  // any fit would look perfect
        }
        const double variance = residuals.of(child, child, parents)(0, 0);
        const double effective_rows = rows * residuals.share_of_rows();
        return -effective_rows / 2 * std::log(std::max(variance, Regression::tolerance)) -
               penalty_per_parameter * parameters;
    }
};
