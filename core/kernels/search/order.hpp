// An order of the nodes, in which each has its best parents from before it, and the moves on it.
//
// Candidates are mutual, so a move changes the choices only of the node and the candidates that
// it passes. tests/reference/orders.py says the same in plain Python.
#pragma once

#include <deque>
#include <optional>
#include <random>

#include "scores/worker.hpp"
#include "search/parents.hpp"

// What the orders of one search share.
struct SearchSpace {
    std::deque<BestParents> best;
    std::vector<Set> neighbours;  // each node's candidates, whether or not they may be its parents
    double negligible;
};

class Order {
public:
    Set nodes;
    std::minstd_rand random;

    // It has no parents yet.
    Order(SearchSpace& space, Set order)
        : nodes(order),
          space(&space),
          place(order.size()),
          choices(order.size()),
          is_queued(order.size()) {
        for (size_t i = 0; i < nodes.size(); ++i) place[nodes[i]] = i;
    }

    // Chooses the node's parents, and has its tree score what the first moves will ask of it.
    // Nodes can do this at the same time, which moves cannot.
    void look_around(Worker& worker, int node) {
        choices[node] = choose(worker, node);
        for (int other : space->neighbours[node]) {
            if (choices[node].depends_on.may_hold(other)) choose(worker, node, other);
            space->best[node].choose(worker.of(node), Precedes{place.data(), place[other] + 1});
        }
    }

    // For the nodes that had no time to look around.
    void choose_the_rest(Worker& worker) {
        for (int node : nodes) {
            if (!choices[node].family) choices[node] = choose(worker, node);
        }
    }

    std::span<const int> parents(int node) const { return choices[node].family->parents; }
    bool is_settled() const { return queue.empty(); }

    double gain_over(const Order& other) const {
        double gain = 0;
        for (size_t v = 0; v < nodes.size(); ++v) gain += score(v) - other.score(v);
        return gain;
    }

    // Marks a node as one that may have a better place.
    void enqueue(int node) {
        if (!std::exchange(is_queued[node], true)) queue.push_back(node);
    }

    // Moves the next such node to its best place. Choosing at random among equally good places
    // lets the search cross plateaus.
    void reinsert_next(Worker& worker) {
        constexpr double tie = 0.01;  // of a negligible score, since such losses add up
        const int node = queue.front();
        const Set others = in_order(space->neighbours[node]);
        const std::vector<double> scores = slot_scores(worker, node, others);
        const double good_enough = std::ranges::max(scores) - tie * space->negligible;
        Set slots;
        for (size_t i = 0; i < scores.size(); ++i) {
            if (scores[i] >= good_enough) slots.push_back(i);
        }
        const size_t slot = slots[random() % slots.size()];
        const size_t present = std::ranges::count_if(others, precedes(node));
        auto place_without_node = [&](int v) { return place[v] - (place[v] > place[node]); };
        const int first = slot ? place_without_node(others[slot - 1]) + 1 : 0;
        const int last = slot < others.size() ? place_without_node(others[slot]) : nodes.size() - 1;
        const Set changed = move(worker, node, first + random() % (last - first + 1));
        if (scores[slot] > scores[present] + space->negligible) {
            for (int v : changed) enqueue(v);
        }
        queue.pop_front();
        is_queued[node] = false;
    }

    // Puts a region first, back to front.
    void reverse(Worker& worker, const Set& region) {
        const Set sorted = in_order(region);
        for (int node : sorted) move(worker, node, 0);
        std::for_each(sorted.rbegin(), sorted.rend(), [&](int node) { enqueue(node); });
    }

    // Puts the later of two before the earlier, with the ancestors that it has between them.
    void tuck(Worker& worker, int early, int late) {
        if (place[early] > place[late]) std::swap(early, late);
        Set moving{late};
        for (size_t i = 0; i < moving.size(); ++i) {
            for (int v : parents(moving[i])) {
                if (place[v] > place[early] && !std::ranges::count(moving, v)) moving.push_back(v);
            }
        }
        for (int node : in_order(moving)) {
            for (int v : move(worker, node, place[early])) {
                if (v != early && v != late) enqueue(v);
            }
        }
        enqueue(early);  // last, or they would just move back
        enqueue(late);
    }

    // This order, changed as little as it takes to allow the parents that `after` has in place of
    // those of `before`. Nothing if they close a cycle.
    std::optional<Order> grafted(Worker& worker, const Order& before, const Order& after) const {
        enum State : char { unseen, open, placed };
        std::vector<State> states(nodes.size(), unseen);
        Set sorted, stack(nodes.rbegin(), nodes.rend());
        while (!stack.empty()) {
            const int node = stack.back();
            if (states[node] != unseen) {
                if (std::exchange(states[node], placed) == open) sorted.push_back(node);
                stack.pop_back();
                continue;
            }
            states[node] = open;
            const bool has_changed = !std::ranges::equal(after.parents(node), before.parents(node));
            for (int parent : (has_changed ? after : *this).parents(node)) {
                if (states[parent] == open) return {};
                if (states[parent] == unseen) stack.push_back(parent);
            }
        }
        Order result = *this;
        for (size_t i = 0; i < sorted.size(); ++i) {
            if (result.nodes[i] != sorted[i]) result.move(worker, sorted[i], i);
        }
        return result;
    }

private:
    SearchSpace* space;
    Set place;
    std::vector<Choice> choices;
    std::deque<int> queue;
    std::vector<char> is_queued;

    double score(int node) const { return choices[node].family->score; }

    struct Precedes {
        const int* place;
        int limit;
        int exception = -1;  // counts as being on the other side
        bool operator()(int v) const { return (place[v] < limit) != (v == exception); }
    };
    Precedes precedes(int node, int exception = -1) const {
        return {place.data(), place[node], exception};
    }

    Choice choose(Worker& worker, int node, int exception = -1) const {
        return space->best[node].choose(worker.of(node), precedes(node, exception));
    }

    Set in_order(Set some) const {
        std::ranges::sort(some, {}, [&](int v) { return place[v]; });
        return some;
    }

    // The order's score, up to a constant, with the node behind the first i of `others`.
    std::vector<double> slot_scores(Worker& worker, int node, const Set& others) const {
        Choice own = space->best[node].choose(worker.of(node), Precedes{place.data(), 0});
        double others_gain = 0;  // what those passed gain by not having the node as a predecessor
        std::vector<double> scores{own.family->score};
        scores.reserve(others.size() + 1);
        for (int other : others) {
            if (choices[other].depends_on.may_hold(node)) {
                const double change = choose(worker, other, node).family->score - score(other);
                others_gain += place[node] < place[other] ? change : -change;
            }
            if (own.depends_on.may_hold(other)) {
                own = space->best[node].choose(worker.of(node),
                                               Precedes{place.data(), place[other] + 1});
            }
            scores.push_back(own.family->score + others_gain);
        }
        return scores;
    }

    // Returns the ends of the edges that came or went, sorted.
    Set move(Worker& worker, int node, int target) {
        const int low = std::min(place[node], target), high = std::max(place[node], target);
        const auto first = nodes.begin() + low, end = nodes.begin() + high + 1;
        std::rotate(first, target == low ? end - 1 : first + 1, end);
        for (int i = low; i <= high; ++i) place[nodes[i]] = i;
        Set changed;
        bool must_choose = false;
        for (int other : space->neighbours[node]) {
            if (place[other] < low || place[other] > high) continue;
            if (choices[other].depends_on.may_hold(node)) choose_again(worker, other, changed);
            must_choose |= choices[node].depends_on.may_hold(other);
        }
        if (must_choose) choose_again(worker, node, changed);
        std::ranges::sort(changed);
        return changed;
    }

    void choose_again(Worker& worker, int node, Set& changed) {
        const auto old = parents(node);
        choices[node] = choose(worker, node);
        if (std::ranges::equal(old, parents(node))) return;
        changed.push_back(node);
        std::ranges::set_symmetric_difference(old, parents(node), std::back_inserter(changed));
    }
};
