//! The compact model alone, as the array of 32-bit words that `cahr export --compact` writes into source code.
//!
//! The words are the magic number, the format's version, the table and the checksum of those. Unlike bytes, words are
//! aligned in any C compiler, which lets a microcontroller read the weights straight into its FPU.

use super::table::Table;
use crate::frame::{FormatError, MAGIC, VERSION};
use zerocopy::{FromBytes, IntoBytes};

/// How many words there are.
pub const WORDS: usize = 3 + size_of::<Table>() / 4;

/// A model file's checksum, without the kibibyte of look-up table.
const CRC: crc::Crc<u32, crc::NoTable> = crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISO_HDLC);

/// The words of a table.
pub fn encode(table: &Table) -> [u32; WORDS] {
    let mut words = [0; WORDS];
    let [magic, version, body @ .., _] = &mut words;
    (*magic, *version) = (u32::from_le_bytes(MAGIC), VERSION.into());
    body.as_mut_bytes().copy_from_slice(table.as_bytes());
    words[WORDS - 1] = CRC.checksum(words[..WORDS - 1].as_bytes());
    words
}

/// Checks the words, and returns the table that lies in them.
pub(super) fn decode(words: &[u32]) -> Result<&Table, FormatError> {
    let [magic, version, ..] = *words else { return Err(FormatError::Foreign) };
    // In a whole model file, the upper half of the second word is part of the file's length.
    let (true, Ok(version)) = (magic.to_le_bytes() == MAGIC, u16::try_from(version)) else {
        return Err(FormatError::Foreign);
    };
    if version > VERSION {
        return Err(FormatError::Newer { version });
    } else if words.len() < WORDS {
        return Err(FormatError::Truncated { found: size_of_val(words), expected: 4 * WORDS });
    }
    let Some((_, [_, _, body @ ..])) = words.split_last().filter(|&(&sum, rest)| CRC.checksum(rest.as_bytes()) == sum)
    else {
        return Err(FormatError::Corrupt);
    };
    Table::ref_from_bytes(body.as_bytes()).ok().filter(|table| table.is_sound()).ok_or(FormatError::Invalid)
}
