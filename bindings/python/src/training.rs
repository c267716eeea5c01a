//! Making models: training, calibrating, and rows from a Steinmetz equation.

use crate::data::{Dataset, to_python};
use crate::error::{from_model, invalid};
use crate::model::Model;
use crate::pool;
use cahr_train::{Progress, Properties, Recipe, Settings, Steinmetz};
use pyo3::prelude::*;
use std::ops::ControlFlow;
use std::sync::mpsc;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Choices<'py> {
    name: String,
    recipe: String,
    alpha: Option<f32>,
    start: Option<PyRef<'py, Model>>,
    epochs: Option<usize>,
    seed: u64,
    datasheet: bool,
    curves: Option<PyRef<'py, Dataset>>,
    saturation: Vec<(f32, f32)>,
    permeability: Vec<(f32, f32)>,
    curie_c: Option<f32>,
}

#[pyfunction]
pub fn train<'py>(
    py: Python<'py>,
    data: &Dataset,
    choices: Choices,
    progress: Option<Py<PyAny>>,
) -> PyResult<(Model, Bound<'py, PyAny>)> {
    let Choices { name, recipe, alpha, start, epochs, seed, datasheet, curves, saturation, permeability, curie_c } =
        choices;
    let recipe = match recipe.as_str() {
        "default" => Recipe::Default,
        "paper" => Recipe::Paper,
        _ => return Err(invalid(format!("the recipe is {recipe:?}, not \"default\" or \"paper\""))),
    };
    let from = start.map(|model| model.0.clone());
    let (curves, properties) =
        (curves.map(|curves| curves.0.clone()), Properties { saturation_t: saturation, permeability, curie_c });
    let settings = Settings {
        name,
        recipe,
        alpha,
        from,
        epochs,
        seed,
        is_datasheet: datasheet,
        curves,
        properties,
        ..Settings::default()
    };
    let report = |Progress { step, steps, objective, .. }| {
        Python::attach(|py| {
            py.check_signals()?;
            progress.iter().try_for_each(|progress| progress.call1(py, (step, steps, objective)).map(drop))
        })
    };

    // Python sees signals only on its main thread, so reports come back here. Hanging up stops the training.
    let (pool, (sender, reports), mut trained) = (pool::get(py)?, mpsc::channel(), None);
    py.detach(|| {
        pool.in_place_scope(|scope| {
            scope.spawn(|_| {
                let send = move |progress| sender.send(progress).map_or(ControlFlow::Break(()), ControlFlow::Continue);
                trained = Some(cahr_train::train(&data.0, &settings, send));
            });
            reports.into_iter().try_for_each(report)
        })
    })?;
    let trained = trained.ok_or_else(|| invalid("training did not run"))?.map_err(from_model)?;
    let report = serde_json::json!({
        "errors": trained.errors[0],
        "errors_under_bias": trained.errors[1],
        "outliers": trained.outliers.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "advice": trained.advice.iter().map(|advice| (&advice.what, advice.doubt_percent)).collect::<Vec<_>>(),
    });
    Ok((Model(trained.model), to_python(py, &report)?))
}

#[pyfunction]
pub fn calibrate<'py>(
    py: Python<'py>,
    model: &Model,
    data: &Dataset,
    name: &str,
) -> PyResult<(Model, Bound<'py, PyAny>)> {
    let calibrated =
        pool::run(py, || cahr_model::calibrate::calibrate(&model.0, &data.0, name))?.map_err(from_model)?;
    let report = to_python(py, &calibrated)?;
    Ok((Model(calibrated.model), report))
}

#[pyfunction]
pub fn steinmetz(coefficients: [f64; 3], temperature_terms: [f64; 3], spans: [[f64; 2]; 3]) -> PyResult<Dataset> {
    let ([k, alpha, beta], [frequency_hz, peak_flux_t, temperature_c]) = (coefficients, spans);
    let equation = Steinmetz { k, alpha, beta, temperature_terms, frequency_hz, peak_flux_t, temperature_c };
    equation.rows().map(Dataset).map_err(from_model)
}
