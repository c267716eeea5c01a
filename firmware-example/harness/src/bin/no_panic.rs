//! Links only if loading and inference cannot panic, whatever their input. It is never run.
//!
//! The panic handler calls a function that does not exist, and the optimiser drops the handler only if nothing reaches
//! it. Every argument is opaque, so no check can be dropped for the sake of a particular value.

#![no_std]
#![no_main]

use cahr_core::controller::{CompactEstimator, Core, Estimator, ThermalObserver};
use cahr_core::{Compact, Corners, Model, Shape, Waveform, materials};
use core::hint::black_box;

unsafe extern "C" {
    safe fn cahr_can_panic() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    cahr_can_panic()
}

/// A value of which the optimiser knows nothing.
fn any<T>() -> T {
    loop {
        if let Some(value) = black_box(None) {
            return value;
        }
    }
}

fn predict<W: Waveform + ?Sized>() {
    let _ = black_box(any::<&Model>().predict(any(), any::<&W>(), any(), any()));
    let _ = black_box(any::<&Model>().predict_with_field(any(), any::<&W>(), any(), any(), any()));
    let _ = black_box(any::<Compact>().predict(any::<&W>(), any(), any()));
}

#[cahr_harness::entry]
fn main() -> ! {
    let _ = black_box(Model::from_bytes(any::<&[u8]>()));
    let _ = black_box(materials::find(any()).map(materials::Material::load));
    predict::<[f32]>();
    predict::<Shape>();
    predict::<Corners>();
    let _ = black_box(Core::new(any(), any(), any()));
    let _ = black_box(any::<&Estimator>().segments(any(), any(), any()));
    let _ = black_box(any::<&Estimator>().voltage_samples(any(), any(), any(), any()));
    let _ = black_box(any::<&Estimator>().flux_samples(any(), any(), any(), any()));
    let _ = black_box(Compact::from_words(any()));
    let _ = black_box(materials::compact::find(any::<&str>()));
    let _ = black_box(any::<&Model>().compact());
    let _ = black_box((any::<Core>().with_gap(any()), any::<Core>().with_inductance(any())));
    let _ = black_box(any::<&CompactEstimator>().segments(any(), any()));
    let _ = black_box(ThermalObserver::new(any(), any(), any()));
    let _ = black_box(any::<&mut ThermalObserver>().update(any(), any(), any()));
    #[cfg(feature = "panicking-call")]
    black_box(any::<&[f32]>()[any::<usize>()]);
    semihosting::process::exit(0)
}
