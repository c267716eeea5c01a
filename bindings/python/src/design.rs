//! Captures, sweeps and rankings.

use crate::error::{explain, from_capture, invalid};
use crate::model::{Model, Policy};
use crate::table::{Array, Table};
use crate::{pool, rows};
use cahr_core::controller::Segment;
use cahr_design::capture::{self, Setup, Source, Span};
use cahr_design::sweep::{Axis, Variable};
use cahr_design::{Bias, Case, Circuit, Coil, Converter, Cooling, Drive, Temperature, Topology};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use std::path::PathBuf;
use std::sync::Arc;

#[pyclass(frozen, module = "cahr._native")]
pub struct Capture(Arc<capture::Capture>);

/// Python's `((turns, area) or None for flux, frequency, span)`.
#[derive(FromPyObject)]
struct Reading(Option<(f64, f64)>, Option<f64>, String);

impl Reading {
    fn settings(self) -> PyResult<Setup> {
        let Self(coil, frequency_hz, span) = self;
        let span = match span.as_str() {
            "auto" => Span::Auto,
            "last" => Span::Last,
            "whole" => Span::Whole,
            _ => return Err(invalid(format!("the span is {span:?}, not \"auto\", \"last\" or \"whole\""))),
        };
        let source = coil.map_or(Source::Flux, |(turns, area_m2)| Source::Voltage { turns, area_m2 });
        Ok(Setup { frequency_hz, span, ..Setup::new(source) })
    }
}

#[pymethods]
impl Capture {
    #[staticmethod]
    fn read(py: Python, path: PathBuf, column: Option<&str>, reading: Reading) -> PyResult<Self> {
        let settings = reading.settings()?;
        Ok(Self(pool::run(py, || capture::Capture::read(path, column, &settings))?.map_err(from_capture)?.into()))
    }

    #[staticmethod]
    fn from_samples(
        py: Python,
        time_s: Option<PyReadonlyArray1<f64>>,
        values: PyReadonlyArray1<f64>,
        reading: Reading,
    ) -> PyResult<Self> {
        let time_s = time_s.as_ref().map(|time_s| time_s.as_slice()).transpose()?;
        let (values, settings) = (values.as_slice()?, reading.settings()?);
        let capture = pool::run(py, || capture::Capture::from_samples(time_s, values, &settings))?;
        Ok(Self(capture.map_err(from_capture)?.into()))
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (report, fields) = (self.0.report(), PyDict::new(py));
        fields.set_item("frequency_hz", report.frequency_hz)?;
        fields.set_item("peak_flux_t", report.peak_flux_t)?;
        fields.set_item("periods", report.periods)?;
        fields.set_item("cycle_by_cycle", report.cycle_by_cycle)?;
        fields.set_item("summary", report.to_string())?;
        fields.set_item("flux_t", PyArray1::from_slice(py, &self.0.representative().flux_t))?;
        Ok(fields)
    }
}

/// Python's `Converter`.
#[derive(FromPyObject)]
struct ConverterFields {
    topology: String,
    input_v: f64,
    turns: f64,
    area_m2: f64,
    output_v: Option<f64>,
    duty: Option<f64>,
    reset_ratio: f64,
    phase_shift_deg: Option<f64>,
}

impl ConverterFields {
    fn drive(self, frequency_hz: f64) -> PyResult<Drive> {
        let Self { topology, input_v, turns, area_m2, output_v, duty, reset_ratio, phase_shift_deg } = self;
        let topology = match (topology.as_str(), phase_shift_deg) {
            ("buck", None) => Topology::Buck,
            ("boost", None) => Topology::Boost,
            ("flyback", None) => Topology::Flyback,
            ("forward", None) => Topology::Forward { reset_ratio },
            ("full-bridge", None) => Topology::FullBridge,
            ("dab", Some(phase_shift_deg)) => Topology::DualActiveBridge { phase_shift_deg },
            _ => {
                let choices = "buck, boost, flyback, forward and full-bridge, and dab with phase_shift_deg";
                return Err(invalid(format!("the topology is {topology:?}, but the choices are {choices}")));
            }
        };
        let converter = Converter { topology, input_v, output_v, duty };
        Ok(Drive::Converter { converter, frequency_hz, coil: Coil { turns, area_m2 } })
    }
}

#[derive(FromPyObject)]
enum DriveFields<'py> {
    Capture(PyRef<'py, Capture>),
    Shape(Vec<f32>),
    Segments { segments: Vec<[f32; 2]>, turns: f64, area_m2: f64 },
    Converter(ConverterFields),
}

#[derive(FromPyObject)]
enum TemperatureFields {
    Core(f32),
    Cooling { ambient_c: f64, resistance_k_per_w: f64, other_loss_w: f64 },
}

#[derive(FromPyObject)]
enum BiasFields {
    Field(f64),
    Current { current_a: f64, turns: f64, path_m: f64, gap_m: f64 },
    CurrentByInductance { current_a: f64, turns: f64, inductance_factor_h: f64, area_m2: f64 },
}

/// Python's `(drive, frequency, temperature, bias, volume)`.
#[derive(FromPyObject)]
pub struct CaseFields<'py>(DriveFields<'py>, Option<f64>, TemperatureFields, Option<BiasFields>, Option<f64>);

impl CaseFields<'_> {
    fn case(self) -> PyResult<Case> {
        let Self(drive, frequency_hz, temperature, bias, volume_m3) = self;
        let drive = match (drive, frequency_hz) {
            (DriveFields::Capture(capture), None) => Drive::Capture(capture.0.clone()),
            (DriveFields::Segments { segments, turns, area_m2 }, None) => {
                let segments =
                    segments.into_iter().map(|[duration_s, volts]| Segment::new(duration_s, volts)).collect();
                Drive::Segments { segments, coil: Coil { turns, area_m2 } }
            }
            (DriveFields::Shape(parameters), Some(frequency_hz)) => {
                Drive::Shape { shape: rows::shape(parameters.into_iter()), frequency_hz: frequency_hz as f32 }
            }
            (DriveFields::Converter(converter), Some(frequency_hz)) => converter.drive(frequency_hz)?,
            (_, Some(_)) => return Err(invalid("a capture or segments set their own frequency, so leave it out")),
            (_, None) => return Err(invalid("a shape or a converter needs a frequency")),
        };
        let temperature = match temperature {
            TemperatureFields::Core(celsius) => Temperature::Core { celsius },
            TemperatureFields::Cooling { ambient_c, resistance_k_per_w, other_loss_w } => {
                Temperature::Cooled(Cooling { ambient_c, resistance_k_per_w, other_loss_w })
            }
        };
        let bias = bias.map(|bias| match bias {
            BiasFields::Field(a_per_m) => Bias::Field { a_per_m },
            BiasFields::Current { current_a, turns, path_m, gap_m } => {
                Bias::Current { current_a, turns, circuit: Circuit::Lengths { path_m, gap_m } }
            }
            BiasFields::CurrentByInductance { current_a, turns, inductance_factor_h: henries, area_m2 } => {
                Bias::Current { current_a, turns, circuit: Circuit::InductanceFactor { henries, area_m2 } }
            }
        });
        Ok(Case { temperature, bias, volume_m3, ..Case::new(drive, 0.0) })
    }
}

/// Solves a case over a grid, which has one point if there are no axes.
#[pyfunction]
pub fn sweep<'py>(
    py: Python<'py>,
    model: &Model,
    case: CaseFields,
    axes: Vec<(String, Vec<f64>)>,
    policy: Policy,
) -> PyResult<Array<'py>> {
    use Variable::{Bias, Current, Duty, Frequency, Peak, Temperature};
    let axis = |(name, values): (String, Vec<f64>)| {
        let variable = [Frequency, Peak, Duty, Temperature, Bias, Current].into_iter().find(|v| v.notation().0 == name);
        Ok(Axis { variable: variable.ok_or_else(|| invalid(format!("{name} cannot be swept")))?, values })
    };
    let (case, axes) = (case.case()?, axes.into_iter().map(axis).collect::<PyResult<_>>()?);
    let grid = pool::run(py, || cahr_design::sweep::sweep(&model.0, &case, axes, policy.options))?;
    let grid = grid.map_err(|cause| invalid(explain(&cause)))?;
    let mut table = Table::new(grid.answers.len());
    for (index, answer) in grid.answers.iter().enumerate() {
        match answer {
            Ok(answer) => table.set(index, &answer.prediction, answer.temperature_c),
            Err(_) if policy.refuses_with_nan => {}
            Err(cause) => {
                let place = grid.coordinates(index).map(|(variable, at)| format!("{} = {at}: ", variable.notation().0));
                return Err(invalid(place.collect::<String>() + &explain(cause)));
            }
        }
    }
    table.into_array(py)
}

type Refusals = Vec<(String, String)>;

/// Returns the names in order of loss, their predictions, and the other names with their reasons.
#[pyfunction]
pub fn rank<'py>(
    py: Python<'py>,
    models: Vec<PyRef<Model>>,
    case: CaseFields,
    policy: Policy,
) -> PyResult<(Vec<String>, Array<'py>, Refusals)> {
    let (models, case): (Vec<_>, _) = (models.iter().map(|model| &model.0).collect(), case.case()?);
    let ranking = pool::run(py, || cahr_design::rank::rank(models, &case, policy.options))?;
    let ranking = ranking.map_err(|cause| invalid(explain(&cause)))?;
    let mut table = Table::new(ranking.ranked.len());
    for (index, (_, answer)) in ranking.ranked.iter().enumerate() {
        table.set(index, &answer.prediction, answer.temperature_c);
    }
    let refused = ranking.refused.into_iter().map(|(name, cause)| (name, cause.to_string())).collect();
    Ok((ranking.ranked.into_iter().map(|(name, _)| name).collect(), table.into_array(py)?, refused))
}
