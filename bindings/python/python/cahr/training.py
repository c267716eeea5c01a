"""Making models: from measurements, from a datasheet, or from another model and a few points."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

from . import _native
from .data import Dataset
from .loss import LossModel

Figures = float | Mapping[float, float] | None
"""A datasheet's figure at 25 °C, or figures by their temperature in °C."""


def _figures(figures: Figures) -> list[tuple[float, float]]:
    if figures is None:
        return []
    return list(figures.items()) if isinstance(figures, Mapping) else [(25.0, figures)]


def _reported(native: _native.Model, report: dict[str, Any]) -> LossModel:
    model = LossModel._of(native)
    model.report = report
    return model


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
    datasheet: bool = False,
    curves: Dataset | None = None,
    saturation_t: Figures = None,
    permeability: Figures = None,
    curie_c: float | None = None,
) -> LossModel:
    """Trains a model on all cores, as `cahr train` does. `start` fills the gaps in the rows.

    Rows with a DC bias fit its effect. Set `datasheet` if the rows were read off a maker's curves or come from
    `steinmetz`; or give such rows as `curves`, to carry measurements further. The model's `report` has the errors on
    held-out rows, the outlying rows, and where more measurements would help.

    `progress(step, steps, objective)` is called several times a second. An exception in it, or Ctrl-C, ends the
    training and is raised.
    """
    choices = {
        "name": name,
        "recipe": recipe,
        "alpha": alpha,
        "start": None if start is None else start._model,
        "epochs": epochs,
        "seed": seed,
        "datasheet": datasheet or data._is_datasheet,
        "curves": None if curves is None else curves._rows,
        "saturation": _figures(saturation_t),
        "permeability": _figures(permeability),
        "curie_c": curie_c,
    }
    return _reported(*_native.train(data._rows, choices, progress))


def calibrate(model: LossModel | str, data: Dataset, name: str = "") -> LossModel:
    """Fits a model or a built-in material to a few measured points, as `cahr calibrate` does.

    The result's `report` has the errors `before` and `after`, the latter with each point left out.
    """
    original = LossModel(model) if isinstance(model, str) else model
    return _reported(*_native.calibrate(original._model, data._rows, name))


def steinmetz(
    k: float,
    alpha: float,
    beta: float,
    *,
    frequency: tuple[float, float],
    peak: tuple[float, float],
    temperature: float | tuple[float, float],
    temperature_terms: tuple[float, float, float] = (1.0, 0.0, 0.0),
) -> Dataset:
    """Rows to `train` on, for a loss in W/m³ of k·f^alpha·B^beta·(c0 - c1·T + c2·T²) over the given ranges.

    Add the results for a datasheet that has an equation for each range of frequency.
    """
    celsius = temperature if isinstance(temperature, tuple) else (temperature, temperature)
    rows = Dataset._of(_native.steinmetz((k, alpha, beta), temperature_terms, (frequency, peak, celsius)))
    rows._is_datasheet = True
    return rows
