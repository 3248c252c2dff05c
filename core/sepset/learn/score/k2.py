"""K2 (Cooper and Herskovits 1992): the parents of each node, given the order of the nodes."""

from sepset.base.bitsets import Bits, members
from sepset.learn.score.local import NEGLIGIBLE, LocalScore
from sepset.learn.score.rules import Rules


def k2_search(score: LocalScore, rules: Rules, order: list[int]) -> list[Bits]:
    found, earlier = [0] * len(order), 0
    for done, node in enumerate(order):
        parents = rules.required[node] & earlier
        while parents.bit_count() < rules.max_parents and score.clock.tick(done, len(order)):
            others = members(earlier & rules.permitted[node] & ~parents)
            ranked = score.extensions(node, parents, others)
            if not ranked or ranked[0][0] < score.of(node, parents) + NEGLIGIBLE:
                break
            parents |= ranked[0][1]
        found[node] = parents
        earlier |= 1 << node
        score.forget(node)
    return found
