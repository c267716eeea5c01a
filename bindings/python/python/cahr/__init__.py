"""Ferrite core loss from one period of flux density, a frequency and a temperature.

    import cahr
    model = cahr.LossModel(material="N87")
    p, h = model(cahr.sine(0.1), 100e3, 25)

Numbers are in SI units and °C.
"""

from . import _native
from .capture import Capture, read_current, read_flux, read_voltage
from .circuits import Converter, Cooling, Current, CurrentByInductance, Segments
from .data import Dataset, baselines
from .exports import SteinmetzFit
from .loss import MATERIALS, LossModel, cores, rank, sweep
from .measuring import Measured, measure
from .results import MeshLoss, Prediction, Ranked, Ranking
from .shapes import Shape, sine, trapezoid, triangle
from .training import calibrate, steinmetz, train

__version__ = _native.VERSION
__all__ = [
    "MATERIALS",
    "Capture",
    "Converter",
    "Cooling",
    "Current",
    "CurrentByInductance",
    "Dataset",
    "LossModel",
    "Measured",
    "MeshLoss",
    "Prediction",
    "Ranked",
    "Ranking",
    "Segments",
    "Shape",
    "SteinmetzFit",
    "baselines",
    "calibrate",
    "cores",
    "measure",
    "rank",
    "read_current",
    "read_flux",
    "read_voltage",
    "sine",
    "steinmetz",
    "sweep",
    "train",
    "trapezoid",
    "triangle",
]
