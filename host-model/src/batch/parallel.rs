//! Spreads rows over the cores, each with a workspace of its own.

use crate::OwnedModel;
use cahr_core::waveform::resample;
use cahr_core::{OperatingPoint, Options, Path, Prediction, SAMPLES, Waveform, Workspace};
use rayon::prelude::*;
use std::cell::RefCell;

/// A prediction, or why there is none.
pub type Outcome = Result<Prediction, cahr_core::Error>;

/// Fewer rows than this are predicted on the calling thread, since waking others would take longer.
pub const PARALLEL_ROWS: usize = 4;

/// Short enough that a core which is slowed down does not hold up the others at the end.
const ROWS_PER_TASK: usize = 8;
/// The compact model is so quick that handing out fewer rows would cost more than predicting them.
const COMPACT_ROWS_PER_TASK: usize = 512;

thread_local! {
    static WORKSPACE: RefCell<Box<Workspace>> = RefCell::default();
}

/// Predicts one row in this thread's workspace.
///
/// H fills `field_a_per_m`, resampled to its length, or is NaN if the row is refused. An empty slice asks for no H.
pub fn predict_row(
    model: &OwnedModel,
    waveform: &(impl Waveform + ?Sized),
    point: OperatingPoint,
    options: Options,
    field_a_per_m: &mut [f32],
) -> Outcome {
    let samples = options.path.field_samples();
    let outcome = WORKSPACE.with_borrow_mut(|workspace| match field_a_per_m.len() {
        0 => model.predict(workspace, waveform, point, options),
        // The compact path has no H, and core says so.
        length if length == samples || samples == 0 => {
            model.predict_with_field(workspace, waveform, point, options, field_a_per_m)
        }
        _ => {
            let computed = &mut [0.0; SAMPLES][..samples];
            let outcome = model.predict_with_field(workspace, waveform, point, options, computed);
            outcome.inspect(|_| resample(computed, field_a_per_m))
        }
    });
    outcome.inspect_err(|_| field_a_per_m.fill(f32::NAN))
}

/// Predicts the rows `input(0)` to `input(rows − 1)`. The outcomes are in order, whatever the number of cores.
///
/// `field_a_per_m` is split evenly among the rows, and each part is filled as by [`predict_row`].
pub fn predict<'a, W: Waveform + ?Sized + 'a>(
    model: &OwnedModel,
    rows: usize,
    input: impl Fn(usize) -> (&'a W, OperatingPoint) + Sync,
    options: Options,
    field_a_per_m: &mut [f32],
) -> Vec<Outcome> {
    let one = |(row, field): (usize, &mut [f32])| {
        let (waveform, point) = input(row);
        predict_row(model, waveform, point, options, field)
    };
    if options.path == Path::Compact && field_a_per_m.is_empty() {
        let loss = |row| one((row, &mut []));
        if rows < 2 * COMPACT_ROWS_PER_TASK {
            return (0..rows).map(loss).collect();
        }
        return (0..rows).into_par_iter().with_min_len(COMPACT_ROWS_PER_TASK).map(loss).collect();
    }
    let samples = field_a_per_m.len().checked_div(rows).unwrap_or(0);
    let fields = field_a_per_m.chunks_mut(samples.max(1)).chain(std::iter::repeat_with(Default::default));
    let tasks = (0..rows).zip(fields);
    if rows < PARALLEL_ROWS {
        return tasks.map(one).collect();
    }
    tasks.collect::<Vec<_>>().into_par_iter().with_max_len(ROWS_PER_TASK).map(one).collect()
}
