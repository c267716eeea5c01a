//! Reading, describing and pickling a record.

use crate::error::{from_design, invalid};
use crate::pool;
use crate::request::{Capture, request};
use cahr_design::Field;
use numpy::PyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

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
        let known = [Field::WAVEFORMS, Field::READING, &[Field::Turns, Field::Area]].concat();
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
        fields.set_item("flux_t", PyArray1::from_slice(py, &capture.representative().flux_t))?;
        Ok(fields)
    }
}
