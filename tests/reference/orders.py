"""The kernel's climb over orders, with no cache and no shortcut: every order is scored whole."""

MODULUS = 2**31 - 1


class Climb:
    def __init__(self, score, candidates, dip, negligible, seed):
        """`score(node, parents)` is a family's, and `candidates` has a list for each node."""
        self.score, self.candidates, self.dip, self.negligible = score, candidates, dip, negligible
        self.state = seed % MODULUS or 1

    def random(self, bound):
        self.state = self.state * 48271 % MODULUS
        return self.state % bound

    def parents(self, node, order):
        predecessors = set(self.candidates[node]) & set(order[: order.index(node)])
        best = grown = frozenset()
        while predecessors - grown:
            score, addition = max((self.score(node, grown | {v}), v) for v in predecessors - grown)
            if score <= self.score(node, best) - (self.dip if grown == best else 0):
                break
            grown |= {addition}
            if score > self.score(node, best):
                best = grown
        while len(best) > 1:
            fewer = max((best - {v} for v in best), key=lambda some: self.score(node, some))
            if self.score(node, fewer) <= self.score(node, best):
                break
            best = fewer
        return best

    def total(self, order):
        return sum(self.score(node, self.parents(node, order)) for node in order)

    def run(self, order):
        queue = list(order)
        while queue:
            node = queue[0]
            moved = self.reinserted(node, order)
            if self.total(moved) > self.total(order) + self.negligible:
                changed = set()
                for v in order:
                    changes = self.parents(v, order) ^ self.parents(v, moved)
                    changed |= {v, *changes} if changes else set()
                queue += sorted(changed.difference(queue))
            order = moved
            queue.pop(0)
        return order

    def reinserted(self, node, order):
        """A slot is a run of places with the same candidates before them."""
        rest = [v for v in order if v != node]
        slots = [[]]
        for place in range(len(order)):
            slots[-1].append([*rest[:place], node, *rest[place:]])
            if place < len(rest) and rest[place] in self.candidates[node]:
                slots.append([])
        scores = [self.total(slot[0]) for slot in slots]
        enough = max(scores) - self.negligible / 100
        best = [slot for slot, score in zip(slots, scores, strict=True) if score >= enough]
        slot = best[self.random(len(best))]
        return slot[self.random(len(slot))]
