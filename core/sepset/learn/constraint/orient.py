"""From a skeleton and its separators to a pattern."""

from sepset.graph.graph import pair
from sepset.graph.meek import Orientation, saturate
from sepset.learn.constraint.colliders import classify_triples
from sepset.learn.constraint.skeleton import Skeleton


def learn_structure(skeleton: Skeleton, rule: str) -> Orientation:
    """Figure 3: the colliders, and all that follows from them."""
    state = vstructure(skeleton, rule)
    saturate(state)
    return state


def vstructure(skeleton: Skeleton, rule: str) -> Orientation:
    """Figure 2. Noisy tests can contradict each other, so the strongest colliders go first."""
    colliders, ambiguous, _ = classify_triples(skeleton, rule)
    state = from_knowledge(skeleton)
    state.ambiguous |= ambiguous
    for x, z, y in colliders:
        if obstacle := state.obstacle(x, z) or state.obstacle(y, z):
            state.conflicts.append({"collider": [x, z, y], "dropped_because": obstacle})
        else:
            state.orient_collider(x, z, y)
    return state


def from_knowledge(skeleton: Skeleton) -> Orientation:
    """Direct each edge that may point only one way. Whatever is done later then obeys too."""
    knowledge, state = skeleton.source.knowledge, Orientation(skeleton.graph.copy("pdag"))
    if not knowledge:
        return state
    graph = state.graph
    for a, b in sorted(knowledge.required_edges):
        graph.join(a, b)
    others = (ends for ends in graph.pairs() if ends not in knowledge.required_edges)
    strongest_first = sorted(others, key=lambda ends: skeleton.unseparated[ends].log_p)
    for ends in [*sorted(knowledge.required), *strongest_first]:
        for a, b in ends, ends[::-1]:
            if not (reason := knowledge.objection(b, a)):
                continue
            if obstacle := state.obstacle(a, b):
                graph.remove_edge(a, b)
                state.reasons[pair(a, b)] = why = f"{reason}, and {obstacle}"
                skeleton.source.warnings.append(f"The edge {a} - {b} is left out: {why}.")
            else:
                state.orient(a, b, f"the knowledge that {reason}")
    state.ambiguous = skeleton.unexamined_triples(graph)
    return state
