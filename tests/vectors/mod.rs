//! Test vectors that every target must reproduce to the bit. This module needs only `cahr_core`, and no `std`:
//!
//! ```text
//! #[path = "../../tests/vectors/mod.rs"]
//! mod vectors;
//! ```
//!
//! `cargo run -p cahr-tests --no-default-features --example regenerate` rewrites `cases.rs` and the `synthetic-*.cahr`
//! models from the reference. `version-1.cahr` and `version-2.cahr` are never rewritten.

use cahr_core::waveform::{Line, Outline};
use cahr_core::{Corners, Error, Model, OperatingPoint, Options, Path, SAMPLES, Shape, Waveform, Workspace};

include!("cases.rs");

/// A waveform in any of the forms that `cahr_core` takes.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A textbook shape.
    Shape(Shape),
    /// `(time, flux_t)` corners.
    Corners(Corners<'a>),
    /// Evenly spaced samples in tesla.
    Samples(&'a [f32]),
}

impl Waveform for Input<'_> {
    fn render(&self, flux_t: &mut [f32; SAMPLES]) -> Result<(), Error> {
        match *self {
            Self::Shape(shape) => shape.render(flux_t),
            Self::Corners(corners) => corners.render(flux_t),
            Self::Samples(samples) => samples.render(flux_t),
        }
    }

    fn outline(&self, line: &mut dyn FnMut(Line)) -> Result<Outline<'_>, Error> {
        match self {
            Self::Shape(shape) => shape.outline(line),
            Self::Corners(corners) => corners.outline(line),
            Self::Samples(samples) => samples.outline(line),
        }
    }

    fn peak_t(&self) -> Option<f32> {
        match *self {
            Self::Shape(shape) => shape.peak_t(),
            Self::Corners(corners) => corners.peak_t(),
            Self::Samples(_) => None,
        }
    }
}

/// The bits of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// The loss, the ends of the band and the ends of the fit band.
    pub losses: [u32; 5],
    /// 32-bit FNV-1a over the little-endian bytes of H.
    pub field_hash: u32,
}

impl Bits {
    /// The bits of a loss with its bands, and of H.
    pub fn new(losses: [f32; 5], field_a_per_m: &[f32]) -> Self {
        let bytes = field_a_per_m.iter().flat_map(|sample| sample.to_le_bytes());
        let field_hash = bytes.fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        Self { losses: losses.map(f32::to_bits), field_hash }
    }
}

/// One input, inside its model's valid range, and what each path must give for it.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    /// What to call it in a report.
    pub name: &'static str,
    /// The model file.
    pub model: &'static [u8],
    /// The flux density.
    pub input: Input<'static>,
    /// The frequency, temperature and bias.
    pub point: OperatingPoint,
    /// The result on the full path.
    pub full: Bits,
    /// The result on the fast path.
    pub fast: Bits,
    /// The result on the compact path.
    pub compact: Bits,
}

impl Case {
    /// What [`Case::replay`] must give.
    pub fn expected(&self, path: Path) -> Bits {
        match path {
            Path::Full => self.full,
            Path::Fast => self.fast,
            Path::Compact => self.compact,
        }
    }

    /// Loads the model and predicts. `None` if either is refused, or `field` is shorter than H.
    pub fn replay(&self, workspace: &mut Workspace, path: Path, field: &mut [f32]) -> Option<Bits> {
        let (field, options) = (field.get_mut(..path.field_samples())?, Options { path, ..Options::default() });
        let model = Model::from_bytes(self.model).ok()?;
        let result = model.predict_with_field(workspace, &self.input, self.point, options, field).ok()?;
        Some(Bits::new(result.losses(), field))
    }
}
