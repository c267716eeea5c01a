"""Models of a material's loss: using them and ranking them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import FilePath, Floats, floats
from ._request import Bias, Drive, OutOfRange, Temperature, _refuses_with_nan, _request, _solve, _sweep
from .capture import Capture
from .data import Dataset
from .exports import Span, SteinmetzFit, _fit
from .results import MeshLoss, Prediction, Ranked, Ranking, Values, _from_json, _from_table
from .shapes import _rows

MATERIALS: list[str] = _native.materials()
"""The names of the built-in materials."""

_NO_BIAS = floats(0)
_PREDICTED = _native.columns()


class LossModel:
    """The core loss of one ferrite. It can be pickled, and shared between threads.

    `fast` computes every eighth sample of H only. `out_of_range` says what becomes of a row outside the valid range:
    a ValueError, NaN, or an extrapolated answer. Both are defaults, which a call can override.
    """

    report: dict[str, Any] | None = None
    """What `train` or `calibrate` found, if the model came from one of them."""

    def __init__(
        self, material: str, team: str | None = None, *, fast: bool = False, out_of_range: OutOfRange = "raise"
    ) -> None:
        """Loads one of `MATERIALS`, named in any letter case.

        `team` is taken so that scripts for mag-net-hub run unchanged. cahr has one model for each material.
        """
        self._model, self.fast, self.out_of_range = _native.Model.built_in(material), fast, out_of_range

    @classmethod
    def load(cls, path: FilePath, *, fast: bool = False, out_of_range: OutOfRange = "raise") -> "LossModel":
        """Reads a model file."""
        return cls._of(_native.Model.load(path), fast, out_of_range)

    @classmethod
    def _of(cls, native: _native.Model, fast: bool = False, out_of_range: OutOfRange = "raise") -> "LossModel":
        model = cls.__new__(cls)
        model._model, model.fast, model.out_of_range = native, fast, out_of_range
        return model

    def save(self, path: FilePath) -> None:
        """Writes the model file, which the command line and firmware read too."""
        self._model.save(path)

    def save_onnx(self, path: FilePath) -> None:
        """Writes the model as an ONNX graph."""
        self._model.save_onnx(path)

    def save_c99(self, path: FilePath, symbol: str | None = None) -> None:
        """Writes the compact model as one C99 header. `symbol` replaces the `cahr_n87` in its names."""
        _native.c99(self._model, path, symbol)

    def save_spice(self, path: FilePath, symbol: str | None = None) -> None:
        """Writes the compact model as a subcircuit for ngspice and LTspice. `symbol` names it."""
        _native.spice(self._model, path, symbol)

    def fit_steinmetz(self, *, frequency: Span = None, peak: Span = None, temperature: Span = None) -> SteinmetzFit:
        """Fits the Steinmetz equation to sines. Each range is `(low, high)`, one value, or else what was measured."""
        return _fit(self._model, [frequency, peak, temperature])

    @property
    def material(self) -> str:
        """The material's name."""
        return self._model.name

    @property
    def valid_range(self) -> dict[str, tuple[float, float]]:
        """The least and greatest value of each quantity that is answered. Saturation limits the peak and the bias."""
        return self._model.range(False)

    @property
    def measured_range(self) -> dict[str, tuple[float, float]]:
        """The part of `valid_range` that the model was trained on. Beyond it, answers are estimated."""
        return self._model.range(True)

    @property
    def field_is_calibrated(self) -> bool:
        """Whether the model was trained on H. If not, its loop has the right area but an arbitrary shape."""
        return self._model.field_is_calibrated

    def __repr__(self) -> str:
        return f"LossModel({self.material!r}, fast={self.fast}, out_of_range={self.out_of_range!r})"

    def _policy(
        self, fast: bool | None, out_of_range: OutOfRange | None, compact: object = False, measured_only: bool = False
    ) -> tuple[bool, bool, bool, OutOfRange]:
        fast = self.fast and not compact if fast is None else fast
        return fast, bool(compact), measured_only, out_of_range or self.out_of_range

    def __call__(
        self,
        b_field: ArrayLike,
        frequency: ArrayLike,
        temperature: ArrayLike,
        *,
        bias: ArrayLike = _NO_BIAS,
        fast: bool | None = None,
        out_of_range: OutOfRange | None = None,
    ) -> tuple[Values, Floats]:
        """Returns the loss in W/m³ and H in A/m, as mag-net-hub does. The arguments are those of `predict`.

        The loss has the shape (rows,), or is a scalar if no argument has rows. H has the shape (rows, samples), with
        as many samples as B, and one row for a scalar loss.
        """
        rows, policy = _rows(b_field, frequency, temperature, bias), self._policy(fast, out_of_range)
        table, field, has_rows = _native.predict(self._model, rows, policy, True)
        return table[0].copy() if has_rows else table[0, 0], field

    def predict(
        self,
        b_field: ArrayLike,
        frequency: ArrayLike,
        temperature: ArrayLike,
        *,
        bias: ArrayLike = _NO_BIAS,
        field: bool = False,
        fast: bool | None = None,
        compact: bool = False,
        measured_only: bool = False,
        out_of_range: OutOfRange | None = None,
    ) -> Prediction:
        """Predicts the loss with its error band, and H if `field` is set. Many rows run on all cores.

        `b_field` is a `Shape`, or one evenly sampled period in tesla without a repeated end point, of shape (samples,)
        or (rows, samples). `frequency` is in Hz, `temperature` in °C and the DC `bias` in A/m. Each argument holds
        one value for all rows, or one for each. A refusal is a ValueError that names the row, counted from 0.

        `compact` uses the compact model, which is far quicker and gives no H. `measured_only` refuses estimates.
        """
        rows = _rows(b_field, frequency, temperature, bias)
        policy = self._policy(fast, out_of_range, compact, measured_only)
        table, h, has_rows = _native.predict(self._model, rows, policy, field)
        if not has_rows:
            table, h = table[:, 0], h[0]
        return _from_table(_PREDICTED, table, field_a_per_m=h if field else None)

    def solve(
        self,
        drive: Drive = None,
        frequency: float | str | None = None,
        *,
        temperature: Temperature = None,
        bias: Bias = None,
        volume_m3: float | None = None,
        fast: bool | None = None,
        out_of_range: OutOfRange | None = None,
        smooth: bool = False,
        **options: object,
    ) -> Prediction:
        """Predicts the loss of a core in a circuit.

        `drive` is a `Shape`, a `Converter` or one period of B, each with a `frequency`, or a `Capture` or `Segments`.
        `temperature` is in °C, or a `Cooling` to solve for it. `bias` is in A/m, or a `Current`; without it, a
        converter works it out where it can, and other drives have none.

        Each option of `cahr predict` is a keyword too, and can stand in for those arguments:
        `solve(converter="buck", vin=48, vout=12, load=3, inductance="22uH", core="pq2016", turns=8, ...)`.

        With `smooth`, the results change smoothly with every number in double precision, as an optimiser needs.
        """
        fast, _, _, out_of_range = self._policy(fast, out_of_range, options.get("compact"))
        request = _request(drive, frequency, temperature, bias, {"volume": volume_m3, "fast": fast}, options)
        return _solve(request, [self._model], out_of_range, smooth)

    def loss_against_time(
        self,
        capture: Capture | None = None,
        *,
        temperature: Temperature = None,
        bias: Bias = None,
        volume_m3: float | None = None,
        plot: FilePath | None = None,
        fast: bool | None = None,
        out_of_range: OutOfRange | None = None,
        **options: object,
    ) -> dict[str, NDArray[np.float64]]:
        """`solve` for a record, as the columns `start_s`, `end_s`, `loss_w_per_m3` and, given a volume, `loss_w`.

        The rows are slices of equal length, whose mean is the record's loss. `plot` names an .svg or .png to draw.
        """
        fast, _, _, out_of_range = self._policy(fast, out_of_range, options.get("compact"))
        request = _request(capture, None, temperature, bias, {"volume": volume_m3, "fast": fast}, options)
        _refuses_with_nan(request, out_of_range)
        return _native.history(request, [self._model], plot)

    def sweep(
        self,
        drive: Drive = None,
        frequency: ArrayLike | None = None,
        *,
        temperature: Temperature = None,
        bias: Bias = None,
        volume_m3: ArrayLike | None = None,
        fast: bool | None = None,
        out_of_range: OutOfRange | None = None,
        **options: object,
    ) -> Prediction:
        """`solve` over a grid, on all cores.

        Each number that is an array becomes an axis of the result, and so do several cores. Peak, duty, frequency,
        temperature and bias or current come last, in that order.
        """
        fast, _, _, out_of_range = self._policy(fast, out_of_range, options.get("compact"))
        request = _request(drive, frequency, temperature, bias, {"volume": volume_m3, "fast": fast}, options)
        return _sweep(request, [self._model], out_of_range)

    def elements(
        self,
        b_field: ArrayLike,
        frequency: float,
        temperature: ArrayLike,
        volume_m3: ArrayLike,
        *,
        fast: bool | None = None,
        compact: bool = False,
        measured_only: bool = False,
        out_of_range: OutOfRange | None = None,
    ) -> MeshLoss:
        """Predicts the loss in each element of a field solver's mesh, and in all together, on all cores.

        `b_field` has the shape (elements, samples), or (elements, samples, components) for a vector, with one evenly
        sampled period each. Its mean is the element's DC bias. A vector is split along the principal axes of its
        motion and the parts' losses add; where it rotates, the answer is marked as estimated.
        """
        samples, volumes = np.asarray(b_field), np.asarray(volume_m3, np.float64, "C")
        if samples.ndim not in (2, 3) or samples.shape[2:] > (3,):
            raise ValueError(f"b_field has the shape {samples.shape}, not (elements, samples) with up to 3 components")
        samples = np.atleast_3d(np.asarray(samples, np.float64 if samples.dtype == np.float64 else np.float32, "C"))
        policy = self._policy(fast, out_of_range, compact, measured_only)
        table, total = _native.elements(self._model, samples, frequency, floats(temperature), volumes, policy)
        loss_w, low_w, high_w = table[:3] * volumes.ravel()
        return MeshLoss(
            _from_table(_PREDICTED, table, loss_w=loss_w, loss_low_w=low_w, loss_high_w=high_w), **total or {}
        )

    def evaluate(self, data: Dataset, *, fast: bool | None = None, compact: bool = False) -> dict[str, Any]:
        """Scores the model on every row, extrapolating where it must.

        The keys are those of `cahr evaluate --json`, and `errors_percent` has each row's signed error.
        """
        return _native.evaluate(self._model, data._rows, self._policy(fast, None, compact))


def sweep(
    drive: Drive = None,
    frequency: ArrayLike | None = None,
    *,
    temperature: Temperature = None,
    bias: Bias = None,
    materials: Iterable[str | LossModel] | None = None,
    out_of_range: OutOfRange = "raise",
    **options: object,
) -> Prediction:
    """`LossModel.sweep` with `materials`, or all built-in ones, as the first axis."""
    request = _request(drive, frequency, temperature, bias, options)
    if materials is None and "model" not in request:
        request.setdefault("material", "all")
    return _sweep(request, _models(materials), out_of_range)


def rank(
    drive: Drive = None,
    frequency: float | str | None = None,
    *,
    temperature: Temperature = None,
    bias: Bias = None,
    volume_m3: float | None = None,
    materials: Iterable[str | LossModel] | None = None,
    **options: object,
) -> Ranking:
    """Orders `materials`, or all built-in ones, by their loss. The other arguments are those of `LossModel.solve`.

    Each option of `cahr rank` is a keyword too, such as `fast`, `extrapolate`, several `core`s and `max_loss`.
    """
    request, models = _request(drive, frequency, temperature, bias, {"volume": volume_m3}, options), _models(materials)
    if materials is not None and not models:
        return Ranking([], [], [])
    found = _native.rank(request, models)
    entries = [
        Ranked(at["place"], at["tied"], at["material"], at.get("core"), at.get("turns"), _from_json(at))
        for at in found["ranked"]
    ]
    refused = [(", ".join(filter(None, [at["material"], at.get("core")])), at["error"]) for at in found["refused"]]
    return Ranking([(entry.material, entry.prediction) for entry in entries], refused, entries)


def cores(pattern: str = "") -> list[dict[str, Any]]:
    """The standard cores of a family, or those whose name starts with `pattern`, as `cahr cores --json` lists them."""
    return _native.cores(pattern)


def _models(materials: Iterable[str | LossModel] | None) -> list[_native.Model]:
    chosen = [] if materials is None else [materials] if isinstance(materials, str) else materials
    return [(LossModel(model) if isinstance(model, str) else model)._model for model in chosen]
