//! The calls whose instructions and cycles are counted.

use crate::inputs::{self, BRIDGE, RINGING, TRANSIENT};
use cahr_core::controller::{CompactEstimator, CoreState};
use cahr_core::{Error, Model, OperatingPoint, Options, Path, SAMPLES, Shape, Waveform, Workspace, materials};
use core::hint::black_box;

/// A file in `f16` that starts at an aligned address, so that its numbers do not. That is the slowest case.
#[repr(align(4))]
struct Unaligned<T: ?Sized>(T);
static UNALIGNED: &Unaligned<[u8]> = &Unaligned(*include_bytes!("../../../tests/vectors/synthetic-f16.cahr"));

/// Takes a workload's name, and the workload, which returns its loss.
pub type Measure<'a> = &'a mut dyn FnMut(&str, &mut dyn FnMut() -> Result<f32, Error>);

/// Passes each workload to `measure`. All use N87, except for those with [`UNALIGNED`].
pub fn each(measure: Measure) -> Result<(), Error> {
    let (model, biased) = (materials::N87.load()?, CoreState::at(60.0).with_bias(20.0));
    let alone = CompactEstimator::new(materials::compact::N87, inputs::core()?.with_gap(1e-4)?);
    let half = Model::from_bytes(&UNALIGNED.0[..])?;
    let unaligned = CompactEstimator { model: half.compact().ok_or(Error::NeedsRetraining)?, ..alone };
    for (name, estimator, period, state) in [
        ("compact", alone, BRIDGE, biased),
        ("compact_no_bias", alone, BRIDGE, CoreState::at(60.0)),
        ("compact_unaligned", unaligned, BRIDGE, biased),
        ("compact_transient", alone, TRANSIENT, CoreState::at(-20.0).with_current(1.5).in_bursts(0.5)),
        ("compact_minor_loop", alone, RINGING, biased),
    ] {
        measure(name, &mut || Ok(black_box(&estimator).segments(black_box(&period), black_box(state))?.loss_w));
    }

    let (workspace, mut flux_t) = (&mut Workspace::new(), [0.0; SAMPLES]);
    Shape::Trapezoid { peak_t: 0.08, rise: 0.3, fall: 0.5 }.render(&mut flux_t)?;
    for (name, model, path, bias_a_per_m) in [
        ("fast", &model, Path::Fast, 0.0),
        ("full", &model, Path::Full, 0.0),
        ("fast_bias", &model, Path::Fast, 20.0),
        ("fast_f16", &half, Path::Fast, 0.0),
        ("full_f16", &half, Path::Full, 0.0),
    ] {
        let (point, options) =
            (OperatingPoint::new(150e3, 60.0).with_bias(bias_a_per_m), Options { path, ..Options::FAST });
        measure(name, &mut || {
            Ok(model.predict(workspace, black_box(&flux_t), black_box(point), options)?.loss_w_per_m3)
        });
    }
    measure("load", &mut || Ok(black_box(materials::N87).load()?.info().alpha));
    Ok(())
}
