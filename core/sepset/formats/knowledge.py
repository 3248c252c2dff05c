"""Tetrad's knowledge file: tiers, and forbidden and required arrows."""

import re
from collections.abc import Collection, Iterator
from itertools import permutations, product

from sepset.base.errors import InputError, require_known
from sepset.graph.knowledge import Knowledge

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_WORD = re.compile(r"""["“]([^"”]*)["”]|'([^']*)'(?![^\s,;])|((?://|#).*)|([^\s,;]+)""")


def parse(text: str, file: str, variables: Collection[str]) -> Knowledge:
    knowledge, section = Knowledge(), None
    signs: dict[int, str] = {}
    sources: list[str] | None = None  # a group's first line
    for where, words in _lines(text, file):
        if len(words) == 1 and words[0].lower() in ("/knowledge", *_SECTIONS):
            if sources is not None:
                break
            section = words[0].lower()
            continue
        if section not in _SECTIONS:
            raise InputError(f"{where} is in no section. Put one above it: {', '.join(_SECTIONS)}.")
        if section == "addtemporal":
            tier = re.fullmatch(r"(\d+)([*-]*)", words[0])
            if not tier:
                raise InputError(f"{where} has no tier number. Write it as: 1 age sex")
            signs[int(tier[1])] = signs.get(int(tier[1]), "") + tier[2]
            for name in _matching(words[1:], variables, where):
                knowledge.place(name, int(tier[1]))
            continue
        arrows = knowledge.forbidden if section.startswith("forbid") else knowledge.required
        if section.endswith("direct"):
            if len(words) != 2:
                raise InputError(f"{where} is not two names. Put a name with spaces in quotes.")
            tails, heads = (_matching([word], variables, where) for word in words)
            arrows.update(product(tails, heads))
        elif sources is None:
            sources = _matching(words, variables, where)
        else:
            arrows.update(product(sources, _matching(words, variables, where)))
            sources = None
    if sources is not None:
        raise InputError(f"{file}: a group lacks its second line, the arrows' ends. Add it.")
    knowledge.forbidden.update(_forbidden_by_signs(knowledge.tier, signs))
    return knowledge


def _lines(text: str, file: str) -> Iterator[tuple[str, list[str]]]:
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        words = [double or single or bare for double, single, _, bare in _WORD.findall(line)]
        words = [word for word in words if word]
        if words:
            yield f"{file}, line {number}", words


def _matching(words: list[str], variables: Collection[str], where: str) -> list[str]:
    """A star stands for any text. Tetrad writes a full stop for a space."""
    names = []
    for word in words:
        if word in variables:
            names.append(word)
            continue
        pattern = re.escape(word).replace(r"\*", ".*").replace(r"\.", "[. ]")
        matches = [name for name in variables if re.fullmatch(pattern, name)]
        require_known(matches or [word], variables, where)
        names += matches
    return names


def _forbidden_by_signs(tier: dict[str, int], signs: dict[int, str]) -> Iterator[tuple[str, str]]:
    """After a tier's number, * forbids edges within it, and - arrows that skip the next tier."""
    for number, sign in signs.items():
        members = [name for name in tier if tier[name] == number]
        if "*" in sign:
            yield from permutations(members, 2)
        if "-" in sign:
            yield from product(members, (name for name in tier if tier[name] > number + 1))
