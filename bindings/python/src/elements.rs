//! The elements of a field solver's mesh, from arrays.

use crate::column::{Column, Floats, Length};
use crate::data::to_python;
use crate::error::{explain, invalid};
use crate::model::{Model, Policy};
use crate::pool;
use crate::table::{Array, Table};
use cahr_design::Answer;
use cahr_design::elements::{Element, Total, predict};
use numpy::{PyReadonlyArray3, PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rayon::prelude::*;

/// How many elements are scored between two looks for Ctrl-C.
const CHUNK_ELEMENTS: usize = 8192;

/// B as `(elements, samples, components)`, in whichever precision it came.
#[derive(FromPyObject)]
pub enum Flux<'py> {
    Singles(PyReadonlyArray3<'py, f32>),
    Doubles(PyReadonlyArray3<'py, f64>),
}

/// Returns the table of predictions, and the total's JSON. After a refusal there is no total.
#[pyfunction]
pub fn elements<'py>(
    model: &Model,
    flux: Flux<'py>,
    frequency_hz: f32,
    temperature: Floats<'py>,
    volume: PyReadonlyArrayDyn<'py, f64>,
    policy: Policy,
) -> PyResult<(Array<'py>, Bound<'py, PyAny>)> {
    let py = temperature.py();
    let shape = match &flux {
        Flux::Singles(samples) => samples.shape(),
        Flux::Doubles(samples) => samples.shape(),
    };
    let (count, width, components) = (shape[0], shape[1] * shape[2], shape[2]);
    let (temperatures, volumes) =
        (Column::scalars("temperature", &temperature)?, Column::scalars("volume_m3", &volume)?);
    let lengths = [Length::of("b_field", count), temperatures.length, volumes.length];
    lengths[0].require(Length::common(lengths.into_iter())?.unwrap_or(count))?;

    let (singles, doubles) = match &flux {
        Flux::Singles(samples) => (samples.as_slice()?, &[][..]),
        Flux::Doubles(samples) => (&[][..], samples.as_slice()?),
    };
    let score = |index: usize| {
        let (samples, temperature_c) = (index * width..(index + 1) * width, temperatures.at(index)[0]);
        match singles.get(samples.clone()) {
            Some(flux_t) => {
                predict(&model.0, Element { flux_t, components, temperature_c }, frequency_hz, policy.options)
            }
            None => predict(
                &model.0,
                Element { flux_t: &doubles[samples], components, temperature_c },
                frequency_hz,
                policy.options,
            ),
        }
    };
    let (mut table, mut total, mut is_whole) = (Table::of_predictions(count), Total::default(), true);
    for start in (0..count).step_by(CHUNK_ELEMENTS) {
        let outcomes: Vec<_> =
            pool::run(py, || (start..count.min(start + CHUNK_ELEMENTS)).into_par_iter().map(score).collect())?;
        for (index, outcome) in (start..).zip(outcomes) {
            let refuse = |cause| invalid(format!("element {index}: {}", explain(&cause)));
            match outcome {
                Ok(prediction) => {
                    total.add(&prediction, volumes.at(index)[0]).map_err(refuse)?;
                    table.set(index, &Answer::new(prediction, temperatures.at(index)[0]));
                }
                Err(_) if policy.refuses_with_nan => is_whole = false,
                Err(cause) => return Err(refuse(cause)),
            }
        }
        py.check_signals()?;
    }
    Ok((table.into_array(py)?, to_python(py, &is_whole.then_some(total))?))
}
