"""From a skeleton and its separators to a pattern."""

from sepset.constraint.colliders import classify_triples
from sepset.constraint.skeleton import Skeleton
from sepset.graph.meek import Orientation, saturate


def learn_structure(skeleton: Skeleton, rule: str) -> Orientation:
    """Figure 3: the colliders, and all that follows from them."""
    state = vstructure(skeleton, rule)
    saturate(state)
    return state


def vstructure(skeleton: Skeleton, rule: str) -> Orientation:
    """Figure 2. Noisy tests can contradict each other, so the strongest colliders go first."""
    colliders, ambiguous = classify_triples(skeleton, rule)
    state = Orientation(skeleton.graph.copy("pdag"), ambiguous)
    for x, z, y in colliders:
        if obstacle := state.obstacle(x, z) or state.obstacle(y, z):
            state.conflicts.append({"collider": [x, z, y], "dropped_because": obstacle})
            continue
        for end in x, y:
            state.orient(end, z, f"the collider {x} -> {z} <- {y}")
    return state
