//! Random waveforms of the kinds that converters make, for the compact model to label. Each has a peak of one.

use cahr_core::loops::Form;
use cahr_core::period::Period;
use cahr_core::{Corners, SAMPLES, Shape, Waveform};
use fastrand::Rng;
use std::f32::consts::{PI, TAU};

/// The shortest ramp, as a share of the period.
const SHORTEST: f32 = 0.02;

/// The shortest ramp that MagNet measured, less a little so that its own lie inside.
const SHORTEST_TEXTBOOK: f32 = 0.09;

/// Curves are drawn with this many straight lines.
const CURVE_LINES: usize = 256;

/// The `(time, flux)` corners of one period, with a mean of zero.
pub(crate) type Outline = Vec<(f32, f32)>;

pub(crate) fn between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * random.f32()
}

fn log_between(random: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(random.f32())
}

/// The period of a waveform that has a closed form.
pub(crate) fn period_of(waveform: &impl Waveform) -> Option<Period> {
    Period::in_closed_form(waveform).ok()?.ok()
}

/// The form of a textbook shape.
pub(crate) fn form_of(shape: Shape) -> Form {
    period_of(&shape).map_or_else(Form::default, |period| period.whole.form)
}

/// The form of a sine.
pub(crate) fn sine() -> Form {
    form_of(Shape::Sine { peak_t: 1.0 })
}

/// A sine, a triangle or a trapezoid, no sharper than those that MagNet measured.
pub(crate) fn textbook(random: &mut Rng, peak_t: f32) -> Shape {
    let rise = between(random, SHORTEST_TEXTBOOK, 1.0 - SHORTEST_TEXTBOOK);
    let fall = between(random, SHORTEST_TEXTBOOK, 1.0 - SHORTEST_TEXTBOOK);
    let (rise, fall) = if rise + fall > 1.0 { (1.0 - rise, 1.0 - fall) } else { (rise, fall) };
    let even = between(random, SHORTEST_TEXTBOOK, 0.5);
    match random.u8(..10) {
        0 => Shape::Sine { peak_t },
        1..4 => Shape::Triangle { peak_t, duty: even },
        4..6 => Shape::Trapezoid { peak_t, rise: even, fall: even },
        _ => Shape::Trapezoid { peak_t, rise, fall },
    }
}

/// The flux for `(duration, volts)` levels in any units, less their mean.
pub(crate) fn integrate(levels: &[(f32, f32)]) -> Outline {
    let period: f32 = levels.iter().map(|level| level.0).sum();
    let mean_volts = levels.iter().map(|(duration, volts)| duration * volts).sum::<f32>() / period;
    let (mut time, mut flux, mut mean) = (0.0, 0.0, 0.0);
    let corners = levels.iter().map(|(duration, volts)| {
        let (corner, change) = ((f32::min(time / period, 1.0), flux), duration * (volts - mean_volts));
        (time, flux, mean) = (time + duration, flux + change, mean + duration / period * (flux + change / 2.0));
        corner
    });
    let corners: Outline = corners.collect();
    let peak = Corners(&corners).peak_t().unwrap_or(1.0).max(f32::MIN_POSITIVE);
    corners.into_iter().map(|(time, flux)| (time, (flux - mean) / peak)).collect()
}

fn curve(volts: impl Fn(f32) -> f32) -> Outline {
    let level = |index: usize| (1.0, volts((index as f32 + 0.5) / CURVE_LINES as f32));
    integrate(&(0..CURVE_LINES).map(level).collect::<Vec<_>>())
}

/// Two ramps with flat pauses, of which `on_top` is spent at the top.
pub(crate) fn paused(rise: f32, fall: f32, on_top: f32) -> Outline {
    let pause = (1.0 - rise - fall).max(0.0);
    integrate(&[(rise, 1.0 / rise), (pause * on_top, 0.0), (fall, -1.0 / fall), (pause * (1.0 - on_top), 0.0)])
}

/// A half period of levels, followed by its negative.
fn mirrored(half: &[(f32, f32)]) -> Outline {
    integrate(&half.iter().copied().chain(half.iter().map(|&(duration, volts)| (duration, -volts))).collect::<Vec<_>>())
}

/// Narrow pulses, pauses, two-slope and multilevel ramps, staircases, pieces of sines, or ringing.
pub(crate) fn converter(random: &mut Rng) -> Outline {
    let (narrow, share) = (log_between(random, SHORTEST, 0.5), random.f32());
    match random.u8(..9) {
        0 => paused(narrow, 1.0 - narrow, 0.0),
        1 => paused(narrow, log_between(random, SHORTEST, 1.0 - narrow), (3.0 * share - 1.0).clamp(0.0, 0.5)),
        2 => mirrored(&[(narrow, 1.0), (0.5 - narrow, if share < 0.3 { 0.0 } else { log_between(random, 0.02, 1.0) })]),
        3 => {
            let levels = (0..random.usize(3..7)).map(|_| (log_between(random, 0.1, 1.0), between(random, -1.0, 1.0)));
            integrate(&levels.collect::<Vec<_>>())
        }
        4 => {
            let levels = (0..random.usize(2..5)).map(|_| (log_between(random, 0.1, 1.0), random.f32().powi(2)));
            mirrored(&levels.collect::<Vec<_>>())
        }
        5 => {
            let on = between(random, 0.25, 0.9);
            mirrored(&[(on, 1.0), (1.0 - on, 0.0)].repeat(random.usize(2..9)))
        }
        // A resonant tank's half waves: each starts at some phase of a sine, and may end in a ramp or a pause.
        6 => {
            let (start, turn, rest) =
                (between(random, -0.3, 0.6) * PI, between(random, 0.6, 1.8) * PI, random.f32() * 0.4);
            let half = |time: f32| if (start + turn * time) < PI { (start + turn * time).sin() } else { rest - 0.1 };
            curve(|time| if time < 0.5 { half(2.0 * time) } else { -half(2.0 * time - 1.0) })
        }
        7 => {
            let on = between(random, 0.15, 0.85);
            curve(
                |time| {
                    if time < on { 1.0 / on } else { -PI / 2.0 * (PI * (time - on) / (1.0 - on)).sin() / (1.0 - on) }
                },
            )
        }
        _ => {
            let (on, size) = (between(random, 0.15, 0.5), log_between(random, 0.1, 2.0));
            let (cycles, decay) = (log_between(random, 5.0, 40.0), log_between(random, 2.0, 30.0));
            let ring = |since: f32| 1.0 + size * (-decay * since).exp() * (TAU * cycles * since).cos();
            curve(|time| if time < on { ring(time) / on } else { -ring(time - on) / (1.0 - on) })
        }
    }
}

/// A rise and a fall of one to three slopes each, which may differ widely, with or without pauses.
pub(crate) fn uneven(random: &mut Rng) -> Outline {
    let (mut levels, briefest) = (Vec::new(), log_between(random, 0.003, 0.3));
    for sign in [1.0, -1.0] {
        let shares: Vec<f32> = (0..random.usize(1..4)).map(|_| log_between(random, 0.1, 1.0)).collect();
        for share in &shares {
            let duration = log_between(random, briefest, 1.0);
            levels.push((duration, sign * share / shares.iter().sum::<f32>() / duration));
            levels.extend((random.u8(..4) == 0).then(|| (log_between(random, 0.1, 1.0), 0.0)));
        }
    }
    integrate(&levels)
}

/// A shape with ripple or with ringing after its tips, at a peak of one.
pub(crate) fn rippled(shape: Shape, random: &mut Rng) -> Outline {
    let mut clean = [0.0; SAMPLES];
    let _ = shape.render(&mut clean);
    let (size, cycles, phase) = (log_between(random, 0.005, 0.25), log_between(random, 3.0, 50.0), TAU * random.f32());
    let (cycles, decay) = if random.bool() { (cycles.round(), 0.0) } else { (cycles, log_between(random, 4.0, 40.0)) };
    let top = (0..SAMPLES).max_by(|&a, &b| clean[a].total_cmp(&clean[b])).unwrap_or(0);
    let flux = |at: usize| {
        let wave = |start: usize, phase: f32| {
            let time = ((at + SAMPLES - start) % SAMPLES) as f32 / SAMPLES as f32;
            (-decay * time).exp() * (TAU * cycles * time + phase).sin()
        };
        clean[at % SAMPLES]
            + size * if decay > 0.0 { (wave(0, 0.0) - wave(top, 0.0)) * (phase - PI).signum() } else { wave(0, phase) }
    };
    integrate(&(0..SAMPLES).step_by(2).map(|at| (1.0, flux(at + 2) - flux(at))).collect::<Vec<_>>())
}

/// The form of one of [`converter`]'s shapes, taken whole.
pub(crate) fn any_form(random: &mut Rng) -> Form {
    period_of(&Corners(&converter(random))).map_or_else(Form::default, |period| period.whole.form)
}
