//! `cahr-core` against its references, its vectors, its file format and the physics.

//mod format;
mod parity;
//mod physics;
//mod refusals;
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
