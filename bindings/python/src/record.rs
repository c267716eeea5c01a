//! Reading, describing and pickling a record, and its loss against time.

use crate::error::{from_design, invalid};
use crate::model::Model;
use crate::pool;
use crate::request::{Capture, request};
use cahr_design::Field;
use cahr_design::plot::{self, PlotFile};
use numpy::PyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use std::path::PathBuf;

#[pymethods]
impl Capture {
    #[new]
    fn new(saved: &[u8]) -> PyResult<Self> {
        postcard::from_bytes(saved).map(Self).map_err(invalid)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyBytes>,)> {
        Ok((PyBytes::new(py, &postcard::to_stdvec(&self.0).map_err(invalid)?),))
    }

    #[staticmethod]
    fn read(py: Python, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let request = request(keywords, &[])?;
        let known = [Field::WAVEFORMS, Field::READING, &[Field::Turns, Field::Area, Field::Inductance]].concat();
        if let Some(field) = request.fields().find(|field| !known.contains(field)) {
            return Err(PyTypeError::new_err(format!("{} has no part in reading a record", field.key())));
        }
        let recording = pool::run(py, || cahr_design::read_record(&request))?.map_err(from_design)?;
        recording.map(Self).ok_or_else(|| invalid("no record was given"))
    }

    fn report<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (capture, fields) = (&self.0.capture, PyDict::new(py));
        let report = capture.report();
        fields.set_item("frequency_hz", report.frequency_hz)?;
        fields.set_item("peak_flux_t", report.peak_flux_t)?;
        fields.set_item("periods", report.periods)?;
        fields.set_item("cycle_by_cycle", report.cycle_by_cycle)?;
        fields.set_item("summary", report.to_string())?;
        fields.set_item("flux_t", PyArray1::from_vec(py, capture.representative().flux_t()))?;
        Ok(fields)
    }
}

/// Returns the columns of a record's loss against time, and draws it if there is a `picture` to write.
#[pyfunction]
pub fn history<'py>(
    keywords: &Bound<'py, PyDict>,
    models: Vec<PyRef<Model>>,
    picture: Option<PathBuf>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, request) = (keywords.py(), request(keywords, &models)?);
    let solve = || {
        let (file, solution) = (picture.map(PlotFile::create).transpose()?, cahr_design::predict(&request)?);
        file.map_or(Ok(()), |file| file.save(&plot::history(&solution)?))?;
        solution.history()
    };
    let columns = PyDict::new(py);
    for (name, values) in pool::run(py, solve)?.map_err(from_design)?.columns() {
        columns.set_item(name, PyArray1::from_vec(py, values))?;
    }
    Ok(columns)
}
