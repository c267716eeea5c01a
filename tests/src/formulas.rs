//! All of the model but its convolutions, in the precision `Real` of the module that includes this file.

use super::{Real, exp, ln, saturation, sum_over_period, tanh};
use crate::{Answer, at};
use cahr_core::{Model, OperatingPoint};

/// One layer's parameters.
pub struct Layer {
    /// Indexed `[tap][input][output]`.
    pub weights: Vec<Vec<Vec<Real>>>,
    pub biases: Vec<Real>,
}

/// Cuts a model file's weights into layers of the given `(taps, inputs, outputs)`.
fn layers<const N: usize>(stored: &[f32], shapes: [(usize, usize, usize); N]) -> [Layer; N] {
    let mut stored = stored.iter().map(|&weight| weight as Real);
    let mut take = |count| stored.by_ref().take(count).collect::<Vec<_>>();
    shapes.map(|(taps, inputs, outputs)| Layer {
        weights: (0..taps).map(|_| (0..inputs).map(|_| take(outputs)).collect()).collect(),
        biases: take(outputs),
    })
}

/// The encoder, FiLM, the two reconstruction layers and the two residual layers.
pub fn network(model: &Model<Vec<u8>>) -> [Layer; 6] {
    layers(&model.weights(), [(9, 5, 12), (1, 11, 22), (9, 12, 8), (9, 8, 1), (1, 12, 8), (1, 8, 1)])
}

fn linear(layer: &Layer, inputs: &[Real]) -> Vec<Real> {
    let terms = || inputs.iter().zip(&layer.weights[0]);
    layer.biases.iter().enumerate().map(|(o, &bias)| terms().fold(bias, |sum, (x, w)| sum + w[o] * x)).collect()
}

pub fn squash(values: &[Real]) -> Vec<Real> {
    values.iter().copied().map(tanh).collect()
}

/// The smoothed flux scaled to ±1 and turned to lean forward, its peak in tesla, and −1 if it was turned or else 1.
/// The extremes are those of every `stride`th sample.
pub fn signal(flux_t: &[f32; 1024], window: [Real; 16], stride: usize) -> (Vec<Real>, Real, Real) {
    let flux = |n| at(flux_t, n) as Real;
    let smooth = |n| (1..16).fold(flux(n) * window[0], |sum, k| sum + (flux(n - k) + flux(n + k)) * window[k as usize]);
    let smoothed: Vec<Real> = (0..1024).map(smooth).collect();
    let low = smoothed.iter().step_by(stride).copied().fold(Real::MAX, Real::min);
    let high = smoothed.iter().step_by(stride).copied().fold(Real::MIN, Real::max);
    let peak = (high - low) * 0.5;
    let b: Vec<Real> = smoothed.iter().map(|flux| (flux - (low + peak)) * (1.0 / peak)).collect();
    let steepest = |sign: Real| (0..1024).step_by(stride).map(|n| sign * slope(&b, n)).fold(0.0, Real::max);
    let (rise, fall) = (steepest(1.0), steepest(-1.0));
    let level = sum_over_period(stride, |n| at(&b, n)) * (stride as Real / 1024.0);
    let polarity = if (rise - fall) / (rise + fall) + 0.37 * level < -0.0007 { -1.0 } else { 1.0 };
    (b.iter().map(|b| b * polarity).collect(), peak, polarity)
}

fn slope(b: &[Real], n: isize) -> Real {
    (at(b, n + 4) - at(b, n - 4)) * 32.0
}

/// The first four channels: b, its slope, its curvature and its saturation.
pub fn channels(b: &[Real]) -> Vec<Vec<Real>> {
    vec![
        b.to_vec(),
        (0..1024).map(|n| slope(b, n)).map(|s| s * 3.0 / (s.abs() + 3.0)).collect(),
        (0..1024).map(|n| ((at(b, n + 4) - at(b, n)) - (at(b, n) - at(b, n - 4))) * 32.0).collect(),
        b.iter().copied().map(saturation).collect(),
    ]
}

/// The eleven conditions, from means over every `stride`th sample.
pub fn conditions(model: &Model<Vec<u8>>, b: &[Real], peak_t: Real, point: OperatingPoint, stride: usize) -> Vec<Real> {
    let mean = |term: &dyn Fn(Real, Real) -> Real| {
        sum_over_period(stride, |n| term(slope(b, n), at(b, n))) * (stride as Real / 1024.0)
    };
    let sharpness = mean(&|s, _| s * s);
    let cubed = mean(&|s, _| s * s * s);
    let fourth = mean(&|s, _| (s * s) * (s * s));
    let (level, level_squared) = (mean(&|_, b| b), mean(&|_, b| b * b));
    let quarter_turn = std::f64::consts::FRAC_PI_2 as Real;
    let unlike_sine = (sharpness / ((level_squared - level * level) * (quarter_turn * quarter_turn)) - 1.0) * 32.0;

    let scales = model.info().scales;
    let frequency = point.frequency_hz as Real / scales.frequency_hz as Real;
    let swing = peak_t / scales.flux_t as Real;
    let slew = 4.0 * peak_t * point.frequency_hz as Real * sharpness / scales.slew_t_per_s as Real;
    let per_square = 1.0 / sharpness;
    let skew = cubed * per_square;
    vec![
        ln(frequency) * 1.5,
        (point.temperature_c as Real - scales.temperature_c as Real) * 0.04,
        exp(-(unlike_sine * unlike_sine).min(20.0)) - 0.25,
        ln(fourth * per_square * per_square) * 1.5 - 1.0,
        (skew * skew * per_square + 0.05).sqrt() - 1.0,
        level_squared * 6.0 - 2.5,
        swing * 4.0 - 1.0,
        ln(swing) * 1.25 + 2.0,
        slew * 0.5 - 0.75,
        ln(slew),
        1.0 / frequency - 1.25,
    ]
}

/// (1 + αγ)·x + β on channels 1 to 11.
pub fn modulate(channels: &mut [Vec<Real>], film: &Layer, alpha: f32, conditions: &[Real]) {
    let film = squash(&linear(film, conditions));
    for (channel, (gamma, beta)) in channels[1..].iter_mut().zip(film[..11].iter().zip(&film[11..])) {
        channel.iter_mut().for_each(|x| *x = (1.0 + alpha as Real * gamma) * *x + beta);
    }
}

/// From the loop's loss P₀ to the answer: the residual, the factor for DC bias, and the error band.
pub fn answer(
    model: &Model<Vec<u8>>,
    conditions: &[Real],
    point: OperatingPoint,
    loop_loss: Real,
    field_a_per_m: Vec<Real>,
) -> Answer<Real> {
    let (info, [.., hidden, last]) = (model.info(), network(model));
    let conditions_and = |extra| [conditions, &[extra]].concat();
    let standardised = ln(loop_loss / info.scales.loss_w_per_m3 as Real) * 0.5;
    let mut ln_loss = ln(loop_loss) + linear(&last, &squash(&linear(&hidden, &conditions_and(standardised))))[0];

    let (mut band, mut bias_input) = (info.band, 0.0);
    if let Some((bias, weights)) = info.bias.zip(model.bias_weights()).filter(|_| point.bias_a_per_m != 0.0) {
        let [first, second, third] = layers(&weights, [(1, 12, 16), (1, 16, 8), (1, 8, 1)]);
        let g = |input| linear(&third, &squash(&linear(&second, &squash(&linear(&first, &conditions_and(input))))))[0];
        let share = point.bias_a_per_m.abs() as Real / bias.max_a_per_m as Real;
        (band, bias_input) = (bias.band, 8.0 * share * share / (1.0 + 3.0 * share));
        ln_loss += g(bias_input) - g(0.0);
    }

    let terms = [1.0, bias_input].into_iter().chain(conditions.to_vec()).chain(conditions.iter().map(|c| c.abs()));
    let ln_width = terms.zip(band.0).fold(0.0, |sum: Real, (term, weight)| sum + weight as Real * term);
    let (loss, factor) = (exp(ln_loss), exp(exp(ln_width.min(0.0))));
    Answer { loss_w_per_m3: loss, loss_low_w_per_m3: loss / factor, loss_high_w_per_m3: loss * factor, field_a_per_m }
}
