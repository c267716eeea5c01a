use cahr_design::plot::{self, Figure};
use cahr_design::{Loop, Sweep};

fn of_request(options: &str) -> Figure {
    let request = crate::request(&format!("--material N87 --sine --temperature 25 --fast {options}"));
    let sweep = Sweep::new(&request).unwrap();
    plot::sweep(&sweep, &sweep.answers(0..sweep.points())).unwrap()
}

fn of_sweep(frequency: &str, peak: &str) -> Figure {
    of_request(&format!("--frequency {frequency} --peak {peak}"))
}

#[test]
fn materials_and_cores_are_named() {
    let svg = of_request("--frequency 100k --peak 50m --material N49,3C95 --core etd").to_svg();
    assert!(svg.contains("3C95") && svg.contains("ETD 34/17/11"));
}

#[test]
fn text_stays_text() {
    let svg = plot::learning_curve("</text><script>&\u{1}", "", &[("<b>", vec![(1.0, 1.0)])]).to_svg();
    assert!(svg.contains("&lt;/text&gt;&lt;script&gt;&amp; <") && svg.contains("&lt;b&gt;"));
}

#[test]
fn a_picture_does_not_grow_with_its_data() {
    assert!(of_sweep("60k:400k:40000", "50m").to_svg().len() < 150_000);
    assert!(of_sweep("60k:400k:2000", "20m:100m:20").to_svg().len() < 150_000);
}

#[test]
fn data_without_extent_still_draw() {
    let flat = Loop { flux_t: vec![0.0; 4], field_a_per_m: vec![1.0; 4], frequency_hz: 1e5 };
    for figure in [
        of_sweep("5M:6M:9", "1:2:9"),
        of_sweep("100k,100k", "50m"),
        of_sweep("100k,5M", "50m,60m"),
        plot::hysteresis("", "", &flat),
        plot::errors("", "", &[], &[]),
        plot::learning_curve("", "", &[]),
        plot::ranking(&Default::default()),
    ] {
        let svg = figure.to_svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        assert!(figure.to_png().unwrap().starts_with(b"\x89PNG"));
    }
}
