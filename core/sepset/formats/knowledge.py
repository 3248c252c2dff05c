"""Tetrad's knowledge file: tiers, and forbidden and required arrows."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import permutations, product
from typing import NamedTuple

from sepset.base.errors import InputError, require_known
from sepset.graph.knowledge import Arrow, Knowledge

_SECTIONS = (
    "addtemporal",
    "tierstructure",
    "forbiddirect",
    "requiredirect",
    "forbiddengroup",
    "requiredgroup",
)
_QUOTED = r"""["“](?P<double>[^"“”]*)["”]|'(?P<single>[^']*)'(?![^\s,;])"""
_WORD = re.compile(rf"{_QUOTED}|(?P<bare>[^\s,;]+)")
_WORD_UP_TO_COMMA = re.compile(rf"{_QUOTED}|(?P<bare>[^\s,][^,]*)")
_TIER = re.compile(r"(\d{1,9})([*-]*)")
# A star stands for any text, and Tetrad writes a full stop for a space. All else is as written.
_AS_GLOB = str.maketrans({".": "[. ]", "?": "[?]", "[": "[[]"})


class Line(NamedTuple):
    where: str
    words: list[str]


@dataclass
class Section:
    heading: str
    lines: list[Line] = field(default_factory=list)


def parse(text: str, file: str, variables: Collection[str]) -> Knowledge:
    knowledge = Knowledge()
    main_tiers: list[Line] = []
    for section in _sections(text, file, variables):
        arrows = (
            knowledge.required if section.heading.startswith("require") else knowledge.forbidden
        )
        if section.heading == "addtemporal":
            main_tiers += section.lines
        elif section.heading == "tierstructure":  # a further order, which holds beside the main one
            tier, signs = _tiers(section.lines, variables)
            arrows.update((a, b) for a, b in product(tier, tier) if tier[a] > tier[b])
            arrows.update(_forbidden_by_signs(tier, signs))
        elif section.heading.endswith("direct"):
            arrows.update(_direct_arrows(section.lines, variables))
        else:
            arrows.update(_group_arrows(section.lines, variables))
    knowledge.tier, signs = _tiers(main_tiers, variables)
    knowledge.forbidden.update(_forbidden_by_signs(knowledge.tier, signs))
    return knowledge


def _sections(text: str, file: str, variables: Collection[str]) -> list[Section]:
    sections: list[Section] = []
    by_comma = False
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        where = f"{file}, line {number}"
        words = _words(line, _WORD, variables)
        if not words:
            continue
        first = words[0].lower()
        if first == "/knowledge":
            by_comma = "comma" in map(str.lower, words)
        elif first == "tierstructure" or (first in _SECTIONS and len(words) == 1):
            sections.append(Section(first))
        elif not sections:
            raise InputError(f"{where} is in no section. Put one above it: {', '.join(_SECTIONS)}.")
        else:
            if by_comma:
                words = _words_between_commas(line, sections[-1].heading, variables)
            sections[-1].lines.append(Line(where, words))
    return sections


def _words_between_commas(line: str, heading: str, variables: Collection[str]) -> list[str]:
    """Under `/knowledge comma` names may hold spaces, but a space still ends a tier's number."""
    if heading in ("addtemporal", "tierstructure"):
        line = ",".join(line.split(maxsplit=1))
    return _words(line, _WORD_UP_TO_COMMA, variables)


def _words(line: str, pattern: re.Pattern[str], variables: Collection[str]) -> list[str]:
    """The words before any comment. The name of a variable, such as `#kids`, starts none."""
    words = []
    for match in pattern.finditer(line):
        bare = (match["bare"] or "").strip()
        if bare.startswith(("//", "#")) and bare not in variables:
            break
        words.append(match["double"] or match["single"] or bare)
    return [word for word in words if word]


def _tiers(lines: list[Line], variables: Collection[str]) -> tuple[dict[str, int], dict[int, str]]:
    """Each variable's tier, and the signs after each tier's number.

    Of two stars that match a variable the later one counts, and its own name overrules both.
    """
    named: dict[str, int] = {}
    starred: dict[str, int] = {}
    signs: dict[int, str] = {}
    for where, words in lines:
        start = _TIER.fullmatch(words[0]) if words else None
        if not start:
            raise InputError(f"{where} has no tier number. Write it as: 1 age sex")
        number = int(start[1])
        signs[number] = signs.get(number, "") + start[2]
        for word in words[1:]:
            for name in _matching([word], variables, where):
                if "*" in word and word != name:
                    starred[name] = number
                elif named.setdefault(name, number) != number:
                    raise InputError(f"{where} puts {name!r} in two tiers. Keep one.")
    return starred | named, signs


def _forbidden_by_signs(tier: dict[str, int], signs: dict[int, str]) -> Iterator[Arrow]:
    """After a tier's number, * forbids edges within it, and - arrows that skip the next tier."""
    for number, sign in signs.items():
        members = [name for name in tier if tier[name] == number]
        if "*" in sign:
            yield from permutations(members, 2)
        if "-" in sign:
            yield from product(members, (name for name in tier if tier[name] > number + 1))


def _direct_arrows(lines: list[Line], variables: Collection[str]) -> Iterator[Arrow]:
    for where, words in lines:
        if len(words) != 2:
            raise InputError(f"{where} is not two names. Put a name with spaces in quotes.")
        tails, heads = (_matching([word], variables, where) for word in words)
        yield from product(tails, heads)


def _group_arrows(lines: list[Line], variables: Collection[str]) -> Iterator[Arrow]:
    """A group is a line of tails, and then a line of heads."""
    if len(lines) % 2:
        raise InputError(
            f"{lines[-1].where}: a group lacks its second line, the arrows' ends. Add it."
        )
    names = [_matching(words, variables, where) for where, words in lines]
    for tails, heads in zip(names[::2], names[1::2], strict=True):
        yield from product(tails, heads)


def _matching(words: list[str], variables: Collection[str], where: str) -> list[str]:
    names = []
    for word in words:
        if word in variables:
            names.append(word)
            continue
        glob = word.translate(_AS_GLOB)
        matches = [name for name in variables if fnmatchcase(name, glob)]
        require_known(matches or [word], variables, where)
        names += matches
    return names
