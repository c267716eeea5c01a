//! The native half of the Python package. `python/cahr` holds the documented interface, and shapes the arrays.
#![cfg(feature = "extension")]

mod column;
mod command;
mod data;
mod design;
mod elements;
mod error;
mod export;
mod measure;
mod model;
mod pool;
mod predict;
mod record;
mod request;
mod rows;
mod saved;
mod table;
mod training;

#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use super::{
        command::command,
        data::{Dataset, baselines, evaluate},
        design::{cores, rank, solve_smoothly, sweep},
        elements::elements,
        export::{c99, fit_steinmetz, spice},
        measure::Campaign,
        model::{Model, materials},
        predict::predict,
        record::history,
        request::Capture,
        rows::render,
        table::{columns, reasons},
        training::{calibrate, steinmetz, train},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
