"""Measurements to train and score on."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arrays import FilePath, floats
from .shapes import _rows


class Dataset:
    """Measured rows of one material. `a + b` joins two data sets. They can be pickled."""

    _is_datasheet = False

    def __init__(
        self,
        b_field: ArrayLike,
        frequency: ArrayLike,
        temperature: ArrayLike,
        loss: ArrayLike,
        h_field: ArrayLike | None = None,
        *,
        bias: ArrayLike = 0.0,
    ) -> None:
        """Takes rows as `LossModel.predict` does, with the loss of each in W/m³ and, if measured, its H in A/m."""
        field = None if h_field is None else floats(h_field)
        self._rows = _native.Dataset(_rows(b_field, frequency, temperature, bias), floats(loss), field)

    @classmethod
    def read(cls, *paths: FilePath, ignore: str | Sequence[str] = (), rows_of: str | None = None) -> "Dataset":
        """Reads MagNet folders and tables of operating points.

        Of a table, `ignore` names columns to pass over, and `rows_of` the one material whose rows are read.
        """
        return cls._of(_native.Dataset.read(paths, [ignore] if isinstance(ignore, str) else ignore, rows_of))

    @classmethod
    def _of(cls, rows: _native.Dataset) -> "Dataset":
        dataset = cls.__new__(cls)
        dataset._rows = rows
        return dataset

    def __len__(self) -> int:
        return len(self._rows)

    def __add__(self, other: "Dataset") -> "Dataset":
        joined = self._of(self._rows + other._rows)
        joined._is_datasheet = self._is_datasheet or other._is_datasheet
        return joined


def baselines(data: Dataset, fitting: Dataset | None = None) -> dict[str, Any]:
    """Scores SE, MSE, GSE and iGSE on `data`, and gives their coefficients.

    They are fitted on the rows of `fitting` that are not in `data`, or else cross-validated.
    """
    return _native.baselines(data._rows, None if fitting is None else fitting._rows)
