//! Any bytes as a model file, with its length and checksum repaired, and then predictions from it.
#![no_main]

use cahr_core::{Corners, Model, OperatingPoint, Options, Path, Waveform, Workspace};

const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Model::from_bytes(bytes);
    let mut file = bytes.to_vec();
    let Some(length) = file.get_mut(6..10) else { return };
    length.copy_from_slice(&(bytes.len() as u32).to_le_bytes());
    let Some((checked, checksum)) = file.split_last_chunk_mut() else { return };
    *checksum = CRC.checksum(checked).to_le_bytes();
    let Ok(model) = Model::from_bytes(file) else { return };

    let flux_t: [f32; 64] = std::array::from_fn(|n| 0.1 - (n as f32 - 32.0).abs() / 160.0);
    let ringing = Corners(&[(0.0, -0.05), (0.2, 0.05), (0.5, -0.06), (0.6, -0.04), (0.7, -0.055), (0.8, -0.045)]);
    let choice = bytes[bytes.len() - 1];
    let path = if choice == 0 { Path::Full } else { [Path::Fast, Path::Compact][usize::from(choice & 1)] };
    let waveform: &dyn Waveform = if choice & 2 == 0 { &flux_t } else { &ringing };
    let (workspace, field) = (&mut Workspace::new(), &mut vec![0.0; path.field_samples()]);
    for (frequency_hz, temperature_c, bias_a_per_m, extrapolate) in
        [(1e5, 25.0, 0.0, false), (3e6, 150.0, 0.0, true), (1e5, 25.0, 20.0, true)]
    {
        let point = OperatingPoint { frequency_hz, temperature_c, bias_a_per_m };
        let options = Options { path, extrapolate, measured_only: choice & 12 == 12 };
        match model.predict_with_field(workspace, waveform, point, options, field) {
            Ok(found) => {
                let [loss, low, high, fit_low, fit_high] = found.losses();
                assert!([0.0, low, fit_low, loss, fit_high, high, f32::MAX].is_sorted(), "{found:?}");
                assert!(field.iter().all(|sample| sample.is_finite()));
            }
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
