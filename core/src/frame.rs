//! What marks bytes as a model, and why they can be refused.

use core::fmt;

/// The first bytes of every model file.
pub const MAGIC: [u8; 4] = *b"CAHR";

/// The version of the format that this crate writes.
pub const VERSION: u16 = 2;

/// The magic number, the version and the file's length. In version 2 the compact model's table comes next.
pub const HEADER_BYTES: usize = 10;

/// Why a model file cannot be read or written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum FormatError {
    /// It does not start with the magic number.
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
    /// It is of a later version than this crate reads.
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
