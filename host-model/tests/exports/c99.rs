//! The C99 header against the compact path.

use crate::{HOSTILE_NAME, built_in, by_ratio, calibrated, evenly, output};
use cahr_core::controller::{Segment, Winding};
use cahr_core::range::Interval;
use cahr_core::{Error, OperatingPoint, Options};
use cahr_model::OwnedModel;
use cahr_model::export::c99;
use fastrand::Rng;
use rayon::prelude::*;
use std::fs::{self, File};
use std::process::Command;

const TOLERANCE: f32 = 1e-3;
const CASES: usize = 2000;
const STRICT: &str = "-std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Wdouble-promotion -Wvla -Werror";

/// Reads lines of a count, a temperature, a bias and the intervals, and prints each loss. It holds a second material.
const PROGRAM: &str = r#"
#include "other.h"
#include "model.h"
#include "model.h"
#include <stdio.h>
int main(void) {
    float seconds[200] = {0}, slews[200] = {0}, celsius, bias;
    int count, i;
    while (scanf("%d %f %f", &count, &celsius, &bias) == 3) {
        for (i = 0; i < count; i++) if (scanf("%f %f", &seconds[i], &slews[i]) != 2) return 1;
        printf("%.9g\n", (double)LOSS(seconds, slews, count, celsius, bias));
    }
    return !isnan(LOSS(NULL, slews, 2, 25.0f, 0.0f)) || !isnan(LOSS(seconds, slews, -1, 25.0f, 0.0f));
}
"#;

#[derive(Clone, Debug)]
struct Case {
    /// Their volts are T/s.
    segments: Vec<Segment>,
    temperature_c: f32,
    bias_a_per_m: f32,
}

impl Case {
    /// Converters' shapes, ringing and random walks, in and around the valid range, with some imbalance.
    fn random(random: &mut Rng) -> Self {
        let share = |random: &mut Rng| by_ratio(random, Interval::new(0.02, 1.0));
        let mut lines: Vec<(f32, f32)> = match random.u8(..6) {
            0 => vec![(share(random), 1.0), (share(random), -1.0)],
            1 => [1.0, 0.0, -1.0, 0.0].map(|change| (share(random), change)).into(),
            2 => [1.0, -1.0, 1.0, -1.0, 0.0].map(|change| (share(random), change)).into(),
            3 => {
                let (decay, count) = (evenly(random, Interval::new(-0.97, -0.5)), random.i32(1..20) * 2);
                let tips =
                    [1.0, 0.0].into_iter().chain((0..count).map(|turn| 0.4 * decay.powi(turn))).chain([0.0, 1.0]);
                tips.collect::<Vec<f32>>().windows(2).map(|tips| (share(random), tips[1] - tips[0])).collect()
            }
            4 => [1.0, -0.02 * share(random), 0.0, -1.0].map(|change| (share(random), change)).into(),
            _ => (0..random.usize(3..60)).map(|_| (share(random), random.f32() - 0.5)).collect(),
        };
        let net: f32 = lines.iter().map(|line| line.1).sum();
        lines[0].1 -= net + if random.bool() { 0.0 } else { 0.14 * (random.f32() - 0.5) };
        let first = random.usize(..lines.len());
        lines.rotate_left(first);
        let seconds = 1.0 / by_ratio(random, Interval::new(8e3, 3e6)) / lines.iter().map(|line| line.0).sum::<f32>();
        let tesla = by_ratio(random, Interval::new(1e-4, 1.0)) * if random.bool() { 1.0 } else { -1.0 };
        let segment = |&(time, change): &(f32, f32)| Segment::new(time * seconds, change * tesla / (time * seconds));
        Self {
            segments: lines.iter().map(segment).collect(),
            temperature_c: evenly(random, Interval::new(-45.0, 145.0)),
            bias_a_per_m: if random.bool() { 0.0 } else { evenly(random, Interval::new(-120.0, 120.0)) },
        }
    }

    fn odd() -> Vec<Self> {
        let case = |lines: &[(f32, f32)], temperature_c, bias_a_per_m| Self {
            segments: lines.iter().map(|&(seconds, slew)| Segment::new(seconds, slew)).collect(),
            temperature_c,
            bias_a_per_m,
        };
        let mut cases = vec![case(&[], 25.0, 0.0), case(&[(1e-5, 1e4)], 25.0, 0.0)];
        for odd in [0.0, -1e-6, 1e-30, 1e-12, 2.0, 298.15, 1e30, f32::MAX, f32::INFINITY, f32::NAN] {
            let square = [(5e-6, 4e4), (5e-6, -4e4)];
            cases.extend([case(&square, odd, 0.0), case(&square, 25.0, odd)]);
            cases.push(case(&[(5e-6, odd), (5e-6, -odd)], 25.0, 0.0));
            cases.push(case(&[square[0], (odd, 0.0), square[1]], 25.0, 0.0));
            cases.push(case(&[square[0], (0.0, odd), square[1]], 25.0, 0.0));
        }
        cases
    }

    fn expected(&self, model: &OwnedModel) -> f32 {
        let answer = Winding::new(64.0, 1.0 / 64.0).unwrap().segments(&self.segments).and_then(|flux| {
            let point = OperatingPoint::new(flux.frequency_hz(), self.temperature_c).with_bias(self.bias_a_per_m);
            model.compact().unwrap().predict(&flux, point, Options::COMPACT)
        });
        match answer {
            Ok(prediction) => prediction.loss_w_per_m3,
            Err(Error::Flat) => 0.0,
            Err(_) => f32::NAN,
        }
    }

    fn line(&self) -> String {
        let pairs: String =
            self.segments.iter().map(|step| format!(" {:e} {:e}", step.duration_s, step.volts)).collect();
        format!("{} {:e} {:e}{pairs}\n", self.segments.len(), self.temperature_c, self.bias_a_per_m)
    }
}

/// Compiles a model's header for the host and the Cortex-M4F, and returns its largest error.
fn check(model: &OwnedModel, symbol: &str, seed: u64) -> f32 {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let mut random = Rng::with_seed(seed);
    let cases: Vec<Case> = (0..CASES).map(|_| Case::random(&mut random)).chain(Case::odd()).collect();
    write("model.h", &c99::header(model, None).unwrap());
    write("other.h", &c99::header(&calibrated("other"), None).unwrap());
    write("main.c", PROGRAM);
    write("cases", &cases.iter().map(Case::line).collect::<String>());
    let arm = std::env::var("CAHR_ARM_GCC").expect("CAHR_ARM_GCC is the command that compiles for the Cortex-M4F");
    // The code is the same for every material, so one is enough to run under the sanitisers.
    let host = if seed == 0 { "cc -O2 -fsanitize=address,undefined -fno-sanitize-recover" } else { "cc" };
    for command in
        [format!("{host} main.c -o main -lm"), format!("{arm} -O{} -c main.c", if seed == 0 { 2 } else { 0 })]
    {
        let words: Vec<&str> = command.split(' ').chain(STRICT.split(' ')).collect();
        output(
            Command::new(words[0]).args(&words[1..]).arg(format!("-DLOSS={symbol}_loss_w_per_m3")).current_dir(&folder),
        );
    }
    let printed =
        output(Command::new(folder.path().join("main")).stdin(File::open(folder.path().join("cases")).unwrap()));
    let losses: Vec<f32> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(losses.len(), cases.len());
    let answered = losses.iter().filter(|loss| **loss > 0.0).count();
    assert!(answered > CASES / 4 && answered < CASES, "{symbol} answers {answered}");
    cases.iter().zip(losses).fold(0.0, |largest: f32, (case, loss)| {
        let expected = case.expected(model);
        let agrees = (loss - expected).abs() <= TOLERANCE * expected || (loss.is_nan() && expected.is_nan());
        assert!(agrees, "{symbol} gives {loss}, not {expected}, for {case:?}");
        largest.max((loss / expected - 1.0).abs())
    })
}

#[test]
#[ignore = "needs C compilers"]
fn every_header_compiles_and_follows_the_compact_path() {
    let named = built_in().map(|model| (format!("cahr_{}", model.info().name.to_lowercase()), model));
    let models: Vec<_> = [("cahr_int_end".to_owned(), calibrated(HOSTILE_NAME))].into_iter().chain(named).collect();
    let errors = models.par_iter().enumerate().map(|(seed, (symbol, model))| check(model, symbol, seed as u64));
    println!("C99: {} models, largest error {:.4} %", models.len(), 100.0 * errors.reduce(|| 0.0, f32::max));
}

#[test]
fn two_models_of_one_name_do_not_share_an_include_guard() {
    let guards = [cahr_model::store::built_in("N87").unwrap(), calibrated("N87")].map(|model| {
        c99::header(&model, None).unwrap().lines().find(|line| line.starts_with("#ifndef")).unwrap().to_owned()
    });
    assert_ne!(guards[0], guards[1]);
}
