// A node's best parents among its predecessors in an order, by grow and shrink.
//
// Growing adds the predecessor that helps most. A ranking of all candidates as the next parent
// serves any set of predecessors, so the rankings are kept, in a tree (Andrews et al. 2023).
// What the tree answers does not depend on who asked before, so threads share it.
#pragma once

#include <atomic>
#include <bitset>
#include <deque>
#include <map>
#include <mutex>

#include "scores/family.hpp"

struct Family {
    double score;
    Set parents;  // sorted
};

// Holds the nodes that were put in, and in a large graph some others.
class NodeFilter {
public:
    void insert(int node) { bits.set(unsigned(node) % size); }
    void insert_all() { bits.set(); }
    bool may_hold(int node) const { return bits[unsigned(node) % size]; }

private:
    static constexpr unsigned size = 256;
    std::bitset<size> bits;
};

struct Choice {
    const Family* family = nullptr;
    NodeFilter depends_on;  // it stands unless one of these joins or leaves the predecessors
};

struct ParentRules {
    size_t most_parents;
    double largest_dip;  // how far the score may fall for one step: some parents help only together
    bool tries_every_set;
};

class BestParents {
public:
    BestParents(int node, Set required, ParentRules rules)
        : node(node), required(required), rules(rules) {}

    Set candidates;  // those that may be parents. The list only grows, and only between searches.

    // `precedes(v)` says whether v is a predecessor.
    Choice choose(FamilyScorer& scorer, auto precedes) {
        Choice choice;
        Branch* branch = &root(scorer, precedes);
        for (int other : required) choice.depends_on.insert(other);
        if (rules.tries_every_set) {
            choice.depends_on.insert_all();
            choice.family = &best_subset(scorer, *branch, precedes);
            return choice;
        }
        while (Step* step = first_open_step(scorer, *branch, precedes, choice.depends_on)) {
            branch = &follow(*branch, *step);
        }
        choice.family = &shrunk(scorer, *branch->best);
        return choice;
    }

private:
    struct Branch;
    struct Step {
        double score;
        int addition;
        Branch* next;  // null until it is first taken
    };
    struct Branch {
        Set parents;  // as they were added, the required ones first
        size_t required;
        double score;
        Branch* best;             // of those on the way here, this one included
        std::vector<Step> steps;  // best first
        size_t ranked = 0;        // how many of the candidates have been considered for `steps`
        const Family* shrunk = nullptr;
        bool is_legal = true;
    };

    int node;
    Set required;  // the other ends of its required edges
    ParentRules rules;
    std::mutex mutex;  // for all writing. What is finished is published atomically, and read freely.
    std::deque<Branch> branches;
    std::deque<Family> families;
    std::map<Set, Branch*> roots;  // by the required predecessors
    std::map<const Branch*, std::vector<Family>> subsets;
    Branch* plain_root = nullptr;

    // Returns a value that is computed once, by the first thread to want it.
    template <class Pointer>
    Pointer once(Pointer& slot, auto compute) {
        std::atomic_ref shared(slot);
        if (Pointer known = shared.load(std::memory_order_acquire)) return known;
        std::lock_guard lock(mutex);
        if (!shared.load()) shared.store(compute());
        return shared.load();
    }

    Branch& root(FamilyScorer& scorer, auto precedes) {
        if (required.empty()) return *once(plain_root, [&] { return new_root(scorer, {}); });
        Set parents;
        std::ranges::copy_if(required, std::back_inserter(parents), precedes);
        std::lock_guard lock(mutex);
        if (!roots.contains(parents)) roots[parents] = new_root(scorer, parents);
        return *roots[parents];
    }

    // An illegal one is worse for each parent, so that the search has a slope to climb out by.
    Branch* new_root(FamilyScorer& scorer, const Set& parents) {
        Branch& root = branches.emplace_back(Branch{parents, parents.size()});
        auto is_candidate = [&](int v) { return std::ranges::count(candidates, v) > 0; };
        root.is_legal =
            parents.size() <= rules.most_parents && std::ranges::all_of(parents, is_candidate);
        root.score = root.is_legal ? scorer.score(node, parents) : scorer.impossible * parents.size();
        return root.best = &root;
    }

    Step* first_open_step(FamilyScorer& scorer, Branch& branch, auto precedes, NodeFilter& seen) {
        if (std::atomic_ref(branch.ranked).load(std::memory_order_acquire) < candidates.size()) {
            rank(scorer, branch);
        }
        for (Step& step : branch.steps) {
            seen.insert(step.addition);
            if (precedes(step.addition)) return &step;
        }
        return nullptr;
    }

    bool may_grow(const Branch& branch) const {
        return branch.is_legal && branch.parents.size() < rules.most_parents;
    }

    // Lists the additions that raise the score, or may do so one step later.
    void rank(FamilyScorer& scorer, Branch& branch) {
        std::lock_guard lock(mutex);
        thread_local Set additions;
        additions.clear();
        for (size_t i = branch.ranked; i < candidates.size() && may_grow(branch); ++i) {
            if (!std::ranges::count(branch.parents, candidates[i])) additions.push_back(candidates[i]);
        }
        if (!additions.empty()) {
            const auto& scores = scorer.with_each(node, branch.parents, additions);
            const double least = branch.best->score - (branch.best == &branch) * rules.largest_dip;
            auto is_worthwhile = [&](double score) { return score > least; };
            branch.steps.reserve(branch.steps.size() + std::ranges::count_if(scores, is_worthwhile));
            for (size_t i = 0; i < additions.size(); ++i) {
                if (is_worthwhile(scores[i])) branch.steps.push_back({scores[i], additions[i]});
            }
            std::ranges::sort(branch.steps, [](const Step& a, const Step& b) {
                return std::tie(a.score, a.addition) > std::tie(b.score, b.addition);
            });
        }
        std::atomic_ref(branch.ranked).store(candidates.size());
    }

    Branch& follow(const Branch& from, Step& step) {
        return *once(step.next, [&] {
            Branch& next = branches.emplace_back(Branch{{}, from.required, step.score, from.best});
            next.parents.reserve(from.parents.size() + 1);
            next.parents.assign(from.parents.begin(), from.parents.end());
            next.parents.push_back(step.addition);
            if (step.score > from.best->score) next.best = &next;
            return &next;
        });
    }

    // Drops the parents that later ones made useless, the most useless first.
    const Family& shrunk(FamilyScorer& scorer, Branch& branch) {
        return *once(branch.shrunk, [&] {
            Family family{branch.score, branch.parents};
            while (family.parents.size() > std::max<size_t>(branch.required, 1)) {
                const auto& scores = scorer.without_each(node, family.parents);
                const auto best = std::max_element(scores.begin() + branch.required, scores.end());
                if (*best <= family.score) break;
                family.score = *best;
                family.parents.erase(family.parents.begin() + (best - scores.begin()));
            }
            std::ranges::sort(family.parents);
            return &families.emplace_back(std::move(family));
        });
    }

    const Family& best_subset(FamilyScorer& scorer, const Branch& root, auto precedes) {
        std::lock_guard lock(mutex);
        std::vector<Family>& all = subsets[&root];
        if (all.empty()) {
            all.push_back({root.score, root.parents});
            for (int addition : root.is_legal ? candidates : Set{}) {
                if (std::ranges::count(root.parents, addition)) continue;
                for (size_t i = 0, before = all.size(); i < before; ++i) {
                    Set parents = all[i].parents;
                    if (parents.size() >= rules.most_parents) continue;
                    parents.push_back(addition);
                    all.push_back({scorer.score(node, parents), parents});
                }
            }
            for (Family& family : all) std::ranges::sort(family.parents);
            std::ranges::stable_sort(all, std::greater{}, &Family::score);
        }
        return *std::ranges::find_if(
            all, [&](const Family& family) { return std::ranges::all_of(family.parents, precedes); });
    }
};
