//! Every built-in model gives a sane loss and a clean loop for any shape, on every path. No trained value is pinned.

use crate::{NETWORK_PATHS, Owned, PATHS, built_in, material, predict_with_field, quantile};
use cahr_core::range::Interval;
use cahr_core::{Corners, OperatingPoint, Options, Path, Reason, SAMPLES, Shape, Waveform, Workspace};
use cahr_tests::converters::{self, Outline, centred, curve, mirrored, mirrored_curve, ring, scaled, through};
use cahr_tests::estimate::Estimate;
use cahr_tests::synthetic::{self, log_uniform, render, uniform};
use fastrand::Rng;
use std::f32::consts::TAU;

/// Of the ratios to the physical estimate, 99 % lie in the first and all in the second.
const NEAR: Interval = Interval::new(0.7, 1.4);
const SANE: Interval = Interval::new(0.5, 2.0);

/// A peak and a point at which a sine was measured. No shape with that peak saturates.
fn operating_point(rng: &mut Rng, model: &Owned) -> (f32, OperatingPoint) {
    let (peak_t, point) = synthetic::in_measured_range(rng, model.info(), |_, peak_t| Shape::Sine { peak_t });
    let saturation_t = model.compact().unwrap().magnetisation(point.temperature_c).saturation_t;
    (peak_t.peak_t().unwrap().min(0.45 * saturation_t), point)
}

/// Slows `point` until the estimate needs no triangle beyond the model's range. It would say nothing there.
fn within_reach(point: OperatingPoint, estimate: &Estimate, model: &Owned) -> OperatingPoint {
    let range = model.info().range.frequency_hz;
    OperatingPoint { frequency_hz: range.nearest(point.frequency_hz.min(range.max / estimate.pace())), ..point }
}

/// The loss on each path from corners, and then on each from samples. A refusal is NaN.
fn losses(model: &Owned, workspace: &mut Workspace, outline: &[(f32, f32)], point: OperatingPoint) -> [f32; 6] {
    let samples = render(&Corners(outline));
    std::array::from_fn(|index| {
        let waveform: &dyn Waveform = if index < 3 { &Corners(outline) } else { &samples };
        let found = model.predict(workspace, waveform, point, Options { path: PATHS[index % 3], ..Options::default() });
        found.map_or(f32::NAN, |found| found.loss_w_per_m3)
    })
}

fn describe(model: &Owned, way: usize, peak_t: f32, point: OperatingPoint) -> String {
    let (OperatingPoint { frequency_hz, temperature_c, .. }, form) = (point, ["corners", "samples"][way / 3]);
    format!(
        "{} {:?} {form}, {peak_t:.4} T, {frequency_hz:.0} Hz, {temperature_c:.0} °C",
        model.info().name,
        PATHS[way % 3]
    )
}

#[test]
fn converter_shapes_are_answered_and_near_a_physical_estimate() {
    let (models, workspace, rng) = (built_in(), &mut Workspace::new(), &mut Rng::with_seed(1));
    let (mut ratios, mut asked) = ([const { Vec::new() }; 6], 0);
    println!("{:26} answered  near  least  median  most", "family");
    for (name, draw) in converters::all() {
        let (mut found, before) = (Vec::new(), asked);
        for _ in 0..10 {
            let outline = draw(rng);
            let estimate = Estimate::new(&outline);
            for model in &models {
                let (peak_t, point) = operating_point(rng, model);
                let point = within_reach(point, &estimate, model);
                let expected = estimate.loss_w_per_m3(model.compact().unwrap(), peak_t, point);
                assert!(expected > 0.0, "{name}: {}", describe(model, 2, peak_t, point));
                let losses = losses(model, workspace, &scaled(&outline, peak_t), point).into_iter().enumerate();
                for (way, loss) in losses.filter(|(_, loss)| !loss.is_nan()) {
                    ratios[way].push(loss / expected);
                    found.push((loss / expected, (model, way, peak_t, point)));
                }
                asked += 1;
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [least, median, most] = [0, found.len() / 2, found.len() - 1].map(|index| found[index]);
        let answered = 100.0 * found.len() as f32 / (6 * (asked - before)) as f32;
        let near = 100.0 * found.iter().filter(|case| NEAR.contains(case.0)).count() as f32 / found.len() as f32;
        println!("{name:26} {answered:6.1} % {near:5.1} % {:5.2} {:6.2} {:6.2}", least.0, median.0, most.0);
        for (ratio, (model, way, peak_t, point)) in [least, most].into_iter().filter(|case| !SANE.contains(case.0)) {
            println!("    {ratio:.2} at {}", describe(model, way, peak_t, point));
        }
    }
    let figures = ratios.map(|ratios| {
        let share =
            |span: Interval| ratios.iter().filter(|&&ratio| span.contains(ratio)).count() as f32 / ratios.len() as f32;
        [ratios.len() as f32 / asked as f32, share(NEAR), share(SANE)]
    });
    println!("answered, near and sane, on each path from corners and from samples: {figures:.4?}");
    assert!(figures.iter().all(|&[answered, near, sane]| answered >= 0.97 && near >= 0.99 && sane == 1.0));
}

/// Climbs from random corners towards the largest ratio to the estimate, or the smallest.
#[test]
fn a_search_finds_no_accepted_input_on_which_the_loss_collapses() {
    /// The lines' durations before they are scaled to a period. The shortest can be a quarter of a per cent of it.
    const DURATION: Interval = Interval::new(0.02, 1.0);
    let (workspace, rng, mut found) = (&mut Workspace::new(), &mut Rng::with_seed(2), Vec::new());
    for (model, sign) in built_in().iter().flat_map(|model| [(model, 1.0), (model, -1.0)]) {
        let mut steps: Vec<_> =
            (0..rng.usize(3..9)).map(|_| (log_uniform(rng, DURATION), uniform(rng, -1.0, 1.0))).collect();
        let (mut site, mut worst) = (operating_point(rng, model), (f32::MIN, String::new()));
        for _ in 0..120 {
            let (mut trial, (peak_t, point)) =
                (steps.clone(), if rng.u32(..5) == 0 { operating_point(rng, model) } else { site });
            let step = &mut trial[rng.usize(..steps.len())];
            *step = (DURATION.nearest(step.0 * uniform(rng, -1.0, 1.0).exp()), step.1 + uniform(rng, -0.3, 0.3));
            let outline = through(&trial);
            let estimate = Estimate::new(&outline);
            let point = within_reach(point, &estimate, model);
            let expected = estimate.loss_w_per_m3(model.compact().unwrap(), peak_t, point);
            for (way, loss) in losses(model, workspace, &scaled(&outline, peak_t), point).into_iter().enumerate() {
                if sign * (loss / expected).ln() > worst.0 {
                    worst = (
                        sign * (loss / expected).ln(),
                        format!("{}: {outline:.3?}", describe(model, way, peak_t, point)),
                    );
                    (steps, site) = (trial.clone(), (peak_t, point));
                }
            }
        }
        found.push(((sign * worst.0).exp(), worst.1));
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    found[..3].iter().chain(&found[found.len() - 3..]).for_each(|(ratio, input)| println!("{ratio:.2} at {input}"));
    assert!(found.iter().all(|case| SANE.contains(case.0)));
}

/// Such an edge moves the flux by up to its whole swing, alone or in a minor loop, and falls anywhere between two samples.
#[test]
fn samples_of_an_edge_that_they_barely_resolve_have_a_fit_band_that_covers_its_loss() {
    let (workspace, rng, mut ratios, mut covered) = (&mut Workspace::new(), &mut Rng::with_seed(8), Vec::new(), 0);
    for model in built_in().iter().flat_map(|model| [model; 20]) {
        let (edge, start, low) = (
            log_uniform(rng, Interval::new(1.0, 8.0)) / SAMPLES as f32,
            uniform(rng, 0.1, 0.3),
            uniform(rng, -1.0, 0.0),
        );
        let mut outline = vec![(0.0, -1.0), (start, low), (start + edge, uniform(rng, 0.5, 1.0)), (0.7, 1.0)];
        outline.splice(3..3, rng.bool().then_some((0.5, -0.8)));
        let (outline, point) = (scaled(&centred(&outline), 0.03), OperatingPoint::new(20e3, 50.0));
        let Ok(exact) = model.predict(workspace, &Corners(&outline), point, Options::COMPACT) else { continue };
        for path in PATHS {
            let options = Options { path, ..Options::default() };
            let found = model.predict(workspace, &render(&Corners(&outline)), point, options).unwrap();
            ratios.push(found.loss_w_per_m3 / exact.loss_w_per_m3);
            covered += usize::from((found.fit_low_w_per_m3..found.fit_high_w_per_m3).contains(&exact.loss_w_per_m3));
        }
    }
    let [least, median, most] = [0.0, 0.5, 1.0].map(|share| quantile(&mut ratios, share));
    println!("{covered} of {} are covered, at {least:.2} to {most:.2} of the corners' loss", ratios.len());
    assert!(ratios.len() > 1500 && 100 * covered >= 95 * ratios.len() && median > 0.8, "{median}");
}

/// A textbook shape, and the same with ringing after its tips or with ripple, at the same or a larger swing.
fn clean_and_disturbed(rng: &mut Rng) -> (String, [Outline; 2]) {
    let shape = synthetic::shape(rng, 1.0);
    let (clean, phase) = (render(&shape), uniform(rng, 0.0, TAU));
    let (size, cycles) =
        (log_uniform(rng, Interval::new(0.005, 0.3)), log_uniform(rng, Interval::new(4.0, 50.0)).round());
    let decay = if rng.bool() { 0.0 } else { log_uniform(rng, Interval::new(5.0, 40.0)) };
    let top = (0..SAMPLES).max_by(|&a, &b| clean[a].total_cmp(&clean[b])).unwrap();
    let added = |n: usize| {
        let since = |start: usize| ((n + SAMPLES - start) % SAMPLES) as f32 / SAMPLES as f32;
        let wave =
            |time: f32| (-decay * time).exp() * (TAU * cycles * time + if decay > 0.0 { 0.0 } else { phase }).sin();
        size * phase.cos().signum() * if decay > 0.0 { wave(since(top)) - wave(since(0)) } else { wave(since(0)) }
    };
    let outline =
        |flux: &dyn Fn(usize) -> f32| (0..SAMPLES).map(|n| (n as f32 / SAMPLES as f32, flux(n))).collect::<Outline>();
    let disturbed = outline(&|n| clean[n] + added(n));
    let larger = if rng.bool() { 1.0 } else { Corners(&disturbed).peak_t().unwrap().max(1.0) };
    let name = format!("{shape:.2?} with {size:.3} at {cycles} cycles, decay {decay:.0}");
    (name, [centred(&outline(&|n| clean[n])), scaled(&centred(&disturbed), larger)])
}

#[test]
fn ringing_and_ripple_hardly_ever_lower_the_loss() {
    let (workspace, rng, mut ratios) = (&mut Workspace::new(), &mut Rng::with_seed(3), [const { Vec::new() }; 6]);
    let (mut worst, mut asked) = ((1.0, String::new()), 0);
    for model in built_in().iter().flat_map(|model| [model; 60]) {
        let ((name, pair), (peak_t, point)) = (clean_and_disturbed(rng), operating_point(rng, model));
        let [clean, disturbed] = pair.map(|outline| losses(model, workspace, &scaled(&outline, peak_t), point));
        for (way, ratio) in (0..6).map(|way| (way, disturbed[way] / clean[way])).filter(|(_, ratio)| !ratio.is_nan()) {
            ratios[way].push(ratio);
            if ratio < worst.0 {
                worst = (ratio, format!("{}: {name}", describe(model, way, peak_t, point)));
            }
        }
        asked += 1;
    }
    assert!(ratios.iter().all(|ratios| ratios.len() * 100 >= asked * 97));
    let lowered =
        ratios.map(|ratios| 100.0 * ratios.iter().filter(|&&ratio| ratio < 0.95).count() as f32 / ratios.len() as f32);
    println!("lowered by over 5 %, in % of cases: {lowered:.2?}; at worst to {:.3}, at {}", worst.0, worst.1);
    assert!(lowered.iter().all(|&share| share <= 1.0) && worst.0 >= 0.85);
}

/// The shapes on which the network alone once collapsed, each against a plain one of the same or a smaller swing.
#[test]
fn shapes_that_once_collapsed_lose_as_they_should() {
    let triangle = mirrored(&[(1.0, 1.0)]);
    // Commutation puts a fifth of the swing into a spike, which the estimate puts at about four times the triangle.
    let llc = mirrored_curve(|time| (1.5 * time - 0.5).cos().max(10.0 - 450.0 * (time - 0.02).abs()));
    let spiked = mirrored(&[(0.139, 720.0), (4.861, 80.0)]);
    let ringing = mirrored_curve(|time| 1.0 + 2.0 * ring(time, 8.0, 4.0));
    let ripple = curve(|time| (TAU * time).cos() + 1.6 * (TAU * 32.0 * time).cos());
    let sine = curve(|time| (TAU * time).cos());
    let staircase = mirrored(&[(1.0, 1.0), (1.0, 0.0)].repeat(8));
    let flyback = curve(|time| if time < 0.15 { 1.0 } else { -0.5 * ring((time - 0.45).max(0.0), 9.0, 2.0) });
    let above = Interval::new(1.0, 10.0);
    let mut failures = Vec::new();
    for (name, outline, plain, peak_t, frequency_hz, temperature_c, expected) in [
        ("77", llc, &triangle, 0.019, 250e3, 90.0, Interval::new(2.0, 5.0)),
        ("N87", spiked, &triangle, 0.05, 100e3, 90.0, above),
        ("N87", ringing, &triangle, 0.1, 100e3, 90.0, above),
        ("N49", ripple, &sine, 0.1, 100e3, 80.0, above),
        ("N87", staircase, &triangle, 0.1, 100e3, 60.0, above),
        ("3C95", flyback, &converters::integrate(&[(0.15, 1.0), (0.3, -0.5), (0.55, 0.0)]), 0.08, 65e3, 90.0, above),
    ] {
        let (model, point) = (material(name), OperatingPoint::new(frequency_hz, temperature_c));
        let [found, plain] =
            [&outline, plain].map(|outline| losses(&model, &mut Workspace::new(), &scaled(outline, peak_t), point));
        let ratios: [f32; 6] = std::array::from_fn(|way| found[way] / plain[way]);
        println!("{name}: {ratios:.2?}");
        failures.extend(ratios.iter().any(|&ratio| !expected.contains(ratio)).then_some(name));
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn a_brief_spike_is_near_the_estimate_and_has_a_wide_fit_band() {
    let (model, point) = (material("77"), OperatingPoint::new(250e3, 90.0));
    let (compact, spiked) = (model.compact().unwrap(), mirrored(&[(0.03, 8.0), (0.97, 1.0)]));
    let found = compact.predict(&Corners(&scaled(&spiked, 0.019)), point, Options::COMPACT).unwrap();
    let ratio = found.loss_w_per_m3 / Estimate::new(&spiked).loss_w_per_m3(compact, 0.019, point);
    println!("{ratio:.2} times the estimate");
    assert!(NEAR.contains(ratio) && found.fit_high_w_per_m3 > 1.2 * found.loss_w_per_m3, "{found:?}");
}

#[test]
fn repeated_periods_lose_what_one_does_at_their_own_frequency() {
    let (workspace, rng, mut changes) = (&mut Workspace::new(), &mut Rng::with_seed(4), Vec::new());
    for model in built_in().iter().flat_map(|model| [model; 10]) {
        let ((peak_t, point), periods, duty) = (operating_point(rng, model), rng.usize(2..5), uniform(rng, 0.2, 0.8));
        let [one, many] = [1, periods].map(|periods| {
            let outline = scaled(&through(&[(duty, -1.0), (1.0 - duty, 1.0)].repeat(periods)), peak_t);
            losses(
                model,
                workspace,
                &outline,
                OperatingPoint { frequency_hz: point.frequency_hz / periods as f32, ..point },
            )
        });
        changes.extend((0..6).map(|way| (many[way] / one[way]).ln().abs()).filter(|change| !change.is_nan()));
    }
    let [typical, worst] = [0.95, 1.0].map(|share| quantile(&mut changes, share));
    println!("change in ln P: p95 {typical:.3}, worst {worst:.3}");
    assert!(typical < 0.1 && worst < NEAR.max.ln());
}

/// Cycles of one swing close together, and a pause at a tip is a speck of a rise or a fall, so rounding orders them.
#[test]
fn rounding_does_not_decide_how_equal_cycles_are_split() {
    let (model, point, rng) = (material("N87"), OperatingPoint::new(50e3, 50.0), &mut Rng::with_seed(7));
    let loss = |steps: &[(f32, f32)]| {
        let found = model.compact().unwrap().predict(&Corners(&scaled(&through(steps), 0.05)), point, Options::COMPACT);
        found.unwrap().loss_w_per_m3
    };
    let mut worst = 0.0_f32;
    for _ in 0..5000 {
        let mut steps = Vec::new();
        for tip in [1.0, -1.0].repeat(rng.usize(2..9)) {
            steps.extend((0..rng.usize(1..4)).map(|_| (uniform(rng, 0.3, 1.0), tip)));
        }
        let start = rng.usize(..steps.len());
        steps.rotate_left(start);
        let rounded: Vec<_> = steps.iter().map(|&(time, tip)| (time, tip + uniform(rng, -3e-7, 3e-7))).collect();
        worst = worst.max((loss(&rounded) / loss(&steps)).ln().abs());
    }
    println!("the largest change in ln P is {worst:.3}");
    // A pause between two equal cycles may go to either.
    assert!(worst < 0.2);
}

#[test]
fn a_shape_unlike_the_measured_ones_is_estimated_and_has_a_wider_fit_band() {
    let (model, point, workspace) = (material("N87"), OperatingPoint::new(100e3, 50.0), &mut Workspace::new());
    let notched = through(&[(0.2, -1.0), (0.1, 0.4), (0.2, -0.4), (0.5, 1.0)]);
    for (strange, path) in
        [mirrored(&[(0.03, 9.0), (0.97, 0.3)]), notched].iter().flat_map(|shape| PATHS.map(|path| (shape, path)))
    {
        let [plain, strange] = [&mirrored(&[(1.0, 1.0)]), strange].map(|outline| {
            predict_with_field(&model, workspace, &Corners(&scaled(outline, 0.1)), point, path).unwrap().0
        });
        assert!(plain.estimated_because.is_empty() && strange.estimated_because.contains(Reason::Shape));
        assert!(strange.fit_high_w_per_m3 / strange.loss_w_per_m3 > plain.fit_high_w_per_m3 / plain.loss_w_per_m3);
    }
}

#[test]
fn the_loop_encloses_the_loss_for_any_shape_point_and_bias() {
    let (workspace, rng, mut worst) = (&mut Workspace::new(), &mut Rng::with_seed(5), 0.0_f64);
    for (model, (name, draw)) in
        built_in().iter().flat_map(|model| converters::all().map(move |family| (model, family)))
    {
        let (range, bias_a_per_m) = (model.info().range, [0.0, 3.0][rng.usize(..2)]);
        let temperature_c = uniform(rng, range.temperature_c.min, range.temperature_c.max);
        let point = OperatingPoint::new(log_uniform(rng, range.frequency_hz), temperature_c).with_bias(bias_a_per_m);
        let outline = scaled(&draw(rng), log_uniform(rng, Interval::new(0.001, 0.06)));
        for path in NETWORK_PATHS {
            let (found, h) = predict_with_field(model, workspace, &Corners(&outline), point, path).expect(name);
            let b: Vec<_> = render(&Corners(&outline)).into_iter().step_by(SAMPLES / h.len()).collect();
            let strip =
                |n: usize| f64::from(h[n] + h[(n + 1) % h.len()]) / 2.0 * f64::from(b[(n + 1) % h.len()] - b[n]);
            let loop_loss = f64::from(point.frequency_hz) * (0..h.len()).map(strip).sum::<f64>();
            worst = worst.max((loop_loss / f64::from(found.loss_w_per_m3) - 1.0).abs());
        }
    }
    println!("the largest relative difference is {worst:.1e}");
    assert!(worst < 1e-3);
}

/// H that rises once and falls once travels twice its swing. Ringing makes it travel further.
#[test]
fn the_field_does_not_ring_on_ideal_shapes() {
    let (workspace, rng, mut ringing) = (&mut Workspace::new(), &mut Rng::with_seed(6), Vec::new());
    for model in built_in() {
        let extra_travel = |_| {
            let (peak_t, point) = operating_point(rng, &model);
            let (_, h) =
                predict_with_field(&model, workspace, &synthetic::shape(rng, peak_t), point, Path::Full).unwrap();
            let travel: f32 = (0..SAMPLES).map(|n| (h[(n + 1) % SAMPLES] - h[n]).abs()).sum();
            100.0 * (travel / (2.0 * Interval::spanning(h).unwrap().width()) - 1.0)
        };
        let mut extra: Vec<_> = (0..100).map(extra_travel).collect();
        let [median, most] = [0.5, 0.95].map(|share| quantile(&mut extra, share));
        print!("{} {median:.1}/{most:.1}  ", model.info().name);
        ringing.extend((median > 4.0 || most > 25.0).then(|| model.info().name.to_string()));
    }
    println!("(extra travel of H in %, median/p95)");
    assert!(ringing.is_empty(), "{ringing:?}");
}
