//! Sweeps, rankings and the catalogue of cores.

use crate::data::to_python;
use crate::error::{explain, from_design, invalid};
use crate::model::Model;
use crate::pool;
use crate::request::request;
use crate::table::{Array, Table};
use cahr_design::{Sweep, Value};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

/// How many points are solved between two looks for Ctrl-C.
const CHUNK_POINTS: usize = 1 << 14;

type Axes<'py> = Vec<(&'static str, Bound<'py, PyList>)>;

/// Returns the axes, the names of the table's rows, and the table. With `is_single` there must be no axes.
#[pyfunction]
pub fn sweep<'py>(
    keywords: &Bound<'py, PyDict>,
    models: Vec<PyRef<Model>>,
    refuses_with_nan: bool,
    is_single: bool,
) -> PyResult<(Axes<'py>, Vec<&'static str>, Array<'py>)> {
    let (py, request) = (keywords.py(), request(keywords, &models)?);
    let sweep = pool::run(py, || Sweep::new(&request))?.map_err(from_design)?;
    let mut axes = Axes::new();
    for axis in sweep.axes().iter().filter(|axis| !matches!(request.get(axis.field), Some(Value::Number(_)))) {
        if is_single {
            return Err(invalid(format!(
                "{} must be one number or name here; a sweep takes several",
                axis.field.key()
            )));
        }
        let values = if axis.names.is_empty() { PyList::new(py, &axis.values) } else { PyList::new(py, &axis.names) };
        axes.push((axis.field.column(), values?));
    }
    let mut table = Table::new(sweep.points(), |column| sweep.has(column));
    for start in (0..sweep.points()).step_by(CHUNK_POINTS) {
        let indices = start..sweep.points().min(start + CHUNK_POINTS);
        for (index, answer) in (start..).zip(pool::run(py, || sweep.answers(indices))?) {
            match answer {
                Ok(answer) => table.set(index, &answer),
                Err(_) if refuses_with_nan => {}
                Err(cause) if sweep.points() == 1 => return Err(from_design(cause)),
                Err(cause) => return Err(invalid(format!("at {}: {}", sweep.describe(index), explain(&cause)))),
            }
        }
        py.check_signals()?;
    }
    Ok((axes, table.names(), table.into_array(py)?))
}

/// Returns an answer's JSON, with its numbers interpolated.
#[pyfunction]
pub fn solve_smoothly<'py>(keywords: &Bound<'py, PyDict>, models: Vec<PyRef<Model>>) -> PyResult<Bound<'py, PyAny>> {
    let (py, request) = (keywords.py(), request(keywords, &models)?);
    let (answer, numbers) = pool::run(py, || cahr_design::predict_smoothly(&request))?.map_err(from_design)?;
    let json = to_python(py, &answer)?;
    numbers.into_iter().try_for_each(|(name, number)| json.set_item(name, number))?;
    Ok(json)
}

/// Returns the ranking's JSON.
#[pyfunction]
pub fn rank<'py>(keywords: &Bound<'py, PyDict>, models: Vec<PyRef<Model>>) -> PyResult<Bound<'py, PyAny>> {
    let (py, request) = (keywords.py(), request(keywords, &models)?);
    to_python(py, &pool::run(py, || cahr_design::rank(&request))?.map_err(from_design)?)
}

#[pyfunction]
pub fn cores<'py>(py: Python<'py>, pattern: &str) -> PyResult<Bound<'py, PyAny>> {
    to_python(py, &cahr_design::cores::search(pattern))
}
