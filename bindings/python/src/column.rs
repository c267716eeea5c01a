//! One argument of a call, which holds a value for all rows or a value for each.

use crate::error::invalid;
use numpy::{Element, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;

pub type Floats<'py> = PyReadonlyArrayDyn<'py, f32>;

/// An argument's name, and its number of rows if it has an axis for them.
#[derive(Clone, Copy)]
pub struct Length(&'static str, Option<usize>);

impl Length {
    pub fn of(name: &'static str, rows: usize) -> Self {
        Self(name, Some(rows))
    }

    /// Refuses any other number of rows.
    pub fn require(self, rows: usize) -> PyResult<()> {
        match self.1.unwrap_or(1) {
            found if found == rows => Ok(()),
            found => Err(invalid(format!("{} has {found} rows, but the other arrays have {rows}", self.0))),
        }
    }

    /// The number of rows that the arguments make together, or `None` if none of them has an axis of rows.
    pub fn common(lengths: impl Iterator<Item = Self> + Clone) -> PyResult<Option<usize>> {
        let mut long = lengths.clone().filter(|length| length.1.is_some_and(|rows| rows != 1));
        let rows = long.clone().chain(lengths).find_map(|length| length.1);
        long.try_for_each(|length| length.require(rows.unwrap_or(1)))?;
        Ok(rows)
    }
}

#[derive(Clone, Copy)]
pub struct Column<'a, T = f32> {
    pub length: Length,
    /// How many values a row has.
    pub width: usize,
    values: &'a [T],
}

impl<'a, T: Element> Column<'a, T> {
    pub fn scalars(name: &'static str, array: &'a PyReadonlyArrayDyn<T>) -> PyResult<Self> {
        match array.shape() {
            shape @ ([] | [_] | [_, 1]) => {
                Ok(Self { length: Length(name, shape.first().copied()), width: 1, values: array.as_slice()? })
            }
            shape => Err(invalid(format!("{name} has the shape {shape:?}, but must be a number or one a row"))),
        }
    }

    pub fn periods(name: &'static str, array: &'a PyReadonlyArrayDyn<T>) -> PyResult<Self> {
        let (rows, width) = match *array.shape() {
            [width] => (None, width),
            [rows, width] => (Some(rows), width),
            ref shape => {
                return Err(invalid(format!("{name} has the shape {shape:?}, not (samples,) or (rows, samples)")));
            }
        };
        Ok(Self { length: Length(name, rows), width, values: array.as_slice()? })
    }

    pub fn at(&self, row: usize) -> &'a [T] {
        let row = if self.values.len() == self.width { 0 } else { row };
        &self.values[row * self.width..][..self.width]
    }
}
