//! The model file: its bytes are as `docs/model-format.md` says, and each kind of damage has its own error.

use crate::version_1::FILE as VERSION_1;
use crate::{PATHS, anywhere, built_in, predict_with_field, reloaded};
use cahr_core::compact::table::{Span, Table};
use cahr_core::format::{self, MAX_FILE_BYTES};
use cahr_core::perceptron::{Dense, Number, Perceptron};
use cahr_core::range::{Interval, ValidRange};
use cahr_core::{FormatError, Info, Model, OperatingPoint, Origin, Precision, Shape, Workspace, materials};
use cahr_tests::{seeded_model, vectors};
use fastrand::Rng;

/// Written once by the first release of version 2, and never again.
static VERSION_2: &[u8] = include_bytes!("../../vectors/version-2.cahr");

fn error_of(file: &[u8]) -> Option<FormatError> {
    Model::from_bytes(file).err()
}

/// Mends the length and the checksum of an edited file.
fn seal(file: &mut [u8]) {
    let length = file.len() as u32;
    file[6..10].copy_from_slice(&length.to_le_bytes());
    let (body, checksum) = file.split_last_chunk_mut().unwrap();
    let bit = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320);
    *checksum = (!body.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), bit))).to_le_bytes();
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn intervals(spans: &[Interval]) -> Vec<u8> {
    spans.iter().flat_map(|span| floats(&[span.min, span.max])).collect()
}

fn range(range: &ValidRange) -> Vec<u8> {
    intervals(&[range.frequency_hz, range.temperature_c, range.peak_flux_t, range.slew_t_per_s, range.sharpness])
}

/// What both versions' descriptions start with.
fn head(info: &Info) -> Vec<u8> {
    let scales = info.scales;
    let numbers = [
        floats(&[info.alpha, scales.frequency_hz, scales.temperature_c, scales.flux_t]),
        floats(&[scales.field_a_per_m, scales.slew_t_per_s, scales.loss_w_per_m3]),
    ];
    [b"\x09synthetic\0".to_vec(), numbers.concat(), range(&info.range)].concat()
}

/// The permeability, and the start of what was measured under bias.
fn options(info: &Info) -> Vec<u8> {
    let bias = info.bias.unwrap();
    assert_eq!((info.name.as_str(), info.precision, info.alpha), ("synthetic", Precision::F32, 0.7));
    assert_eq!((info.scales.flux_t, info.measured.sharpness.max, info.permeability), (0.3, 5.5, Some(2200.0)));
    assert_eq!((bias.max_a_per_m, bias.temperature_c.max), (60.0, 92.0));
    [vec![1], floats(&[2200.0]), vec![1], floats(&[60.0]), intervals(&[bias.frequency_hz, bias.temperature_c])].concat()
}

#[test]
fn a_version_1_file_loads_whole_and_is_as_specified() {
    let model = Model::from_bytes(VERSION_1).unwrap();
    let info = model.info();
    assert!(model.compact().is_none() && info.range == info.measured);
    // The bands' coefficients are read in place. The pinned bits depend on all of them.
    let (band, bias_band) = (&VERSION_1[89..][..96], &VERSION_1[279..][..96]);
    let mut expected = [
        b"CAHR\x01\0\0\0\0\0".to_vec(),
        head(info),
        band.to_vec(),
        options(info),
        floats(&std::array::from_fn::<_, 17, _>(|point| 0.3 - 0.01 * point as f32)),
        bias_band.to_vec(),
        floats(&model.weights()),
        floats(&model.bias_weights().unwrap()),
        vec![0; 4],
    ]
    .concat();
    seal(&mut expected);
    assert!(expected == VERSION_1);
}

fn spans(spans: &[Span]) -> Vec<Number> {
    spans.iter().flat_map(|span| span.0).collect()
}

fn layer<const I: usize, const O: usize>(layer: &Dense<I, O>) -> Vec<Number> {
    [layer.weights.as_flattened(), &layer.biases].concat()
}

fn perceptron<const I: usize, const A: usize, const B: usize>(net: &Perceptron<I, A, B>) -> Vec<Number> {
    [layer(&net.first), layer(&net.second), layer(&net.last)].concat()
}

/// Each row of the specification's table of the compact model.
fn table_rows(Table { limits, law, bias, doubt, calibration }: &Table) -> Vec<Vec<Number>> {
    vec![
        spans(&[limits.frequency_hz, limits.temperature_c]),
        vec![limits.curie_c],
        limits.permeability.to_vec(),
        limits.saturation_t.to_vec(),
        spans(&law.fitted),
        layer(&law.sum.terms),
        vec![law.sum.resonance],
        perceptron(&law.correction),
        law.trend.as_flattened().as_flattened().to_vec(),
        vec![law.leeway],
        spans(&bias.fitted),
        perceptron(&bias.factor),
        vec![bias.largest_a_per_m],
        spans(&bias.measured),
        vec![bias.width],
        layer(&doubt.scatter),
        doubt
            .coverage
            .iter()
            .flat_map(|axis| [spans(&[axis.span]), spans(&axis.gaps), vec![axis.rate]].concat())
            .collect(),
        spans(&[doubt.slew]),
        doubt.shapes.as_flattened().to_vec(),
        layer(&doubt.whitening),
        vec![doubt.familiar],
        vec![doubt.strange_variance],
        doubt.spread.to_vec(),
        vec![doubt.from_datasheet],
        vec![calibration.scatter],
        calibration.coefficients.to_vec(),
        calibration.doubt.to_vec(),
    ]
}

#[test]
fn a_version_2_file_loads_whole_and_is_as_specified() {
    let model = Model::from_bytes(VERSION_2).unwrap();
    let (info, table) = (model.info(), model.compact().unwrap().table());
    assert_eq!(
        (info.origin, table.limits.curie_c.get(), table.law.leeway.get()),
        (Origin::MeasurementsAndCurves, 220.0, 0.8)
    );
    assert_eq!((table.bias.width.get(), table.doubt.spread[1].get()), (0.05, 0.22));

    // The manual's rows give the first index and the count of each field.
    let numbers = |line: &str| {
        line.split('|').skip(1).take(2).map(|cell| cell.trim().parse().ok()).collect::<Option<Vec<usize>>>()
    };
    let specified: Vec<_> = include_str!("../../../docs/model-format.md")
        .lines()
        .filter_map(numbers)
        .filter(|row| row.len() == 2)
        .collect();
    let rows = table_rows(table);
    let found: Vec<_> = (0..rows.len()).map(|row| vec![rows[..row].concat().len(), rows[row].len()]).collect();
    assert_eq!(found, specified);

    let mut expected = [
        b"CAHR\x02\0\0\0\0\0".to_vec(),
        rows.concat().iter().flat_map(|number| number.get().to_le_bytes()).collect(),
        head(info),
        range(&info.measured),
        options(info),
        vec![1, 1],
        floats(&[0.9]),
        floats(&model.weights()),
        vec![0; 4],
    ]
    .concat();
    seal(&mut expected);
    assert!(expected == VERSION_2);
    let point = OperatingPoint::new(100e3, 25.0).with_bias(20.0);
    assert!(PATHS.iter().all(|&path| {
        model.predict(&mut Workspace::new(), &Shape::Sine { peak_t: 0.1 }, point, anywhere(path)).is_ok()
    }));
}

#[test]
fn saving_keeps_every_byte_and_f16_rounds_to_nearest() {
    for model in
        built_in().into_iter().chain([VERSION_1, VERSION_2].map(|file| Model::from_bytes(file.to_vec()).unwrap()))
    {
        assert!(reloaded(&model, model.info().precision).as_bytes() == model.as_bytes());
        let half = reloaded(&model, Precision::F16);
        assert!(reloaded(&reloaded(&half, Precision::F32), Precision::F16).as_bytes() == half.as_bytes());
        let weights = |model: &Model<_>| model.weights().into_iter().chain(model.bias_weights().into_iter().flatten());
        assert_eq!(half.info(), &Info { precision: Precision::F16, ..model.info().clone() });
        assert_eq!(weights(&half).count(), weights(&model).count());
        for (full, half) in weights(&model).zip(weights(&half)) {
            assert!((full - half).abs() <= (full.abs() / 2048.0).max(3e-8));
        }
    }
}

#[test]
fn a_built_in_model_has_its_materials_name() {
    for material in materials::ALL {
        assert_eq!(materials::find(&material.name.to_lowercase()).unwrap().load().unwrap().info().name, material.name);
    }
    assert!(materials::find("N86").unwrap_err().to_string().contains(", N87, "));
}

#[test]
fn every_truncation_says_so() {
    for (file, found) in
        [VERSION_1, vectors::F32, vectors::F16].into_iter().flat_map(|file| (0..file.len()).map(move |n| (file, n)))
    {
        let expected = if found < 10 { 10 } else { file.len() };
        assert_eq!(error_of(&file[..found]), Some(FormatError::Truncated { found, expected }));
    }
}

#[test]
fn a_flipped_byte_is_refused() {
    let (mut file, rng) = (vectors::F16.to_vec(), &mut Rng::with_seed(5));
    for at in (0..file.len()).filter(|at| at % 5 == 0 || *at < 16 || at + 8 > vectors::F16.len()) {
        file[at] ^= rng.u8(1..);
        match (at, error_of(&file)) {
            (0..4, Some(FormatError::Foreign))
            | (4..6, Some(FormatError::Newer { .. }))
            | (6..10, Some(FormatError::Truncated { .. }))
            | (4.., Some(FormatError::Corrupt)) => file[at] = vectors::F16[at],
            (_, other) => panic!("byte {at}: {other:?}"),
        }
    }
}

#[test]
fn foreign_newer_and_lengthened_files_have_their_own_errors() {
    assert_eq!(error_of(b"frequency,peak\n100000,0.1\n"), Some(FormatError::Foreign));
    assert_eq!(error_of(b"\x89P"), Some(FormatError::Foreign));
    let mut file = vectors::F32.to_vec();
    file.push(b'\n');
    assert_eq!(error_of(&file), Some(FormatError::Corrupt));
    seal(&mut file);
    assert_eq!(error_of(&file), Some(FormatError::Invalid));
    file[4] = 3;
    assert_eq!(error_of(&file), Some(FormatError::Newer { version: 3 }));
}

#[test]
fn an_unusable_model_is_not_written() {
    let model = seeded_model::new(6, Precision::F32, false);
    let table = *model.compact().unwrap().table();
    let write = |edit: &dyn Fn(&mut Info, &mut [f32])| {
        let (mut info, mut weights) = (model.info().clone(), model.weights());
        edit(&mut info, &mut weights);
        format::encode(&info, &table, &weights, &mut [0; MAX_FILE_BYTES]).err()
    };
    assert_eq!(write(&|_, _| ()), None);
    for precision in [Precision::F32, Precision::F16] {
        for weight in [f32::NAN, f32::NEG_INFINITY, 1e5] {
            assert_eq!(
                write(&|info, weights| (info.precision, weights[1873]) = (precision, weight)),
                Some(FormatError::Invalid)
            );
        }
    }
    let edits: [fn(&mut Info); 5] = [
        |info| info.alpha = f32::NAN,
        |info| info.scales.flux_t = 0.0,
        |info| info.range.frequency_hz.max = 1.0,
        |info| info.measured.peak_flux_t.max = f32::INFINITY,
        |info| info.maker_ratio = Some(0.0),
    ];
    edits.iter().for_each(|edit| assert_eq!(write(&|info, _| edit(info)), Some(FormatError::Invalid)));
    let edits: [fn(&mut Table); 4] = [
        |table| table.law.trend[5][9][1] = f32::NAN.into(),
        |table| table.calibration.doubt[77] = 1e10.into(),
        |table| table.limits.saturation_t[4] = 0.0.into(),
        |table| table.limits.temperature_c.0.reverse(),
    ];
    for edit in edits {
        let mut table = table;
        edit(&mut table);
        let found = format::encode(model.info(), &table, &model.weights(), &mut [0; MAX_FILE_BYTES]).err();
        assert_eq!(found, Some(FormatError::Invalid));
    }
}

#[test]
fn a_damaged_file_with_a_good_checksum_never_gives_nan() {
    let (rng, mut workspace, mut answered) = (&mut Rng::with_seed(7), Workspace::new(), 0);
    for _ in 0..3000 {
        let mut file = [VERSION_1, vectors::F32, vectors::F16][rng.usize(..3)].to_vec();
        for _ in 0..rng.u32(1..6) {
            let end = [400, file.len() / 2, file.len()][rng.usize(..3)];
            file[rng.usize(10..end)] = rng.u8(..);
        }
        seal(&mut file);
        let Ok(model) = Model::from_bytes(file) else { continue };
        let (point, path) = (OperatingPoint::new(100e3, 25.0).with_bias(rng.u8(..2).into()), PATHS[rng.usize(1..3)]);
        if let Ok((found, field)) =
            predict_with_field(&model, &mut workspace, &Shape::Sine { peak_t: 0.1 }, point, path)
        {
            assert!(found.losses().iter().all(|loss| loss.is_finite() && *loss >= 0.0), "{found:?}");
            assert!(field.iter().all(|sample| sample.is_finite()), "{:?}", model.info());
            answered += 1;
        }
    }
    assert!(answered > 1000);
}
