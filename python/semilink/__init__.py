"""One array algebra, from dense tensors to hypersparse tables with string keys, over any semiring.

>>> import semilink as sl
>>> miles = sl.assoc(["BOS", "MSP"], ["MSP", "HNL"], [1121, 3967])
>>> sl.matmul(miles, miles, "min.+")["BOS", "HNL"]
5088
"""

from . import _core
from ._arrays import Array, Assoc, Sparse, Table, Tensor, Unbounded
from ._construct import array, assoc, from_dlpack
from ._core import Accumulator, Stored, eval, get_threads, set_threads
from ._frames import from_frame
from ._functions import FUNCTIONS as _FUNCTIONS
from ._layers import Conv2d, Linear
from ._network import SparseNetwork
from ._networkx import from_networkx
from ._tuning import Tuned, tune

__version__: str = _core.VERSION

__all__ = [
    "Accumulator",
    "Array",
    "Assoc",
    "Conv2d",
    "Linear",
    "Sparse",
    "SparseNetwork",
    "Stored",
    "Table",
    "Tensor",
    "Tuned",
    "Unbounded",
    "array",
    "assoc",
    "eval",
    "from_dlpack",
    "from_frame",
    "from_networkx",
    "get_threads",
    "set_threads",
    "tune",
]

# Every function of the language, except those above, which take more in Python.
globals().update((name, function) for name, function in _FUNCTIONS.items() if name not in __all__)
__all__ += [name for name in _FUNCTIONS if name not in __all__]
