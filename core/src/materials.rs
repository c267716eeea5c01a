//! The built-in ferrites, each behind the cargo feature of its name in lower case.

use crate::{FormatError, Model};
use core::fmt;

/// A built-in material.
#[derive(Clone, Copy, Debug)]
pub struct Material {
    /// Its maker's name for it.
    pub name: &'static str,
    /// Who makes it.
    pub maker: &'static str,
    /// Its model file.
    pub file: &'static [u8],
}

impl Material {
    /// Checks the model file. The weights stay where they are.
    pub fn load(self) -> Result<Model, FormatError> {
        Model::from_bytes(self.file)
    }
}

macro_rules! materials {
    ($($item:ident $feature:literal $name:literal $maker:literal,)*) => {
        $(
            #[doc = concat!($maker, " ", $name, ".")]
            #[cfg(feature = $feature)]
            pub static $item: Material =
                Material { name: $name, maker: $maker, file: include_bytes!(concat!("../models/", $name, ".cahr")) };
        )*

        /// The materials whose features are on.
        pub static ALL: &[Material] = &[$(#[cfg(feature = $feature)] $item),*];
    };
}

materials! {
    M3C90 "3c90" "3C90" "Ferroxcube",
    M3C92 "3c92" "3C92" "Ferroxcube",
    M3C94 "3c94" "3C94" "Ferroxcube",
    M3C95 "3c95" "3C95" "Ferroxcube",
    M3E6 "3e6" "3E6" "Ferroxcube",
    M3F4 "3f4" "3F4" "Ferroxcube",
    M77 "77" "77" "Fair-Rite",
    M78 "78" "78" "Fair-Rite",
    M79 "79" "79" "Fair-Rite",
    ML95S "ml95s" "ML95S" "Proterial",
    N27 "n27" "N27" "TDK",
    N30 "n30" "N30" "TDK",
    N49 "n49" "N49" "TDK",
    N87 "n87" "N87" "TDK",
    T37 "t37" "T37" "TDK",
}

/// Finds a material by its name, in any letter case.
pub fn find(name: &str) -> Result<Material, UnknownMaterial> {
    ALL.iter().copied().find(|material| material.name.eq_ignore_ascii_case(name)).ok_or(UnknownMaterial)
}

/// No built-in material has that name. The message lists those there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownMaterial;

impl fmt::Display for UnknownMaterial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no such material; the choices are")?;
        let mut separators = core::iter::once("").chain(core::iter::repeat(","));
        ALL.iter().zip(&mut separators).try_for_each(|(material, separator)| write!(f, "{separator} {}", material.name))
    }
}

impl core::error::Error for UnknownMaterial {}
