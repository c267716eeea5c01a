"""Records from simulators and oscilloscopes."""

from dataclasses import dataclass, field
from typing import TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arrays import FilePath, Floats

Source: TypeAlias = FilePath | tuple[ArrayLike | None, ArrayLike]


@dataclass(frozen=True, eq=False)
class Capture:
    """The cycles of a record, for `LossModel.solve`, `LossModel.sweep` and `rank`. It can be pickled."""

    frequency_hz: float
    """For changing cycles, the mean switching frequency."""
    peak_flux_t: float
    periods: int
    cycle_by_cycle: bool
    """Whether the cycles keep changing, so that every loop is scored by itself and averaged over time."""
    summary: str
    """One line on what was taken from the record."""
    flux_t: Floats = field(repr=False)
    """The last steady period, or the largest changing cycle."""
    _request: dict[str, object] = field(repr=False)
    _coil: dict[str, object] = field(repr=False)


def read_voltage(
    source: Source, column: str | None = None, *, turns: float, area_m2: float, **options: object
) -> Capture:
    """Integrates a winding's voltage to flux density, and finds its cycles.

    `source` is a text or SPICE raw file, or arrays `(seconds, volts)`. A record without times is one period, and
    needs `frequency`. `column` is a name, a number from "1", or a difference "A-B". `cycles` is "auto" for the steady
    state if there is one, "last" or "all", and `step` picks a run of a stepped simulation.
    """
    return _read("voltage", source, {"turns": turns, "area": area_m2}, {"column": column, **options})


def read_current(
    source: Source, column: str | None = None, *, inductance_h: float, turns: float, area_m2: float, **options: object
) -> Capture:
    """Turns an inductor's current into flux density, with its DC. The other arguments are those of `read_voltage`."""
    coil: dict[str, object] = {"inductance": inductance_h, "turns": turns, "area": area_m2}
    return _read("current", source, coil, {"column": column, **options})


def read_flux(source: Source, column: str | None = None, **options: object) -> Capture:
    """Finds the cycles of a record of flux density. The arguments are those of `read_voltage`."""
    return _read("flux", source, {}, {"column": column, **options})


def _read(key: str, source: Source, coil: dict[str, object], options: dict[str, object]) -> Capture:
    cycles = _native.Capture.read({key: source, **coil, **options})
    return Capture(**cycles.report(), _request={key: cycles}, _coil=coil)
