//! Where the network's layers lie among its weights.

use crate::conditions::CONDITIONS;
use crate::weights::Layer;

/// Conv 5→12, dilation 4, then tanh.
pub const ENCODER: Layer = Layer { start: 0, taps: 9, inputs: 5, outputs: 12 };
/// Linear 11→22, then tanh: γ for channels 1 to 11, then β for the same.
pub const FILM: Layer = ENCODER.then(1, CONDITIONS, 22);
/// Conv 12→8, dilation 8, then tanh.
pub const RECONSTRUCTION: Layer = FILM.then(9, 12, 8);
/// Conv 8→1, dilation 16. The signal is added to its output.
pub const OUTPUT: Layer = RECONSTRUCTION.then(9, 8, 1);
/// Linear 12→8, then tanh, on the conditions and the standardised ln P₀.
pub const RESIDUAL_HIDDEN: Layer = OUTPUT.then(1, CONDITIONS + 1, 8);
/// Linear 8→1, which is added to ln P₀.
pub const RESIDUAL_OUTPUT: Layer = RESIDUAL_HIDDEN.then(1, 8, 1);

/// How many weights the network has: 1874.
pub const PARAMETERS: usize = RESIDUAL_OUTPUT.all().end;
