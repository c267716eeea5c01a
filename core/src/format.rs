//! The model file: a frame with a magic number, a version and a checksum, around a postcard body.
//!
//! `docs/model-format.md` specifies the bytes.

use crate::band::Band;
use crate::bias::{self, BiasInfo};
use crate::conditions::Scales;
use crate::network::PARAMETERS;
use crate::range::{Interval, ValidRange};
use crate::weights::{LARGEST_WEIGHT, Precision, Weights};
use core::fmt;
use serde::{Deserialize, Serialize};

/// The first bytes of every model file.
pub const MAGIC: [u8; 4] = *b"CAHR";

/// The version of the format that this crate writes.
pub const VERSION: u16 = 1;

/// No file of this version is longer.
pub const MAX_FILE_BYTES: usize = 512 + 4 * (PARAMETERS + bias::PARAMETERS);

/// A material's name, of at most 48 bytes.
pub type Name = heapless::String<48>;

/// The magic number, the version and the file's length.
const HEADER_BYTES: usize = 10;
const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// All that a model file holds besides the weights.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Info {
    /// The material.
    pub name: Name,
    /// How the weights are stored.
    pub precision: Precision,
    /// The strength of FiLM's gain.
    pub alpha: f32,
    /// The scales of the network's inputs and outputs.
    pub scales: Scales,
    /// What the model may be asked.
    pub range: ValidRange,
    /// The error band without bias.
    pub band: Band,
    /// The median relative amplitude permeability of the training data. `None` if they had no H.
    pub permeability: Option<f32>,
    /// The bias section, if the material was measured under DC bias.
    pub bias: Option<BiasInfo>,
}

impl Info {
    /// Whether the model was trained on H. If not, its loop has the right area but an arbitrary shape and height.
    pub fn field_is_calibrated(&self) -> bool {
        self.permeability.is_some()
    }

    fn is_sound(&self) -> bool {
        let positive = |values: &[f32]| all_within(values, f32::from_bits(1), f32::MAX);
        let ordered = |widths: &[f32]| all_within(widths, 0.0, f32::MAX);
        let bounded = |values: &[f32]| all_within(values, -LARGEST_WEIGHT, LARGEST_WEIGHT);
        let (scales, range) = (&self.scales, &self.range);
        let sizes =
            [scales.frequency_hz, scales.flux_t, scales.field_a_per_m, scales.slew_t_per_s, scales.loss_w_per_m3];
        let spans = [range.frequency_hz, range.temperature_c, range.peak_flux_t, range.slew_t_per_s, range.sharpness];
        bounded(&[self.alpha, scales.temperature_c])
            && positive(&sizes)
            && positive(self.permeability.as_slice())
            && ordered(&spans.map(Interval::width))
            && bounded(&self.band.0)
            && self.bias.as_ref().is_none_or(|bias| {
                positive(&bias.ceiling_t)
                    && positive(&[bias.max_a_per_m])
                    && ordered(&[bias.frequency_hz.width(), bias.temperature_c.width()])
                    && bounded(&bias.band.0)
            })
    }
}

/// Out of line, or each use is unrolled into a microcontroller's flash.
#[inline(never)]
fn all_within(values: &[f32], min: f32, max: f32) -> bool {
    values.iter().all(|&value| Interval::new(min, max).contains(value))
}

/// Why a model file cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FormatError {
    /// It does not start with [`MAGIC`].
    Foreign,
    /// It ends early.
    Truncated {
        /// How many bytes there are.
        found: usize,
        /// How many there should be at least.
        expected: usize,
    },
    /// Its checksum or its length is wrong.
    Corrupt,
    /// It is of a later version than [`VERSION`].
    Newer {
        /// The file's version.
        version: u16,
    },
    /// It is whole, but its contents are not a usable model: a weight is NaN, say, or a range is reversed.
    Invalid,
}

impl fmt::Display for FormatError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str("not a cahr model file"),
            Self::Truncated { found, expected } => {
                write!(f, "the model file is truncated: it has {found} of {expected} bytes")
            }
            Self::Corrupt => f.write_str("the model file is corrupt: its checksum does not match"),
            Self::Newer { version } => {
                write!(f, "the model file has format version {version}, newer than this cahr's {VERSION}; update cahr")
            }
            Self::Invalid => f.write_str("the model is invalid: a weight, scale or range is not a usable number"),
        }
    }
}

impl core::error::Error for FormatError {}

/// The network's weights and the bias section's.
pub(crate) type Sections<'a> = (Weights<'a, PARAMETERS>, Option<Weights<'a, { bias::PARAMETERS }>>);

/// Finds the weights, which end where the checksum starts.
pub(crate) fn sections<'a>(file: &'a [u8], info: &Info) -> Option<Sections<'a>> {
    let start = file.len().checked_sub(weight_bytes(info) + 4)?;
    let (network, rest) = Weights::split_from(file.get(start..)?, info.precision)?;
    Some((network, Weights::split_from(rest, info.precision).map(|(weights, _)| weights)))
}

fn weight_bytes(info: &Info) -> usize {
    (PARAMETERS + info.bias.map_or(0, |_| bias::PARAMETERS)) * info.precision.bytes()
}

/// Checks a whole file, and returns its description.
pub(crate) fn decode(file: &[u8]) -> Result<Info, FormatError> {
    if !file.iter().zip(&MAGIC).all(|(found, expected)| found == expected) {
        return Err(FormatError::Foreign);
    }
    let truncated = |expected| FormatError::Truncated { found: file.len(), expected };
    let &[_, _, _, _, v0, v1, l0, l1, l2, l3] = file.first_chunk().ok_or(truncated(HEADER_BYTES))?;
    let (version, length) = (u16::from_le_bytes([v0, v1]), u32::from_le_bytes([l0, l1, l2, l3]) as usize);
    if version > VERSION {
        return Err(FormatError::Newer { version });
    } else if file.len() < length && length <= MAX_FILE_BYTES {
        return Err(truncated(length));
    }
    let (checked, checksum) = file.split_last_chunk().ok_or(FormatError::Corrupt)?;
    if file.len() != length || CRC.checksum(checked) != u32::from_le_bytes(*checksum) {
        return Err(FormatError::Corrupt);
    }
    let body = checked.get(HEADER_BYTES..).ok_or(FormatError::Invalid)?;
    let (info, weights) = postcard::take_from_bytes::<Info>(body).map_err(|_| FormatError::Invalid)?;
    let (network, bias) = sections(file, &info).ok_or(FormatError::Invalid)?;
    let fits = version == VERSION && weights.len() == weight_bytes(&info);
    let sound = info.is_sound() && network.are_sound() && bias.is_none_or(Weights::are_sound);
    if fits && sound { Ok(info) } else { Err(FormatError::Invalid) }
}

/// Writes a model file into `buffer`, and returns the part that it fills.
///
/// `bias_weights` must be given exactly if `info.bias` is. Nothing is returned that would not load again.
pub fn encode<'a>(
    info: &Info,
    weights: &[f32; PARAMETERS],
    bias_weights: Option<&[f32; bias::PARAMETERS]>,
    buffer: &'a mut [u8; MAX_FILE_BYTES],
) -> Result<&'a [u8], FormatError> {
    use postcard::ser_flavors::{Flavor, Slice};
    let write = |buffer: &mut [u8]| -> postcard::Result<usize> {
        let mut out = postcard::Serializer { output: Slice::new(buffer) };
        (MAGIC, VERSION.to_le_bytes(), [0u8; 4], info).serialize(&mut out)?;
        for &weight in weights.iter().chain(bias_weights.into_iter().flatten()) {
            match info.precision {
                Precision::F32 => weight.serialize(&mut out)?,
                Precision::F16 => half::f16::from_f32_const(weight).to_le_bytes().serialize(&mut out)?,
            }
        }
        [0u8; 4].serialize(&mut out)?;
        Ok(out.output.finalize()?.len())
    };
    let length = write(buffer).map_err(|_| FormatError::Invalid)?;
    buffer[HEADER_BYTES - 4..HEADER_BYTES].copy_from_slice(&(length as u32).to_le_bytes());
    let file = buffer.get_mut(..length).ok_or(FormatError::Invalid)?;
    let (checked, checksum) = file.split_last_chunk_mut().ok_or(FormatError::Invalid)?;
    *checksum = CRC.checksum(checked).to_le_bytes();
    decode(file)?;
    Ok(file)
}
