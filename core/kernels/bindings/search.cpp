// The Python bindings of the search over orders.
#include <nanobind/stl/tuple.h>

#include "bindings/scorer.hpp"
#include "search/order.hpp"

namespace {

// A region to reverse, a walk along which to tuck, and a seed.
using Perturbation = std::tuple<Set, Set, uint32_t>;

class Orders {
public:
    Orders(Scorer& scorer, const std::vector<Set>& required, size_t most_parents,
           double largest_dip, bool tries_every_set, double negligible)
        : workers(scorer.workers), space{{}, std::vector<Set>(required.size()), negligible} {
        const ParentRules rules{most_parents, largest_dip, tries_every_set};
        for (size_t v = 0; v < required.size(); ++v) space.best.emplace_back(v, required[v], rules);
    }
    Orders(const Orders&) = delete;

    void add_candidates(int node, const Set& others, const Set& permitted) {
        std::ranges::copy(others, std::back_inserter(space.neighbours[node]));
        std::ranges::copy(permitted, std::back_inserter(space.best[node].candidates));
    }

    // Every node is yet to be reinserted.
    Order start(const Set& nodes, uint32_t seed, nb::handle tick) {
        Order order(space, nodes);
        run_released(nodes.size(), workers.size(), tick,
                     [&](size_t v, size_t w, auto&) { order.look_around(workers[w], v); });
        order.choose_the_rest(workers[0]);
        order.random.seed(seed);
        for (int node : nodes) order.enqueue(node);
        return order;
    }

    void reinsert(Order& order, size_t most_moves) {
        for (size_t i = 0; i < most_moves && !order.is_settled(); ++i)
            order.reinsert_next(workers[0]);
    }

    // For each perturbation, the order that a climb from it reaches.
    std::vector<Order> restart(const Order& from, const std::vector<Perturbation>& perturbations,
                               nb::handle tick) {
        std::vector<Order> orders(perturbations.size(), from);
        run_released(orders.size(), workers.size(), tick, [&](size_t i, size_t w, auto& stop) {
            const auto& [region, walk, seed] = perturbations[i];
            Order& order = orders[i];
            order.random.seed(seed);
            order.reverse(workers[w], region);
            for (size_t s = 1; s < walk.size(); ++s) order.tuck(workers[w], walk[s - 1], walk[s]);
            while (!order.is_settled() && !stop) order.reinsert_next(workers[w]);
        });
        return orders;
    }

    std::optional<Order> graft(const Order& onto, const Order& before, const Order& after) {
        return onto.grafted(workers[0], before, after);
    }

private:
    std::vector<Worker>& workers;
    SearchSpace space;
};

}  // namespace

void bind_search(nb::module_& module) {
    nb::class_<Order>(module, "Order")
        .def_ro("nodes", &Order::nodes)
        .def_prop_ro("is_settled", &Order::is_settled)
        .def("parents",
             [](const Order& self, int node) {
                 return Set(self.parents(node).begin(), self.parents(node).end());
             })
        .def("gain_over", &Order::gain_over);
    nb::class_<Orders>(module, "Orders")
        .def(nb::init<Scorer&, const std::vector<Set>&, size_t, double, bool, double>(),
             nb::keep_alive<1, 2>())
        .def("add_candidates", &Orders::add_candidates)
        .def("start", &Orders::start)
        .def("reinsert", &Orders::reinsert)
        .def("restart", &Orders::restart)
        .def("graft", &Orders::graft);
}
