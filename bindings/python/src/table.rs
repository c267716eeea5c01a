//! Answers as one array, with a row for each field of Python's `Prediction` and a column for each answer.

use cahr_design::{Answer, Column};
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

pub type Array<'py> = Bound<'py, PyArray2<f32>>;

/// Rows that are not numbers in the JSON. A refusal leaves them zero.
const MARKS: &[Column] = &[
    Column { name: "extrapolated", of: |answer| Some(answer.prediction.extrapolated.into()) },
    Column { name: "may_overheat", of: |answer| Some(answer.may_overheat.into()) },
    Column { name: "_reasons", of: |answer| Some(answer.prediction.estimated_because.bits().into()) },
];

pub struct Table {
    columns: Vec<&'static Column>,
    len: usize,
    values: Vec<f32>,
}

impl Table {
    /// `len` refusals, with the numbers that `has` accepts. The loss comes first.
    pub fn new(len: usize, has: impl Fn(&Column) -> bool) -> Self {
        let columns: Vec<_> = Column::all().filter(|column| has(column)).chain(MARKS).collect();
        let mut values = vec![f32::NAN; columns.len() * len];
        values[(columns.len() - MARKS.len()) * len..].fill(0.0);
        Self { columns, len, values }
    }

    /// The same for predictions that are for no core in particular.
    pub fn of_predictions(len: usize) -> Self {
        Self::new(len, |column| Column::WATTS.iter().chain(Column::ASSUMED).all(|other| other.name != column.name))
    }

    pub fn names(&self) -> Vec<&'static str> {
        self.columns.iter().map(|column| column.name).collect()
    }

    pub fn set(&mut self, index: usize, answer: &Answer) {
        for (cell, column) in self.values[index..].iter_mut().step_by(self.len).zip(&self.columns) {
            *cell = (column.of)(answer).unwrap_or(f32::NAN);
        }
    }

    pub fn into_array(self, py: Python) -> PyResult<Array> {
        PyArray1::from_vec(py, self.values).reshape([self.columns.len(), self.len])
    }
}

/// The names of the rows of the table that `predict` returns.
#[pyfunction]
pub fn columns() -> Vec<&'static str> {
    Table::of_predictions(0).names()
}

/// The name of each bit in the row `_reasons`, from the lowest.
#[pyfunction]
pub fn reasons() -> Vec<&'static str> {
    cahr_core::Reason::ALL.iter().map(|reason| reason.name()).collect()
}
