//! The options of the C99, SPICE and Steinmetz exports. `cahr-model` tests what they hold.

use crate::{Desk, assert_near, number};

#[test]
fn source_has_the_documented_names() {
    let desk = Desk::new();
    assert!(desk.ok("export --material n87 --format c99").contains("float cahr_n87_loss_w_per_m3("));
    assert!(desk.ok("export --material 3C95 --format spice").contains(".subckt cahr_3c95 a b p "));
    assert!(desk.ok("export --material 3C95 --format spice --symbol mine").contains(".subckt mine_biased a b p "));
}

#[test]
fn steinmetz_coefficients_read_the_same_as_text_and_json() {
    let desk = Desk::new();
    let command =
        "export --material N87 --format steinmetz --frequency 80k:200kHz --peak 50m:0.15 --temperature -20:60";
    let (text, json) = (desk.ok(command), desk.json(command));
    for key in ["k", "alpha", "beta", "ct0", "ct1", "ct2"] {
        let printed = text.lines().find_map(|line| line.strip_prefix(&format!("{key} "))).unwrap();
        assert_near(printed.trim().parse().unwrap(), number(&json, key), 1e-5);
    }
    assert_eq!(number(&json["temperature_c"], "min"), -20.0);
    assert!(text.contains("80 kHz to 200 kHz") && text.contains("W/m^3"), "{text}");
}

#[test]
fn an_option_of_another_format_is_refused() {
    let desk = Desk::new();
    desk.refuses("export --material N87 --format spice --frequency 100k", &["--frequency", "steinmetz"]);
    desk.refuses("export --material N87 --format c99 --precision f16", &["--precision"]);
    desk.refuses("export --material N87 --format steinmetz --symbol a", &["--symbol"]);
    desk.refuses("export --material N87 --format steinmetz --peak 50m:100m:5", &["LOW:HIGH"]);
}
