//! Any bytes as the samples of a two-winding record.
#![no_main]

use cahr_design::measure::{self, Conditions, Input, Plan};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&bits, bytes)) = bytes.split_first() else { return };
    let samples = bytes.as_chunks::<3>().0;
    let step_s = |sample: &[u8; 3]| if bits & 1 == 0 { 1e-7 } else { 1e-8 * f64::from(sample[0]) };
    let time_s = samples.iter().scan(0.0, |now_s, sample| Some(std::mem::replace(now_s, *now_s + step_s(sample))));
    let channel = |at: usize, size: f64| samples.iter().map(|sample| size * f64::from(sample[at] as i8)).collect();
    let input = Input::Samples {
        name: "fuzz".into(),
        time_s: time_s.collect(),
        volts: channel(1, 0.1),
        current: channel(2, 1e-3),
    };
    let conditions = Conditions {
        temperature_c: Some(25.0),
        turns: Some(10.0),
        area_m2: Some(4e-5),
        path_length_m: Some(0.05),
        frequency_hz: (bits & 2 != 0).then_some(3e5),
        delay_s: (bits & 4 != 0).then_some(-3e-8),
        ..Conditions::default()
    };
    let resistor = (bits & 8 != 0).then(|| input.clone());
    let Ok(campaign) = measure::run(Plan { records: vec![input], resistor, conditions, ..Plan::default() }) else {
        return;
    };
    for (_, at) in campaign.kept() {
        assert!(at.loss_w_per_m3 > 0.0 && at.skew_percent_per_ns.is_finite() && at.bias_a_per_m.is_finite());
        assert!(at.flux_t.iter().chain(&at.field_a_per_m).all(|value| value.is_finite()));
    }
});
