//! Arrays as rows of waveforms and operating points, and predictions for them.

use crate::error::{explain, invalid};
use crate::model::{Model, Policy};
use crate::pool;
use crate::table::{Array, Table};
use cahr_core::{OperatingPoint, SAMPLES, Shape, Waveform};
use cahr_train::batch;
use numpy::{PyArray2, PyArrayMethods, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;

/// How many rows are predicted between two looks for Ctrl-C.
const CHUNK_ROWS: usize = 8192;

pub type Floats<'py> = PyReadonlyArrayDyn<'py, f32>;

/// Values for one row, which then hold for all, or for each row.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    name: &'static str,
    values: &'a [f32],
    width: usize,
    /// `None` if the array has no axis of rows.
    rows: Option<usize>,
}

impl<'a> Column<'a> {
    pub fn scalars(name: &'static str, array: &'a Floats) -> PyResult<Self> {
        match *array.shape() {
            ref shape @ ([] | [_] | [_, 1]) => {
                Ok(Self { name, values: array.as_slice()?, width: 1, rows: shape.first().copied() })
            }
            ref shape => Err(invalid(format!("{name} has the shape {shape:?}, but must be a number or one a row"))),
        }
    }

    pub fn periods(name: &'static str, array: &'a Floats) -> PyResult<Self> {
        match *array.shape() {
            [width] => Ok(Self { name, values: array.as_slice()?, width, rows: None }),
            [rows, width] => Ok(Self { name, values: array.as_slice()?, width, rows: Some(rows) }),
            ref shape => Err(invalid(format!("{name} has the shape {shape:?}, not (samples,) or (rows, samples)"))),
        }
    }

    pub fn at(&self, row: usize) -> &'a [f32] {
        let row = if self.values.len() == self.width { 0 } else { row };
        &self.values[row * self.width..][..self.width]
    }

    /// Refuses a column that does not have exactly this many rows.
    pub fn with_rows(self, rows: usize) -> PyResult<Self> {
        match self.rows.unwrap_or(1) {
            found if found == rows => Ok(self),
            found => Err(invalid(format!("{} has {found} rows, but the other arrays have {rows}", self.name))),
        }
    }
}

/// The number of rows that the columns make together, or `None` if none of them has an axis of rows.
fn common_rows<'a>(columns: impl Iterator<Item = &'a Column<'a>> + Clone) -> PyResult<Option<usize>> {
    let mut long = columns.clone().filter(|column| column.rows.is_some_and(|rows| rows != 1));
    let rows = long.clone().chain(columns).find_map(|column| column.rows);
    long.try_for_each(|column| column.with_rows(rows.unwrap_or(1)).map(drop))?;
    Ok(rows)
}

/// A sine's peak, a triangle's peak and duty, or a trapezoid's peak, rise and fall.
pub fn shape(mut parameters: impl Iterator<Item = f32>) -> Shape {
    let peak_t = parameters.next().unwrap_or(f32::NAN);
    match (parameters.next(), parameters.next()) {
        (Some(duty), None) => Shape::Triangle { peak_t, duty },
        (rise, fall) => Shape::from_ramps(peak_t, rise.zip(fall)),
    }
}

fn shape_columns<'a>(parameters: &'a [Floats]) -> PyResult<Vec<Column<'a>>> {
    let names = ["peak", if parameters.len() == 2 { "duty" } else { "rise" }, "fall"];
    names.into_iter().zip(parameters).map(|(name, array)| Column::scalars(name, array)).collect()
}

fn shape_at(columns: &[Column], row: usize) -> Shape {
    shape(columns.iter().map(|column| column.at(row)[0]))
}

/// Python's `(samples, shape parameters, frequency, temperature, bias)`, with one of the first two.
#[derive(FromPyObject)]
pub struct Arrays<'py>(Option<Floats<'py>>, Vec<Floats<'py>>, Floats<'py>, Floats<'py>, Floats<'py>);

/// [`Arrays`] whose shapes agree, in a form that other threads can read.
pub struct Rows<'a> {
    pub samples: Option<Column<'a>>,
    parameters: Vec<Column<'a>>,
    point: [Column<'a>; 3],
    /// `None` for a single waveform at a single point.
    pub count: Option<usize>,
}

impl<'a> Rows<'a> {
    pub fn new(Arrays(samples, parameters, frequency, temperature, bias): &'a Arrays) -> PyResult<Self> {
        let samples = samples.as_ref().map(|samples| Column::periods("b_field", samples)).transpose()?;
        let parameters = shape_columns(parameters)?;
        let point = [
            Column::scalars("frequency", frequency)?,
            Column::scalars("temperature", temperature)?,
            Column::scalars("bias", bias)?,
        ];
        let count = common_rows(samples.iter().chain(&parameters).chain(&point))?;
        Ok(Self { samples, parameters, point, count })
    }

    pub fn shape(&self, row: usize) -> Shape {
        shape_at(&self.parameters, row)
    }

    pub fn point(&self, row: usize) -> OperatingPoint {
        let [frequency_hz, temperature_c, bias_a_per_m] = self.point.map(|column| column.at(row)[0]);
        OperatingPoint { frequency_hz, temperature_c, bias_a_per_m }
    }
}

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
    let count = rows.count.unwrap_or(1);
    let width = if with_field { rows.samples.map_or(SAMPLES, |samples| samples.width) } else { 0 };
    // Through numpy, so that a batch too large for the machine is a MemoryError.
    let field: Array = match count {
        1 => PyArray2::zeros(py, [1, width], false),
        _ => py.import("numpy")?.call_method1("zeros", ((count, width), "float32"))?.cast_into()?,
    };
    let (mut table, mut guard) = (Table::new(count), field.readwrite());
    let fields = guard.as_slice_mut()?;

    for start in (0..count).step_by(CHUNK_ROWS) {
        let len = CHUNK_ROWS.min(count - start);
        let field = &mut fields[start * width..][..len * width];
        let mut work = || match rows.samples {
            Some(samples) => {
                let input = |row| (samples.at(start + row), rows.point(start + row));
                batch::predict(&model.0, len, input, policy.options, field)
            }
            None => {
                let shapes: Vec<Shape> = (start..start + len).map(|row| rows.shape(row)).collect();
                batch::predict(&model.0, len, |row| (&shapes[row], rows.point(start + row)), policy.options, field)
            }
        };
        let outcomes = if len < batch::PARALLEL_ROWS { py.detach(&mut work) } else { pool::run(py, work)? };
        for (row, outcome) in (start..).zip(outcomes) {
            match outcome {
                Ok(answer) => table.set(row, &answer, rows.point(row).temperature_c),
                Err(_) if policy.refuses_with_nan => {}
                Err(cause) => return Err(invalid(format!("row {row}: {}", explain(&cause.into())))),
            }
        }
        py.check_signals()?;
    }
    drop(guard);
    Ok((table.into_array(py)?, field, rows.count.is_some()))
}

/// The samples of shapes, one row each.
#[pyfunction]
pub fn render<'py>(py: Python<'py>, parameters: Vec<Floats<'py>>) -> PyResult<Array<'py>> {
    let columns = shape_columns(&parameters)?;
    let flux_t = PyArray2::zeros(py, [common_rows(columns.iter())?.unwrap_or(1), SAMPLES], false);
    for (row, period) in flux_t.readwrite().as_slice_mut()?.as_chunks_mut().0.iter_mut().enumerate() {
        shape_at(&columns, row).render(period).map_err(|cause| invalid(format!("row {row}: {cause}")))?;
    }
    Ok(flux_t)
}
