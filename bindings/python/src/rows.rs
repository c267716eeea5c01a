//! Arrays as rows of waveforms and operating points.

use crate::column::{Column, Floats, Length};
use crate::error::invalid;
use cahr_core::waveform::{Line, Outline};
use cahr_core::{OperatingPoint, SAMPLES, Shape, Waveform};
use numpy::{PyArray2, PyArrayMethods, PyReadonlyArrayDyn};
use pyo3::prelude::*;

/// Python's `(float32 samples, float64 samples, shape parameters, frequency, temperature, bias)`, with one of the
/// first three.
#[derive(FromPyObject)]
pub struct Arrays<'py>(
    Option<Floats<'py>>,
    Option<PyReadonlyArrayDyn<'py, f64>>,
    Vec<Floats<'py>>,
    Floats<'py>,
    Floats<'py>,
    Floats<'py>,
);

/// [`Arrays`] whose shapes agree, in a form that other threads can read.
pub struct Rows<'a> {
    singles: Option<Column<'a>>,
    doubles: Option<Column<'a, f64>>,
    parameters: Vec<Column<'a>>,
    point: [Column<'a>; 3],
    /// `None` for a single waveform at a single point.
    pub count: Option<usize>,
}

impl<'a> Rows<'a> {
    pub fn new(Arrays(singles, doubles, parameters, frequency, temperature, bias): &'a Arrays) -> PyResult<Self> {
        let singles = singles.as_ref().map(|samples| Column::periods("b_field", samples)).transpose()?;
        let doubles = doubles.as_ref().map(|samples| Column::periods("b_field", samples)).transpose()?;
        let parameters = shape_columns(parameters)?;
        let point = [
            Column::scalars("frequency", frequency)?,
            Column::scalars("temperature", temperature)?,
            Column::scalars("bias", bias)?,
        ];
        let lengths = singles.iter().chain(&parameters).chain(&point).map(|column| column.length);
        let count = Length::common(doubles.iter().map(|column| column.length).chain(lengths))?;
        Ok(Self { singles, doubles, parameters, point, count })
    }

    /// The samples in a period of B.
    pub fn width(&self) -> usize {
        self.singles.map(|column| column.width).or(self.doubles.map(|column| column.width)).unwrap_or(SAMPLES)
    }

    pub fn flux(&self, row: usize) -> RowFlux<'a> {
        match (self.singles, self.doubles) {
            (Some(singles), _) => RowFlux::Singles(singles.at(row)),
            (_, Some(doubles)) if doubles.width < SAMPLES => RowFlux::Narrowed(narrow(doubles.at(row))),
            (_, Some(doubles)) => RowFlux::Doubles(doubles.at(row)),
            _ => RowFlux::Shape(shape_at(&self.parameters, row)),
        }
    }

    pub fn point(&self, row: usize) -> OperatingPoint {
        let [frequency_hz, temperature_c, bias_a_per_m] = self.point.map(|column| column.at(row)[0]);
        OperatingPoint { frequency_hz, temperature_c, bias_a_per_m }
    }
}

/// The flux density of one row.
pub enum RowFlux<'a> {
    Singles(&'a [f32]),
    /// numpy's default. Narrowing it row by row uses all cores, and needs no copy of the whole batch.
    Doubles(&'a [f64]),
    /// Fewer doubles than the network reads. The model looks for noise in such samples themselves.
    Narrowed(Vec<f32>),
    Shape(Shape),
}

fn narrow(samples: &[f64]) -> Vec<f32> {
    samples.iter().map(|&sample| sample as f32).collect()
}

impl Waveform for RowFlux<'_> {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), cahr_core::Error> {
        match self {
            Self::Singles(samples) => samples.render(flux_t),
            Self::Doubles(samples) => narrow(samples).render(flux_t),
            Self::Narrowed(samples) => samples.render(flux_t),
            Self::Shape(shape) => shape.render(flux_t),
        }
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, cahr_core::Error> {
        match self {
            Self::Singles(samples) => samples.outline(line),
            Self::Doubles(_) => Ok(Outline::Samples(&[])),
            Self::Narrowed(samples) => samples.outline(line),
            Self::Shape(shape) => shape.outline(line),
        }
    }

    fn peak_t(&self) -> Option<f32> {
        if let Self::Shape(shape) = self { shape.peak_t() } else { None }
    }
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

/// The samples of shapes, one row each.
#[pyfunction]
pub fn render<'py>(py: Python<'py>, parameters: Vec<Floats<'py>>) -> PyResult<Bound<'py, PyArray2<f32>>> {
    let columns = shape_columns(&parameters)?;
    let flux_t =
        PyArray2::zeros(py, [Length::common(columns.iter().map(|column| column.length))?.unwrap_or(1), SAMPLES], false);
    for (row, period) in flux_t.readwrite().as_slice_mut()?.as_chunks_mut().0.iter_mut().enumerate() {
        shape_at(&columns, row).render(period).map_err(|cause| invalid(format!("row {row}: {cause}")))?;
    }
    Ok(flux_t)
}
