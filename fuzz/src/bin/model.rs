//! Any bytes as a model file, with its length and checksum repaired, and then predictions from it.
#![no_main]

use cahr_core::{Model, OperatingPoint, Options, Path, Workspace};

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
    let path = if bytes[bytes.len() - 1] == 0 { Path::Full } else { Path::Fast };
    for (bias_a_per_m, extrapolate) in [(0.0, false), (0.0, true), (20.0, true)] {
        let point = OperatingPoint { frequency_hz: 1e5, temperature_c: 25.0, bias_a_per_m };
        match model.predict(&mut Workspace::new(), &flux_t[..], point, Options { path, extrapolate }) {
            Ok(p) => assert!(
                p.loss_low_w_per_m3 >= 0.0
                    && (p.loss_low_w_per_m3..=p.loss_high_w_per_m3).contains(&p.loss_w_per_m3)
                    && p.loss_high_w_per_m3.is_finite(),
                "{p:?}"
            ),
            Err(error) => assert!(!error.to_string().is_empty()),
        }
    }
});
