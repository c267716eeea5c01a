//! The designs that people build are answered without extrapolating.

use crate::request;
use cahr_design::Sweep;
use cahr_model::batch::Tally;

/// The grades for signal transformers, which stop well short of 120 °C.
const NOT_FOR_POWER: [&str; 3] = ["3E6", "N30", "T37"];
const FAST_GRADES: &str = "3F4,3F46,79,ML95S,N49,PC200";

/// Converters on 100 mm², each wound for about this peak flux density at full load.
fn designs(hertz: f64, peak_t: f64) -> Vec<String> {
    let turns = |swing_v_s: f64, peak_t: f64| format!("--turns {}", swing_v_s / (2.0 * peak_t * 100e-6));
    // A ripple of this share of 5 A, on a DC flux density of at most 200 mT.
    let buck = |ripple: f64| {
        let (swing_v_s, peak_t) = (9.0 / hertz, peak_t.min(0.1 * ripple));
        format!(
            "buck --vin 48 --vout 12 --load 0.05,0.5,5 --inductance {} {}",
            swing_v_s / (5.0 * ripple),
            turns(swing_v_s, peak_t)
        )
    };
    let flyback = format!(
        "flyback --vin 100,375 --vout 20 --turns-ratio 5 --power 1,10,60 {}",
        turns(50.0 / hertz, 0.6 * peak_t)
    );
    vec![
        buck(0.4),
        buck(0.4) + " --synchronous",
        buck(0.03),
        format!("{flyback} --inductance {}", 40.0 / hertz),
        format!("forward --vin 48 --duty 0.05,0.25,0.45 {}", turns(21.6 / hertz, peak_t)),
        format!("half-bridge --vin 400 --duty 0.05,0.3,0.5 {}", turns(100.0 / hertz, peak_t)),
        format!("full-bridge --vin 400 --duty 0.1,0.45 {}", turns(200.0 / hertz, 1.5 * peak_t)),
        format!(
            "dab --vin 400 --vout 300,400 --turns-ratio 1 --phase-shift -30,60 {}",
            turns(200.0 / hertz, 1.5 * peak_t)
        ),
    ]
}

#[test]
fn everyday_designs_are_answered() {
    let names = cahr_core::materials::ALL.iter().map(|material| material.name);
    let power = names.filter(|name| !NOT_FOR_POWER.contains(name)).collect::<Vec<_>>().join(",");
    let mut tally = Tally::default();
    for (materials, hertz, peak_t) in [
        (&power[..], 20e3, 0.12),
        (&power, 65e3, 0.12),
        (&power, 150e3, 0.08),
        (&power, 300e3, 0.05),
        (FAST_GRADES, 1e6, 0.02),
    ] {
        for design in designs(hertz, peak_t) {
            let point = format!("--frequency {hertz} --area 100mm2 --temperature -20,25,60,100,120 --compact");
            let request = request(&format!("--material {materials} --converter {design} {point}"));
            let sweep = Sweep::new(&request).unwrap();
            for (index, answer) in sweep.answers(0..sweep.points()).iter().enumerate() {
                tally.count(answer.as_ref().map(|answer| &answer.prediction), || {
                    format!("{design} at {hertz} Hz, {}", sweep.describe(index))
                });
            }
        }
    }
    println!("{tally}");
    assert!(tally.rows > 10_000 && tally.refused * 20 <= tally.rows, "{tally}");
}
