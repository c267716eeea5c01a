//! DC flux, saturation, and what the size of a core adds to the doubt.

use crate::{assert_close, request};
use cahr_core::{Evidence, Reason, materials};
use cahr_design::{Answer, Error, Result, predict, rank};
use proptest::prelude::*;

fn answer(options: &str) -> Result<Answer> {
    Ok(predict(&request(&format!("--material N87 --frequency 100k --compact {options}")))?.answer)
}

fn reach_t(options: &str, celsius: f32) -> f64 {
    let saturation_t = materials::N87.load().unwrap().compact().unwrap().magnetisation(celsius).saturation_t;
    match answer(&format!("{options} --temperature {celsius}")) {
        Ok(answer) => (1.0 - answer.prediction.saturation_margin.unwrap()) * saturation_t,
        Err(Error::Saturated { reach_t, .. }) => reach_t,
        Err(other) => panic!("{other}"),
    }
    .into()
}

#[test]
fn flux_that_is_driven_from_zero_counts_whatever_the_bias() {
    let forward = "--converter forward --vin 48 --duty 0.4 --area 96mm2";
    for bias in ["", "--bias 0", "--bias 1", "--bias 0 --extrapolate"] {
        assert!(matches!(
            answer(&format!("{forward} --turns 4 --temperature 90 {bias}")),
            Err(Error::Saturated { .. })
        ));
        assert_close(reach_t(&format!("{forward} --turns 8 {bias}"), 90.0), 0.25);
    }
}

#[test]
fn segments_that_rest_at_one_end_are_covered_and_checked_from_zero() {
    let (core, segments) = ("--area 96mm2 --temperature 90", "--segments 4us:48V,4us:-48V,2us:0V");
    let of_segments =
        |more: &str| predict(&request(&format!("--material N87 --compact {core} {more}"))).map(|it| it.answer);
    let forward = answer(&format!("--converter forward --vin 48 --duty 0.4 --turns 8 {core}")).unwrap().prediction;
    let [unknown, unbiased] =
        ["", "--bias 0"].map(|bias| of_segments(&format!("{segments} --turns 8 {bias}")).unwrap().prediction);
    assert_eq!(unknown.loss_w_per_m3, unbiased.loss_w_per_m3);
    assert!(unknown.fit_high_w_per_m3 > forward.loss_w_per_m3 && unbiased.fit_high_w_per_m3 < forward.loss_w_per_m3);
    assert!(unknown.estimated_because.contains(Reason::Bias));
    assert_close(unknown.saturation_margin.unwrap().into(), forward.saturation_margin.unwrap().into());
    assert!(matches!(of_segments(&format!("{segments} --turns 4")), Err(Error::Saturated { .. })));
    let bridge = of_segments("--segments 4us:48V,1us:0V,4us:-48V,1us:0V --turns 4").unwrap();
    assert!(!bridge.prediction.estimated_because.contains(Reason::Bias));
}

#[test]
fn a_lossier_core_may_overheat_where_the_usual_one_settles() {
    let cooled =
        |k_per_w: u32| answer(&format!("--sine --peak 200m --core etd34 --ambient 40 --thermal-resistance {k_per_w}"));
    let top = |answer: &Answer| answer.watts_per_m3()[2] / answer.watts_per_m3()[0];
    let (cool, hot) = (cooled(8).unwrap(), cooled(14).unwrap());
    assert!(!cool.may_overheat && hot.may_overheat && cooled(16).is_err());
    assert!(top(&hot) > 1.2 * top(&cool));
}

#[test]
fn dc_and_ac_add_at_the_least_area() {
    let inductor = |amps: u32| format!("--sine --peak 50m --turns 10 --inductance 100uH --dc-current {amps}");
    assert_close(reach_t(&format!("{} --area 100mm2", inductor(2)), 25.0), 0.25);
    assert_close(reach_t(&format!("{} --area 100mm2 --permeability 3000", inductor(9)), 25.0), 0.95);
    assert_close(reach_t("--sine --peak 200m --core rm8", 25.0), 0.2 * 52.023 / 39.513);
    assert!(answer("--sine --peak 330m --temperature 100").is_ok());
    assert!(matches!(answer("--sine --peak 330m --temperature 100 --core rm8"), Err(Error::Saturated { .. })));
}

#[test]
fn the_bias_follows_the_temperature_into_the_thermal_balance() {
    let inductor = "--sine --peak 60m --turns 10 --inductance 100uH --dc-current 2 --area 100mm2 --volume 8cm3";
    let steady = answer(&format!("{inductor} --ambient 70 --thermal-resistance 20 --other-loss 1.5")).unwrap();
    assert!(steady.temperature_c > 100.0);
    let mut known = answer(&format!("{inductor} --temperature {}", steady.temperature_c)).unwrap();
    // A lossier core would run hotter still.
    assert!(known.prediction.loss_high_w_per_m3 < steady.prediction.loss_high_w_per_m3);
    known.prediction.loss_high_w_per_m3 = steady.prediction.loss_high_w_per_m3;
    assert_eq!(known, steady);
    let cold = answer(&format!("{inductor} --temperature -20")).unwrap();
    assert!(cold.prediction.bias_a_per_m > 1.3 * steady.prediction.bias_a_per_m);
}

#[test]
fn an_inductance_that_the_core_cannot_give_is_refused() {
    let inductor = "--sine --peak 20m --core etd34 --inductance 1mH --dc-current 1m --temperature 25";
    assert!(matches!(answer(&format!("{inductor} --turns 3")), Err(Error::Limit(..))));
    assert!(answer(&format!("{inductor} --turns 30")).is_ok());
    let slipped = |circuit: &str| {
        answer(&format!("--sine --peak 20m --core etd34 --turns 20 --dc-current 1 --temperature 25 {circuit}"))
    };
    assert!(slipped("--inductance 250nH").unwrap_err().to_string().contains("even with air"));
    assert!(slipped("--inductance-factor 250").unwrap_err().to_string().contains("without any gap"));
    assert!(slipped("--gap 0.05").unwrap_err().to_string().contains("looks like mm"));
    assert!(slipped("--inductance-factor 250nH").is_ok() && slipped("--gap 5mm").is_ok());
}

#[test]
fn what_is_assumed_of_a_core_is_marked_and_widens_the_band() {
    let sine = "--sine --peak 100m";
    let (small, large) = (
        answer(&format!("{sine} --temperature 70 --core etd29")).unwrap(),
        answer(&format!("{sine} --temperature 70 --core e80/38/20")).unwrap(),
    );
    assert_eq!(
        (small.prediction.evidence(), large.prediction.estimated_because),
        (Evidence::Measured, Reason::CoreSize.into())
    );
    assert!(
        large.prediction.loss_w_per_m3 == small.prediction.loss_w_per_m3
            && large.watts_per_m3()[2] > small.watts_per_m3()[2]
    );

    let guessed = answer(&format!("{sine} --ambient 40 --core etd29")).unwrap();
    let resistance = guessed.estimated_resistance_k_per_w.unwrap();
    let given =
        answer(&format!("{sine} --ambient 40 --core etd29 --thermal-resistance {resistance} --measured-only")).unwrap();
    assert_close(guessed.temperature_c.into(), given.temperature_c.into());
    assert!(guessed.prediction.estimated_because.contains(Reason::ThermalResistance));
    assert!(guessed.prediction.fit_high_w_per_m3 > 1.01 * given.prediction.fit_high_w_per_m3);
    assert!(answer(&format!("{sine} --ambient 40 --core etd29 --measured-only")).is_err());
}

#[test]
fn places_are_shared_only_within_the_bands() {
    let ranked = rank(&request("--sine --frequency 100k --peak 100m --temperature 80 --compact")).unwrap().ranked;
    assert!(ranked.iter().any(|entry| entry.tied) && ranked[ranked.len() - 1].place > 1);
    for (index, entry) in ranked.iter().enumerate() {
        let ([_, low, _], [_, _, first_high]) =
            (entry.answer.watts_per_m3(), ranked[entry.place - 1].answer.watts_per_m3());
        assert!(entry.place <= index + 1 && low <= first_high);
        assert_eq!(entry.tied, ranked.iter().filter(|other| other.place == entry.place).count() > 1);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_gap_and_the_ferrite_share_the_ampere_turns(gap_m in 1e-6..2e-3, amps in -8.0..8.0, celsius in -40.0..140.0_f32) {
        let options = format!("--sine --peak 5m --turns 15 --path-length 80mm --gap {gap_m} --dc-current {amps}");
        if let Ok(found) = answer(&format!("{options} --temperature {celsius}")) {
            let field_a_per_m = found.prediction.bias_a_per_m;
            let flux_t = materials::N87.load().unwrap().compact().unwrap().magnetisation(celsius).flux_t(field_a_per_m);
            assert_close(f64::from(field_a_per_m) * 0.08 + f64::from(flux_t) * gap_m / 1.256_637e-6, 15.0 * amps);
        } else {
            prop_assert!(reach_t(&options, celsius) > 0.25);
        }
    }
}
