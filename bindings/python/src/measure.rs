//! Two-winding records.

use crate::data::{Dataset, to_python};
use crate::error::{from_design, from_model};
use crate::pool;
use cahr_design::measure::{self, Conditions, Input, Plan};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use std::path::PathBuf;

type Doubles<'py> = PyReadonlyArray1<'py, f64>;
type Periods<'py> = Bound<'py, PyArray1<f32>>;

#[derive(FromPyObject)]
enum Recorded<'py> {
    File(PathBuf),
    Samples(String, Doubles<'py>, Doubles<'py>, Doubles<'py>),
}

impl From<Recorded<'_>> for Input {
    fn from(recorded: Recorded) -> Self {
        match recorded {
            Recorded::File(path) => Self::File(path),
            Recorded::Samples(name, time_s, volts, current) => {
                let [time_s, volts, current] = [time_s, volts, current].map(|array| array.as_array().to_vec());
                Self::Samples { name, time_s, volts, current }
            }
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords<'py> {
    records: Vec<Recorded<'py>>,
    listing: Option<PathBuf>,
    ignore: Vec<String>,
    core: Option<String>,
    delay_from: Option<Recorded<'py>>,
    voltage_column: Option<String>,
    current_column: Option<String>,
    temperature: Option<f64>,
    frequency: Option<f64>,
    turns: Option<f64>,
    secondary_turns: Option<f64>,
    area: Option<f64>,
    path_length: Option<f64>,
    shunt: Option<f64>,
    delay: Option<f64>,
    current_offset: Option<f64>,
    step: Option<usize>,
}

#[pyclass(frozen, module = "cahr._native")]
pub struct Campaign(measure::Campaign);

#[pymethods]
impl Campaign {
    #[new]
    fn new(py: Python, given: Keywords) -> PyResult<Self> {
        let plan = Plan {
            records: given.records.into_iter().map(Input::from).collect(),
            list: given.listing,
            ignore: given.ignore,
            core: given.core,
            resistor: given.delay_from.map(Input::from),
            conditions: Conditions {
                voltage_column: given.voltage_column,
                current_column: given.current_column,
                temperature_c: given.temperature,
                frequency_hz: given.frequency,
                turns: given.turns,
                secondary_turns: given.secondary_turns,
                area_m2: given.area,
                path_length_m: given.path_length,
                shunt_ohm: given.shunt,
                delay_s: given.delay,
                current_offset_a: given.current_offset,
                step: given.step,
            },
        };
        let campaign = pool::run(py, || measure::run(plan))?.map_err(from_design)?;
        campaign.require_any().map(|()| Self(campaign)).map_err(from_design)
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(py, &self.0)
    }

    /// B and H, row after row.
    fn loops<'py>(&self, py: Python<'py>) -> (Periods<'py>, Periods<'py>) {
        let rows = self.0.rows();
        (PyArray1::from_vec(py, rows.flux_t), PyArray1::from_vec(py, rows.field_a_per_m.unwrap_or_default()))
    }

    fn dataset(&self) -> PyResult<Dataset> {
        cahr_model::Dataset::from_measurements("records", &self.0.rows()).map(Dataset).map_err(from_model)
    }

    fn save(&self, py: Python, folder: PathBuf) -> PyResult<()> {
        py.detach(|| self.0.save(&folder)).map_err(from_design)
    }
}
