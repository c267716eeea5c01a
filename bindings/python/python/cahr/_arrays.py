"""Whatever holds numbers, as the arrays that the native code reads."""

from os import PathLike
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float32]
FilePath: TypeAlias = str | PathLike[str]


def floats(values: ArrayLike) -> Floats:
    """Contiguous float32, copied only if need be."""
    return np.asarray(values, np.float32, "C")
