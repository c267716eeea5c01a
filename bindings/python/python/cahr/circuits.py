"""What a designer knows of the circuit around a core: its volts, its DC current and its cooling."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Converter:
    """The inductor or the primary of a converter with ideal switches.

    A buck, boost or flyback conducts continuously given `output_v` or `duty`, and then needs a bias. Given both, it
    conducts discontinuously if the duty is below the continuous one. `output_v` is referred to the primary.
    """

    topology: Literal["buck", "boost", "flyback", "forward", "full-bridge", "dab"]
    _: KW_ONLY
    input_v: float
    turns: float
    area_m2: float
    output_v: float | None = None
    duty: ArrayLike | None = None
    reset_ratio: float = 1.0
    """For a forward converter, the primary's turns over the reset winding's."""
    phase_shift_deg: float | None = None
    """For a dual active bridge, how far the second bridge lags the first."""


@dataclass(frozen=True)
class Segments:
    """One period of a winding's voltage, as (seconds, volts) pairs."""

    segments: Sequence[tuple[float, float]]
    _: KW_ONLY
    turns: float
    area_m2: float


@dataclass(frozen=True)
class Current:
    """The bias of a DC current: H = N·I / (l + µr·g), for an effective path l and a total gap g, which may be zero."""

    current_a: ArrayLike
    _: KW_ONLY
    turns: float
    path_m: float
    gap_m: float


@dataclass(frozen=True)
class CurrentByInductance:
    """The bias of a DC current: H = A_L·N·I / (µ·A), which includes a gap's fringing."""

    current_a: ArrayLike
    _: KW_ONLY
    turns: float
    inductance_factor_h: float
    area_m2: float


@dataclass(frozen=True)
class Cooling:
    """A core that heats itself: T = ambient + resistance · (core loss + other loss). It needs a volume."""

    ambient_c: float
    resistance_k_per_w: float
    other_loss_w: float = 0.0
