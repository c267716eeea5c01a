//! A data set's row as it is pickled.

use crate::rows::shape;
use cahr_core::{OperatingPoint, Shape};
use cahr_model::dataset::{Flux, Place, Row, period};
use serde::{Deserialize, Serialize};

/// A row without the place that it was read from.
#[derive(Serialize, Deserialize)]
pub struct SavedRow {
    is_shape: bool,
    /// The samples, or the parameters that [`shape`] takes.
    flux: Vec<f32>,
    field_a_per_m: Option<Vec<f32>>,
    point: [f32; 3],
    loss_w_per_m3: f32,
}

impl From<&Row> for SavedRow {
    fn from(Row { flux, field_a_per_m, point, loss_w_per_m3, .. }: &Row) -> Self {
        Self {
            is_shape: matches!(flux, Flux::Shape(_)),
            flux: match *flux {
                Flux::Samples(ref samples) => samples.to_vec(),
                Flux::Shape(Shape::Sine { peak_t }) => vec![peak_t],
                Flux::Shape(Shape::Triangle { peak_t, duty }) => vec![peak_t, duty],
                Flux::Shape(Shape::Trapezoid { peak_t, rise, fall }) => vec![peak_t, rise, fall],
            },
            field_a_per_m: field_a_per_m.as_ref().map(|samples| samples.to_vec()),
            point: [point.frequency_hz, point.temperature_c, point.bias_a_per_m],
            loss_w_per_m3: *loss_w_per_m3,
        }
    }
}

impl SavedRow {
    pub fn restore(self, index: usize) -> Result<Row, cahr_core::Error> {
        let Self { is_shape, flux, field_a_per_m, point: [frequency_hz, temperature_c, bias_a_per_m], loss_w_per_m3 } =
            self;
        Ok(Row {
            flux: if is_shape { Flux::Shape(shape(flux.into_iter())) } else { Flux::Samples(period(&flux[..])?) },
            field_a_per_m: field_a_per_m.as_deref().map(period).transpose()?,
            point: OperatingPoint { frequency_hz, temperature_c, bias_a_per_m },
            loss_w_per_m3,
            place: Place::in_arrays(index),
        })
    }
}
