"""Twin columns can trade edges at no change in score. That tie, like all, goes by name."""

from graphlib import TopologicalSorter

from sepset.base.bitsets import Bits, bits, members
from sepset.learn.score.rules import Rules


def gathered(parents: list[Bits], twins: list[int], rules: Rules) -> list[Bits]:
    """The same DAG with the twins' edges at the first of them, unless the rules object."""
    order = TopologicalSorter(dict(enumerate(map(members, parents)))).static_order()
    first, earliest = min(twins), next(node for node in order if node in twins)
    swap = {first: earliest, earliest: first}
    families = (members(parents[swap.get(node, node)]) for node in range(len(parents)))
    found = [bits(swap.get(v, v) for v in family) for family in families]
    for node, some in enumerate(found):
        if (held := some & bits(twins)).bit_count() == 1:
            found[node] ^= held ^ 1 << first
    allowed = all(rules.allow(*family) for family in enumerate(found))
    return found if allowed and not any(rules.joined[twin] for twin in twins) else parents
