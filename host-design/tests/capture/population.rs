//! Seeded records of known loss, with the flaws of real ones mixed at random.
//!
//! `cargo test --test capture -- --ignored --nocapture population` runs all 7000, and lists the misses.

use std::f64::consts::TAU;

use cahr_core::{Options, Prediction};
use cahr_design::capture::{Capture, Setup, Source};

use crate::{Random, loss_of_corners, n87};

/// The steps in which one true period is drawn.
const FINE: usize = 4000;

/// One true period: the slope of the flux in each step, and the flux about zero, both for a peak of one.
struct Truth {
    slopes: Vec<f64>,
    flux: Vec<f64>,
}

impl Truth {
    fn new(random: &mut Random, story: &mut String) -> Self {
        let (kind, duty) = ((4.0 * random.share()) as usize, random.between(0.15, 0.85));
        let (pulse, active) = (random.between(0.2, 0.45), random.between(0.5, 0.9));
        let levels: &[(f64, f64)] = match kind {
            0 => &[],
            1 => &[(0.0, 1.0 / duty), (duty, -1.0 / (1.0 - duty))],
            2 => &[(0.0, 1.0), (pulse, 0.0), (0.5, -1.0), (0.5 + pulse, 0.0)],
            _ => &[(0.0, 1.0 / pulse), (active * pulse, -1.0 / (1.0 - pulse)), (active, 0.0)],
        };
        let ringing = if kind > 0 && random.chance(0.3) { random.between(0.05, 0.3) } else { 0.0 };
        let (ring_rate, edge) = (random.between(10.0, 40.0), random.between(0.0005, 0.01));
        *story += &format!("shape {kind}, duty {duty:.2}, pulse {pulse:.2}, ringing {ringing:.2} at {ring_rate:.0}");
        let slope = |step: usize| {
            let phase = (step as f64 + 0.5) / FINE as f64;
            let Some(at) = levels.iter().rposition(|level| level.0 <= phase) else { return (TAU * phase).sin() };
            let (since, jump) = (phase - levels[at].0, levels[at].1 - levels[(at + levels.len() - 1) % levels.len()].1);
            let ring = ringing * (TAU * ring_rate * since).sin() * (-0.6 * ring_rate * since).exp();
            levels[at].1 + jump * (ring - (1.0 - since / edge).max(0.0))
        };
        let centred = |values: Vec<f64>| {
            let mean = values.iter().sum::<f64>() / FINE as f64;
            values.into_iter().map(|value| value - mean).collect::<Vec<_>>()
        };
        let slopes = centred((0..FINE).map(slope).collect());
        let sums = slopes.iter().scan(0.0, |sum, slope| Some(std::mem::replace(sum, *sum + slope / FINE as f64)));
        let flux = centred(sums.collect());
        let peak = 0.5 * (flux.iter().copied().fold(0.0, f64::max) - flux.iter().copied().fold(0.0, f64::min));
        let [slopes, flux] = [slopes, flux].map(|values| values.into_iter().map(|value| value / peak).collect());
        Self { slopes, flux }
    }

    /// The slope and the flux at a phase.
    fn at(&self, phase: f64) -> (f64, f64) {
        let place = phase.rem_euclid(1.0) * FINE as f64;
        let step = place as usize % FINE;
        (self.slopes[step], self.flux[step] + self.slopes[step] * place.fract() / FINE as f64)
    }
}

struct Trial {
    story: String,
    is_damaged: bool,
    truth_w_per_m3: f64,
    answer: Result<Prediction, String>,
}

fn trial(seed: u64) -> Trial {
    let (random, mut story) = (&mut Random(seed.wrapping_mul(0x2545_f491_4f6c_dd1d)), format!("seed {seed}: "));
    let truth = Truth::new(random, &mut story);
    let (frequency_hz, peak_t) = (random.between(60e3, 300e3), random.between(0.03, 0.15));
    let is_voltage = random.chance(0.75);
    let samples = 10.0 * 100_f64.powf(random.share());
    let samples = if random.chance(0.15) { samples.round() } else { samples };
    let bursts = random.chance(0.15).then(|| (random.between(2.0, 12.0).floor(), random.between(2.0, 20.0).floor()));
    let periods = bursts.map_or(2.2 * 15_f64.powf(random.share()), |(on, off)| (on + off) * random.between(2.2, 4.0));
    let mut now_and_then = |share: f64, most: f64| if random.chance(share) { random.between(0.0, most) } else { 0.0 };
    let (noise, offset, jitter) = (now_and_then(0.7, 0.02), now_and_then(0.6, 0.04), now_and_then(0.3, 0.02));
    let (is_quantised, is_averaged) = (random.chance(0.5), random.chance(0.2));
    story += &format!(
        ", volts {is_voltage}, {periods:.1} periods of {samples:.1}, bursts {bursts:?}, noise {noise:.3}, \
         offset {offset:.3}, jitter {jitter:.3}, quantised {is_quantised}, averaged {is_averaged}"
    );

    // A burst starts where the flux rises through zero, or at the start of a period.
    let rises = |step: &usize| truth.flux[*step] < 0.0 && truth.flux[step + 1] >= 0.0;
    let onset = (0..FINE - 1).find(rises).filter(|_| random.chance(0.5)).unwrap_or(0) as f64 / FINE as f64;
    let start = random.share() * bursts.map_or(1.0, |(on, off)| on + off);
    let starts: Vec<f64> =
        (0..(start + periods) as usize + 4).map(|n| n as f64 + 0.5 * jitter * random.normal()).collect();
    let at = |time: f64| {
        let cycle = starts.partition_point(|&start| start <= time).max(1) - 1;
        let length = starts[cycle + 1] - starts[cycle];
        let is_idle = bursts.is_some_and(|(on, off)| cycle as f64 % (on + off) >= on);
        let (slope, flux) = truth.at(onset + if is_idle { 0.0 } else { (time - starts[cycle]) / length });
        (if is_idle { 0.0 } else { slope / length }, flux)
    };
    let size = if is_voltage { truth.slopes.iter().fold(0.0, |most, slope| slope.abs().max(most)) } else { 1.0 };
    let rail = size * if random.chance(0.08) { random.between(0.5, 0.98) } else { f64::INFINITY };
    let count = (periods * samples) as usize;
    let mut hole = 0..0;
    if random.chance(0.08) {
        let first = (random.between(0.05, 0.8) * count as f64) as usize;
        hole = first..(first + 1 + (random.between(0.0, 2.0) * samples) as usize).min(count - 2);
    }
    let mut is_clipped = false;
    let sample = |index: usize| {
        let time = start + index as f64 / samples;
        let exact = match (is_voltage, is_averaged) {
            (true, true) => (at(time + 1.0 / samples).1 - at(time).1) * samples,
            (true, false) => at(time).0,
            (false, _) => at(time).1,
        };
        let seen = exact + size * (if is_voltage { offset } else { 0.0 } + noise * random.normal());
        let seen = if is_quantised { (seen * 100.0 / size).round() * size / 100.0 } else { seen };
        // Only an instrument clips, and its own noise shows that it is one.
        let seen = if rail.is_finite() { seen + 0.002 * size * random.normal() } else { seen };
        is_clipped |= seen.abs() > rail;
        let unit = peak_t * if is_voltage { frequency_hz * 1e-3 } else { 1.0 };
        (index as f64 / (samples * frequency_hz), seen.clamp(-rail, rail) * unit)
    };
    let (time_s, values): (Vec<f64>, Vec<f64>) = (0..count).filter(|index| !hole.contains(index)).map(sample).unzip();
    story += &format!(", hole {hole:?} of {count}, rail {:.2}", rail / size);

    let corner = |(step, flux): (usize, &f64)| (step as f32 / FINE as f32, (flux * peak_t) as f32);
    let corners: Vec<(f32, f32)> = truth.flux.iter().enumerate().step_by(2).map(corner).collect();
    let mut truth_w_per_m3 = loss_of_corners(&corners, frequency_hz);
    truth_w_per_m3 *= bursts.map_or(1.0, |(on, off)| on / (on + off));
    let source = if is_voltage { Source::Voltage { turns: 10.0, area_m2: 1e-4 } } else { Source::Flux };
    let answer = Capture::from_samples(Some(&time_s), &values, &Setup::new(source)).map_err(|error| error.to_string());
    let answer = answer.and_then(|capture| {
        story += &format!("\n    {}", capture.report());
        capture.score(&n87(), 60.0, Some(0.0), Options::default()).map_err(|error| error.to_string())
    });
    Trial { story, is_damaged: is_clipped || !hole.is_empty(), truth_w_per_m3, answer }
}

/// At most 0.5 % are both over 5 % off and outside the fit band, and at most 5 % of the undamaged ones are refused.
fn check(seeds: std::ops::Range<u64>) {
    let (count, mut undamaged, mut refused, mut missed) = (seeds.clone().count(), 0, 0, 0);
    let (mut errors, mut widths) = (Vec::new(), Vec::new());
    for Trial { story, is_damaged, truth_w_per_m3, answer } in seeds.map(trial) {
        undamaged += usize::from(!is_damaged);
        match answer.map(|prediction| prediction.losses().map(f64::from)) {
            Ok([loss, _, _, low, high]) => {
                errors.push((loss / truth_w_per_m3 - 1.0).abs());
                widths.push(high / loss - 1.0);
                if errors[errors.len() - 1] > 0.05 && !(low..=high).contains(&truth_w_per_m3) {
                    missed += 1;
                    println!("MISSED {:.2} within {:.2}, {story}", loss / truth_w_per_m3, high / loss);
                }
            }
            Err(cause) if !is_damaged => {
                refused += 1;
                println!("REFUSED {story}\n    {cause}");
            }
            Err(_) => {}
        }
    }
    let [error, width] = [&errors, &widths].map(|values| cahr_model::statistics::quantile(values.iter().copied(), 0.5));
    println!("of {count}, {} answered and {missed} missed; {refused} of {undamaged} undamaged refused", errors.len());
    println!("the median error is {:.1} %, and the median fit band reaches {:.1} % up", 100.0 * error, 100.0 * width);
    assert!(200 * missed <= count && 20 * refused <= undamaged);
    // A band that covers by being wide everywhere would say nothing.
    assert!(error < 0.03 && width < 0.2);
}

#[test]
fn a_quick_population() {
    check(0..3000);
}

#[test]
#[ignore = "the quick population is its first part"]
fn the_whole_population() {
    check(0..7000);
}
