//! The built-in ferrites, each behind the cargo feature of its name in lower case.

use crate::{FormatError, Model};
use core::fmt;

/// A built-in material.
#[derive(Clone, Copy, Debug)]
pub struct Material {
    /// Its maker's name for it.
    pub name: &'static str,
    /// Its maker.
    pub maker: &'static str,
    /// The maker's name for the core that was measured, where one was and it is known.
    pub measured_core: Option<&'static str>,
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
    ($($item:ident $feature:literal $name:literal $maker:literal $core:expr,)*) => {
        $(
            #[doc = concat!($maker, " ", $name, ".")]
            #[cfg(feature = $feature)]
            pub static $item: Material = Material {
                name: $name,
                maker: $maker,
                measured_core: $core,
                file: include_bytes!(concat!("../models/", $name, ".cahr")),
            };
        )*

        /// The materials whose features are on.
        pub static ALL: &[Material] = &[$(#[cfg(feature = $feature)] $item),*];
    };
}

materials! {
    M3C90 "3c90" "3C90" "Ferroxcube" Some("TX25/15/10"),
    M3C91 "3c91" "3C91" "Ferroxcube" None,
    M3C92 "3c92" "3C92" "Ferroxcube" None,
    M3C92A "3c92a" "3C92A" "Ferroxcube" None,
    M3C94 "3c94" "3C94" "Ferroxcube" Some("TX20/10/7"),
    M3C95 "3c95" "3C95" "Ferroxcube" None,
    M3C95A "3c95a" "3C95A" "Ferroxcube" None,
    M3C95F "3c95f" "3C95F" "Ferroxcube" None,
    M3C96 "3c96" "3C96" "Ferroxcube" None,
    M3C97 "3c97" "3C97" "Ferroxcube" None,
    M3C98 "3c98" "3C98" "Ferroxcube" None,
    M3C99 "3c99" "3C99" "Ferroxcube" None,
    M3E6 "3e6" "3E6" "Ferroxcube" Some("TX22/14/6.4"),
    M3F36 "3f36" "3F36" "Ferroxcube" None,
    M3F4 "3f4" "3F4" "Ferroxcube" Some("E32/6/20"),
    M3F46 "3f46" "3F46" "Ferroxcube" None,
    M77 "77" "77" "Fair-Rite" Some("5977001401"),
    M78 "78" "78" "Fair-Rite" Some("5978007601"),
    M79 "79" "79" "Fair-Rite" None,
    DMR96A "dmr96a" "DMR96A" "DMEGC" None,
    ML95S "ml95s" "ML95S" "Proterial" None,
    N27 "n27" "N27" "TDK" Some("R20/10/7"),
    N30 "n30" "N30" "TDK" Some("R22.1/13.7/6.35"),
    N41 "n41" "N41" "TDK" None,
    N49 "n49" "N49" "TDK" Some("R16/9.6/6.3"),
    N51 "n51" "N51" "TDK" None,
    N72 "n72" "N72" "TDK" None,
    N87 "n87" "N87" "TDK" Some("R34/20.5/12.5"),
    N88 "n88" "N88" "TDK" None,
    N92 "n92" "N92" "TDK" None,
    N95 "n95" "N95" "TDK" None,
    N96 "n96" "N96" "TDK" None,
    N97 "n97" "N97" "TDK" None,
    PC200 "pc200" "PC200" "TDK" None,
    PC47 "pc47" "PC47" "TDK" None,
    T37 "t37" "T37" "TDK" None,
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
