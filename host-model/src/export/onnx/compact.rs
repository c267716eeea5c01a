//! The compact model's score of one loop, line for line as in `cahr_core::compact`.

use super::graph::Value;
use super::operators::{
    CHANNEL, bend, dense, excess, if_above, limit, linear, locate, look_up, nearest, over_channels, perceptron,
};
use super::period::Whole;
use cahr_core::Magnetisation;
use cahr_core::compact::doubt::{BEYOND_KNEE, GAP_RATE, SHAPE_WEIGHTS, SLEW_RATE, SPIKE};
use cahr_core::compact::law::{CORRECTION_LIMIT, INPUT_LIMIT, TREND_GRID, kind};
use cahr_core::compact::site::{ORIGIN, WARMTH_K};
use cahr_core::compact::table::{
    COLDEST_C, Coverage, Doubt, KNOWN_SHAPES, Law, STEP_K, Span, TEMPERATURES, TREND_SIZES, Table,
};
use cahr_core::compact::{OFFSET_SHARES, bias, calibration};
use cahr_core::perceptron::{BEND_PEAK, Number, read};

/// Pace, size and warmth.
type Site<'g> = [Value<'g>; 3];

/// One loop's loss, and where the network is compared with it.
pub(super) struct Scored<'g> {
    /// ln P at the nearest fitted site.
    pub ln_fitted: Value<'g>,
    pub ln_additions: Value<'g>,
    pub to_fitted: Site<'g>,
    pub distance: Value<'g>,
    /// DC and AC together, as a share of saturation.
    pub reach: Value<'g>,
}

fn within<'g>(site: Site<'g>, spans: &[Span; 3]) -> Site<'g> {
    std::array::from_fn(|axis| nearest(spans[axis].get(), site[axis]))
}

/// The value at a temperature of the table that starts `first` numbers into `tables`.
pub(super) fn at_temperature<'g>(tables: &[Number], first: Option<Value<'g>>, temperature_c: Value<'g>) -> Value<'g> {
    let (index, share) = locate((temperature_c - COLDEST_C) / STEP_K, TEMPERATURES);
    let index = first.map_or(index, |first| first + index);
    let cooler = look_up(tables, index);
    cooler + (look_up(tables, index + 1.0) - cooler) * share
}

/// The trend at a size and a warmth, with a channel for each of the sum's terms.
fn trend<'g>(law: &Law, [_, size, warmth]: Site<'g>) -> Value<'g> {
    let tables: Vec<Number> =
        (0..8).flat_map(|term| law.trend.as_flattened().iter().map(move |point| point[kind(term)])).collect();
    let starts = size.graph.floats(&[1, 8, 1], (0..8).map(|term| (term * TREND_SIZES * TEMPERATURES) as f32));
    let (smaller, along) = locate((size - TREND_GRID[0]) / TREND_GRID[1], TREND_SIZES);
    let [small, large] = [0.0, 1.0].map(|step| {
        at_temperature(&tables, Some(starts + (smaller + step) * TEMPERATURES as f32), warmth * WARMTH_K + ORIGIN[2])
    });
    small + (large - small) * along
}

/// ln P without a bias, at a site and at the nearest fitted one.
fn ln_losses<'g>(law: &Law, site: Site<'g>, fitted: Site<'g>, form: &Whole<'g>) -> [Value<'g>; 2] {
    let [pace, size, warmth] = fitted;
    let terms = |pace: Value<'g>| {
        let beyond = pace + form.second - form.first - law.sum.resonance.get();
        let steep = (beyond - (beyond * beyond + 1.0).map("Sqrt")) * 0.5 + law.sum.resonance.get();
        let place = [size, warmth, size * size, size * warmth, warmth * warmth];
        dense(&law.sum.terms, Value::join(CHANNEL, &[place, [pace, form.root, form.first, form.dwell, steep]].concat()))
    };
    let inputs = [
        pace * 1.5,
        size,
        size.map("Exp") - 1.3,
        warmth,
        limit(form.first * 2.0 - 1.0, INPUT_LIMIT),
        limit((form.first - form.root * 2.0) * 8.0 - 0.5, INPUT_LIMIT),
        limit(form.dwell * 3.0 - 1.0, INPUT_LIMIT),
        form.asymmetry * 3.0 - 0.7,
        limit((form.second - form.first - form.root * 2.0) * 3.0 - 0.5, INPUT_LIMIT),
    ];
    let correction = bend(limit(perceptron(&law.correction, &inputs), BEND_PEAK)) * CORRECTION_LIMIT;
    [(site, terms(site[0]) + (trend(law, site) - trend(law, fitted))), (fitted, terms(pace))]
        .map(|([pace, size, _], terms)| pace + size * 2.0 + over_channels(terms.map("Exp")).map("Log") + correction)
}

fn variance<'g>(coverage: &Coverage, value: Value<'g>) -> Value<'g> {
    let (graph, excess) = (value.graph, excess(coverage.span.get(), value));
    let beyond = excess * (coverage.rate.get() * BEYOND_KNEE) / (excess + BEYOND_KNEE);
    coverage.gaps.iter().fold(beyond * beyond, |sum, gap| {
        let [after, before] = [value - gap.get().min, value * -1.0 + gap.get().max].map(|side| side.with("Max", 0.0));
        let (product, one_sided) = (after * before, graph.apply("Min", &[after, before], &[]));
        sum + graph.apply("Min", &[product * product * product * (GAP_RATE * GAP_RATE), one_sided * one_sided], &[])
            * coverage.rate.get().powi(2)
    })
}

fn distance<'g>(doubt: &Doubt, site: Site<'g>, form: &Whole<'g>) -> Value<'g> {
    let graph = form.first.graph;
    let coordinates = [form.first, form.dwell, form.asymmetry, form.first - form.root * 2.0, form.offset];
    let squares = (0..coordinates.len()).fold(graph.scalar(1.0), |sum, axis| {
        let gap =
            graph.floats(&[1, KNOWN_SHAPES, 1], read(&doubt.shapes[axis])) - coordinates[axis] * SHAPE_WEIGHTS[axis];
        sum + gap * gap
    });
    let parts = dense(&doubt.whitening, squares.map("Reciprocal"));
    let strange = (over_channels(parts * parts) * -1.0 + (1.0 - doubt.familiar.get())) * doubt.strange_variance.get();
    let spike =
        ((form.second - form.first * 2.0 - form.asymmetry).with("Min", 2.0) - SPIKE[0]).with("Max", 0.0) * SPIKE[1];
    let [pace, size, warmth] = std::array::from_fn(|axis| variance(&doubt.coverage[axis], site[axis]));
    let slew = excess(doubt.slew.get(), site[0] + site[1] + form.first) * SLEW_RATE;
    graph.apply("Max", &[pace + size, slew * slew], &[]) + warmth + graph.apply("Max", &[strange, spike * spike], &[])
}

/// The DC flux density as a share of saturation: that of the bias, or else of the waveform's own mean.
fn dc_share<'g>(
    table: &Table,
    whole: &Whole<'g>,
    [temperature_c, bias_a_per_m, saturation_t]: [Value<'g>; 3],
) -> Value<'g> {
    let permeability = at_temperature(&table.limits.permeability, None, temperature_c);
    let drive = bias_a_per_m.map("Abs") * permeability * Magnetisation::MU_0 / saturation_t;
    let mean_t = whole.mean_t.map("Abs");
    let counted = (nearest(OFFSET_SHARES, mean_t / whole.peak_t) - OFFSET_SHARES.min) / OFFSET_SHARES.width();
    if_above(drive, 0.0, drive / (drive * drive + 1.0).map("Sqrt"), mean_t * counted / saturation_t)
}

fn ln_calibration<'g>(table: &Table, site: Site<'g>, form: &Whole<'g>, strength: Value<'g>) -> Value<'g> {
    let [pace, size, warmth] = site.map(|coordinate| limit(coordinate, calibration::REACH));
    let (first, dwell) = (form.first.with("Min", calibration::REACH) - 0.5, form.dwell - 0.3);
    let terms = [
        pace,
        size,
        warmth,
        first,
        dwell,
        strength,
        pace * pace,
        pace * size,
        size * size,
        warmth * warmth,
        pace * first,
    ];
    let mut weights = read(&table.calibration.coefficients);
    weights.rotate_left(1);
    linear(&weights, 1, Value::join(CHANNEL, &terms))
}

pub(super) fn score<'g>(
    table: &Table,
    whole: &Whole<'g>,
    [frequency_hz, temperature_c, bias_a_per_m]: [Value<'g>; 3],
) -> Scored<'g> {
    let (graph, law) = (frequency_hz.graph, &table.law);
    let site = [
        (frequency_hz / whole.time / ORIGIN[0]).map("Log"),
        (whole.peak_t / ORIGIN[1]).map("Log"),
        (temperature_c - ORIGIN[2]) / WARMTH_K,
    ];
    let fitted = within(site, &law.fitted);
    let [ln_loss, ln_fitted] = ln_losses(law, site, fitted, whole);

    let saturation_t = at_temperature(&table.limits.saturation_t, None, temperature_c);
    let share = dc_share(table, whole, [temperature_c, bias_a_per_m, saturation_t]);
    let (strength, [pace, size, warmth]) =
        (share * share * 3.0 / (share + bias::KNEE), within(site, &table.bias.fitted));
    let inputs = [
        pace * 1.5,
        size,
        (size.map("Exp") * ORIGIN[1] / saturation_t).with("Min", 0.75) * 4.0 - 1.0,
        warmth,
        limit(whole.first * 2.0 - 1.0, 0.7 * INPUT_LIMIT),
        (whole.dwell * 3.0 - 1.0).with("Max", -1.0),
        whole.asymmetry.with("Min", 0.7) * 3.0 - 0.7,
        share.with("Min", bias::LARGEST_FITTED_SHARE) * 6.0 - 2.0,
    ];
    let ln_bias = strength * perceptron(&table.bias.factor, &inputs);
    let biased_reach = share + whole.peak_t * (whole.offset + 1.0) / saturation_t;
    Scored {
        ln_fitted: ln_fitted + whole.time.map("Log"),
        ln_additions: (ln_loss - ln_fitted) + ln_bias + ln_calibration(table, site, whole, strength),
        to_fitted: std::array::from_fn(|axis| fitted[axis] - site[axis]),
        distance: distance(&table.doubt, site, whole),
        reach: graph.apply(
            "Max",
            &[whole.reach_t / saturation_t, if_above(bias_a_per_m.map("Abs"), 0.0, biased_reach, share)],
            &[],
        ),
    }
}
