//! Predictions for rows of arrays.

use crate::error::{explain, invalid};
use crate::model::{Model, Policy};
use crate::pool;
use crate::rows::{Arrays, Rows};
use crate::table::{Array, Table};
use cahr_design::Answer;
use cahr_model::batch;
use numpy::{PyArray2, PyArrayMethods};
use pyo3::prelude::*;

/// How many rows are predicted between two looks for Ctrl-C.
const CHUNK_ROWS: usize = 8192;

/// Returns the table of predictions, H (with no columns unless `with_field`), and whether the input had rows.
#[pyfunction]
pub fn predict<'py>(
    py: Python<'py>,
    model: &Model,
    arrays: Arrays<'py>,
    policy: Policy,
    with_field: bool,
) -> PyResult<(Array<'py>, Array<'py>, bool)> {
    let rows = Rows::new(&arrays)?;
    if with_field && policy.options.path == cahr_core::Path::Compact {
        return Err(invalid("the compact model gives no H"));
    }
    let count = rows.count.unwrap_or(1);
    let width = if with_field { rows.width() } else { 0 };
    // Through numpy, so that a batch too large for the machine is a MemoryError.
    let field: Array = match count {
        1 => PyArray2::zeros(py, [1, width], false),
        _ => py.import("numpy")?.call_method1("zeros", ((count, width), "float32"))?.cast_into()?,
    };
    let (mut table, mut guard) = (Table::of_predictions(count), field.readwrite());
    let fields = guard.as_slice_mut()?;

    for start in (0..count).step_by(CHUNK_ROWS) {
        let len = CHUNK_ROWS.min(count - start);
        let field = &mut fields[start * width..][..len * width];
        let fluxes: Vec<_> = (start..start + len).map(|row| rows.flux(row)).collect();
        let input = |row| (&fluxes[row], rows.point(start + row));
        let work = || batch::predict(&model.0, len, input, policy.options, field);
        let outcomes = if len < batch::PARALLEL_ROWS { py.detach(work) } else { pool::run(py, work)? };
        for (row, outcome) in (start..).zip(outcomes) {
            match outcome {
                Ok(prediction) => table.set(row, &Answer::new(prediction, rows.point(row).temperature_c)),
                Err(_) if policy.refuses_with_nan => {}
                Err(cause) => return Err(invalid(format!("row {row}: {}", explain(&cause.into())))),
            }
        }
        py.check_signals()?;
    }
    drop(guard);
    Ok((table.into_array(py)?, field, rows.count.is_some()))
}
