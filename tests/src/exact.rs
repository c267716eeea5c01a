//! The model as mathematics: direct convolutions in `f64`, with the true functions. It bounds the numerical error.

#[path = "formulas/mod.rs"]
mod formulas;

use crate::at;
use cahr_core::Model;
use formulas::network::{self, Layer, Signal, squash};
pub use formulas::predict;
use libm::{cos, exp, exp as series_exp, log as ln, log as series_ln, tan, tanh};

type Real = f64;

/// ln P and H from the network alone.
fn run_network(model: &Model<Vec<u8>>, signal: &Signal, frequency_hz: f64, temperature_c: f64) -> (f64, Vec<f64>) {
    let (info, [encoder, film, reconstruction, output, ..]) = (model.info(), network::layers_of(model));
    let (b, relative_peak) = (&signal.b, signal.peak_t / f64::from(info.scales.flux_t));
    let conditions = network::conditions(model, signal, frequency_hz, temperature_c);
    let mut x = network::channels(b);
    x.push(b.iter().map(|b| b * relative_peak).collect());

    let mut x: Vec<_> = convolve(&encoder, 4, &x).iter().map(|channel| squash(channel)).collect();
    network::modulate(&mut x, &film, info.alpha, &conditions);
    let x: Vec<_> = convolve(&reconstruction, 8, &x).iter().map(|channel| squash(channel)).collect();
    let h = convolve(&output, 16, &x).remove(0);
    let h: Vec<f64> = h.iter().zip(b).map(|(h, b)| h + b).collect();

    // Each phase is a loop of 128 points; the full path takes the mean of the eight.
    let step = if signal.stride == 1 { 1 } else { 8 };
    let strip = |n| (at(&h, n) + at(&h, n + 8)) / 2.0 * (at(b, n + 8) - at(b, n));
    let area = (0..1024).step_by(step).map(strip).sum::<f64>() * step as f64 / 8.0;
    let field_scale = f64::from(info.scales.field_a_per_m) * relative_peak * signal.polarity;
    let field = h.iter().step_by(step).map(|h| h * field_scale).collect();
    (network::ln_loss(model, signal, &conditions, frequency_hz, area), field)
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

fn window() -> [f64; 16] {
    std::array::from_fn(|k| cos(std::f64::consts::PI * k as f64 / 32.0).powi(2) / 16.0)
}
