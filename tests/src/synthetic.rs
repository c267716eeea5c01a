//! Seeded inputs. They use only arithmetic that is the same on every machine.

use cahr_core::range::Interval;
use cahr_core::{Info, OperatingPoint, Origin, Path, SAMPLES, Shape, Waveform, Workspace, waveform};
use fastrand::Rng;

/// A number from `low` to `high`.
pub fn uniform(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * (rng.u32(..1 << 24) as f32 / 16_777_216.0)
}

/// A number in `span` whose logarithm is uniform.
pub fn log_uniform(rng: &mut Rng, span: Interval) -> f32 {
    libm::expf(uniform(rng, libm::logf(span.min), libm::logf(span.max)))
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

/// Draws until a waveform, which `draw` makes for a peak, and an unbiased point lie in the model's measured range.
pub fn in_measured_range<W: Waveform>(
    rng: &mut Rng,
    info: &Info,
    draw: impl Fn(&mut Rng, f32) -> W,
) -> (W, OperatingPoint) {
    let (range, mut workspace) = (&info.measured, Workspace::new());
    let mut draws = (0..10_000).map(|_| {
        let temperature_c = uniform(rng, range.temperature_c.min, range.temperature_c.max);
        let point = OperatingPoint::new(log_uniform(rng, range.frequency_hz), temperature_c);
        let peak_t = log_uniform(rng, range.peak_flux_t);
        (draw(rng, peak_t), point)
    });
    let valid = draws.find(|(waveform, point)| {
        // A datasheet has sines alone.
        info.origin == Origin::Datasheet
            || workspace.load(waveform, Path::Fast).is_ok_and(|summary| {
                range.sharpness.contains(summary.sharpness)
                    && range.slew_t_per_s.contains(summary.slew_t_per_s(point.frequency_hz))
            })
    });
    valid.expect("the measured range is not empty")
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

/// A ramp up and down, then a ringing that dies away, as a flyback has in its idle time. Its mean is not zero.
pub fn ringing(rng: &mut Rng, peak_t: f32) -> Vec<(f32, f32)> {
    let (top, idle, turns) = (uniform(rng, 0.15, 0.3), uniform(rng, 0.45, 0.6), rng.u32(2..24));
    let (mut size_t, decay) = (-peak_t * uniform(rng, 0.02, 0.5), uniform(rng, 0.7, 0.95));
    let mut corners = vec![(0.0, 0.0), (top, 2.0 * peak_t)];
    for turn in 0..turns {
        corners.push((idle + (1.0 - idle) * turn as f32 / turns as f32, size_t));
        size_t *= -decay;
    }
    corners
}
