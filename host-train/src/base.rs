//! Knowledge of ferrites in general, which every training starts from, and its file.

use crate::compact::marquardt::numbers;
use crate::compact::prior::Prior;
use crate::compact::teacher::Tuning;
use cahr_core::FormatError;
use cahr_core::compact::table::{BiasLaw, Law};
use cahr_core::format::CRC;
use cahr_core::network::PARAMETERS;
use cahr_core::perceptron::Number;
use cahr_model::Result;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// A base file is this, its version as a little-endian `u16`, the numbers of a [`Base`] in order, and a CRC-32.
const MAGIC: [u8; 8] = *b"CAHRBASE";
const VERSION: u16 = 2;

/// What ten ferrites have in common.
#[derive(Clone, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Base {
    /// The network's starting weights.
    pub(crate) weights: [Number; PARAMETERS],
    /// Each of the ten, for the teacher to mix.
    pub(crate) prior: Prior,
    /// The teacher's usual tuning.
    pub(crate) tuning: [Number; size_of::<Tuning>() / size_of::<f64>()],
    /// The law of their mean.
    pub(crate) typical: Law,
    /// The effect of a DC bias across those that were measured under one.
    pub(crate) bias: BiasLaw,
}

impl Base {
    /// The base that was trained on MagNet's 3C90, 3C94, 3E6, 3F4, 77, 78, N27, N30, N49 and N87.
    pub fn built_in() -> Result<Self> {
        Self::from_bytes(include_bytes!("../base/base.bin"))
    }

    /// Reads what [`Base::to_bytes`] wrote.
    pub fn from_bytes(file: &[u8]) -> Result<Self> {
        let (version, rest) =
            file.strip_prefix(&MAGIC).and_then(<[u8]>::split_first_chunk).ok_or(FormatError::Foreign)?;
        let (body, checksum) = rest.split_last_chunk().ok_or(FormatError::Corrupt)?;
        match u16::from_le_bytes(*version) {
            version if version > VERSION => Err(FormatError::Newer { version })?,
            _ if CRC.checksum(&file[..file.len() - 4]) != u32::from_le_bytes(*checksum) => Err(FormatError::Corrupt)?,
            _ => Ok(Self::read_from_bytes(body).map_err(|_| FormatError::Invalid)?),
        }
    }

    /// Its file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = [&MAGIC, &VERSION.to_le_bytes()[..], self.as_bytes()].concat();
        file.extend(CRC.checksum(&file).to_le_bytes());
        file
    }

    pub(crate) fn tuning(&self) -> Tuning {
        self.tuning.map(|number| number.get().into())
    }

    pub(crate) fn weights(&self) -> Vec<f32> {
        numbers(&self.weights)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_or_newer_file_is_refused() {
        let file = Base::built_in().unwrap().to_bytes();
        assert!(file == include_bytes!("../base/base.bin"));
        for (at, words) in [(0, "not a cahr"), (9, "newer"), (5000, "corrupt")] {
            let mut damaged = file.clone();
            damaged[at] ^= 1;
            assert!(Base::from_bytes(&damaged).is_err_and(|error| error.to_string().contains(words)));
        }
    }
}
