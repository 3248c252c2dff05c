"""What a learner is handed: its input, its options and the user's knowledge."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sepset.base.clock import Clock
from sepset.base.errors import InputError, require_known
from sepset.base.files import label, read_text
from sepset.base.names import Names, split_names
from sepset.data.table import Table
from sepset.formats import knowledge as knowledge_file
from sepset.graph.graph import Pair, pair
from sepset.graph.knowledge import Knowledge
from sepset.independence.source import Source
from sepset.options import LearnerOptions

Options = TypeVar("Options", bound=LearnerOptions)


@dataclass
class Job(Generic[Options]):
    given: Table | Source
    options: Options
    knowledge: Knowledge
    clock: Clock
    notes: dict[Pair, list[str]] = field(default_factory=dict)
    """For each pair to be explained, the sentences that the learner adds."""

    @classmethod
    def of(cls, given: Table | Source, options: Options, clock: Clock) -> "Job[Options]":
        nodes = given.names if isinstance(given, Table) else given.nodes
        knowledge = _knowledge(options, [*nodes, *given.left_out]).settled(nodes)
        asked = _pairs("explain", options.explain, nodes)
        return cls(given, options, knowledge, clock, {pair(a, b): [] for a, b, _ in asked})

    @property
    def table(self) -> Table:
        assert isinstance(self.given, Table)
        return self.given


def _knowledge(options: LearnerOptions, names: list[str]) -> Knowledge:
    knowledge = Knowledge()
    if (file := options.knowledge) is not None:
        knowledge = knowledge_file.parse(read_text(file), label(file), dict.fromkeys(names))
    if options.tiers and knowledge.tier:
        raise InputError("Both --tiers and the knowledge file give tiers. Keep one of them.")
    tiers = (
        t.split(";") if isinstance(t, str) and t not in names else [t] for t in _each(options.tiers)
    )
    for number, tier in enumerate(tier for some in tiers for tier in some):
        require_known(members := split_names(tier, names), names, "--tiers")
        for name in members:
            knowledge.place(name, number)
    for a, b, directed in _pairs("forbid", options.forbid, names):
        knowledge.forbidden |= {(a, b)} if directed else {(a, b), (b, a)}
    for a, b, directed in _pairs("require", options.require, names):
        if directed:
            knowledge.required.add((a, b))
        else:
            knowledge.required_edges.add(pair(a, b))
    return knowledge


def _each(items: str | Sequence[Names]) -> Sequence[Names]:
    return [items] if isinstance(items, str) else items


def _pairs(
    option: str, items: str | Sequence[Names], names: list[str]
) -> Iterator[tuple[str, str, bool]]:
    """Each `A,B` or `A->B`, and whether it is an arrow."""
    if len(items) == 2 and all(item in names for item in items) and not isinstance(items, str):
        items = [[str(item) for item in items]]  # one pair, and not a list of them
    for item in _each(items):
        ends = split_names(item)
        arrow = re.split(r"\s*--?>\s*", item.strip()) if isinstance(item, str) else []
        if directed := len(arrow) > 1 and not (len(ends) == 2 and set(ends) <= set(names)):
            ends = arrow
        if len(ends) != 2 or ends[0] == ends[1]:
            raise InputError(f"--{option} {item!r} is not two variables. Write A,B or 'A->B'.")
        require_known(ends, names, f"--{option}")
        yield ends[0], ends[1], directed
