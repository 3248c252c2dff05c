"""Tables that are not text: binary files, and objects in memory."""

from sepset.data.readers.containers.frames import sheet_of
from sepset.data.readers.containers.registry import read_container

__all__ = ["read_container", "sheet_of"]
