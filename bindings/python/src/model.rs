//! Loading, saving and describing a model.

use crate::error::{from_model, invalid};
use cahr_core::{Options, Path};
use cahr_model::{OwnedModel, store};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::{PyBytes, PyDict};
use std::path::PathBuf;

#[pyclass(frozen, module = "cahr._native")]
pub struct Model(pub OwnedModel);

#[pymethods]
impl Model {
    #[new]
    fn new(file: &[u8]) -> PyResult<Self> {
        OwnedModel::from_bytes(file.to_vec().into()).map(Self).map_err(invalid)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyBytes>,) {
        (PyBytes::new(py, self.0.as_bytes()),)
    }

    #[staticmethod]
    fn built_in(name: &str) -> PyResult<Self> {
        store::built_in(name).map(Self).map_err(from_model)
    }

    #[staticmethod]
    fn load(path: PathBuf) -> PyResult<Self> {
        store::load(path).map(Self).map_err(from_model)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        store::save(&self.0, path).map_err(from_model)
    }

    fn save_onnx(&self, path: PathBuf) -> PyResult<()> {
        cahr_io::atomic::write(path, cahr_model::export::onnx::encode(&self.0))
            .map_err(|cause| from_model(cause.into()))
    }

    #[getter]
    fn name(&self) -> &str {
        &self.0.info().name
    }

    #[getter]
    fn field_is_calibrated(&self) -> bool {
        self.0.info().field_is_calibrated()
    }

    fn range<'py>(&self, py: Python<'py>, is_measured: bool) -> PyResult<Bound<'py, PyDict>> {
        let (info, spans) = (self.0.info(), PyDict::new(py));
        let range = if is_measured { info.measured } else { info.range };
        let is_any_bias_valid = !is_measured && self.0.compact().is_some();
        let max_a_per_m =
            if is_any_bias_valid { f32::INFINITY } else { info.bias.map_or(0.0, |bias| bias.max_a_per_m) };
        for (name, span) in [
            ("frequency_hz", range.frequency_hz),
            ("temperature_c", range.temperature_c),
            ("peak_flux_t", range.peak_flux_t),
            ("slew_t_per_s", range.slew_t_per_s),
            ("sharpness", range.sharpness),
        ] {
            spans.set_item(name, (span.min, span.max))?;
        }
        spans.set_item("bias_a_per_m", (0.0, max_a_per_m))?;
        Ok(spans)
    }
}

#[pyfunction]
pub fn materials() -> Vec<&'static str> {
    cahr_core::materials::ALL.iter().map(|material| material.name).collect()
}

/// Python's `(fast, compact, measured_only, out_of_range)`.
#[derive(Clone, Copy)]
pub struct Policy {
    pub options: Options,
    /// Whether a refused row is NaN, rather than an exception.
    pub refuses_with_nan: bool,
}

impl FromPyObject<'_, '_> for Policy {
    type Error = PyErr;

    fn extract(pair: Borrowed<PyAny>) -> PyResult<Self> {
        let (fast, compact, measured_only, choice): (bool, bool, bool, PyBackedStr) = pair.extract()?;
        let (extrapolate, refuses_with_nan) = match &*choice {
            "raise" => (false, false),
            "nan" => (false, true),
            "extrapolate" => (true, false),
            _ => return Err(invalid(format!("out_of_range is {choice:?}, not \"raise\", \"nan\" or \"extrapolate\""))),
        };
        let path = match (fast, compact) {
            (true, true) => return Err(invalid("give fast or compact, not both")),
            (true, false) => Path::Fast,
            (false, true) => Path::Compact,
            (false, false) => Path::Full,
        };
        Ok(Self { options: Options { path, extrapolate, measured_only }, refuses_with_nan })
    }
}
