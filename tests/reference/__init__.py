"""Slow, obvious versions of what the library computes. They share no code with it."""

from itertools import chain, combinations

import networkx as nx
import numpy as np
import pandas as pd
from scipy import stats

import sepset


def subsets(items):
    items = sorted(items)
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


def digraph(graph):
    arcs = nx.DiGraph((a, b) for a, b, edge_type in graph.edges if edge_type == "-->")
    arcs.add_nodes_from(graph.nodes)
    return arcs


def equivalent_dags(dag):
    """Every DAG of the class, reached by reversing covered edges (Chickering 1995)."""
    seen = {frozenset(digraph(dag).edges)}
    frontier = list(seen)
    while frontier:
        arcs = frontier.pop()
        for a, b in arcs:
            if {u for u, v in arcs if v == b} == {u for u, v in arcs if v == a} | {a}:
                other = arcs - {(a, b)} | {(b, a)}
                if other not in seen:
                    seen.add(other)
                    frontier.append(other)
    return seen


def pattern(dag):
    """An edge is directed if all equivalent DAGs agree on it."""
    compelled = frozenset.intersection(*equivalent_dags(dag))
    edges = [(a, b, "-->" if (a, b) in compelled else "---") for a, b, _ in dag.edges]
    return sepset.Graph(dag.nodes, edges)


def contingency_test(frame, x, y, given, pearson=False, classic=False):
    """The statistic and the degrees of freedom, on the rows that are complete."""
    levels = frame.nunique()
    frame = frame[[x, y, *given]].dropna()
    statistic = df = 0
    for _, stratum in frame.groupby(list(given)) if given else [(None, frame)]:
        down, across = pd.factorize(stratum[x])[0], pd.factorize(stratum[y])[0]
        table = stats.contingency.crosstab(down, across).count
        found = stats.chi2_contingency(table, False, "pearson" if pearson else "log-likelihood")
        statistic, df = statistic + found.statistic, df + found.dof
    if classic and df:
        df = (levels[x] - 1) * (levels[y] - 1) * levels[list(given)].prod()
    return statistic, df


def fisher_z(frame, x, y, given):
    frame = frame[[x, y, *given]].dropna()
    design = np.column_stack([np.ones(len(frame)), frame[list(given)]])
    ends = frame[[x, y]].to_numpy()
    residuals = ends - design @ np.linalg.lstsq(design, ends)[0]
    df = len(frame) - len(given) - 3
    return np.arctanh(np.corrcoef(residuals.T)[0, 1]) * np.sqrt(df), df
