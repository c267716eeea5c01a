//! What the capture targets share.

use cahr_design::capture::{Capture, Error, Setup, Source, Span};

/// Setup chosen by the bits of one byte.
pub fn setup(bits: u8) -> Setup {
    Setup {
        source: match bits & 13 {
            5 => Source::Current { inductance_h: 1e-3, turns: 10.0, area_m2: 1e-4 },
            _ if bits & 1 == 0 => Source::Voltage { turns: 10.0, area_m2: 1e-4 },
            _ => Source::Flux,
        },
        frequency_hz: (bits & 2 != 0).then_some(1e5),
        span: [Span::Auto, Span::Auto, Span::Last, Span::Whole][usize::from(bits >> 2 & 3)],
        step: (bits & 64 != 0).then_some(2),
    }
}

/// Panics unless the result is an error or usable cycles.
pub fn check(result: Result<Capture, Error>) {
    let Ok(capture) = result else { return };
    assert!(capture.report().frequency_hz > 0.0);
    assert!(capture.representative().flux_t().iter().all(|value| value.is_finite()));
    assert!(capture.report().idle_share < 1.001);
}
