"""Every function of the language. Its stub is made from the same table."""

from ._table import FUNCTIONS

# These two take more in Python, and are written out in `_construct`.
__all__ = [name for name in FUNCTIONS if name not in ("array", "assoc")]

globals().update((name, FUNCTIONS[name]) for name in __all__)
