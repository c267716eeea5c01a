//! The model file: a frame with a magic number, a version and a checksum, around the compact model's table, a postcard
//! description and the network's weights.
//!
//! `docs/model-format.md` specifies the bytes.

use crate::compact::table::Table;
use crate::conditions::Scales;
pub use crate::frame::{FormatError, HEADER_BYTES, MAGIC, VERSION};
pub use crate::info::Name;
use crate::info::{Info, Origin};
use crate::interval::Interval;
use crate::network::PARAMETERS;
use crate::range::ValidRange;
use crate::version_1::{BIAS_PARAMETERS, Tail};
use crate::weights::{LARGEST_WEIGHT, Precision, Weights};
use postcard::ser_flavors::{Flavor, Slice};
use serde::Serialize;
use zerocopy::{FromBytes, IntoBytes};

/// No file of this version or an earlier one is longer.
pub const MAX_FILE_BYTES: usize = 256 + size_of::<Table>() + 4 * PARAMETERS;

/// The checksum of a model file.
pub const CRC: crc::Crc<u32, CrcTable> = crc::Crc::<u32, CrcTable>::new(&crc::CRC_32_ISO_HDLC);

#[cfg(not(target_os = "none"))]
type CrcTable = crc::Table<1>;
/// Firmware checks a model once, so a look-up table is not worth its kibibyte of flash.
#[cfg(target_os = "none")]
type CrcTable = crc::NoTable;

fn is_sound(info: &Info) -> bool {
    let positive = |values: &[f32]| all_within(values, f32::from_bits(1), f32::MAX);
    let ordered = |widths: &[f32]| all_within(widths, 0.0, f32::MAX);
    let is_range = |range: &ValidRange| {
        ordered(
            &[range.frequency_hz, range.temperature_c, range.peak_flux_t, range.slew_t_per_s, range.sharpness]
                .map(Interval::width),
        )
    };
    let scales = &info.scales;
    all_within(&[info.alpha, scales.temperature_c], -LARGEST_WEIGHT, LARGEST_WEIGHT)
        && positive(&[
            scales.frequency_hz,
            scales.flux_t,
            scales.field_a_per_m,
            scales.slew_t_per_s,
            scales.loss_w_per_m3,
        ])
        && positive(info.permeability.as_slice())
        && positive(info.maker_ratio.as_slice())
        && [&info.range, &info.measured].into_iter().all(is_range)
        && info.bias.as_ref().is_none_or(|bias| {
            positive(&[bias.max_a_per_m]) && ordered(&[bias.frequency_hz.width(), bias.temperature_c.width()])
        })
}

/// Out of line, or each use is unrolled into a microcontroller's flash.
#[inline(never)]
fn all_within(values: &[f32], min: f32, max: f32) -> bool {
    values.iter().all(|&value| Interval::new(min, max).contains(value))
}

/// What a file holds besides its description and the network.
#[derive(Clone, Copy)]
pub(crate) enum Edition<'a> {
    One(Tail<'a>, Option<Weights<'a, BIAS_PARAMETERS>>),
    Two(&'a Table),
}

/// A file's numbers, read where they lie.
#[derive(Clone, Copy)]
pub(crate) struct Sections<'a> {
    pub network: Weights<'a, PARAMETERS>,
    pub edition: Edition<'a>,
}

/// The compact model's table, unless the file is of version 1.
pub(crate) fn table(file: &[u8]) -> Option<&Table> {
    let (&[_, _, _, _, version, ..], body) = file.split_first_chunk::<HEADER_BYTES>()?;
    Table::ref_from_prefix(body).ok().filter(|_| version != 1).map(|(table, _)| table)
}

/// Where a file's precision is stored: after the name, which opens the description.
fn precision_at(file: &[u8], info: &Info) -> usize {
    HEADER_BYTES + table(file).map_or(0, size_of_val) + 1 + info.name.len()
}

fn weight_bytes(file: &[u8], info: &Info) -> usize {
    let has_bias_section = table(file).is_none() && info.bias.is_some();
    (PARAMETERS + if has_bias_section { BIAS_PARAMETERS } else { 0 }) * info.precision.bytes()
}

/// Finds the sections. The weights end where the checksum starts.
pub(crate) fn sections<'a>(file: &'a [u8], info: &Info) -> Option<Sections<'a>> {
    /// From the precision to the end of the valid range: a byte, α, the scales and five intervals.
    const BEFORE_TAIL: usize = 1 + 4 * 17;
    let start = file.len().checked_sub(weight_bytes(file, info) + 4)?;
    let (network, rest) = Weights::split_from(file.get(start..)?, info.precision)?;
    let edition = match table(file) {
        Some(table) => Edition::Two(table),
        None => {
            let (tail, _) = Tail::take(file.get(precision_at(file, info) + BEFORE_TAIL..)?)?;
            Edition::One(tail, Weights::split_from(rest, info.precision).map(|(weights, _)| weights))
        }
    };
    Some(Sections { network, edition })
}

/// Checks a whole file of any version, and returns its description.
pub(crate) fn decode(file: &[u8]) -> Result<Info, FormatError> {
    match unframed(file)? {
        (1, body) => first_description(file, body),
        (version, body) => current_description(file, version, body),
    }
    .ok_or(FormatError::Invalid)
}

/// The same for the current version alone, without linking the reader of any other.
pub(crate) fn decode_current(file: &[u8]) -> Result<Info, FormatError> {
    let (version, body) = unframed(file)?;
    current_description(file, version, body).ok_or(FormatError::Invalid)
}

fn current_description(file: &[u8], version: u16, body: &[u8]) -> Option<Info> {
    let (table, rest) = Table::ref_from_prefix(body).ok().filter(|_| version == VERSION)?;
    let (info, weights) = postcard::take_from_bytes(rest).ok()?;
    (table.is_sound() && network_is_sound(file, &info, weights)).then_some(info)
}

fn first_description(file: &[u8], body: &[u8]) -> Option<Info> {
    let (head, rest) = postcard::take_from_bytes::<(Name, Precision, f32, Scales, ValidRange)>(body).ok()?;
    let ((name, precision, alpha, scales, range), (tail, weights)) = (head, Tail::take(rest)?);
    let (permeability, bias, origin) = (tail.permeability, tail.bias_range(), Origin::Measurements);
    let info =
        Info { name, precision, alpha, scales, range, measured: range, permeability, bias, origin, maker_ratio: None };
    let Edition::One(_, bias_weights) = sections(file, &info)?.edition else { return None };
    let bias_is_sound = bias_weights.is_none_or(Weights::are_sound);
    (tail.is_sound() && bias_is_sound && network_is_sound(file, &info, weights)).then_some(info)
}

/// Whether the description makes sense, and the `weights` that follow it are as many as it says and usable.
fn network_is_sound(file: &[u8], info: &Info, weights: &[u8]) -> bool {
    weights.len() == weight_bytes(file, info)
        && is_sound(info)
        && sections(file, info).is_some_and(|sections| sections.network.are_sound())
}

/// Checks the frame, and returns the version and what lies between the header and the checksum.
fn unframed(file: &[u8]) -> Result<(u16, &[u8]), FormatError> {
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
    Ok((version, checked.get(HEADER_BYTES..).ok_or(FormatError::Invalid)?))
}

/// Writes a model file into `buffer`, and returns the part that it fills. Nothing is returned that would not load again.
pub fn encode<'a>(
    info: &Info,
    table: &Table,
    weights: &[f32; PARAMETERS],
    buffer: &'a mut [u8; MAX_FILE_BYTES],
) -> Result<&'a [u8], FormatError> {
    write(buffer, info.precision, weights.iter().copied(), |out| {
        (MAGIC, VERSION.to_le_bytes(), [0u8; 4]).serialize(&mut *out)?;
        out.output.try_extend(table.as_bytes())?;
        info.serialize(out)
    })
}

/// Writes a checked file again, in its own version, with the weights at another precision.
pub(crate) fn reencode<'a>(
    file: &[u8],
    info: &Info,
    precision: Precision,
    buffer: &'a mut [u8; MAX_FILE_BYTES],
) -> Result<&'a [u8], FormatError> {
    let Sections { network, edition } = sections(file, info).ok_or(FormatError::Invalid)?;
    let bias_weights = if let Edition::One(_, weights) = edition { weights.map(Weights::to_array) } else { None };
    let front = file.get(..file.len() - weight_bytes(file, info) - 4).ok_or(FormatError::Invalid)?;
    let Some((before, [_, after @ ..])) = front.split_at_checked(precision_at(file, info)) else {
        return Err(FormatError::Invalid);
    };
    write(buffer, precision, network.to_array().into_iter().chain(bias_weights.into_iter().flatten()), |out| {
        out.output.try_extend(before)?;
        precision.serialize(&mut *out)?;
        out.output.try_extend(after)
    })
}

/// Writes `front` and the weights, and fills in the length and the checksum.
fn write(
    buffer: &mut [u8; MAX_FILE_BYTES],
    precision: Precision,
    weights: impl Iterator<Item = f32>,
    front: impl FnOnce(&mut postcard::Serializer<Slice>) -> postcard::Result<()>,
) -> Result<&[u8], FormatError> {
    let write = |buffer: &mut [u8]| -> postcard::Result<usize> {
        let mut out = postcard::Serializer { output: Slice::new(buffer) };
        front(&mut out)?;
        for weight in weights {
            match precision {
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
