"""A node with many neighbours has many triples, and so many chances of a false collider."""

import numpy as np
import pandas as pd

import sepset

ROWS = 1000


def test_weak_effects_of_one_cause_mostly_make_no_collider():
    directed = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        hub = rng.normal(size=ROWS)
        effects = {f"effect{i}": 0.33 * hub + rng.normal(size=ROWS) for i in range(7)}
        directed += bool(sepset.pc(pd.DataFrame(effects).assign(hub=hub)).graph.parents("hub"))
    assert directed < 10  # by the votes alone, 15 of the 20 get one


def test_the_causes_of_a_hub_still_point_at_it():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 6)), columns=list("ABCDEF"))
    frame["hub"] = frame.sum(axis=1) + 2 * rng.normal(size=ROWS)
    assert sorted(sepset.pc(frame).graph.parents("hub")) == list("ABCDEF")
