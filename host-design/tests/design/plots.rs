use cahr_core::{Options, Shape, materials};
use cahr_design::plot::{self, Figure};
use cahr_design::sweep::{Axis, Variable, sweep};
use cahr_design::{Case, Drive, Loop};

fn of_sweep(frequency: &str, peak: &str) -> Figure {
    let case = Case::new(Drive::Shape { shape: Shape::Sine { peak_t: 0.1 }, frequency_hz: 1e5 }, 25.0);
    let axes =
        [(Variable::Frequency, frequency), (Variable::Peak, peak)].map(|(of, text)| Axis::parse(of, text).unwrap());
    let sweep = sweep(&materials::N87.load().unwrap(), &case, axes.into(), Options::FAST).unwrap();
    plot::sweep("", "", &sweep).unwrap()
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
        plot::ranking("", "", &Default::default()),
    ] {
        let svg = figure.to_svg();
        assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
        assert!(figure.to_png().unwrap().starts_with(b"\x89PNG"));
    }
}
