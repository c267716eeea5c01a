//! A model as C99, as SPICE, or as Steinmetz coefficients.

use crate::data::to_python;
use crate::error::from_model;
use crate::model::Model;
use cahr_core::range::Interval;
use cahr_model::export::{self, steinmetz::Region};
use pyo3::prelude::*;
use std::path::PathBuf;

fn save(path: PathBuf, text: cahr_model::Result<String>) -> PyResult<()> {
    text.and_then(|text| Ok(cahr_io::atomic::write(path, text)?)).map_err(from_model)
}

#[pyfunction]
pub fn c99(model: &Model, path: PathBuf, symbol: Option<&str>) -> PyResult<()> {
    save(path, export::c99::header(&model.0, symbol))
}

#[pyfunction]
pub fn spice(model: &Model, path: PathBuf, symbol: Option<&str>) -> PyResult<()> {
    save(path, export::spice::subcircuit(&model.0, symbol))
}

#[pyfunction]
pub fn fit_steinmetz<'py>(
    py: Python<'py>,
    model: &Model,
    spans: [Option<(f32, f32)>; 3],
) -> PyResult<Bound<'py, PyAny>> {
    let [frequency_hz, peak_flux_t, temperature_c] = spans.map(|span| span.map(|(min, max)| Interval::new(min, max)));
    let fit = py.detach(|| export::steinmetz::fit(&model.0, Region { frequency_hz, peak_flux_t, temperature_c }));
    to_python(py, &fit.map_err(from_model)?)
}
