//! The built-in ferrites, each behind the cargo feature of its name in lower case.

use crate::compact::table::Table;
use crate::frame::HEADER_BYTES;
use crate::{Error, FormatError, Model};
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
        Model::from_current_bytes(self.file)
    }
}

/// A model file whose table lies at an address from which an FPU can load its numbers.
#[repr(C, align(4))]
#[allow(dead_code, reason = "a build may have no material")]
struct AlignedFile<const N: usize>([u8; 4 - HEADER_BYTES % 4], [u8; N]);

/// A table alone, at such an address.
#[repr(C, align(4))]
struct Aligned(Table);

#[allow(dead_code, reason = "a build may have no material")]
impl Aligned {
    /// Cuts the table out of a model file, at compile time.
    const fn of(file: &[u8]) -> Self {
        match file.split_at(HEADER_BYTES).1.first_chunk::<{ size_of::<Table>() }>() {
            Some(bytes) => Self(zerocopy::transmute!(*bytes)),
            None => panic!("a built-in model has no table"),
        }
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
                file: {
                    const BYTES: &[u8] = include_bytes!(concat!("../models/", $name, ".cahr"));
                    static FILE: AlignedFile<{ BYTES.len() }> = AlignedFile([0; _], *BYTES.first_chunk().unwrap());
                    &FILE.1
                },
            };
        )*

        /// The materials whose features are on.
        pub static ALL: &[Material] = &[$(#[cfg(feature = $feature)] $item),*];

        /// The compact models alone. A program that names only these links no model file, and has nothing to load.
        pub mod compact {
            use crate::Compact;

            $(
                #[doc = concat!($maker, " ", $name, ".")]
                #[cfg(feature = $feature)]
                pub static $item: Compact<'static> = {
                    static TABLE: super::Aligned = super::Aligned::of(include_bytes!(concat!("../models/", $name, ".cahr")));
                    Compact::new(&TABLE.0)
                };
            )*

            /// Finds a compact model by its material's name, in any letter case.
            pub fn find(name: impl AsRef<[u8]>) -> Result<Compact<'static>, super::UnknownMaterial> {
                static ALL: &[(&str, Compact)] = &[$(#[cfg(feature = $feature)] ($name, $item)),*];
                let found = ALL.iter().find(|(known, _)| known.as_bytes().eq_ignore_ascii_case(name.as_ref()));
                found.map(|&(_, compact)| compact).ok_or(super::UnknownMaterial)
            }
        }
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
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct UnknownMaterial;

impl fmt::Display for UnknownMaterial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no such material; the choices are")?;
        let mut separators = core::iter::once("").chain(core::iter::repeat(","));
        ALL.iter().zip(&mut separators).try_for_each(|(material, separator)| write!(f, "{separator} {}", material.name))
    }
}

impl core::error::Error for UnknownMaterial {}

impl From<UnknownMaterial> for Error {
    fn from(_: UnknownMaterial) -> Self {
        Self::UnknownMaterial
    }
}
