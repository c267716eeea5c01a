"""What predictions return."""

import math
from dataclasses import dataclass, field, fields
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._arrays import Floats

Values: TypeAlias = Any
"""A number for one operating point, or an array for many."""


@dataclass(frozen=True, eq=False)
class Prediction:
    """A loss, how far to trust it, and what it was computed for. Where a row was refused, the numbers are NaN.

    The band holds 95 % of cores of the material. The fit band is the same for the very core that was measured.
    """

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
    """H at the instants of B, if it was asked for. Under a DC bias, it is what is added to that bias."""
    axes: dict[str, list[Any]] = field(default_factory=dict, repr=False)
    """For a sweep, the values along each axis of the arrays, in order."""
    fit_low_w_per_m3: Values = None
    fit_high_w_per_m3: Values = None
    _reasons: Values = field(default=0, repr=False)
    saturation_margin: Values = None
    """The share of the saturation flux density that DC and AC together leave unused."""
    loss_low_w: Values = None
    loss_high_w: Values = None
    estimated_thermal_resistance_k_per_w: Values = None
    """The thermal resistance that was taken from the core's size, if none was given."""
    may_overheat: Values = False
    """Whether a core at the top of the band would find no steady temperature, where that was solved for."""

    @property
    def evidence(self) -> Values:
        """What each answer rests on: "measured", "estimated" or "extrapolated"; or else "refused"."""
        cases = [np.isnan(self.loss_w_per_m3), np.asarray(self.extrapolated), np.asarray(self._reasons) > 0]
        words = np.select(cases, ["refused", "extrapolated", "estimated"], "measured")
        return words if words.ndim else str(words)

    @property
    def estimated_because(self) -> Values:
        """The list of quantities for which the answer is estimated, or an array of such lists."""
        return np.frompyfunc(lambda bits: [name for name, bit in _REASONS.items() if int(bits) & bit], 1, 1)(
            self._reasons
        )


@dataclass(frozen=True, eq=False)
class MeshLoss:
    """The loss of a mesh. If an element was refused, the totals are NaN."""

    elements: Prediction
    """The loss of each element, per volume and in watts."""
    loss_w: float = math.nan
    loss_low_w: float = math.nan
    loss_high_w: float = math.nan
    estimated_w: float = math.nan
    """The part of the loss that is in elements whose answers are estimated or extrapolated."""
    volume_m3: float = math.nan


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


_REASONS = {name: 1 << place for place, name in enumerate(_native.reasons())}
_FIELDS = {at.name for at in fields(Prediction)}


def _from_table(columns: list[str], table: Floats, **others: Values) -> Prediction:
    """From a native table, whose first axis runs over the columns."""
    values = dict(zip(columns, table.tolist() if table.ndim == 1 else table, strict=True))
    values |= {mark: values[mark] == 1 for mark in ("extrapolated", "may_overheat")}
    return Prediction(**values, **others)


def _from_json(answer: dict[str, Any], exact: bool = False) -> Prediction:
    """From an answer's JSON, whose numbers are the shortest digits of float32 values unless they are `exact`."""
    values = {key: value for key, value in answer.items() if key in _FIELDS}
    numbers: dict[str, Any] = {
        key: float(np.float32(value)) for key, value in values.items() if isinstance(value, float) and not exact
    }
    return Prediction(**values | numbers, _reasons=sum(_REASONS[name] for name in answer["estimated_because"]))
