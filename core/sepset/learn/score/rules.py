"""Which parents a node may have: the knowledge and the limit on their number, as sets."""

from collections import defaultdict

from sepset.base.bitsets import Bits, bits
from sepset.graph.knowledge import Knowledge


class Rules:
    def __init__(self, names: list[str], knowledge: Knowledge, max_parents: int | None) -> None:
        index = {name: v for v, name in enumerate(names)}
        self.max_parents = len(names) if max_parents is None else max_parents
        self.required: list[Bits] = [0] * len(names)
        """For each node, the other ends of its required edges."""
        self.permitted = [((1 << len(names)) - 1) ^ 1 << v for v in index.values()]
        """For each node, those that may be its parents."""

        in_tier = defaultdict(list)
        for name in knowledge.tier.keys() & index.keys():
            in_tier[knowledge.tier[name]].append(index[name])
        later = 0
        for _, tier in sorted(in_tier.items(), reverse=True):
            for v in tier:
                self.permitted[v] &= ~later
            later |= bits(tier)
        for a, b in knowledge.forbidden | {(b, a) for a, b in knowledge.required}:
            if a in index and b in index:
                self.permitted[index[b]] &= ~(1 << index[a])
        for a, b in knowledge.required_edges:
            if a in index and b in index:
                self.required[index[a]] |= 1 << index[b]
                self.required[index[b]] |= 1 << index[a]

    def required_parents(self, order: list[int]) -> list[Bits]:
        parents, earlier = [0] * len(order), 0
        for node in order:
            parents[node] = self.required[node] & earlier
            earlier |= 1 << node
        return parents

    def allow(self, node: int, parents: Bits) -> bool:
        return not parents & ~self.permitted[node] and parents.bit_count() <= self.max_parents
