//! `cahr-core` against its references, its vectors, its file format and the physics.

mod parity;
mod vectors;

use cahr_core::{Error, Model, OperatingPoint, Options, Path, Prediction, Waveform, Workspace};

type Owned = Model<Vec<u8>>;

const PATHS: [Path; 2] = [Path::Full, Path::Fast];

/// The prediction and H, in or out of range.
fn predict_with_field(
    model: &Owned,
    workspace: &mut Workspace,
    waveform: &impl Waveform,
    point: OperatingPoint,
    path: Path,
) -> Result<(Prediction, Vec<f32>), Error> {
    let mut field = vec![f32::NAN; path.field_samples()];
    let options = Options { path, extrapolate: true };
    Ok((model.predict_with_field(workspace, waveform, point, options, &mut field)?, field))
}
