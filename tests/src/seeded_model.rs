//! Seeded models of no real material, in which every part of the format has an effect.

use crate::synthetic::uniform;
use cahr_core::compact::doubt::{likeness, shape_coordinates};
use cahr_core::compact::table::{Doubt, KNOWN_SHAPES, Span, Table};
use cahr_core::conditions::Scales;
use cahr_core::format::{self, MAX_FILE_BYTES};
use cahr_core::network::{ENCODER, FILM, OUTPUT, PARAMETERS, RECONSTRUCTION, RESIDUAL_HIDDEN, RESIDUAL_OUTPUT};
use cahr_core::perceptron::Number;
use cahr_core::period::Period;
use cahr_core::range::{Interval, ValidRange};
use cahr_core::{BiasRange, Compact, Info, Model, Origin, Precision, Shape};
use fastrand::Rng;
use zerocopy::{FromBytes, FromZeros, IntoBytes};

fn span(min: f32, max: f32) -> Span {
    Interval::new(min, max).into()
}

/// Fills a part of the table with numbers up to `spread` in size.
fn scramble(rng: &mut Rng, part: &mut (impl FromBytes + IntoBytes), spread: f32) {
    part.as_mut_bytes().as_chunks_mut().0.fill_with(|| uniform(rng, -spread, spread).to_le_bytes());
}

/// A sine and fifteen trapezoids, with the inverse of the Cholesky factor of their likenesses.
fn know_shapes(doubt: &mut Doubt) {
    let known: [[f32; 5]; KNOWN_SHAPES] = std::array::from_fn(|index| {
        let (rise, peak_t) = (0.1 + 0.1 * (index % 5) as f32, 1.0);
        let trapezoid = Shape::Trapezoid { peak_t, rise, fall: [rise, 0.45, 0.95 - rise, 0.5][index / 5] };
        let shape = if index == 15 { Shape::Sine { peak_t } } else { trapezoid };
        let Ok(Ok(period)) = Period::in_closed_form(&shape) else { unreachable!("the shapes are well formed") };
        shape_coordinates(&period.whole.form)
    });
    doubt.shapes = std::array::from_fn(|axis| known.map(|shape| shape[axis].into()));
    let mut inverse = [[0.0_f32; KNOWN_SHAPES]; KNOWN_SHAPES];
    for row in 0..KNOWN_SHAPES {
        let alike = known.map(|other| likeness(other.iter().zip(known[row]).map(|(a, b)| (a - b) * (a - b)).sum()));
        let factor: [f32; KNOWN_SHAPES] = inverse.map(|line| line.iter().zip(alike).map(|(a, b)| a * b).sum());
        // The 0.01 keeps shapes that are nearly the same from making the matrix singular.
        let pivot = (1.01 - factor.iter().map(|entry| entry * entry).sum::<f32>()).sqrt();
        for (column, stored) in doubt.whitening.weights.iter_mut().enumerate().take(row + 1) {
            let earlier: f32 = (0..row).map(|k| factor[k] * inverse[k][column]).sum();
            inverse[row][column] = (f32::from(column == row) - earlier) / pivot;
            stored[row] = inverse[row][column].into();
        }
    }
}

fn table(rng: &mut Rng, is_calibrated: bool) -> Table {
    let mut table = Table::new_zeroed();
    let Table { limits, law, bias, doubt, calibration } = &mut table;
    let measured = [span(-1.2, 1.3), span(-2.0, 1.67), span(-1.23, 1.27)];
    let against_temperature =
        |coldest: f32, step: f32| std::array::from_fn(|n| Number::from(coldest + step * n as f32));
    (limits.frequency_hz, limits.temperature_c, limits.curie_c) = (span(10e3, 2e6), span(-40.0, 140.0), 220.0.into());
    (limits.permeability, limits.saturation_t) =
        (against_temperature(1200.0, 300.0), against_temperature(0.58, -0.028));

    (law.fitted, law.sum.resonance, law.leeway) = (measured, 2.0.into(), 0.8.into());
    scramble(rng, &mut law.sum.terms, 0.15);
    // The powers of the frequency.
    law.sum.terms.weights[5] = [0.0, 0.5, 1.0, 1.0, 0.0, 0.5, 1.0, 1.0].map(Number::from);
    law.sum.terms.weights[9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0].map(Number::from);
    let levels = [11.5, 11.0, 10.0, 8.0, 10.0, 10.0, 9.0, 7.0];
    law.sum.terms.biases = levels.map(|level| (level + uniform(rng, -0.3, 0.3)).into());
    scramble(rng, &mut law.correction, 0.3);
    for (size, line) in law.trend.iter_mut().enumerate() {
        let at = |n: usize| 0.4 * size as f32 + 0.02 * (n as f32 - 6.0) * (n as f32 - 6.0);
        *line = std::array::from_fn(|n| [(); 2].map(|()| (at(n) + uniform(rng, -0.05, 0.05)).into()));
    }

    (bias.fitted, bias.largest_a_per_m, bias.width) = (measured, 50.0.into(), 0.05.into());
    bias.measured = [span(-1.1, 1.2), span(-1.1, 1.1), span(0.0, 0.6), span(0.0, 0.5)];
    scramble(rng, &mut bias.factor, 0.3);
    bias.factor.last.biases = [0.5.into()];

    scramble(rng, &mut doubt.scatter, 0.1);
    doubt.scatter.biases = [(-3.3).into()];
    let gaps =
        [[span(0.3, 0.9), span(0.0, 0.0)], [span(-1.6, -0.9), span(-0.6, -0.4)], [span(-0.9, 1.0), span(0.0, 0.0)]];
    for ((coverage, span), gaps) in doubt.coverage.iter_mut().zip(measured).zip(gaps) {
        (coverage.span, [coverage.gaps[0], coverage.gaps[2]]) = (span, gaps);
        coverage.rate = 0.35.into();
    }
    (doubt.slew, doubt.familiar, doubt.spread) = (span(-1.8, 2.8), 0.012.into(), [0.3.into(), 0.22.into()]);
    doubt.strange_variance = 0.16.into();
    know_shapes(doubt);

    if is_calibrated {
        scramble(rng, &mut calibration.coefficients, 0.04);
        scramble(rng, &mut calibration.doubt, 0.01);
        (calibration.scatter, calibration.coefficients[0]) = (0.04.into(), 0.25.into());
    }
    table
}

/// A model whose network is random but for one path from the slope to H, which opens the loop.
pub fn new(seed: u64, precision: Precision, is_calibrated: bool) -> Model<Vec<u8>> {
    let rng = &mut Rng::with_seed(seed);
    let mut weights = [0.0; PARAMETERS];
    let spreads = [(ENCODER, 0.25), (FILM, 0.3), (RECONSTRUCTION, 0.15), (OUTPUT, 0.05)];
    for (layer, spread) in spreads.into_iter().chain([(RESIDUAL_HIDDEN, 0.3), (RESIDUAL_OUTPUT, 0.2)]) {
        weights[layer.all()].fill_with(|| uniform(rng, -spread, spread));
    }
    weights[ENCODER.weight(4, 1, 0)] = 3.0;
    weights[RECONSTRUCTION.weight(4, 0, 0)] = 2.0;
    weights[OUTPUT.weight(4, 0, 0)] = 0.6;
    let table = table(rng, is_calibrated);
    let info = Info {
        name: "synthetic".try_into().expect("the name is short"),
        precision,
        alpha: 0.7,
        scales: Scales {
            frequency_hz: 160e3,
            temperature_c: 55.0,
            flux_t: 0.3,
            field_a_per_m: 70.0,
            slew_t_per_s: 50e3,
            loss_w_per_m3: 100e3,
        },
        range: Compact::new(&table).range(),
        measured: ValidRange {
            frequency_hz: Interval::new(45e3, 550e3),
            temperature_c: Interval::new(20.0, 95.0),
            peak_flux_t: Interval::new(0.008, 0.32),
            slew_t_per_s: Interval::new(6e3, 600e3),
            sharpness: Interval::new(0.9, 5.5),
        },
        permeability: Some(2200.0),
        bias: Some(BiasRange {
            max_a_per_m: 60.0,
            frequency_hz: Interval::new(48e3, 500e3),
            temperature_c: Interval::new(22.0, 92.0),
        }),
        origin: Origin::MeasurementsAndCurves,
        maker_ratio: Some(0.9),
    };
    let mut buffer = [0; MAX_FILE_BYTES];
    let file = format::encode(&info, &table, &weights, &mut buffer).expect("the model is sound");
    Model::from_bytes(file.to_vec()).expect("an encoded model loads")
}
