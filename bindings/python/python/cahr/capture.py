"""Records from simulators and oscilloscopes."""

from dataclasses import dataclass, field
from os import PathLike
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import FilePath, Floats

Source: TypeAlias = FilePath | tuple[ArrayLike | None, ArrayLike]
Span: TypeAlias = Literal["auto", "last", "whole"]


@dataclass(frozen=True, eq=False)
class Capture:
    """The cycles of a record, for `LossModel.solve`, `LossModel.sweep` and `rank`."""

    frequency_hz: float
    """For changing cycles, the mean switching frequency."""
    peak_flux_t: float
    periods: int
    cycle_by_cycle: bool
    """Whether the cycles keep changing, and so are scored one by one and averaged over time."""
    summary: str
    """One line on what was taken from the record."""
    flux_t: Floats = field(repr=False)
    """The last steady period, or the largest changing cycle."""
    _cycles: _native.Capture = field(repr=False)


def read_voltage(
    source: Source,
    column: str | None = None,
    *,
    turns: float,
    area_m2: float,
    frequency: float | None = None,
    span: Span = "auto",
) -> Capture:
    """Integrates a winding's voltage to flux density, and finds its cycles.

    `source` is a text or SPICE raw file, or arrays `(seconds, volts)`. A record without times is one period, and
    needs `frequency`. `column` is a name, a number from "1", or a difference "A-B". `span` picks the steady state if
    there is one, the last cycle, or all cycles.
    """
    return _read(source, column, ((turns, area_m2), frequency, span))


def read_flux(
    source: Source, column: str | None = None, *, frequency: float | None = None, span: Span = "auto"
) -> Capture:
    """Finds the cycles of a record of flux density. The arguments are those of `read_voltage`."""
    return _read(source, column, (None, frequency, span))


def _read(source: Source, column: str | None, reading: tuple[tuple[float, float] | None, float | None, str]) -> Capture:
    if isinstance(source, str | PathLike):
        cycles = _native.Capture.read(source, column, reading)
    else:
        times, values = source
        times = None if times is None else np.ascontiguousarray(times, np.float64)
        cycles = _native.Capture.from_samples(times, np.ascontiguousarray(values, np.float64), reading)
    return Capture(**cycles.report(), _cycles=cycles)
