"""A design question as the native code takes it: a value for each option of the command line that is given."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from .capture import Capture
from .circuits import Converter, Cooling, Current, CurrentByInductance, Segments
from .results import Prediction, _from_json, _from_table
from .shapes import Shape

Drive: TypeAlias = Shape | Converter | Segments | Capture | ArrayLike | None
Temperature: TypeAlias = ArrayLike | Cooling | None
Bias: TypeAlias = ArrayLike | Current | CurrentByInductance | None
OutOfRange: TypeAlias = Literal["raise", "nan", "extrapolate"]
Request: TypeAlias = dict[str, object]

_LAST_AXES = ["peak_flux_t", "duty", "frequency_hz", "temperature_c", "bias_a_per_m", "dc_current_a"]


def _request(drive: Drive, frequency: object, temperature: Temperature, bias: Bias, *others: Request) -> Request:
    """Joins the arguments of a call. Two of them may give one option only if they agree."""
    request: Request = {}
    for part in [_drive(drive), {"frequency": frequency}, _temperature(temperature), _bias(bias), *others]:
        for key, value in part.items():
            if value is not None and request.setdefault(key, value) is not value and np.any(request[key] != value):
                raise ValueError(f"{key} is given twice, as {request[key]} and as {value}")
    if isinstance(drive, Capture):
        request = {key: at for key, at in drive._coil.items() if key != "area" or "core" not in request} | request
    has_ratio = "secondary_turns" in request or "turns_ratio" in request
    if isinstance(drive, Converter) and drive.output_v is not None and not has_ratio and _is_isolated(drive):
        request["turns_ratio"] = 1
    return request


def _is_isolated(converter: Converter) -> bool:
    return not converter.topology.lower().startswith(("buck", "boost", "pfc"))


def _drive(drive: Drive) -> Request:
    match drive:
        case None:
            return {}
        case Shape({"peak_flux_t": peak, "rise": rise, "fall": fall}):
            return {"trapezoid": [rise, fall], "peak": peak}
        case Shape({"peak_flux_t": peak, "duty": duty}):
            return {"triangle": duty, "peak": peak}
        case Shape(parameters):
            return {"sine": True, "peak": parameters["peak_flux_t"]}
        case Segments():
            return {"segments": drive.segments, "turns": drive.turns, "area": drive.area_m2}
        case Capture():
            return drive._request
        case Converter():
            renamed = {"topology": "converter", "input_v": "vin", "output_v": "vout", "area_m2": "area"}
            return {renamed.get(key, key.removesuffix("_deg")): value for key, value in vars(drive).items()}
    if np.ndim(drive) != 1:
        raise ValueError("samples of B need to be one period at one frequency here; `predict` takes many")
    return {"flux": (None, drive)}


def _temperature(temperature: Temperature) -> Request:
    if not isinstance(temperature, Cooling):
        return {"temperature": temperature}
    resistance, other_loss = temperature.resistance_k_per_w, temperature.other_loss_w
    return {"ambient": temperature.ambient_c, "thermal_resistance": resistance, "other_loss": other_loss}


def _bias(bias: Bias) -> Request:
    if isinstance(bias, Current):
        circuit: Request = {"path_length": bias.path_m, "gap": bias.gap_m}
    elif isinstance(bias, CurrentByInductance):
        circuit = {"inductance_factor": bias.inductance_factor_h, "area": bias.area_m2}
    else:
        return {"bias": bias}
    return {"dc_current": bias.current_a, "dc_turns": bias.turns, **circuit}


def _refuses_with_nan(request: Request, out_of_range: OutOfRange) -> bool:
    """Also puts a wish to extrapolate into the request."""
    if out_of_range not in ("raise", "nan", "extrapolate"):
        raise ValueError(f'out_of_range is {out_of_range!r}, not "raise", "nan" or "extrapolate"')
    request.setdefault("extrapolate", out_of_range == "extrapolate")
    return out_of_range == "nan"


def _solve(request: Request, models: list[_native.Model], out_of_range: OutOfRange, smooth: bool) -> Prediction:
    with_nan = _refuses_with_nan(request, out_of_range)
    if smooth:
        try:
            return _from_json(_native.solve_smoothly(request, models), exact=True)
        except ValueError:
            if not with_nan:
                raise
    _, columns, table = _native.sweep(request, models, with_nan, True)
    return _from_table(columns, table[:, 0])


def _sweep(request: Request, models: list[_native.Model], out_of_range: OutOfRange) -> Prediction:
    axes, columns, table = _native.sweep(request, models, _refuses_with_nan(request, out_of_range), False)
    places = [_LAST_AXES.index(name) if name in _LAST_AXES else -1 for name, _ in axes]
    order = sorted(range(len(axes)), key=places.__getitem__)
    grid = table.reshape(-1, *(len(values) for _, values in axes)).transpose(0, *(1 + axis for axis in order))
    return _from_table(columns, grid, axes=dict(axes[axis] for axis in order))
