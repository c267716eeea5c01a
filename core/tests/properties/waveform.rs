//! Shapes, corners and resampling, against the same curves in `f64`.

use cahr_core::range::Interval;
use cahr_core::waveform::{MIN_SAMPLES, remove_mean, resample};
use cahr_core::{Corners, Path, SAMPLES, Shape, Waveform, Workspace};
use proptest::collection::vec;
use proptest::prelude::*;
use std::f64::consts::TAU;

fn render(waveform: &(impl Waveform + ?Sized)) -> [f32; SAMPLES] {
    let mut flux_t = [f32::NAN; SAMPLES];
    waveform.render(&mut flux_t).unwrap();
    flux_t
}

/// Samples a curve whose time is a share of the period.
fn sampled(length: usize, curve: impl Fn(f64) -> f64) -> Vec<f32> {
    (0..length).map(|n| curve(n as f64 / length as f64) as f32).collect()
}

fn within(found: &[f32], expected: &[f32], tolerance: f32) -> bool {
    found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance)
}

fn mean(samples: &[f32]) -> f64 {
    samples.iter().copied().map(f64::from).sum::<f64>() / samples.len() as f64
}

/// The periodic line through `corners`, at a time from zero to one.
fn line_through(corners: &[(f64, f64)], time: f64) -> f64 {
    let periods = [-1.0, 0.0, 1.0].into_iter();
    let corners: Vec<_> = periods.flat_map(|shift| corners.iter().map(move |&(t, b)| (t + shift, b))).collect();
    let next = corners.partition_point(|corner| corner.0 <= time);
    let ((t0, b0), (t1, b1)) = (corners[next - 1], corners[next]);
    b0 + (b1 - b0) * (time - t0) / (t1 - t0)
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_sine_is_a_sine(peak_t in 1e-3f32..0.5) {
        let expected = sampled(SAMPLES, |time| f64::from(peak_t) * (TAU * time).sin());
        prop_assert!(within(&render(&Shape::Sine { peak_t }), &expected, 5e-7 * peak_t), "{}", peak_t);
    }

    #[test]
    fn a_triangle_rises_for_its_duty(duty in 0.001f32..0.999) {
        let expected = sampled(SAMPLES, |time| line_through(&[(0.0, -0.2), (duty.into(), 0.2)], time));
        let found = render(&Shape::Triangle { peak_t: 0.2, duty });
        prop_assert!(within(&found, &expected, 1e-4));
    }

    #[test]
    fn a_trapezoid_is_the_integral_of_its_drive(ramps in 0.1f64..1.0, share in 0.05f64..0.95) {
        let (rise, fall, pause) = (ramps * share, ramps * (1.0 - share), (1.0 - ramps) / 2.0);
        let integral = |time: f64| time.min(rise) - (time - rise - pause).clamp(0.0, fall) - (rise - fall) * time;
        let corners = [0.0, rise, rise + pause, 1.0 - pause].map(|time| integral(time) as f32);
        let span = Interval::spanning(corners).unwrap();
        let expected = sampled(SAMPLES, |time| (integral(time) - f64::from(span.min)) / f64::from(span.width()) * 0.2 - 0.1);
        let found = render(&Shape::Trapezoid { peak_t: 0.1, rise: rise as f32, fall: fall as f32 });
        prop_assert!(within(&found, &expected, 2e-5));
        prop_assert!(mean(&found).abs() < 1e-4);
    }

    /// Times are on a grid of half samples, so that corners often meet a sample, each other or the period's end.
    #[test]
    fn corners_are_joined_by_straight_lines(mut corners in vec((prop_oneof![0..=2048, 0..3, 2046..=2048], -1f32..1.0), 1..9)) {
        corners.sort_by_key(|corner| corner.0);
        let corners: Vec<_> = corners.iter().map(|&(time, flux)| (time as f32 / 2048.0, flux)).collect();
        let exact: Vec<_> = corners.iter().map(|&(time, flux)| (time.into(), flux.into())).collect();
        prop_assert!(within(&render(&Corners(&corners)), &sampled(SAMPLES, |time| line_through(&exact, time)), 1e-6));
    }

    #[test]
    fn a_short_period_is_interpolated(samples in prop_oneof![vec(-1f32..1.0, MIN_SAMPLES..=SAMPLES), vec(-1f32..1.0, 128)]) {
        let position = |n: usize| n * samples.len();
        let expected: Vec<_> = (0..SAMPLES).map(|n| {
            let (index, share) = (position(n) / SAMPLES, (position(n) % SAMPLES) as f32 / SAMPLES as f32);
            samples[index] * (1.0 - share) + samples[(index + 1) % samples.len()] * share
        }).collect();
        prop_assert!(within(&render(&samples[..]), &expected, 1e-6));
    }

    #[test]
    fn resampling_keeps_amplitude_and_phase(from in 200usize..20_000, to in 200usize..2000, phase in 0.0..TAU) {
        let sine = |length| sampled(length, |time| (TAU * time + phase).sin());
        let mut found = vec![f32::NAN; to];
        resample(&sine(from), &mut found);
        prop_assert!(within(&found, &sine(to), 2e-4));
    }

    #[test]
    fn resampling_stays_between_the_extremes(from in vec(-1f32..1.0, 0..40), to in 0usize..40) {
        let mut found = vec![f32::NAN; to];
        resample(&from, &mut found);
        if let Some(Interval { min, max }) = Interval::spanning(from) {
            prop_assert!(found.iter().all(|sample| (min - 1e-6..max + 1e-6).contains(sample)));
        }
    }

    #[test]
    fn a_tone_at_the_new_sample_rate_does_not_alias(length in 5000usize..20_000) {
        let tone = sampled(length, |time| (TAU * time * (SAMPLES + 1) as f64).cos());
        prop_assert!(within(&render(&tone[..]), &[0.0; SAMPLES], 0.05));
    }

    #[test]
    fn removing_the_mean_leaves_none(offset_t in -1f32..1.0, duty in 0.1f32..0.9) {
        let centred = render(&Shape::Triangle { peak_t: 0.1, duty });
        let mut flux_t = centred.map(|flux| flux + offset_t);
        remove_mean(&mut flux_t);
        prop_assert!(mean(&flux_t).abs() < 1e-5 && within(&flux_t, &centred, 1e-5));
    }

    #[test]
    fn a_triangles_summary_has_its_peak_and_slew(duty in 0.2f32..0.8, peak_t in 0.01f32..0.3, fast: bool) {
        let path = if fast { Path::Fast } else { Path::Full };
        let summary = Workspace::new().load(&Shape::Triangle { peak_t, duty }, path).unwrap();
        let slew_t_per_s = peak_t * 100e3 * (1.0 / duty + 1.0 / (1.0 - duty));
        prop_assert_eq!(summary.peak_t, peak_t);
        prop_assert!((summary.slew_t_per_s(100e3) / slew_t_per_s - 1.0).abs() < 0.03);
    }
}

#[test]
fn a_long_record_does_not_drift() {
    let sine = |length| sampled(length, |time| (TAU * time).sin());
    assert!(within(&render(&sine(3_000_017)[..]), &sine(SAMPLES), 1e-4));
}
