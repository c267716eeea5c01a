"""What predictions return."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias

import numpy as np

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
    loss_low_w: Values = None
    loss_high_w: Values = None
    estimated_thermal_resistance_k_per_w: Values = None
    """The thermal resistance that was taken from the core's size, if none was given."""
    field_a_per_m: Floats | None = field(default=None, repr=False)
    """H at the instants of B, if it was asked for. It is the unbiased loop's: a DC bias changes the loss alone."""
    axes: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    """For a sweep, the values along each axis of the arrays, in order."""


@dataclass(frozen=True)
class Ranked:
    """A material, and any core and turns, with its place from 1. Entries that the bands cannot order share a place."""

    place: int
    tied: bool
    material: str
    core: str | None
    turns: float | None
    """The fewest that keep within the limits, if they were chosen."""
    prediction: Prediction


@dataclass(frozen=True)
class Ranking:
    """Materials and cores for one design."""

    ranked: list[tuple[str, Prediction]]
    """The materials with an answer, best first."""
    refused: list[tuple[str, str]]
    """Those without, each with the reason."""
    entries: list[Ranked]
    """`ranked` with each entry's place, core and turns."""


_FIELDS = {at.name for at in fields(Prediction)}


def _from_table(columns: list[str], table: Floats, **others: Values) -> Prediction:
    """From a native table, whose first axis runs over the columns."""
    values = dict(zip(columns, table.tolist() if table.ndim == 1 else table, strict=True))
    values["extrapolated"] = values["extrapolated"] == 1
    return Prediction(**values, **others)


def _from_json(answer: dict[str, Any], exact: bool = False) -> Prediction:
    """From an answer's JSON, whose numbers are the shortest digits of float32 values unless they are `exact`."""
    values = {key: value for key, value in answer.items() if key in _FIELDS}
    numbers = {key: float(np.float32(value)) for key, value in values.items() if isinstance(value, float) and not exact}
    return Prediction(**values | numbers)
