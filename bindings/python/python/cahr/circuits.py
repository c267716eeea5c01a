"""What a designer knows of the circuit around a core: its volts, its DC current and its cooling."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Converter:
    """The inductor or the primary of a converter with ideal switches.

    `topology` is a kind that `--converter` takes. A buck, boost or flyback needs `output_v` or `duty`, and in
    continuous conduction a bias. Without `secondary_turns` or `turns_ratio`, `output_v` is referred to the primary.
    What has no field here, such as `core` or `load`, is a keyword of the call that takes the converter.
    """

    topology: str
    _: KW_ONLY
    input_v: ArrayLike
    turns: ArrayLike | None = None
    area_m2: ArrayLike | None = None
    output_v: ArrayLike | None = None
    duty: ArrayLike | None = None
    secondary_turns: ArrayLike | None = None
    reset_ratio: ArrayLike | None = None
    """For a forward converter, the primary's turns over the reset winding's. It is 1 unless given."""
    phase_shift_deg: ArrayLike | None = None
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
    resistance_k_per_w: float | None = None
    """Unless given, it is estimated from the volume, for still air."""
    other_loss_w: float = 0.0
