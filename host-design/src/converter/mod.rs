//! The winding voltage of common converters, with ideal switches.

mod inductor;
mod llc;
mod pattern;
mod pfc;
mod quasi_resonant;
mod specification;
mod tank;
mod transformer;

pub use pattern::{Linkage, Mode, Operation, Pattern};
pub(crate) use specification::Specification;

use crate::error::{Error, Result};
use crate::field::Field;

/// A converter's inductor or primary.
#[derive(Clone, Copy, Debug)]
pub struct Converter {
    /// The value of `--converter`.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Reads the fields that it needs, and works out the winding's voltage.
    pub(crate) operate: fn(&Specification) -> Result<Operation>,
}

const fn converter(
    name: &'static str,
    title: &'static str,
    operate: fn(&Specification) -> Result<Operation>,
) -> Converter {
    Converter { name, title, operate }
}

/// Every converter.
pub static ALL: &[Converter] = &[
    converter("buck", "buck converter", inductor::buck),
    converter("boost", "boost converter", inductor::boost),
    converter("flyback", "flyback converter", inductor::flyback),
    converter("qr-flyback", "quasi-resonant flyback converter", quasi_resonant::flyback),
    converter("forward", "forward converter", transformer::forward),
    converter("two-switch-forward", "two-switch forward converter", transformer::two_switch_forward),
    converter("active-clamp-forward", "forward converter with an active clamp", transformer::active_clamp_forward),
    converter("half-bridge", "half bridge", transformer::half_bridge),
    converter("full-bridge", "full bridge", transformer::full_bridge),
    converter("push-pull", "push-pull converter", transformer::full_bridge),
    converter("dab", "dual active bridge", transformer::dab),
    converter("dab-inductor", "dual active bridge's inductor", transformer::dab_inductor),
    converter("llc", "transformer of an LLC converter", llc::transformer),
    converter("llc-inductor", "resonant inductor of an LLC converter", llc::inductor),
    converter("pfc-ccm", "PFC inductor at a fixed frequency", pfc::continuous),
    converter("pfc-crm", "PFC inductor in critical conduction", pfc::critical),
];

/// The converter of this name, in any letter case.
pub(crate) fn find(name: &str) -> Result<&'static Converter> {
    ALL.iter().find(|converter| converter.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
        let names: Vec<&str> = ALL.iter().map(|converter| converter.name).collect();
        Error::usage(Field::Converter, format!("--converter takes {}", names.join(", ")))
    })
}
