//! Data sets, and training and scoring on them.

use crate::column::{Column, Floats};
use crate::error::{from_model, invalid};
use crate::model::{Model, Policy};
use crate::pool;
use crate::rows::{Arrays, RowFlux, Rows};
use crate::saved::SavedRow;
use cahr_model::dataset::{Flux, Place, Row, period};
use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use serde::Serialize;
use std::path::PathBuf;

#[pyclass(frozen, module = "cahr._native")]
pub struct Dataset(pub cahr_model::Dataset);

#[pymethods]
impl Dataset {
    #[new]
    fn new(arrays: Arrays, loss: Floats, field: Option<Floats>) -> PyResult<Self> {
        let rows = Rows::new(&arrays)?;
        let count = rows.count.unwrap_or(1);
        let losses = Column::scalars("loss", &loss)?;
        let fields = field.as_ref().map(|field| Column::periods("h_field", field)).transpose()?;
        fields.iter().chain([&losses]).try_for_each(|column| column.length.require(count))?;
        let mut dataset = cahr_model::Dataset::default();
        for row in 0..count {
            let place = Place::in_arrays(row);
            let refuse = |cause| from_model(place.error(cause));
            let field = fields.map(|fields| fields.at(row));
            if field.is_some_and(|field| !field.iter().all(|h| h.is_finite())) {
                return Err(from_model(place.error("H is not a finite number")));
            }
            let flux = match rows.flux(row) {
                RowFlux::Shape(shape) => Flux::Shape(shape),
                samples => Flux::Samples(period(&samples).map_err(refuse)?),
            };
            let field_a_per_m = field.map(period).transpose().map_err(refuse)?;
            let row = Row { flux, field_a_per_m, point: rows.point(row), loss_w_per_m3: losses.at(row)[0], place };
            dataset.push(row).map_err(from_model)?;
        }
        Ok(Self(dataset))
    }

    #[staticmethod]
    fn read(py: Python, paths: Vec<PathBuf>, ignore: Vec<String>, material: Option<String>) -> PyResult<Self> {
        let selection = cahr_io::points::Selection { ignore, material };
        pool::run(py, || cahr_model::Dataset::read_selected(paths, &selection))?.map(Self).map_err(from_model)
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Bound<'py, PyBytes>,))> {
        let saved = postcard::to_stdvec(&this.get().0.rows.iter().map(SavedRow::from).collect::<Vec<_>>());
        Ok((this.get_type().getattr("restore")?, (PyBytes::new(this.py(), &saved.map_err(invalid)?),)))
    }

    #[classmethod]
    fn restore(_: &Bound<PyType>, saved: &[u8]) -> PyResult<Self> {
        let saved: Vec<SavedRow> = postcard::from_bytes(saved).map_err(invalid)?;
        let rows = saved.into_iter().enumerate().map(|(index, row)| row.restore(index));
        Ok(Self(cahr_model::Dataset { rows: rows.collect::<Result<_, _>>().map_err(invalid)? }))
    }

    fn __len__(&self) -> usize {
        self.0.rows.len()
    }

    fn __add__(&self, other: &Self) -> Self {
        Self(cahr_model::Dataset { rows: [&self.0.rows[..], &other.0.rows].concat() })
    }
}

pub fn to_python<'py>(py: Python<'py>, value: &impl Serialize) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::to_string(value).map_err(invalid)?,))
}

#[pyfunction]
pub fn evaluate<'py>(py: Python<'py>, model: &Model, data: &Dataset, policy: Policy) -> PyResult<Bound<'py, PyAny>> {
    let evaluation = pool::run(py, || cahr_model::evaluate::evaluate(&model.0, &data.0, policy.options.path))?;
    let evaluation = evaluation.map_err(from_model)?;
    let report = to_python(py, &evaluation)?;
    let errors = PyArray1::from_iter(py, evaluation.scores.iter().map(|score| score.error_percent));
    report.set_item("errors_percent", errors)?;
    Ok(report)
}

#[pyfunction]
pub fn baselines<'py>(py: Python<'py>, data: &Dataset, fitting: Option<&Dataset>) -> PyResult<Bound<'py, PyAny>> {
    let found = pool::run(py, || cahr_model::baselines::baselines(&data.0, fitting.map(|fitting| &fitting.0)))?;
    to_python(py, &found.map_err(from_model)?)
}
