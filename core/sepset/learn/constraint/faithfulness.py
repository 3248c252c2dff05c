"""Putting a graph's claims to a source, and collecting the witnesses against them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from sepset.independence.query import ANY_SIZE, Query
from sepset.independence.source import Source
from sepset.learn.constraint.claims import Claim
from sepset.results.verdict import Witness

BATCH = 20_000


@dataclass
class Evidence:
    not_holding: list[Witness] = field(default_factory=list)  # strongest first, as is the next
    not_implied: list[Witness] = field(default_factory=list)
    independences: int = 0  # how many of each were checked
    dependences: int = 0
    skipped: int = 0


def examine(claims: Iterable[Claim], source: Source, largest: int = ANY_SIZE) -> Evidence:
    """An implied independence fails if it is rejected after Holm's correction.

    A dependence fails if its test does not reject at plain alpha. A correction would lower that
    bar, and so raise more false alarms, not fewer.
    """
    evidence = Evidence()
    rejected, accepted = [], []
    for claim, log_p in _answers(claims, source, largest):
        if log_p is None:
            evidence.skipped += 1
            continue
        evidence.independences += claim.implied
        evidence.dependences += not claim.implied
        holds = log_p > source.log_alpha
        if claim.implied and not holds:
            rejected.append((log_p, len(claim.given), claim))
        elif holds and not claim.implied:
            accepted.append((-log_p, len(claim.given), claim))

    def witness(claim: Claim, *log_ps: float) -> Witness:
        ps = () if source.exact else (float(f"{math.exp(log_p):.6g}") for log_p in log_ps)
        return Witness((claim.x,), (claim.y,), claim.given, *ps)

    adjusted = -math.inf
    for rank, (log_p, _, claim) in enumerate(sorted(rejected)):
        adjusted = max(adjusted, log_p + math.log(evidence.independences - rank))
        if adjusted <= source.log_alpha:
            evidence.not_holding.append(witness(claim, log_p, adjusted))
    evidence.not_implied = [witness(claim, -minus) for minus, _, claim in sorted(accepted)]
    return evidence


def _answers(
    claims: Iterable[Claim], source: Source, largest: int
) -> Iterator[tuple[Claim, float | None]]:
    """Each claim with its log p, or with None if it cannot be tested."""
    varying, rest = set(source.variables), iter(claims)

    def testable(claim: Claim) -> bool:
        return claim.x in varying and claim.y in varying and len(claim.given) <= largest

    while source.clock.tick() and (batch := list(islice(rest, BATCH))):
        yield from ((claim, None) for claim in batch if not testable(claim))
        batch = list(filter(testable, batch))
        pools = {z: [name for name in z if name in varying] for z in {c.given for c in batch}}
        findings = source.search([Query.single(x, y, pools[given]) for x, y, given, _ in batch])
        for claim, found in zip(batch, findings, strict=True):
            yield claim, None if found.given is None else found.log_p
