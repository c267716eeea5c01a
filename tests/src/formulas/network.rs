//! The network but its convolutions: the signal, the features, the conditions, FiLM and the residual.

use super::super::{Real, exp, ln, saturation, tanh, window};
use super::{half_swing, mean_over_period, span};
use crate::at;
use cahr_core::{Model, Path};

/// Sums over the signal start here.
const FIRST_SAMPLE: isize = -116;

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
pub fn layers_of(model: &Model<Vec<u8>>) -> [Layer; 6] {
    layers(&model.weights(), [(9, 5, 12), (1, 11, 22), (9, 12, 8), (9, 8, 1), (1, 12, 8), (1, 8, 1)])
}

fn linear(layer: &Layer, inputs: &[Real]) -> Vec<Real> {
    let terms = || inputs.iter().zip(&layer.weights[0]);
    layer.biases.iter().enumerate().map(|(o, &bias)| terms().fold(bias, |sum, (x, w)| sum + w[o] * x)).collect()
}

pub fn squash(values: &[Real]) -> Vec<Real> {
    values.iter().copied().map(tanh).collect()
}

/// What the network reads.
#[derive(Clone)]
pub struct Signal {
    /// The smoothed flux, scaled to ±1 and turned to lean forward.
    pub b: Vec<Real>,
    pub middle_t: Real,
    pub peak_t: Real,
    /// −1 if it was turned, or else 1.
    pub polarity: Real,
    /// Extremes and means are those of one sample in so many.
    pub stride: usize,
}

impl Signal {
    pub fn new(flux_t: &[Real], path: Path) -> Self {
        let (stride, window, flux) = (if path == Path::Fast { 4 } else { 1 }, window(), |n| at(flux_t, n));
        let smooth =
            |n| (1..16).fold(flux(n) * window[0], |sum, k| sum + (flux(n - k) + flux(n + k)) * window[k as usize]);
        let smoothed: Vec<Real> = (0..1024).map(smooth).collect();
        let peak_t = half_swing(&smoothed, stride);
        let middle_t = span(&smoothed, stride)[0] + peak_t;
        let b: Vec<Real> = smoothed.iter().map(|flux| (flux - middle_t) * (1.0 / peak_t)).collect();
        let steepest = |sign: Real| (0..1024).step_by(stride).map(|n| sign * slope(&b, n)).fold(0.0, Real::max);
        let (rise, fall) = (steepest(1.0), steepest(-1.0));
        let level = mean_over_period(FIRST_SAMPLE, stride, |n| at(&b, n));
        let polarity = if (rise - fall) / (rise + fall) + 0.37 * level < -0.0007 { -1.0 } else { 1.0 };
        Self { b: b.iter().map(|b| b * polarity).collect(), middle_t, peak_t, polarity, stride }
    }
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

/// The eleven conditions.
pub fn conditions(model: &Model<Vec<u8>>, signal: &Signal, frequency_hz: Real, temperature_c: Real) -> Vec<Real> {
    let Signal { ref b, peak_t, stride, .. } = *signal;
    let mean =
        |term: &dyn Fn(Real, Real) -> Real| mean_over_period(FIRST_SAMPLE, stride, |n| term(slope(b, n), at(b, n)));
    let sharpness = mean(&|s, _| s * s);
    let cubed = mean(&|s, _| s * s * s);
    let fourth = mean(&|s, _| (s * s) * (s * s));
    let (level, level_squared) = (mean(&|_, b| b), mean(&|_, b| b * b));
    let quarter_turn = std::f64::consts::FRAC_PI_2 as Real;
    let unlike_sine = (sharpness / ((level_squared - level * level) * (quarter_turn * quarter_turn)) - 1.0) * 32.0;

    let scales = model.info().scales;
    let frequency = frequency_hz / scales.frequency_hz as Real;
    let swing = peak_t / scales.flux_t as Real;
    let slew = 4.0 * peak_t * frequency_hz * sharpness / scales.slew_t_per_s as Real;
    let per_square = 1.0 / sharpness;
    let skew = cubed * per_square;
    vec![
        ln(frequency) * 1.5,
        (temperature_c - scales.temperature_c as Real) * 0.04,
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

/// ln P, from the frequency and the area of the loop of h and b.
pub fn ln_loss(model: &Model<Vec<u8>>, signal: &Signal, conditions: &[Real], frequency_hz: Real, area: Real) -> Real {
    let (scales, [.., hidden, last]) = (model.info().scales, layers_of(model));
    let field_scale = scales.field_a_per_m as Real * (signal.peak_t / scales.flux_t as Real);
    let loop_loss = frequency_hz * field_scale * signal.peak_t * area.max(1e-4);
    let inputs = [conditions, &[ln(loop_loss / scales.loss_w_per_m3 as Real) * 0.5]].concat();
    ln(loop_loss) + linear(&last, &squash(&linear(&hidden, &inputs)))[0]
}
