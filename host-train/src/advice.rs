//! Where more measurements would narrow a model's band most.

use crate::shapes::{form_of, paused, period_of};
use cahr_core::Compact;
use cahr_core::compact::bias::{UNMEASURED_WIDTH, strength};
use cahr_core::compact::site::{ORIGIN, Site};
use cahr_core::compact::table::Table;
use cahr_core::loops::Form;
use cahr_core::{Corners, Quantity, Shape};

/// A usual inductor's DC flux density, as a share of saturation.
const USUAL_BIAS: f32 = 0.3;

/// A smaller half-width in ln P is not worth a measurement.
const WORTHWHILE: f32 = 0.05;

/// Something to measure.
#[derive(Clone, Debug, PartialEq)]
pub struct Advice {
    /// What, in a few words.
    pub what: String,
    /// What the lack of it adds to the fit band's half-width, in per cent.
    pub doubt_percent: f32,
}

/// What everyday designs need and the rows lack, the widest doubt first. `form` is one that was measured.
pub(crate) fn advise(table: &Table, form: Form) -> Vec<Advice> {
    let [pace, size, warmth] = table.doubt.coverage.map(|coverage| coverage.span.get().nearest(0.0));
    let middle = Site { pace, size, warmth };
    let doubt =
        |site, form| (table.doubt.distance(site, &form).0 - table.doubt.distance(middle, &form).0).max(0.0).sqrt();
    let widest = |quantity: Quantity, values: &[f32], site: &dyn Fn(f32) -> Site| {
        let found = values.iter().map(|&value| (format!("at {}", quantity.display(value)), doubt(site(value), form)));
        found.max_by(|a, b| a.1.total_cmp(&b.1))
    };
    let along = [
        widest(Quantity::Frequency, &[50e3, 100e3, 200e3, 500e3], &|hz| Site { pace: (hz / ORIGIN[0]).ln(), ..middle }),
        widest(Quantity::PeakFlux, &[0.025, 0.05, 0.1, 0.2], &|tesla| Site {
            size: (tesla / ORIGIN[1]).ln(),
            ..middle
        }),
        widest(Quantity::Temperature, &[25.0, 40.0, 60.0, 80.0, 100.0], &|celsius| Site {
            warmth: Site::new(1.0, 1.0, celsius).warmth,
            ..middle
        }),
    ];
    let shapes = [
        ("sines", Some(form_of(Shape::Sine { peak_t: 1.0 }))),
        ("triangles", Some(form_of(Shape::Triangle { peak_t: 1.0, duty: 0.25 }))),
        ("trapezoids", Some(form_of(Shape::Trapezoid { peak_t: 1.0, rise: 0.25, fall: 0.25 }))),
        ("shapes with one pause", period_of(&Corners(&paused(0.25, 0.25, 0.0))).map(|period| period.whole.form)),
    ];
    let of_shape =
        |other: Form| (table.doubt.distance(middle, &other).0 - table.doubt.distance(middle, &form).0).max(0.0).sqrt();
    let shapes = shapes.into_iter().filter_map(|(name, other)| Some((format!("on {name}"), of_shape(other?))));
    let bias =
        table.bias.unmeasured(middle, &form, USUAL_BIAS, Compact::new(table).magnetisation(middle.temperature_c()))
            * (UNMEASURED_WIDTH[0] + UNMEASURED_WIDTH[1] * strength(USUAL_BIAS));
    let all = along.into_iter().flatten().chain(shapes).chain([("under DC bias".to_owned(), bias)]);
    let mut advice: Vec<_> = all
        .filter(|found| found.1 > WORTHWHILE)
        .map(|(what, width)| Advice { what, doubt_percent: 100.0 * width.exp_m1() })
        .collect();
    advice.sort_by(|a, b| b.doubt_percent.total_cmp(&a.doubt_percent));
    advice
}
