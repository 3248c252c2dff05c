"""Sets of variables as the bits of a number. Searches hash and change millions of them."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = int


def bits(variables: Iterable[int]) -> Bits:
    return sum(1 << v for v in set(variables))


def members(some: Bits) -> list[int]:
    found = []
    while some:
        found.append(v := some.bit_length() - 1)
        some ^= 1 << v
    return found


def as_flags(some: Bits, size: int) -> NDArray[np.uint8]:
    packed = np.frombuffer(some.to_bytes(size // 8 + 1, "little"), np.uint8)
    return np.unpackbits(packed, count=size, bitorder="little")
