//! Every built-in model answers hot, cold, slow, fast and under bias, and says how far to trust it.

use crate::{Owned, PATHS, anywhere, built_in, largest_jump, material};
use cahr_core::range::Interval;
use cahr_core::{Corners, Error, Evidence, OperatingPoint, Options, Origin, Path, Prediction, Quantity, Reason};
use cahr_core::{Shape, Waveform, Workspace};
use cahr_tests::converters::{self, scaled};
use cahr_tests::synthetic::{self, log_uniform, render, uniform};
use fastrand::Rng;

/// Beyond the valid range, a higher temperature is taken to be in kelvin.
const HOTTEST_C: f32 = 230.0;

fn predict(model: &Owned, waveform: &impl Waveform, point: OperatingPoint, path: Path) -> Result<Prediction, Error> {
    model.predict(&mut Workspace::new(), waveform, point, Options { path, ..Options::default() })
}

fn sine(model: &Owned, [frequency_hz, peak_t, temperature_c]: [f32; 3], path: Path) -> Prediction {
    let found = predict(model, &Shape::Sine { peak_t }, OperatingPoint::new(frequency_hz, temperature_c), path);
    found.unwrap_or_else(|error| panic!("{}: {error}", model.info().name))
}

fn saturation_t(model: &Owned, temperature_c: f32) -> f32 {
    model.compact().unwrap().magnetisation(temperature_c).saturation_t
}

fn fit_width(found: &Prediction) -> f32 {
    (found.fit_high_w_per_m3 / found.fit_low_w_per_m3).ln()
}

/// The frequency, peak and temperature in the middle of the measurements.
fn middle(model: &Owned) -> [f32; 3] {
    let (measured, between) = (model.info().measured, |span: Interval| (span.min * span.max).sqrt());
    [
        between(measured.frequency_hz),
        between(measured.peak_flux_t),
        (measured.temperature_c.min + measured.temperature_c.max) / 2.0,
    ]
}

#[test]
fn every_power_ferrite_answers_from_cold_to_hot_and_from_10_khz() {
    for model in built_in() {
        let (range, name) = (model.info().range, model.info().name.as_str());
        let hottest_c = if ["3E6", "N30", "T37"].contains(&name) { range.temperature_c.max } else { 140.0 };
        assert!(hottest_c + 15.0 < model.compact().unwrap().curie_c(), "{name}");
        for (frequency_hz, temperature_c) in
            [10e3, range.frequency_hz.max].into_iter().flat_map(|f| [(f, -40.0), (f, hottest_c)])
        {
            for (peak_t, path) in
                [1e-5, 0.95 * saturation_t(&model, temperature_c)].into_iter().flat_map(|b| PATHS.map(|path| (b, path)))
            {
                let found = sine(&model, [frequency_hz, peak_t, temperature_c], path);
                let [loss, low, high, fit_low, fit_high] = found.losses();
                assert!(0.0 < low && [low, fit_low, loss, fit_high, high, f32::MAX].is_sorted(), "{name}: {found:?}");
                assert_eq!(found.evidence(), Evidence::Estimated, "{name}");
            }
        }
    }
}

/// Steps a quantity by 2 % at random shapes and points, a third of them under bias, out to far beyond the valid range.
fn assert_rising(step: [f32; 2]) {
    let (workspace, rng, families) =
        (&mut Workspace::new(), &mut Rng::with_seed(1), converters::all().collect::<Vec<_>>());
    let shapes: Vec<_> = families.iter().flat_map(|(name, draw)| [(); 4].map(|()| (*name, draw(rng)))).collect();
    let (mut falls, mut trials) = (Vec::new(), 0);
    for model in built_in().iter().flat_map(|model| [model; 500]) {
        let (range, compact) = (model.info().range, model.compact().unwrap());
        let temperature_c =
            uniform(rng, -60.0, (range.temperature_c.max + 30.0).min(compact.curie_c() - 1.0).min(HOTTEST_C));
        let frequency_hz = log_uniform(rng, Interval::new(3e3, 3.0 * range.frequency_hz.max));
        let curve = compact.magnetisation(temperature_c);
        let dc_t = if rng.u32(..3) == 0 { uniform(rng, 0.0, 0.9) * curve.saturation_t } else { 0.0 };
        let peak_t = log_uniform(rng, Interval::new(0.002, 0.97)) * (curve.saturation_t - dc_t);
        let (seed, converter) = (rng.u64(..), (rng.u32(..4) == 0).then(|| &shapes[rng.usize(..shapes.len())]));
        for path in PATHS {
            let [before, after] = [[1.0; 2], step].map(|[faster, larger]| {
                let point =
                    OperatingPoint::new(frequency_hz * faster, temperature_c).with_bias(curve.field_a_per_m(dc_t));
                match converter {
                    Some((_, outline)) => model.predict(
                        workspace,
                        &Corners(&scaled(outline, peak_t * larger / 2.0)),
                        point,
                        anywhere(path),
                    ),
                    None => model.predict(
                        workspace,
                        &synthetic::shape(&mut Rng::with_seed(seed), peak_t * larger),
                        point,
                        anywhere(path),
                    ),
                }
                .unwrap()
            });
            if after.loss_w_per_m3 <= before.loss_w_per_m3 {
                let shape = converter
                    .map_or(format!("{:.2?}", synthetic::shape(&mut Rng::with_seed(seed), 1.0)), |shape| {
                        shape.0.into()
                    });
                let at =
                    format!("{:.4} T, {frequency_hz:.0} Hz, {temperature_c:.0} °C, DC {dc_t:.3} T", before.peak_flux_t);
                falls.push((
                    after.loss_w_per_m3 / before.loss_w_per_m3,
                    format!("{} {path:?}, {shape}, {at}", model.info().name),
                ));
            }
            trials += 1;
        }
    }
    falls.sort_by(|a, b| a.0.total_cmp(&b.0));
    println!("the loss falls in {} of {trials} steps", falls.len());
    falls.iter().take(20).for_each(|(ratio, input)| println!("{ratio:.4} at {input}"));
    // Training searches for falls, but cannot rule out a slight one in a corner. Each counts once for each path.
    assert!(falls.len() <= PATHS.len() && falls.iter().all(|fall| fall.0 > 0.995));
}

#[test]
fn the_loss_rises_with_the_frequency_far_beyond_the_range() {
    assert_rising([1.02, 1.0]);
}

#[test]
fn the_loss_rises_with_the_peak_far_beyond_the_range() {
    assert_rising([1.0, 1.02]);
}

#[test]
fn the_loss_and_its_bands_have_no_jump_at_the_edge_of_the_measurements() {
    let mut worst = (0.0, String::new());
    for (model, path) in built_in().iter().flat_map(|model| [Path::Fast, Path::Compact].map(|path| (model, path))) {
        let ([frequency_hz, peak_t, temperature_c], range) = (middle(model), model.info().range);
        let grow = |from: f32, to: f32, share: f32| (from * (to / from).powf(share)).min(to);
        let sweeps: [&dyn Fn(f32) -> [f32; 3]; 3] = [
            &|share| [grow(10e3, range.frequency_hz.max, share), peak_t, temperature_c],
            &|share| [frequency_hz, grow(0.001, 0.9 * saturation_t(model, temperature_c), share), temperature_c],
            &|share| [frequency_hz, peak_t.min(0.1), range.temperature_c.nearest(180.0 * share - 40.0)],
        ];
        for ((axis, sweep), end) in sweeps.iter().enumerate().flat_map(|sweep| [(sweep, 0), (sweep, 4)]) {
            let jump = largest_jump(0.005, |share| Some(sine(model, sweep(share), path).losses()[end])).unwrap();
            if jump > worst.0 {
                worst = (jump, format!("{} {path:?}, axis {axis}", model.info().name));
            }
        }
    }
    assert!(worst.0 <= 0.005, "{worst:?}");
}

#[test]
fn beyond_the_measurements_an_answer_is_estimated_and_its_bands_grow() {
    for (model, path) in built_in().iter().flat_map(|model| PATHS.map(|path| (model, path))) {
        let (info, middle) = (model.info(), middle(model));
        let (measured, is_datasheet) = (info.measured, info.origin == Origin::Datasheet);
        assert_eq!(sine(model, middle, path).estimated_because.contains(Reason::Material), is_datasheet);
        for (axis, edge, far, reason) in [
            (0, measured.frequency_hz.min, 10e3, Reason::Frequency),
            (0, measured.frequency_hz.max, info.range.frequency_hz.max, Reason::Frequency),
            (1, measured.peak_flux_t.min, 0.0005, Reason::PeakFlux),
            (2, measured.temperature_c.min, -40.0, Reason::Temperature),
            (2, measured.temperature_c.max, info.range.temperature_c.max, Reason::Temperature),
        ] {
            if (far - edge).abs() < 0.1 * edge.abs() {
                continue;
            }
            let found = [0.3, 0.6, 0.99].map(|share| {
                let mut site = middle;
                site[axis] = edge + share * (far - edge);
                sine(model, site, path)
            });
            let context = format!("{} {path:?}, {reason:?} towards {far}: {found:?}", info.name);
            assert!(found.iter().all(|found| found.estimated_because.contains(reason)), "{context}");
            assert!(found.map(|found| fit_width(&found)).is_sorted_by(|a, b| a < b), "{context}");
            assert!(found.map(|found| found.loss_high_w_per_m3 / found.loss_low_w_per_m3).is_sorted(), "{context}");
        }
    }
}

#[test]
fn only_what_was_measured_is_answered_on_request() {
    let (model, workspace, shape) =
        (material("N87"), &mut Workspace::new(), Shape::Triangle { peak_t: 0.1, duty: 0.3 });
    for path in PATHS {
        let strict = Options { path, measured_only: true, extrapolate: false };
        let found = model.predict(workspace, &shape, OperatingPoint::new(100e3, 50.0), strict);
        assert_eq!(found.unwrap().evidence(), Evidence::Measured);
        let refusal = model.predict(workspace, &shape, OperatingPoint::new(100e3, 120.0), strict).unwrap_err();
        let Error::Estimated { because, beyond: Some(beyond) } = refusal else { panic!("{refusal:?}") };
        assert_eq!(
            (because, beyond.quantity, beyond.value),
            (Reason::Temperature.into(), Quantity::Temperature, 120.0)
        );
        let found = model.predict(workspace, &shape, OperatingPoint::new(100e3, 150.0), anywhere(path));
        assert_eq!(found.unwrap().evidence(), Evidence::Extrapolated);
    }
}

#[test]
fn no_flux_is_no_loss() {
    for (model, path) in built_in().iter().flat_map(|model| PATHS.map(|path| (model, path))) {
        let point = OperatingPoint::new(100e3, 25.0);
        assert_eq!(
            predict(model, &Shape::Sine { peak_t: 0.0 }, point.with_bias(5.0), path).unwrap().losses(),
            [0.0; 5]
        );
        assert_eq!(predict(model, &[0.1; 100], point, path).unwrap().losses(), [0.0; 5]);
        let faint = [1e-3, 1e-5, 1e-7, 1e-9].map(|peak_t| sine(model, [100e3, peak_t, 25.0], path).loss_w_per_m3);
        assert!(faint.is_sorted_by(|a, b| *a > 100.0 * b), "{}: {faint:?}", model.info().name);
    }
}

#[test]
fn a_dc_offset_is_the_bias_that_the_curve_gives_at_that_temperature() {
    let rng = &mut Rng::with_seed(2);
    for (model, path) in built_in().iter().flat_map(|model| PATHS.map(|path| (model, path))) {
        let point = OperatingPoint::new(200e3, uniform(rng, -20.0, 95.0));
        let curve = model.compact().unwrap().magnetisation(point.temperature_c);
        let (flux_t, dc_t) = (render(&synthetic::shape(rng, 0.03)), uniform(rng, 0.1, 0.6) * curve.saturation_t);
        let stated = predict(model, &flux_t, point.with_bias(curve.field_a_per_m(dc_t)), path).unwrap();
        for sign in [1.0, -1.0] {
            let offset = predict(model, &flux_t.map(|flux| flux + sign * dc_t), point, path).unwrap();
            assert!((offset.loss_w_per_m3 / stated.loss_w_per_m3 - 1.0).abs() < 0.002, "{stated:?} {offset:?}");
            assert!((sign * offset.bias_a_per_m / stated.bias_a_per_m - 1.0).abs() < 0.002);
            assert!((offset.saturation_margin.unwrap() - (1.0 - (dc_t + 0.03) / curve.saturation_t)).abs() < 0.002);
        }
    }
}

#[test]
fn a_bias_that_was_not_measured_is_estimated_and_widens_the_band() {
    for (model, path) in built_in().iter().flat_map(|model| PATHS.map(|path| (model, path))) {
        let (name, point, shape) = (&model.info().name, OperatingPoint::new(200e3, 50.0), Shape::Sine { peak_t: 0.04 });
        let curve = model.compact().unwrap().magnetisation(50.0);
        let [plain, biased, strong] = [0.0, 0.15, 0.75].map(|share| {
            predict(model, &shape, point.with_bias(curve.field_a_per_m(share * curve.saturation_t)), path).unwrap()
        });
        assert_eq!(biased.estimated_because.contains(Reason::Bias), model.info().bias.is_none(), "{name}");
        // Where the rows under bias scatter no more than the others, a measured bias adds nothing.
        assert!(fit_width(&plain) < fit_width(&biased) + 1e-5 && fit_width(&biased) < fit_width(&strong), "{name}");
        assert!(strong.loss_w_per_m3 > plain.loss_w_per_m3, "{name}: {plain:?} {strong:?}");
    }
}

/// A rig sets the field, which takes a cold ferrite less near to saturation than a hot one.
#[test]
fn a_bias_beyond_the_measured_field_is_estimated_and_stays_plausible_when_cold() {
    for model in built_in() {
        let Some(measured) = model.info().bias else { continue };
        let ([frequency_hz, ..], name) = (middle(&model), &model.info().name);
        let curve = model.compact().unwrap().magnetisation(25.0);
        let under = |bias_a_per_m| {
            let point = OperatingPoint::new(frequency_hz, 25.0).with_bias(bias_a_per_m);
            predict(&model, &Shape::Sine { peak_t: 0.04 }, point, Path::Compact).unwrap()
        };
        assert!(under(1.3 * measured.max_a_per_m).estimated_because.contains(Reason::Bias), "{name}");
        let factor = under(curve.field_a_per_m(0.65 * curve.saturation_t)).loss_w_per_m3 / under(0.0).loss_w_per_m3;
        println!("{name}: {factor:.1}");
        assert!((1.0..12.0).contains(&factor), "{name}: {factor}");
    }
}

#[test]
fn saturation_and_the_curie_point_are_refused_even_when_extrapolating() {
    let workspace = &mut Workspace::new();
    for (model, path) in built_in().iter().flat_map(|model| PATHS.map(|path| (model, path))) {
        let (compact, point) = (model.compact().unwrap(), OperatingPoint::new(100e3, 90.0));
        let curve = compact.magnetisation(90.0);
        assert!(curve.saturation_t < saturation_t(model, 25.0));
        for (share, is_saturated) in [(0.99, false), (1.01, true)] {
            let reach_t = share * curve.saturation_t;
            let biased = point.with_bias(curve.field_a_per_m(reach_t - 0.02));
            for found in [
                model.predict(workspace, &Shape::Sine { peak_t: reach_t }, point, anywhere(path)),
                model.predict(workspace, &Shape::Sine { peak_t: 0.02 }, biased, anywhere(path)),
                model.predict(workspace, &Corners(&[(0.0, 0.0), (0.4, -reach_t), (0.8, 0.0)]), point, anywhere(path)),
            ] {
                assert_eq!(matches!(found, Err(Error::Saturated(_))), is_saturated, "{found:?}");
                assert!(is_saturated || (found.unwrap().saturation_margin.unwrap() - 0.01).abs() < 1e-3);
            }
        }
        let too_hot = OperatingPoint::new(100e3, compact.curie_c());
        let refusal = model.predict(workspace, &Shape::Sine { peak_t: 0.005 }, too_hot, anywhere(path)).unwrap_err();
        assert!(
            refusal.to_string().contains("Curie") || compact.curie_c() > HOTTEST_C,
            "{}: {refusal}",
            model.info().name
        );
    }
}

#[test]
fn points_that_once_went_wrong_follow_the_makers() {
    let (n87, c95) = (material("N87"), material("3C95"));
    for path in PATHS {
        let slow =
            [10e3, 20e3, 35e3, 50e3].map(|frequency_hz| sine(&c95, [frequency_hz, 0.05, 60.0], path).loss_w_per_m3);
        let hot =
            [100.0, 120.0, 140.0].map(|temperature_c| sine(&n87, [100e3, 0.1, temperature_c], path).loss_w_per_m3);
        println!("{path:?}: 3C95 from 10 to 50 kHz {slow:.0?}, N87 from 100 to 140 °C {hot:.0?}");
        assert!(slow.is_sorted_by(|a, b| a < b) && hot.is_sorted_by(|a, b| a < b));
        let forward = Corners(&[(0.0, 0.0), (0.4, 0.5), (0.8, 0.0)]);
        assert!(matches!(predict(&n87, &forward, OperatingPoint::new(100e3, 90.0), path), Err(Error::Saturated(_))));
    }
}
