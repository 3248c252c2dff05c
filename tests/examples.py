"""Inputs that several tests share: the lectures' cases, and random graphs and tables."""

from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import strategies as st

import sepset

GARDEN = "sample_data/garden.csv"
LINEAR = "sample_data/linear.csv"
LECTURE_1 = "variables: A, B, C, D\nI(A, D | C)\nI(A, D | {C, B})\nI(B, D)\n"
LECTURE_2 = "variables: A, B, C, D\nI(A, D | B)\nI(B, D)\n"

seeds = st.integers(0, 2**31)
AWKWARD_NAMES = [
    'say "hi"',
    "back\\slash",
    "ends\\",
    "\\N",
    "a:b",
    "<b>",
    "node",
    "->",
    "two\nlines",
    "温度",
    "&amp;",
    "%x",
    "=1+1",
    "a,b",
]


def graph(text, nodes=(), kind=None):
    """graph("A --> B, B --- C")"""
    edges = [edge.split() for edge in text.split(",") if edge.strip()]
    return sepset.Graph(nodes, [(a, b, edge_type) for a, edge_type, b in edges], kind)


def random_graph(seed, nodes, density, edge_type="-->"):
    rng = np.random.default_rng(seed)
    names = [f"V{i}" for i in rng.permutation(nodes)]
    edges = [(a, b, edge_type) for a, b in combinations(names, 2) if rng.random() < density]
    return sepset.Graph(sorted(names), edges, "dag" if edge_type == "-->" else "undirected")


def dags(smallest=2, largest=7, edge_type="-->"):
    densities = st.sampled_from([0.2, 0.35, 0.5, 0.7])
    sizes = st.sampled_from(range(largest, smallest - 1, -1))
    return st.builds(random_graph, seeds, sizes, densities, st.just(edge_type))


def random_table(seed, rows, levels):
    """Skewed categorical columns, each a noisy copy of the one before."""
    rng = np.random.default_rng(seed)
    columns, previous = {}, np.zeros(rows, int)
    for i, count in enumerate(levels):
        fresh = rng.choice(count, rows, p=rng.dirichlet(np.ones(count)))
        previous = np.where(rng.random(rows) < 0.3, previous % count, fresh)
        previous[:2] = 0, 1
        columns[f"V{i}"] = [f"s{code}" for code in previous]
    return pd.DataFrame(columns)


def noisy_sample(seed, kind="categorical", nodes=10, rows=300):
    """Too few rows for the graph, so that tests err and contradict each other."""
    return sepset.simulate(nodes=nodes, degree=3.5, rows=rows, kind=kind, seed=seed).data


def shuffled(frame, seed):
    return frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
