//! Seeded models and inputs. They use only arithmetic that is the same on every machine.

use cahr_core::band::Band;
use cahr_core::bias::{self, BiasInfo};
use cahr_core::conditions::Scales;
use cahr_core::format::{self, MAX_FILE_BYTES};
use cahr_core::network::{ENCODER, FILM, OUTPUT, PARAMETERS, RECONSTRUCTION, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::range::{Interval, ValidRange};
use cahr_core::{Info, Model, OperatingPoint, Path, Precision, SAMPLES, Shape, Waveform, Workspace, waveform};
use fastrand::Rng;

/// A number from `low` to `high`.
pub fn uniform(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * (rng.u32(..1 << 24) as f32 / 16_777_216.0)
}

/// A number in `span` whose logarithm is uniform.
fn log_uniform(rng: &mut Rng, span: Interval) -> f32 {
    libm::expf(uniform(rng, libm::logf(span.min), libm::logf(span.max)))
}

/// A model of no real material. Its weights are random but for one path from the slope to H, which opens the loop.
pub fn model(seed: u64, precision: Precision, with_bias: bool) -> Model<Vec<u8>> {
    let rng = &mut Rng::with_seed(seed);
    let mut weights = [0.0; PARAMETERS];
    let spreads = [(ENCODER, 0.25), (FILM, 0.3), (RECONSTRUCTION, 0.15), (OUTPUT, 0.05)];
    for (layer, spread) in spreads.into_iter().chain([(RESIDUAL_HIDDEN, 0.3), (RESIDUAL_OUTPUT, 0.2)]) {
        weights[layer.all()].fill_with(|| uniform(rng, -spread, spread));
    }
    weights[ENCODER.weight(4, 1, 0)] = 3.0;
    weights[RECONSTRUCTION.weight(4, 0, 0)] = 2.0;
    weights[OUTPUT.weight(4, 0, 0)] = 0.6;
    let bias_weights: [f32; bias::PARAMETERS] = std::array::from_fn(|_| uniform(rng, -0.4, 0.4));
    let mut band = || Band(std::array::from_fn(|term| if term == 0 { -3.0 } else { uniform(rng, -0.1, 0.1) }));
    let info = Info {
        name: "synthetic".try_into().expect("the name is short"),
        precision,
        alpha: 0.7,
        scales: Scales {
            frequency_hz: 160e3,
            temperature_c: 55.0,
            flux_t: 0.3,
            field_a_per_m: 70.0,
            slew_t_per_s: 50e3,
            loss_w_per_m3: 100e3,
        },
        range: ValidRange {
            frequency_hz: Interval::new(45e3, 550e3),
            temperature_c: Interval::new(20.0, 95.0),
            peak_flux_t: Interval::new(0.008, 0.32),
            slew_t_per_s: Interval::new(1e3, 1e6),
            sharpness: Interval::new(0.9, 5.5),
        },
        band: band(),
        permeability: Some(2200.0),
        bias: with_bias.then(|| BiasInfo {
            max_a_per_m: 60.0,
            frequency_hz: Interval::new(48e3, 500e3),
            temperature_c: Interval::new(22.0, 92.0),
            ceiling_t: std::array::from_fn(|point| 0.3 - 0.01 * point as f32),
            band: band(),
        }),
    };
    let mut buffer = [0; MAX_FILE_BYTES];
    let file = format::encode(&info, &weights, with_bias.then_some(&bias_weights), &mut buffer);
    Model::from_bytes(file.expect("the model is sound").to_vec()).expect("an encoded model loads")
}

/// One period of a waveform that is known to be well formed.
pub fn render(waveform: &(impl Waveform + ?Sized)) -> [f32; SAMPLES] {
    let mut flux_t = [0.0; SAMPLES];
    waveform.render(&mut flux_t).expect("the waveform is well formed");
    flux_t
}

/// A sine, a triangle or a trapezoid, with ramps of at least a tenth of the period.
pub fn shape(rng: &mut Rng, peak_t: f32) -> Shape {
    match rng.u32(..5) {
        0 => Shape::Sine { peak_t },
        1 | 2 => Shape::Triangle { peak_t, duty: uniform(rng, 0.1, 0.9) },
        _ => {
            let ramps = uniform(rng, 0.2, 0.9);
            let rise = uniform(rng, 0.1, ramps - 0.1);
            Shape::Trapezoid { peak_t, rise, fall: ramps - rise }
        }
    }
}

/// Draws until a waveform, which `draw` makes for a peak, and an unbiased point lie in the model's valid range.
pub fn in_range<W: Waveform>(rng: &mut Rng, info: &Info, draw: impl Fn(&mut Rng, f32) -> W) -> (W, OperatingPoint) {
    let (range, mut workspace) = (&info.range, Workspace::new());
    let mut draws = (0..10_000).map(|_| {
        let temperature_c = uniform(rng, range.temperature_c.min, range.temperature_c.max);
        let point = OperatingPoint::new(log_uniform(rng, range.frequency_hz), temperature_c);
        let peak_t = log_uniform(rng, range.peak_flux_t);
        (draw(rng, peak_t), point)
    });
    let valid = draws.find(|(waveform, point)| {
        workspace.load(waveform, Path::Full).is_ok_and(|summary| range.check(&summary, *point).is_ok())
    });
    valid.expect("the valid range is not empty")
}

/// Adds nearly normal white noise of standard deviation `sigma_t`.
pub fn add_noise(rng: &mut Rng, flux_t: &mut [f32], sigma_t: f32) {
    flux_t.iter_mut().for_each(|flux| *flux += sigma_t * (0..3).map(|_| uniform(rng, -1.0, 1.0)).sum::<f32>());
}

/// A shape as a probe would see it: from any instant, with either polarity, noise and a small offset.
pub fn capture(rng: &mut Rng, peak_t: f32) -> [f32; SAMPLES] {
    let mut flux_t = render(&shape(rng, peak_t));
    flux_t.rotate_left(rng.u32(..SAMPLES as u32) as usize);
    let sigma_t = peak_t * uniform(rng, 0.0, 0.01);
    add_noise(rng, &mut flux_t, sigma_t);
    waveform::remove_mean(&mut flux_t);
    let (sign, offset_t) = (if rng.u32(..2) == 0 { 1.0 } else { -1.0 }, peak_t * uniform(rng, -0.03, 0.03));
    flux_t.map(|flux| sign * flux + offset_t)
}
