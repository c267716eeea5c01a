//! The subcircuit under ngspice, against the default path.

use crate::{HOSTILE_NAME, by_ratio, calibrated, evenly, output};
use cahr_core::controller::{Segment, Winding};
use cahr_core::range::Interval;
use cahr_core::{OperatingPoint, Options, Shape, Workspace};
use cahr_model::evaluate::Errors;
use cahr_model::export::spice;
use cahr_model::{OwnedModel, store};
use fastrand::Rng;
use rayon::prelude::*;
use std::f32::consts::TAU;
use std::fs;
use std::process::Command;

const TOLERANCE_PERCENT: f64 = 15.0;
const CORE: &str = "turns=40 area=97.3e-6 volume=7.79e-6";
const TURNS_AREA_M2: f32 = 40.0 * 97.3e-6;
const VOLUME_M3: f32 = 7.79e-6;

/// The periods that the manual allows for settling.
const SETTLING: f32 = 6.0;

/// A winding between the nodes a and b, and the subcircuit across it.
#[derive(Clone, Debug)]
struct Bench {
    /// Each interval's share of the period and its change of flux, in peaks. A sine has none.
    lines: Vec<(f32, f32)>,
    peak_t: f32,
    point: OperatingPoint,
    /// The subcircuit's parameters, if not the true ones.
    parameters: Option<String>,
    /// What the winding's voltage is, from the ideal one at the node `ideal`.
    volts: String,
    /// When the mean starts, in periods.
    from: f32,
    /// What ends the `.tran` line.
    start: &'static str,
}

impl Bench {
    fn new(lines: &[(f32, f32)], peak_t: f32, point: OperatingPoint) -> Self {
        let volts = "v(ideal)".into();
        Self { lines: lines.into(), peak_t, point, parameters: None, volts, from: SETTLING, start: "" }
    }

    fn bridge(pulse: f32, peak_t: f32, point: OperatingPoint) -> Self {
        Self::new(&[(pulse, 2.0), (0.5 - pulse, 0.0), (pulse, -2.0), (0.5 - pulse, 0.0)], peak_t, point)
    }

    fn segments(&self) -> Vec<Segment> {
        let segment = |&(share, change): &(f32, f32)| {
            let seconds = share / self.point.frequency_hz;
            Segment::new(seconds, change * self.peak_t * TURNS_AREA_M2 / seconds)
        };
        self.lines.iter().map(segment).collect()
    }

    fn predicted(&self, model: &OwnedModel, options: Options) -> Option<f32> {
        let (workspace, segments) = (&mut Workspace::new(), self.segments());
        let answer = match Winding::new(40.0, TURNS_AREA_M2 / 40.0).unwrap().segments(&segments) {
            Ok(flux) => model.predict(workspace, &flux, self.point, options),
            Err(_) => model.predict(workspace, &Shape::Sine { peak_t: self.peak_t }, self.point, options),
        };
        Some(answer.ok()?.loss_w_per_m3 * VOLUME_M3)
    }

    fn source(&self, periods: f32) -> String {
        let frequency_hz = self.point.frequency_hz;
        if self.lines.is_empty() {
            return format!("sin(0 {} {frequency_hz})", TAU * frequency_hz * self.peak_t * TURNS_AREA_M2);
        }
        let (mut time_s, edge_s, mut corners) = (0.0, 1e-4 / f64::from(frequency_hz), String::new());
        for Segment { duration_s, volts } in self.segments().repeat(periods as usize + 1) {
            corners += &format!("\n+ {time_s:e} {volts} {:e} {volts}", time_s + f64::from(duration_s) - edge_s);
            time_s += f64::from(duration_s);
        }
        format!("pwl({corners})")
    }

    /// The mean of p over one period, which must be the power that the winding gives unless it is a refusal.
    fn simulated(&self, model: &OwnedModel) -> f32 {
        let OperatingPoint { frequency_hz, temperature_c, bias_a_per_m } = self.point;
        let (name, bias) =
            if bias_a_per_m == 0.0 { ("core", "".into()) } else { ("core_biased", format!("bias={bias_a_per_m}")) };
        let true_ones = format!("{CORE} celsius={temperature_c} frequency={frequency_hz} {bias}");
        let [step_s, from_s, to_s] = [0.01, self.from, self.from + 1.0].map(|periods| periods / frequency_hz);
        let netlist = format!(
            "bench\n.include core.lib\nVideal ideal 0 {}\nBwinding w b V={}\nVsense w a 0\nVcommon b 0 100\n\
             X1 a b p {name} {}\nBtaken taken 0 V=v(a,b)*i(Vsense)\n.tran {step_s} {to_s} {}\n\
             .meas tran reported integ v(p) from={from_s} to={to_s}\n\
             .meas tran drawn integ v(taken) from={from_s} to={to_s}\n.end\n",
            self.source(self.from + 1.0),
            self.volts,
            self.parameters.as_ref().unwrap_or(&true_ones),
            self.start,
        );
        let [reported, drawn] = run(model, &netlist, ["reported", "drawn"]).map(|joules| joules * frequency_hz);
        assert!(
            reported < 0.0 || (drawn - reported).abs() <= 0.005 * reported,
            "{reported} W, but draws {drawn}: {self:?}"
        );
        reported
    }

    fn error_percent(&self, model: &OwnedModel, options: Options) -> f64 {
        100.0 * f64::from(self.simulated(model) / self.predicted(model, options).unwrap() - 1.0)
    }
}

/// The measurements of a netlist that includes `core.lib`.
fn run<const N: usize>(model: &OwnedModel, netlist: &str, names: [&str; N]) -> [f32; N] {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("core.lib"), spice::subcircuit(model, Some("core")).unwrap()).unwrap();
    fs::write(folder.path().join("bench.cir"), netlist).unwrap();
    let printed = output(Command::new("ngspice").args(["-n", "-b", "bench.cir"]).current_dir(&folder));
    names.map(|name| {
        let value = printed.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().nth(1)?.parse().ok());
        value.unwrap_or_else(|| panic!("no {name} in {printed}\nfrom {netlist}"))
    })
}

/// A sine, a triangle or a bridge's trapezoid, at a point where the model's answer is measured.
fn measured_bench(model: &OwnedModel, index: usize, random: &mut Rng) -> Bench {
    let range = model.info().measured;
    let draw = |_| {
        let point = OperatingPoint::new(by_ratio(random, range.frequency_hz), evenly(random, range.temperature_c));
        let (peak_t, duty) = (by_ratio(random, range.peak_flux_t), evenly(random, Interval::new(0.1, 0.9)));
        match index % 3 {
            0 => Bench::new(&[], peak_t, point),
            1 => Bench::new(&[(duty, 2.0), (1.0 - duty, -2.0)], peak_t, point),
            _ => Bench::bridge(0.05 + 0.45 * duty, peak_t, point),
        }
    };
    let measured_only = Options { measured_only: true, ..Options::default() };
    (0..1000).map(draw).find(|bench| bench.predicted(model, measured_only).is_some()).unwrap()
}

#[test]
#[ignore = "needs ngspice"]
fn the_mean_loss_follows_predict_across_the_measured_range() {
    let (mut random, mut benches) = (Rng::with_seed(0), Vec::new());
    for name in ["N87", "3C95", "N49", "3F4", "77", "ML95S", "N30", "3C90"] {
        let model = store::built_in(name).unwrap();
        benches.extend((0..12).map(|index| (model.clone(), measured_bench(&model, index, &mut random))));
    }
    let errors = benches.par_iter().map(|(model, bench)| {
        let error = bench.error_percent(model, Options::default());
        assert!(error.abs() <= TOLERANCE_PERCENT, "{}: {error} % for {bench:?}", model.info().name);
        error
    });
    println!("SPICE: {} simulations, {:.1?}", benches.len(), Errors::of(errors.collect::<Vec<_>>()));
}

#[test]
#[ignore = "needs ngspice"]
fn the_trend_the_bias_and_the_calibration_are_the_compact_models() {
    let model = calibrated(HOSTILE_NAME);
    let benches = [
        Bench::new(&[], 0.1, OperatingPoint::new(100e3, 135.0)),
        Bench::new(&[], 0.25, OperatingPoint::new(12e3, -35.0)),
        Bench::new(&[(0.3, 2.0), (0.7, -2.0)], 0.002, OperatingPoint::new(900e3, 100.0)),
        Bench::bridge(0.03, 0.05, OperatingPoint::new(60e3, 50.0)),
        Bench::new(&[(0.2, 2.0), (0.3, -2.0), (0.5, 0.0)], 0.08, OperatingPoint::new(100e3, 80.0)),
        Bench::new(&[(0.4, 2.0), (0.6, -2.0)], 0.04, OperatingPoint::new(200e3, 40.0).with_bias(40.0)),
        Bench::bridge(0.3, 0.07, OperatingPoint::new(100e3, 110.0).with_bias(-15.0)),
    ];
    benches.par_iter().for_each(|bench| {
        let error = bench.error_percent(&model, Options::COMPACT);
        assert!(error.abs() < 3.0, "{error} % for {bench:?}");
    });
}

#[test]
#[ignore = "needs ngspice"]
fn an_offset_the_start_and_an_earlier_drive_leave_no_trace() {
    let model = store::built_in("3C95").unwrap();
    let plain = Bench::bridge(0.35, 0.1, OperatingPoint::new(100e3, 100.0));
    let driven = |volts: &str, from| Bench { volts: volts.into(), from, ..plain.clone() };
    let stated = |hz: &str| Some(format!("{CORE} celsius=100 frequency={hz}"));
    let benches = [
        Bench { start: "uic", ..plain.clone() },
        driven("v(ideal)+2", 30.0),
        driven("-v(ideal)*u(time-43.2u)", 4.32 + SETTLING),
        driven("v(ideal)*(1+u(70u-time))", 7.0 + SETTLING),
        Bench { parameters: stated("70k"), from: 10.0, ..plain.clone() },
        Bench { parameters: stated("125k"), ..plain.clone() },
    ];
    let settled = plain.simulated(&model);
    benches.par_iter().for_each(|bench| {
        let ratio = bench.simulated(&model) / settled;
        assert!((ratio - 1.0).abs() < 0.03, "{ratio} for {bench:?}");
    });
    assert_eq!(driven("0", 1.0).simulated(&model), 0.0);
}

#[test]
#[ignore = "needs ngspice"]
fn slips_of_units_and_saturation_read_as_refusals() {
    let model = store::built_in("3C95").unwrap();
    let plain = Bench::new(&[], 0.1, OperatingPoint::new(100e3, 100.0));
    let slips = [
        "area=97.3e-6 volume=7.79e-6 celsius=100 frequency=100k",
        "turns=40 area=97.3 volume=7790 celsius=100 frequency=100k",
        "turns=40 area=97.3e-6 volume=7.79 celsius=100 frequency=100k",
        "turns=40 area=97.3e-6 volume=7.79e-6 celsius=373 frequency=100k",
        "turns=40 area=97.3e-6 volume=7.79e-6 celsius=100 frequency=100",
        "turns=40 area=97.3e-6 volume=7.79e-3 celsius=100 frequency=100k",
    ];
    let slipped = slips.map(|slip| Bench { parameters: Some(slip.into()), from: 1.0, ..plain.clone() });
    for (number, bench) in (1..).zip(slipped.into_iter().chain([Bench { peak_t: 0.5, ..plain }])) {
        assert_eq!((bench.simulated(&model) / -1e6).round() as i32, number, "{bench:?}");
    }
}
