//! A physical estimate of any shape's loss, from a model's symmetric triangles and sines alone.
//!
//! It is a geometric mean of two textbook rules, which err in different ways. Neither shares code with the model.

use crate::converters::lines;
use cahr_core::{Compact, Corners, OperatingPoint, Options, Shape, Waveform};
use std::f64::consts::TAU;

/// Enough for a ringing of 40 cycles and for a duty of 2 %.
const HARMONICS: usize = 128;

/// Slower slopes are given the energy per cycle at this frequency, which is all hysteresis.
const SLOWEST_HZ: f64 = 5e3;

/// A straight piece of a loop: its slope in tesla per period, and the flux that it travels.
type Piece = (f64, f64);

/// A shape, taken apart once for any model and peak.
pub struct Estimate {
    /// Each closed loop's lowest and highest flux, and its pieces. The main loop is the last.
    loops: Vec<(f64, f64, Vec<Piece>)>,
    /// The square of each harmonic's amplitude.
    harmonics: Vec<f64>,
}

/// Splits a period into closed loops by taking out the shortest stroke, with as much of the next as undoes it.
fn closed_loops(outline: &[(f32, f32)]) -> Vec<(f64, f64, Vec<Piece>)> {
    let mut all: Vec<_> = lines(outline).map(|line| line.map(f64::from)).filter(|line| line[1] != line[2]).collect();
    let top = (0..all.len()).max_by(|&a, &b| all[a][1].total_cmp(&all[b][1])).unwrap_or(0);
    all.rotate_left(top);
    let piece = |&[duration, from, to]: &[f64; 3]| ((to - from).abs() / duration, (to - from).abs());
    let strokes = all.chunk_by(|a, b| (a[2] > a[1]) == (b[2] > b[1]));
    let mut strokes: Vec<(f64, f64, Vec<Piece>)> =
        strokes.map(|run| (run[0][1], run[run.len() - 1][2], run.iter().map(piece).collect())).collect();
    let mut loops = Vec::new();
    while strokes.len() > 2 {
        let length = |index: usize| (strokes[index].1 - strokes[index].0).abs();
        let shortest = (0..strokes.len()).min_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
        let before = (shortest + strokes.len() - 1) % strokes.len();
        strokes.rotate_left(before);
        let ((from, to, mut pieces), (_, end, next)) = (strokes.remove(1), strokes.remove(1));
        let mut to_undo = (to - from).abs();
        for (slope, travel) in next {
            let undone = travel.min(to_undo);
            pieces.push((slope, undone));
            strokes[0].2.push((slope, travel - undone));
            to_undo -= undone;
        }
        strokes[0].1 = end;
        loops.push((from.min(to), from.max(to), pieces));
    }
    let (from, to) = (strokes[0].0, strokes[0].1);
    loops.push((from.min(to), from.max(to), strokes.into_iter().flat_map(|stroke| stroke.2).collect()));
    loops.iter_mut().for_each(|(.., pieces)| pieces.retain(|piece| piece.1 > 0.0));
    loops
}

/// The Fourier series of straight lines follows from the steps in their slope.
fn harmonics(outline: &[(f32, f32)]) -> Vec<f64> {
    let slopes: Vec<f64> = lines(outline).map(|[duration, from, to]| f64::from((to - from) / duration)).collect();
    let mut sums = vec![(0.0, 0.0); HARMONICS];
    for (index, corner) in outline.iter().enumerate() {
        let (sin, cos) = (TAU * f64::from(corner.0)).sin_cos();
        let mut term = (slopes[index] - slopes[(index + slopes.len() - 1) % slopes.len()], 0.0);
        for sum in &mut sums {
            term = (term.0 * cos - term.1 * sin, term.0 * sin + term.1 * cos);
            *sum = (sum.0 + term.0, sum.1 + term.1);
        }
    }
    sums.iter().zip(1..).map(|(sum, n)| 4.0 * (sum.0 * sum.0 + sum.1 * sum.1) / (TAU * f64::from(n)).powi(4)).collect()
}

fn loss(model: Compact, waveform: &impl Waveform, frequency_hz: f64, temperature_c: f32) -> f64 {
    let (point, options) =
        (OperatingPoint::new(frequency_hz as f32, temperature_c), Options { extrapolate: true, ..Options::COMPACT });
    model.predict(waveform, point, options).map_or(f64::NAN, |found| found.loss_w_per_m3.into())
}

impl Estimate {
    /// Takes apart the corners of a shape whose peak is one.
    pub fn new(outline: &[(f32, f32)]) -> Self {
        Self { loops: closed_loops(outline), harmonics: harmonics(outline) }
    }

    /// The composite-waveform rule: each piece loses its share of what a symmetric triangle of its loop's swing and of
    /// its own slope loses. A minor loop's triangle lies where the loop does, so it has its bias.
    fn by_slopes(&self, model: Compact, peak_t: f32, point: OperatingPoint) -> Vec<f64> {
        let mut losses = vec![0.0; self.loops.len()];
        for (index, (low, high, pieces)) in self.loops.iter().enumerate() {
            let middle = if index + 1 == self.loops.len() { (low + high) / 2.0 } else { 0.0 };
            let [low_t, high_t] = [low, high].map(|flux| (flux - middle) as f32 * peak_t);
            for (slope, travel) in pieces {
                let frequency_hz = (f64::from(point.frequency_hz) * slope / (2.0 * (high - low))).max(SLOWEST_HZ);
                let triangle = loss(model, &Corners(&[(0.0, low_t), (0.5, high_t)]), frequency_hz, point.temperature_c);
                losses[index] +=
                    triangle * f64::from(point.frequency_hz) / frequency_hz * travel / (2.0 * (high - low));
            }
        }
        losses
    }

    /// The harmonic sum: the ferrite is taken as linear, with the loss factor that sines of the whole peak have. Above
    /// the model's range their loss goes on with the square of the frequency, as that of eddy currents does.
    fn by_harmonics(&self, model: Compact, peak_t: f32, point: OperatingPoint) -> f64 {
        let sine = |n: i32| {
            let frequency_hz = f64::from(point.frequency_hz) * f64::from(n);
            let answered_hz = frequency_hz.min(model.range().frequency_hz.max.into());
            loss(model, &Shape::Sine { peak_t }, answered_hz, point.temperature_c)
                * (frequency_hz / answered_hz).powi(2)
        };
        self.harmonics.iter().zip(1..).filter(|(square, _)| **square > 1e-12).map(|(square, n)| square * sine(n)).sum()
    }

    /// How many times the shape's frequency a symmetric triangle needs to be as steep as the slopes that lose most.
    /// Where that leaves the model's range, the estimate rests on extrapolation and says little.
    pub fn pace(&self) -> f32 {
        let moment = |power| {
            self.loops.iter().flat_map(|one| &one.2).map(|(slope, travel)| slope.powi(power) * travel).sum::<f64>()
        };
        (moment(2) / moment(1) / 4.0) as f32
    }

    /// The estimate. A harmonic sum knows nothing of minor loops, so it has half the say over the main loop's share.
    pub fn loss_w_per_m3(&self, model: Compact, peak_t: f32, point: OperatingPoint) -> f32 {
        let loops = self.by_slopes(model, peak_t, point);
        let (all, main) = (loops.iter().sum::<f64>(), loops[loops.len() - 1]);
        (all * (self.by_harmonics(model, peak_t, point) / all).powf(0.5 * main / all)) as f32
    }
}

#[test]
fn a_notched_triangle_has_its_loops_and_a_plain_one_its_harmonics() {
    let loops = closed_loops(&[(0.0, -1.0), (0.25, 0.5), (0.375, 0.0), (0.5, 1.0)]);
    assert_eq!(loops[0], (0.0, 0.5, vec![(4.0, 0.5), (8.0, 0.5)]));
    assert_eq!(loops[1], (-1.0, 1.0, vec![(6.0, 1.5), (8.0, 0.5), (4.0, 2.0)]));
    let squares = harmonics(&[(0.0, -1.0), (0.5, 1.0)]);
    assert!((squares[0].sqrt() - 32.0 / (TAU * TAU)).abs() < 1e-9 && squares[1] < 1e-20);
    assert!((squares[0] / squares[2] - 81.0).abs() < 1e-6);
}
