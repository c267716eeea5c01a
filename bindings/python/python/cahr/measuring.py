"""From two-winding oscilloscope records to a data set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import FilePath, Floats
from .data import Dataset

TwoWinding: TypeAlias = FilePath | tuple[ArrayLike, ArrayLike, ArrayLike]
Doubles: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Measured:
    """What `measure` found. Each array has a row for each record that was kept, in the order given."""

    files: list[str]
    frequency_hz: Doubles
    peak_flux_t: Doubles
    temperature_c: Doubles
    bias_a_per_m: Doubles
    loss_w_per_m3: Doubles
    skew_percent_per_ns: Doubles
    """How far the loss would move if the delay were one nanosecond more."""
    flux_t: Floats = field(repr=False)
    field_a_per_m: Floats = field(repr=False)
    """One period of H, without the bias."""
    left_out: dict[str, str]
    """The cause for each record that was left out."""
    found_delay_s: float | None
    """The delay that `delay_from` showed."""
    _campaign: _native.Campaign = field(repr=False)

    def dataset(self) -> Dataset:
        """The rows, to train, calibrate or score on."""
        return Dataset._of(self._campaign.dataset())

    def save(self, folder: FilePath) -> None:
        """Writes the rows as a MagNet folder."""
        self._campaign.save(folder)


def measure(
    records: FilePath | Iterable[TwoWinding] = (),
    *,
    listing: FilePath | None = None,
    ignore: str | Sequence[str] = (),
    voltage_column: str | None = None,
    current_column: str | None = None,
    turns: float | None = None,
    secondary_turns: float | None = None,
    core: str | None = None,
    area: float | None = None,
    path_length: float | None = None,
    temperature: float | None = None,
    shunt: float | None = None,
    delay: float | None = None,
    delay_from: TwoWinding | None = None,
    current_offset: float | None = None,
    frequency: float | None = None,
    step: int | None = None,
) -> Measured:
    """Measures the loss, the bias and the loop of each record.

    A record is a file, or arrays `(seconds, volts, amperes)`. `listing` is a table of further files with their own
    conditions. The other keywords are the options of `cahr measure`, in SI units and °C.
    """
    given = dict(locals())
    each = [records] if isinstance(records, str | PathLike) else records
    given["records"] = [_record(record, f"record {index}") for index, record in enumerate(each)]
    given["delay_from"] = None if delay_from is None else _record(delay_from, "delay_from")
    given["ignore"] = [ignore] if isinstance(ignore, str) else list(ignore)
    campaign = _native.Campaign(given)
    report = campaign.report()
    rows = report["rows"]
    flux_t, field_a_per_m = (samples.reshape(len(rows), -1) for samples in campaign.loops())
    keys = ["frequency_hz", "peak_flux_t", "temperature_c", "bias_a_per_m", "loss_w_per_m3", "skew_percent_per_ns"]
    return Measured(
        files=[row["file"] for row in rows],
        flux_t=flux_t,
        field_a_per_m=field_a_per_m,
        left_out={entry["file"]: entry["cause"] for entry in report["left_out"]},
        found_delay_s=report["found_delay_s"],
        _campaign=campaign,
        **{key: np.array([row[key] for row in rows]) for key in keys},
    )


def _record(record: TwoWinding, name: str) -> object:
    if isinstance(record, str | PathLike):
        return record
    arrays = [np.asarray(values, np.float64) for values in record]
    if len(arrays) != 3 or any(array.ndim != 1 for array in arrays):
        raise ValueError(f"{name} must be a file, or three arrays: seconds, volts and amperes")
    return (name, *arrays)
