//! Predictions as one array, with a row for each field of Python's `Prediction` and a column for each prediction.

use cahr_core::Prediction;
use numpy::{PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;

const FIELDS: usize = 8;

pub type Array<'py> = Bound<'py, PyArray2<f32>>;

pub struct Table(Vec<f32>);

impl Table {
    /// `len` refusals: NaN, and not extrapolated.
    pub fn new(len: usize) -> Self {
        let mut values = vec![f32::NAN; FIELDS * len];
        values[(FIELDS - 1) * len..].fill(0.0);
        Self(values)
    }

    pub fn set(&mut self, index: usize, answer: &Prediction, temperature_c: f32) {
        let fields: [f32; FIELDS] = [
            answer.loss_w_per_m3,
            answer.loss_low_w_per_m3,
            answer.loss_high_w_per_m3,
            answer.peak_flux_t,
            answer.frequency_hz,
            temperature_c,
            answer.bias_a_per_m,
            answer.extrapolated.into(),
        ];
        let len = self.0.len() / FIELDS;
        self.0[index..].iter_mut().step_by(len).zip(fields).for_each(|(cell, value)| *cell = value);
    }

    pub fn into_array(self, py: Python) -> PyResult<Array> {
        let len = self.0.len() / FIELDS;
        PyArray1::from_vec(py, self.0).reshape([FIELDS, len])
    }
}
