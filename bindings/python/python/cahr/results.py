"""What predictions return."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ._arrays import Floats

Values: TypeAlias = Any
"""A number for one operating point, or an array for many."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """A loss, its 95 % band, and what it was computed for. Where a row was refused, the numbers are NaN."""

    loss_w_per_m3: Values
    loss_low_w_per_m3: Values
    loss_high_w_per_m3: Values
    peak_flux_t: Values
    frequency_hz: Values
    temperature_c: Values
    bias_a_per_m: Values
    extrapolated: Values
    """Whether the input was outside the valid range, where the band does not hold."""
    loss_w: Values = None
    """The loss in watts, if a volume was given."""
    field_a_per_m: Floats | None = field(default=None, repr=False)
    """H at the instants of B, if it was asked for. It is the unbiased loop's: a DC bias changes the loss alone."""
    axes: dict[str, list[float]] = field(default_factory=dict, repr=False)
    """For a sweep, the values along each axis of the arrays, in order."""


@dataclass(frozen=True)
class Ranking:
    """Materials at one operating point."""

    ranked: list[tuple[str, Prediction]]
    """Those with an answer, least loss first."""
    refused: list[tuple[str, str]]
    """Those without, each with the reason."""


def _unpack(table: Floats, volume_m3: float | None = None) -> list[Values]:
    """The leading fields of a `Prediction`, from a native table whose first axis runs over them."""
    *numbers, extrapolated = table.tolist() if table.ndim == 1 else table
    return [*numbers, extrapolated == 1, None if volume_m3 is None else numbers[0] * volume_m3]
