//! The model file: its bytes are as `docs/model-format.md` says, and each kind of damage has its own error.

use crate::{built_in, reloaded};
use cahr_core::format::{self, MAX_FILE_BYTES};
use cahr_core::{FormatError, Info, Model, OperatingPoint, Options, Precision, Shape, Workspace, materials};
use cahr_tests::{synthetic, vectors};
use fastrand::Rng;

/// Written once by the first version, and never again.
static VERSION_1: &[u8] = include_bytes!("../../vectors/version-1.cahr");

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

#[test]
fn a_version_1_file_loads_whole_and_is_as_specified() {
    let model = Model::from_bytes(VERSION_1).unwrap();
    let Info { name, precision, alpha, scales, range, band, permeability, bias } = model.info().clone();
    let bias = bias.unwrap();
    assert_eq!((name.as_str(), precision, alpha, permeability), ("synthetic", Precision::F32, 0.7, Some(2200.0)));
    assert_eq!((scales.flux_t, range.sharpness.max, bias.max_a_per_m), (0.3, 5.5, 60.0));

    let floats = |values: &[f32]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let spans = [range.frequency_hz, range.temperature_c, range.peak_flux_t, range.slew_t_per_s, range.sharpness];
    let mut expected = [
        b"CAHR\x01\0\0\0\0\0\x09synthetic\0".to_vec(),
        floats(&[alpha, scales.frequency_hz, scales.temperature_c, scales.flux_t]),
        floats(&[scales.field_a_per_m, scales.slew_t_per_s, scales.loss_w_per_m3]),
        floats(spans.map(|span| [span.min, span.max]).as_flattened()),
        floats(&band.0),
        vec![1],
        floats(&[2200.0]),
        vec![1],
        floats(&[bias.max_a_per_m]),
        floats([bias.frequency_hz, bias.temperature_c].map(|span| [span.min, span.max]).as_flattened()),
        floats(&bias.ceiling_t),
        floats(&bias.band.0),
        floats(&model.weights()),
        floats(&model.bias_weights().unwrap()),
        vec![0; 4],
    ]
    .concat();
    seal(&mut expected);
    assert!(expected == VERSION_1);

    let point = OperatingPoint::new(100e3, 25.0).with_bias(20.0);
    assert!(model.predict(&mut Workspace::new(), &Shape::Sine { peak_t: 0.1 }, point, Options::default()).is_ok());
}

#[test]
fn saving_keeps_every_byte_and_f16_rounds_to_nearest() {
    for model in built_in().into_iter().chain([synthetic::model(4, Precision::F32, true)]) {
        assert!(reloaded(&model, model.info().precision).as_bytes() == model.as_bytes());
        let half = reloaded(&model, Precision::F16);
        assert!(reloaded(&reloaded(&half, Precision::F32), Precision::F16).as_bytes() == half.as_bytes());
        for (full, half) in model.weights().into_iter().zip(half.weights()) {
            assert!((full - half).abs() <= (full.abs() / 2048.0).max(3e-8));
        }
    }
}

#[test]
fn a_built_in_model_has_its_materials_name() {
    for material in materials::ALL {
        assert_eq!(materials::find(&material.name.to_lowercase()).unwrap().load().unwrap().info().name, material.name);
    }
    assert!(materials::find("N88").unwrap_err().to_string().contains("N49, N87, T37"));
}

#[test]
fn every_truncation_says_so() {
    for (file, found) in
        [vectors::F32, vectors::F16].into_iter().flat_map(|file| (0..file.len()).map(move |n| (file, n)))
    {
        let expected = if found < 10 { 10 } else { file.len() };
        assert_eq!(error_of(&file[..found]), Some(FormatError::Truncated { found, expected }));
    }
}

#[test]
fn every_flipped_byte_is_refused() {
    let (mut file, rng) = (vectors::F16.to_vec(), &mut Rng::with_seed(5));
    for at in 0..file.len() {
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
    file[4] = 2;
    assert_eq!(error_of(&file), Some(FormatError::Newer { version: 2 }));
}

#[test]
fn an_unusable_model_is_not_written() {
    let model = synthetic::model(6, Precision::F32, false);
    let write = |edit: &dyn Fn(&mut Info, &mut [f32])| {
        let (mut info, mut weights) = (model.info().clone(), model.weights());
        edit(&mut info, &mut weights);
        format::encode(&info, &weights, None, &mut [0; MAX_FILE_BYTES]).err()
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
        |info| info.band.0[3] = f32::INFINITY,
        |info| info.bias = synthetic::model(6, Precision::F32, true).info().bias,
    ];
    edits.iter().for_each(|edit| assert_eq!(write(&|info, _| edit(info)), Some(FormatError::Invalid)));
}

#[test]
fn a_damaged_file_with_a_good_checksum_never_gives_nan() {
    let (rng, mut workspace, mut answered) = (&mut Rng::with_seed(7), Workspace::new(), 0);
    for _ in 0..3000 {
        let mut file = [vectors::F32, vectors::F16][rng.usize(..2)].to_vec();
        for _ in 0..rng.u32(1..6) {
            let end = if rng.bool() { 400 } else { file.len() };
            file[rng.usize(10..end)] = rng.u8(..);
        }
        seal(&mut file);
        let Ok(model) = Model::from_bytes(file) else { continue };
        let (point, mut field) = (OperatingPoint::new(100e3, 25.0).with_bias(rng.u8(..2).into()), [0.0; 128]);
        let options = Options { extrapolate: true, ..Options::FAST };
        if let Ok(found) =
            model.predict_with_field(&mut workspace, &Shape::Sine { peak_t: 0.1 }, point, options, &mut field)
        {
            assert!(found.loss_w_per_m3 > 0.0 && found.loss_high_w_per_m3.is_finite(), "{:?}", model.info());
            assert!(field.iter().all(|sample| sample.is_finite()), "{:?}", model.info());
            answered += 1;
        }
    }
    assert!(answered > 1000);
}
