"""Orders in which to sum variables out, and the cliques that they make."""

import heapq
from collections.abc import Iterable, Sequence

from sepset.base.bitsets import Bits, bits, members

Scope = tuple[int, ...]


def adjacency(variables: int, scopes: Iterable[Scope]) -> list[Bits]:
    around = [0] * variables
    for scope in scopes:
        everyone = bits(scope)
        for v in scope:
            around[v] |= everyone ^ 1 << v
    return around


def eliminate(around: Sequence[Bits], widest: int) -> dict[int, Bits] | None:
    """Each variable in its turn, with the later ones that it is then joined to.

    The next is always the one whose neighbours lack the fewest edges. Gives up, with None, at a
    variable that has more than `widest` neighbours left.
    """
    around = list(around)

    def cost(v: int) -> tuple[float, int, int]:
        own, degree = around[v], around[v].bit_count()
        if degree > widest:
            return float("inf"), degree, v
        return sum((own & ~around[u]).bit_count() - 1 for u in members(own)), degree, v

    costs = [cost(v) for v in range(len(around))]
    queue = sorted(costs)
    later: dict[int, int] = {}
    while queue:
        fill, degree, v = entry = heapq.heappop(queue)
        if v in later or entry != costs[v]:
            continue
        if degree > widest:
            return None
        later[v] = touched = around[v]
        for u in members(later[v]):
            around[u] = (around[u] | later[v]) & ~(1 << u | 1 << v)
            touched |= around[u] if fill else 0
        for u in members(touched):
            if u == v or not (later[v] >> u & 1 or (around[u] & later[v]).bit_count() > 1):
                continue
            costs[u] = cost(u)
            heapq.heappush(queue, costs[u])
    return later
