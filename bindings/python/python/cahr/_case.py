"""A design question as the native code takes it: one case, and an axis for each input that is an array."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from .capture import Capture, read_flux
from .circuits import Converter, Cooling, Current, CurrentByInductance, Segments
from .shapes import Shape

Drive: TypeAlias = Shape | Converter | Segments | Capture | ArrayLike
Temperature: TypeAlias = ArrayLike | Cooling
Bias: TypeAlias = ArrayLike | Current | CurrentByInductance | None


class Case:
    """Takes the arguments of `LossModel.sweep` apart."""

    def __init__(
        self, drive: Drive, frequency: ArrayLike | None, temperature: Temperature, bias: Bias, volume_m3: float | None
    ) -> None:
        self.axes: dict[str, list[float]] = {}
        if not isinstance(drive, Shape | Converter | Segments | Capture):
            if np.ndim(drive) != 1 or frequency is None or np.ndim(frequency):
                raise ValueError("samples of B need to be one period at one frequency here; `predict` takes many")
            drive, frequency = read_flux((None, drive), frequency=self._first("frequency_hz", frequency)), None
        self.fields = (
            self._drive(drive),
            None if frequency is None else self._first("frequency_hz", frequency),
            temperature if isinstance(temperature, Cooling) else self._first("temperature_c", temperature),
            self._bias(bias),
            volume_m3,
        )

    def single(self) -> "Case":
        """Refuses a case with axes."""
        if self.axes:
            raise ValueError(f"{' and '.join(self.axes)} must be one number here; `LossModel.sweep` takes arrays")
        return self

    def _drive(self, drive: Shape | Converter | Segments | Capture) -> object:
        if isinstance(drive, Shape):
            return [self._first(name, values) for name, values in drive.parameters.items()]
        if isinstance(drive, Converter) and drive.duty is not None:
            return replace(drive, duty=self._first("duty", drive.duty))
        return drive._cycles if isinstance(drive, Capture) else drive

    def _bias(self, bias: Bias) -> object:
        if isinstance(bias, Current | CurrentByInductance):
            return replace(bias, current_a=self._first("dc_current_a", bias.current_a))
        return None if bias is None else self._first("bias_a_per_m", bias)

    def _first(self, name: str, values: ArrayLike) -> float:
        """The first of the values. An array also becomes an axis."""
        array = np.asarray(values, np.float64)
        if array.ndim > 1 or array.size == 0:
            raise ValueError(f"{name} has the shape {array.shape}, but must be a number or a list of numbers")
        if array.ndim:
            self.axes[name] = array.tolist()
        return float(array.flat[0])
