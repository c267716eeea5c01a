//! The model to the bit: every `f32` operation in its defined order, on plain sequences in time order.

#[path = "formulas/mod.rs"]
mod formulas;

use crate::at;
use cahr_core::{Model, OperatingPoint, Path};
use formulas::network::{self, Layer, Signal, squash};
use formulas::pairwise;
pub use formulas::predict;
use libm::{expf as exp, logf as ln};
use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

type Real = f32;

/// ln P and H from the network alone, as training sees them.
pub fn network_alone(model: &Model<Vec<u8>>, flux_t: &[f32], point: OperatingPoint, path: Path) -> (f32, Vec<f32>) {
    run_network(model, &Signal::new(flux_t, path), point.frequency_hz, point.temperature_c)
}

fn run_network(model: &Model<Vec<u8>>, signal: &Signal, frequency_hz: f32, temperature_c: f32) -> (f32, Vec<f32>) {
    let (info, [mut encoder, film, reconstruction, output, ..]) = (model.info(), network::layers_of(model));
    let (b, phases) = (&signal.b, if signal.stride == 1 { 8 } else { 1 });
    let relative_peak = signal.peak_t / info.scales.flux_t;
    let field_scale = info.scales.field_a_per_m * relative_peak * signal.polarity;
    let conditions = network::conditions(model, signal, frequency_hz, temperature_c);
    let features = network::channels(b);
    // The fifth channel is a multiple of the first, so its weights join the first's.
    for tap in &mut encoder.weights {
        let fifth = tap.remove(4);
        tap[0].iter_mut().zip(fifth).for_each(|(first, fifth)| *first += fifth * relative_peak);
    }

    let (mut field, mut areas) = (vec![0.0; 128 * phases], [0.0; 32]);
    for phase in 0..phases {
        // Step 0 of each layer is the earliest sample that H at step 0 depends on.
        let steps = |first: isize| -> Vec<Vec<f32>> {
            features.iter().map(|x| (0..128).map(|n| at(x, phase as isize + first + 8 * n)).collect()).collect()
        };
        let mut x =
            convolve_and_squash(&encoder, [(&steps(-112), 0, [0, 2, 4, 6, 8]), (&steps(-116), 0, [-1, 1, 3, 5, 7])]);
        network::modulate(&mut x, &film, info.alpha, &conditions);
        let x = convolve_and_squash(&reconstruction, [(&x, 0, [0, 1, 2, 3, 4]), (&x, 4, [-1, 5, 6, 7, 8])]);
        for step in 0..128 {
            let mut h = output.biases[0];
            for (channel, x) in x.iter().enumerate() {
                h = (0..9).fold(h, |h, tap| h + x[(step + 2 * tap) % 128] * output.weights[tap][channel][0]);
            }
            let n = (phase + 8 * step) as isize;
            areas[step / 4] += h * (at(b, n + 8) - at(b, n - 8));
            field[step * phases + phase] = (h + at(b, n)) * field_scale;
        }
    }
    let area = pairwise(&areas) * (0.5 / phases as f32);
    (network::ln_loss(model, signal, &conditions, frequency_hz, area), field)
}

/// Half of a nine-tap filter: its input channels, the step at which it starts, and its five taps, with −1 for zero.
type Half<'a> = (&'a [Vec<f32>], usize, [isize; 5]);

/// Toom–Cook's F(4, 5) on both halves: four outputs from products at eight points.
fn convolve_and_squash(layer: &Layer, halves: [Half; 2]) -> Vec<Vec<f32>> {
    let mut outputs = vec![Vec::new(); layer.biases.len()];
    for first in (0..128).step_by(4) {
        let mut products = vec![[-0.0; 8]; outputs.len()];
        for (inputs, start, taps) in halves {
            for (input, x) in inputs.iter().enumerate() {
                let x = inputs_at_points(std::array::from_fn(|step| x[(first + start + step) % 128]));
                for (output, sums) in products.iter_mut().enumerate() {
                    let w = taps.map(|tap| layer.weights.get(tap as usize).map_or(0.0, |w| w[input][output]));
                    sums.iter_mut().zip(x).zip(taps_at_points(w)).for_each(|((sum, x), w)| *sum += x * w);
                }
            }
        }
        for ((output, &bias), p) in outputs.iter_mut().zip(&layer.biases).zip(products) {
            let mut y = [p[0], -0.0, -0.0, p[1]];
            for (a, plus, minus) in [(1.0, p[2] + bias, p[3]), (2.0, p[4], p[5]), (0.5, p[6], p[7])] {
                let (even, odd) = (plus + minus, plus - minus);
                y = [y[0] + even, y[1] + odd * a, y[2] + even * (a * a), y[3] + odd * (a * a * a)];
            }
            output.extend(squash(&y));
        }
    }
    outputs
}

/// Eight inputs at the points 0, ∞, ±1, ±2 and ±½.
fn inputs_at_points(x: [f32; 8]) -> [f32; 8] {
    let [(a, b), (c, d), (e, f)] = [(1.0, 4.25, 1.0), (2.0, 1.25, 0.25), (0.5, 5.0, 4.0)].map(|(a, sum, product)| {
        let (even, odd) = (x[6] - x[4] * sum + x[2] * product, (x[5] - x[3] * sum + x[1] * product) * a);
        (even + odd, even - odd)
    });
    [x[0] - x[6] + (x[4] - x[2]) * 5.25, x[7] - x[1] + (x[3] - x[5]) * 5.25, a, b, c, d, e, f]
}

/// Five taps at the same points, scaled for the interpolation.
fn taps_at_points(w: [f32; 5]) -> [f32; 8] {
    let [(a, b), (c, d), (e, f)] = [(1.0, -2.0 / 9.0), (2.0, 1.0 / 90.0), (0.5, 32.0 / 45.0)].map(|(a, scale)| {
        let (even, odd) = ((w[0] + (w[2] + w[4] * (a * a)) * (a * a)) * scale, (w[1] + w[3] * (a * a)) * (a * scale));
        (even + odd, even - odd)
    });
    [w[0], w[4], a, b, c, d, e, f]
}

fn tanh(x: f32) -> f32 {
    let x = x.clamp(-5.249, 5.249);
    let z = x * x;
    x * ((z + 159.90367) * z + 1584.8022) / ((z * 19.640709 + 687.2029) * z + 1585.1929)
}

fn saturation(b: f32) -> f32 {
    let z = b * b;
    b * ((z - 10.860354) * z + 15.859484) / ((z * 36.46327 - 136.02997) * z + 105.7132)
}

fn window() -> [f32; 16] {
    cahr_core::signal::WINDOW
}

/// The compact model's logarithm: n·ln 2 + 2·artanh((m − 1)/(m + 1)), where x = 2ⁿ·m and m is within √2 of one.
fn series_ln(x: f32) -> f32 {
    let (m, n) = libm::frexpf(x);
    let (m, n) = if m < FRAC_1_SQRT_2 { (2.0 * m, n - 1) } else { (m, n) };
    let z = (m - 1.0) / (m + 1.0);
    n as f32 * LN_2 + z * (2.0 + z * z * (2.0 / 3.0 + z * z * (2.0 / 5.0 + z * z * (2.0 / 7.0))))
}

/// The compact model's exponential: 2ⁿ times the Taylor series of the rest, to its sixth power.
fn series_exp(x: f32) -> f32 {
    let x = x.clamp(-80.0, 80.0);
    let n = (x * LOG2_E).round_ties_even();
    let r = x - n * LN_2;
    let tail = (1.0 / 24.0 + r * (1.0 / 120.0)) + r * r * (1.0 / 720.0);
    libm::ldexpf((1.0 + r) + r * r * ((0.5 + r * (1.0 / 6.0)) + r * r * tail), n as i32)
}
