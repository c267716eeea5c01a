//! `cahr-core` against its references, its vectors, its file format and the physics.

mod format;
mod parity;
mod physics;
mod range;
mod refusals;
mod shapes;
mod vectors;
mod version_1;

use cahr_core::format::MAX_FILE_BYTES;
use cahr_core::{Error, Model, OperatingPoint, Options, Path, Precision, Prediction, Waveform, Workspace, materials};

type Owned = Model<Vec<u8>>;

const PATHS: [Path; 3] = [Path::Full, Path::Fast, Path::Compact];
const NETWORK_PATHS: [Path; 2] = [Path::Full, Path::Fast];

/// The options for a path, in or out of range.
const fn anywhere(path: Path) -> Options {
    Options { path, extrapolate: true, measured_only: false }
}

fn built_in() -> Vec<Owned> {
    materials::ALL.iter().map(|material| material.load().unwrap().into_storage()).collect()
}

fn material(name: &str) -> Owned {
    materials::find(name).unwrap().load().unwrap().into_storage()
}

/// The value below which a `share` of the values lie.
fn quantile(values: &mut [f32], share: f32) -> f32 {
    assert!(values.iter().all(|value| value.is_finite()));
    values.sort_by(f32::total_cmp);
    values[((values.len() - 1) as f32 * share).round() as usize]
}

/// The largest change in ln `loss` over a ten-thousandth of the way from zero to one, if it is above `limit`. Halving
/// finds it among the largest steps.
fn largest_jump(limit: f32, loss: impl Fn(f32) -> Option<f32>) -> Option<f32> {
    let ln_loss = |share: f32| Some((share, loss(share)?.ln()));
    let gap = |[from, to]: [(f32, f32); 2]| (to.1 - from.1).abs();
    let grid: Vec<_> = (0..=40).map(|step| ln_loss(step as f32 / 40.0)).collect::<Option<_>>()?;
    let mut largest = 0.0;
    for mut ends in grid.array_windows().copied() {
        while gap(ends) > limit && ends[1].0 - ends[0].0 > 1e-4 {
            let middle = ln_loss((ends[0].0 + ends[1].0) / 2.0)?;
            let [first, second] = [[ends[0], middle], [middle, ends[1]]];
            ends = if gap(first) > gap(second) { first } else { second };
        }
        largest = gap(ends).max(largest);
    }
    Some(largest)
}

/// The same model, saved at `precision` and loaded again.
fn reloaded(model: &Owned, precision: Precision) -> Owned {
    Model::from_bytes(model.encode(precision, &mut [0; MAX_FILE_BYTES]).unwrap().to_vec()).unwrap()
}

/// The prediction and H, in or out of range.
fn predict_with_field(
    model: &Owned,
    workspace: &mut Workspace,
    waveform: &impl Waveform,
    point: OperatingPoint,
    path: Path,
) -> Result<(Prediction, Vec<f32>), Error> {
    let mut field = vec![f32::NAN; path.field_samples()];
    Ok((model.predict_with_field(workspace, waveform, point, anywhere(path), &mut field)?, field))
}
