"""Models of a material's loss: using them, ranking them and training them."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias

from numpy.typing import ArrayLike

from . import _native
from ._arrays import FilePath, Floats, floats
from ._case import Bias, Case, Drive, Temperature
from .data import Dataset
from .results import Prediction, Ranking, Values, _unpack
from .shapes import _rows

OutOfRange: TypeAlias = Literal["raise", "nan", "extrapolate"]

MATERIALS: list[str] = _native.materials()
"""The names of the built-in materials."""

_NO_BIAS = floats(0)


class LossModel:
    """The core loss of one ferrite. It can be pickled, and shared between threads.

    `fast` computes every eighth sample of H only. `out_of_range` says what becomes of a row outside the valid range:
    a ValueError, NaN, or an extrapolated answer. Both are defaults, which a call can override.
    """

    def __init__(self, material: str, *, fast: bool = False, out_of_range: OutOfRange = "raise") -> None:
        """Loads one of `MATERIALS`, named in any letter case."""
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

    @property
    def material(self) -> str:
        """The material's name."""
        return self._model.name

    @property
    def valid_range(self) -> dict[str, tuple[float, float]]:
        """The least and greatest valid value of each quantity. Under bias, the others' ranges are narrower."""
        return self._model.valid_range()

    @property
    def field_is_calibrated(self) -> bool:
        """Whether the model was trained on H. If not, its loop has the right area but an arbitrary shape."""
        return self._model.field_is_calibrated

    def __repr__(self) -> str:
        return f"LossModel({self.material!r}, fast={self.fast}, out_of_range={self.out_of_range!r})"

    def _policy(self, fast: bool | None, out_of_range: OutOfRange | None) -> tuple[bool, str]:
        return self.fast if fast is None else fast, out_of_range or self.out_of_range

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
        out_of_range: OutOfRange | None = None,
    ) -> Prediction:
        """Predicts the loss with its error band, and H if `field` is set. Many rows run on all cores.

        `b_field` is a `Shape`, or one evenly sampled period in tesla without a repeated end point, of shape (samples,)
        or (rows, samples). `frequency` is in Hz, `temperature` in °C and the DC `bias` in A/m. Each argument holds
        one value for all rows, or one for each. A refusal is a ValueError that names the row, counted from 0.
        """
        rows, policy = _rows(b_field, frequency, temperature, bias), self._policy(fast, out_of_range)
        table, h, has_rows = _native.predict(self._model, rows, policy, field)
        if not has_rows:
            table, h = table[:, 0], h[0]
        return Prediction(*_unpack(table), field_a_per_m=h if field else None)  # type: ignore[misc]

    def solve(
        self,
        drive: Drive,
        frequency: float | None = None,
        *,
        temperature: Temperature,
        bias: Bias = None,
        volume_m3: float | None = None,
        fast: bool | None = None,
        out_of_range: OutOfRange | None = None,
    ) -> Prediction:
        """Predicts the loss of a core in a circuit.

        `drive` is a `Shape`, a `Converter` or one period of B, each with a `frequency`, or a `Capture` or `Segments`.
        `temperature` is in °C, or a `Cooling` to solve for it. `bias` is in A/m, or a `Current`; without it, a
        converter works it out where it can, and other drives have none.
        """
        case = Case(drive, frequency, temperature, bias, volume_m3).single()
        return self._sweep(case, volume_m3, self._policy(fast, out_of_range))

    def sweep(
        self,
        drive: Drive,
        frequency: ArrayLike | None = None,
        *,
        temperature: Temperature,
        bias: Bias = None,
        volume_m3: float | None = None,
        fast: bool | None = None,
        out_of_range: OutOfRange | None = None,
    ) -> Prediction:
        """`solve` over a grid, on all cores.

        Each of peak, duty, frequency, temperature and bias or current that is an array becomes an axis of the result,
        in that order.
        """
        case = Case(drive, frequency, temperature, bias, volume_m3)
        return self._sweep(case, volume_m3, self._policy(fast, out_of_range))

    def _sweep(self, case: Case, volume_m3: float | None, policy: tuple[bool, str]) -> Prediction:
        table = _native.sweep(self._model, case.fields, list(case.axes.items()), policy)
        grid = table.reshape(-1, *map(len, case.axes.values()))
        return Prediction(*_unpack(grid, volume_m3), axes=case.axes)  # type: ignore[misc]

    def evaluate(self, data: Dataset, *, fast: bool | None = None) -> dict[str, Any]:
        """Scores the model on every row, extrapolating where it must.

        The keys are those of `cahr evaluate --json`, and `errors_percent` has each row's signed error.
        """
        return _native.evaluate(self._model, data._rows, self._policy(fast, None))


def rank(
    drive: Drive,
    frequency: float | None = None,
    *,
    temperature: Temperature,
    bias: Bias = None,
    volume_m3: float | None = None,
    materials: Iterable[str | LossModel] | None = None,
    fast: bool = False,
    extrapolate: bool = False,
) -> Ranking:
    """Orders `materials`, or all built-in ones, by their loss. The other arguments are those of `LossModel.solve`."""
    chosen = MATERIALS if materials is None else materials
    models = [(LossModel(model) if isinstance(model, str) else model)._model for model in chosen]
    case = Case(drive, frequency, temperature, bias, volume_m3).single()
    names, table, refused = _native.rank(models, case.fields, (fast, "extrapolate" if extrapolate else "raise"))
    predictions = [Prediction(*_unpack(column, volume_m3)) for column in table.T]
    return Ranking(list(zip(names, predictions, strict=True)), refused)


def train(
    data: Dataset,
    name: str = "",
    *,
    recipe: Literal["default", "paper"] = "default",
    alpha: float | None = None,
    start: LossModel | None = None,
    epochs: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int, float], object] | None = None,
) -> LossModel:
    """Trains a model on all cores, as `cahr train` does, or fine-tunes `start`.

    Rows with a DC bias fit the bias section. `progress(step, steps, objective)` is called several times a second.
    An exception in it, or Ctrl-C, ends the training and is raised.
    """
    parent = None if start is None else start._model
    choices = {"name": name, "recipe": recipe, "alpha": alpha, "start": parent, "epochs": epochs, "seed": seed}
    return LossModel._of(_native.train(data._rows, dict(choices), progress))
