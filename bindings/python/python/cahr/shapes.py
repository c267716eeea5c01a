"""Textbook shapes of flux density."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._arrays import Floats, floats


@dataclass(frozen=True, eq=False)
class Shape:
    """One period of a shape, or one for each row if a parameter is an array.

    It goes wherever samples of B do. `numpy.asarray(shape)` gives its 1024 samples in tesla.
    """

    parameters: dict[str, ArrayLike]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        arrays = self._arrays()
        samples = _native.render(arrays)
        return np.asarray(samples if any(array.ndim for array in arrays) else samples[0], dtype)

    def _arrays(self) -> list[Floats]:
        return [floats(values) for values in self.parameters.values()]


def sine(peak: ArrayLike) -> Shape:
    """A sine. `peak` is half the swing, in tesla."""
    return Shape({"peak_flux_t": peak})


def triangle(peak: ArrayLike, duty: ArrayLike = 0.5) -> Shape:
    """A rise over `duty` of the period, and a fall over the rest."""
    return Shape({"peak_flux_t": peak, "duty": duty})


def trapezoid(peak: ArrayLike, rise: ArrayLike, fall: ArrayLike) -> Shape:
    """A rise and a fall, given as shares of the period, with an equal pause after each.

    The winding voltage is (+1, 0, -1, 0) less its mean, so the pauses are flat only if `rise` equals `fall`.
    """
    return Shape({"peak_flux_t": peak, "rise": rise, "fall": fall})


def _rows(b_field: ArrayLike, frequency: ArrayLike, temperature: ArrayLike, bias: ArrayLike) -> "_native._Arrays":
    """Rows as the native code takes them. A shape is not sampled, so that its peak stays exact."""
    point = floats(frequency), floats(temperature), floats(bias)
    if isinstance(b_field, Shape):
        return None, None, b_field._arrays(), *point
    samples = np.asarray(b_field)
    if samples.dtype == np.float64 and samples.flags.c_contiguous:
        return None, samples, (), *point
    return floats(samples), None, (), *point
