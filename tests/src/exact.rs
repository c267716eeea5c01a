//! The model as mathematics: direct convolutions in `f64`, with the true tanh and tan. It bounds the numerical error.

#[path = "formulas.rs"]
mod formulas;

use crate::{Answer, at};
use cahr_core::{Model, OperatingPoint, Path};
use formulas::{Layer, squash};
use libm::{cos, exp, log as ln, tan, tanh};

type Real = f64;

/// Predicts without any check of the input.
pub fn predict(model: &Model<Vec<u8>>, flux_t: &[f32; 1024], point: OperatingPoint, path: Path) -> Answer<f64> {
    let (info, [encoder, film, reconstruction, output, ..]) = (model.info(), formulas::network(model));
    let (signal_stride, field_stride) = if path == Path::Fast { (4, 8) } else { (1, 1) };
    let window = std::array::from_fn(|k| cos(std::f64::consts::PI * k as f64 / 32.0).powi(2) / 16.0);
    let (b, peak_t, polarity) = formulas::signal(flux_t, window, signal_stride);
    let relative_peak = peak_t / f64::from(info.scales.flux_t);
    let conditions = formulas::conditions(model, &b, peak_t, point, signal_stride);
    let mut x = formulas::channels(&b);
    x.push(b.iter().map(|b| b * relative_peak).collect());

    let mut x: Vec<_> = convolve(&encoder, 4, &x).iter().map(|channel| squash(channel)).collect();
    formulas::modulate(&mut x, &film, info.alpha, &conditions);
    let x: Vec<_> = convolve(&reconstruction, 8, &x).iter().map(|channel| squash(channel)).collect();
    let h = convolve(&output, 16, &x).remove(0);
    let field_scale = f64::from(info.scales.field_a_per_m) * relative_peak;
    let field: Vec<f64> = h.iter().zip(&b).map(|(h, b)| (h + b) * field_scale).collect();

    // Each phase is a loop of 128 points; the full path takes the mean of the eight.
    let strip = |n| (at(&field, n) + at(&field, n + 8)) / 2.0 * (at(&b, n + 8) - at(&b, n)) * peak_t;
    let area = sum_over_period(field_stride, strip) * field_stride as f64 / 8.0;
    let loop_loss = f64::from(point.frequency_hz) * area;
    formulas::answer(
        model,
        &conditions,
        point,
        loop_loss,
        field.iter().step_by(field_stride).map(|h| h * polarity).collect(),
    )
}

/// A centred, circular convolution.
fn convolve(layer: &Layer, dilation: isize, inputs: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut outputs: Vec<_> = layer.biases.iter().map(|&bias| vec![bias; 1024]).collect();
    for (tap, weights) in (-4..=4).zip(&layer.weights) {
        for (input, weights) in inputs.iter().zip(weights) {
            let shifted: Vec<f64> = (0..1024).map(|n| at(input, n + tap * dilation)).collect();
            for (output, weight) in outputs.iter_mut().zip(weights) {
                output.iter_mut().zip(&shifted).for_each(|(sum, x)| *sum += weight * x);
            }
        }
    }
    outputs
}

fn saturation(b: f64) -> f64 {
    tan(0.9 * tan(b)) / 6.0
}

fn sum_over_period(stride: usize, term: impl Fn(isize) -> f64) -> f64 {
    (0..1024).step_by(stride).map(term).sum()
}
