"""A model as Steinmetz coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from . import _native

Span: TypeAlias = float | Sequence[float] | None


@dataclass(frozen=True)
class SteinmetzFit:
    """P = k·f^alpha·B^beta·(ct0 - ct1·T + ct2·T²) in W/m³, for a sine of f in Hz and a peak B in T, at T in °C."""

    material: str
    equation: str
    units: str
    k: float
    alpha: float
    beta: float
    ct0: float
    ct1: float
    ct2: float
    reference_c: float
    """Where the temperature factor is one."""
    frequency_hz: tuple[float, float]
    peak_flux_t: tuple[float, float]
    frequency_times_peak_hz_t: tuple[float, float]
    temperature_c: tuple[float, float]
    errors: dict[str, float]
    """The equation's error against the model: `mean_percent`, `p95_percent`, `p99_percent` and `max_percent`."""
    estimated_percent: float
    """The share of the range in which the model's answer is estimated rather than measured."""


def _ends(span: Span) -> tuple[float, float] | None:
    if span is None:
        return None
    ends = np.asarray(span, np.float64)
    if ends.shape not in [(), (2,)]:
        raise ValueError(f"a range must be (low, high) or one value, not {span!r}")
    return float(ends.min()), float(ends.max())


def _fit(model: _native.Model, spans: Sequence[Span]) -> SteinmetzFit:
    found = _native.fit_steinmetz(model, [_ends(span) for span in spans])
    for key in ["frequency_hz", "peak_flux_t", "frequency_times_peak_hz_t", "temperature_c"]:
        found[key] = (found[key]["min"], found[key]["max"])
    return SteinmetzFit(**found)
