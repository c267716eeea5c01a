//! Numbers as engineers write them: `100k`, `100kHz`, `80mT`, `32.6mm2`.

use crate::{Error, Result};
use cahr_io::excerpt;

const PREFIXES: [(&str, i32); 13] = [
    ("", 0),
    ("p", -12),
    ("n", -9),
    ("u", -6),
    ("µ", -6),
    ("μ", -6),
    ("m", -3),
    ("c", -2),
    ("k", 3),
    ("K", 3),
    ("M", 6),
    ("meg", 6),
    ("Meg", 6),
];
const ZERO_CELSIUS_K: f64 = 273.15;

/// The unit of a number. Values are in SI units, or in °C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A count or a ratio.
    Plain,
    /// A share of the period, which may be written in per cent.
    Share,
    /// Hz.
    Hertz,
    /// T.
    Tesla,
    /// °C. A number that ends in `K` is converted from kelvin.
    Celsius,
    /// s.
    Second,
    /// V.
    Volt,
    /// A.
    Ampere,
    /// A/m.
    AmperePerMetre,
    /// H.
    Henry,
    /// m.
    Metre,
    /// m².
    SquareMetre,
    /// m³.
    CubicMetre,
    /// W.
    Watt,
    /// W/m³.
    WattPerCubicMetre,
    /// K/W.
    KelvinPerWatt,
    /// Degrees of phase.
    Degree,
}

impl Unit {
    /// Its spellings, the printed one first; the power to which a prefix is raised; and an example.
    const fn notation(self) -> (&'static [&'static str], i32, &'static str) {
        match self {
            Self::Plain => (&[""], 1, "12 or 2.2k"),
            Self::Share => (&[""], 1, "0.3 or 30%"),
            Self::Hertz => (&["Hz"], 1, "100k or 100kHz"),
            Self::Tesla => (&["T"], 1, "0.08, 80m or 80mT"),
            Self::Celsius => (&["°C", "C", "degC"], 1, "25 or 25C"),
            Self::Second => (&["s"], 1, "2.5u or 2.5us"),
            Self::Volt => (&["V"], 1, "48 or 48V"),
            Self::Ampere => (&["A"], 1, "2 or 500mA"),
            Self::AmperePerMetre => (&["A/m"], 1, "20 or 20A/m"),
            Self::Henry => (&["H"], 1, "47uH or 250nH"),
            Self::Metre => (&["m"], 1, "0.054 or 54mm"),
            Self::SquareMetre => (&["m²", "m2", "m^2"], 2, "32.6e-6 or 32.6mm2"),
            Self::CubicMetre => (&["m³", "m3", "m^3"], 3, "1.76e-6, 1.76cm3 or 1760mm3"),
            Self::Watt => (&["W"], 1, "0.5 or 500mW"),
            Self::WattPerCubicMetre => (&["W/m³", "W/m3"], 1, "300kW/m3"),
            Self::KelvinPerWatt => (&["K/W", "C/W", "°C/W"], 1, "40 or 40K/W"),
            Self::Degree => (&["°", "deg"], 1, "30 or 30deg"),
        }
    }

    /// Its printed symbol.
    pub const fn symbol(self) -> &'static str {
        self.notation().0[0]
    }

    /// Reads a finite number with an optional SI prefix and an optional unit.
    ///
    /// ```
    /// # use cahr_design::Unit;
    /// assert_eq!(Unit::SquareMetre.parse("32.6mm2"), Ok(32.6e-6));
    /// ```
    pub fn parse(self, text: &str) -> Result<f64> {
        let refuse = |cause: &str| Error::Input(format!("{} {cause}, such as {}", excerpt(text), self.notation().2));
        let (mantissa, exponent, suffix) = split_number(text.trim()).ok_or_else(|| refuse("is not a number"))?;
        let (shift, offset) = match (self, suffix) {
            (Self::Metre, "m") => return Err(refuse("could be metres or millimetres; write it in full")),
            (Self::Celsius, "K") => (0, -ZERO_CELSIUS_K),
            (Self::Share, "%") => (-2, 0.0),
            _ => (self.decades(suffix).ok_or_else(|| refuse("needs a number in this quantity's unit"))?, 0.0),
        };
        // Moving the decimal exponent, where multiplying would round, makes `100m` the very same number as `0.1`.
        let value = format!("{mantissa}e{}", exponent.saturating_add(shift)).parse::<f64>().ok();
        let value = value.filter(|value| value.is_finite()).ok_or_else(|| refuse("is not a finite number"))?;
        Ok(value + offset)
    }

    /// The power of ten that a suffix stands for.
    fn decades(self, suffix: &str) -> Option<i32> {
        let (symbols, power, _) = self.notation();
        // Centi goes only with metres.
        let metric = matches!(self, Self::Metre | Self::SquareMetre | Self::CubicMetre);
        PREFIXES.iter().filter(|(prefix, _)| metric || *prefix != "c").find_map(|&(prefix, decades)| {
            match suffix.strip_prefix(prefix)? {
                "" => Some(decades),
                rest if self == Self::Metre => (rest == "m").then_some(decades),
                rest => symbols.iter().any(|symbol| symbol.eq_ignore_ascii_case(rest)).then_some(decades * power),
            }
        })
    }

    /// Four significant digits and the unit, with the prefix that is usual for it.
    pub fn format(self, value: impl Into<f64>) -> String {
        let value = value.into();
        let (scale, prefix) = self.prefix_for(value);
        format!("{} {prefix}{}", significant(value / scale), self.symbol()).trim_end().to_owned()
    }

    /// The prefix that suits `value`, and the factor that it stands for.
    pub(crate) fn prefix_for(self, value: f64) -> (f64, &'static str) {
        match (self, value.abs() * (1.0 + 5e-5)) {
            (Self::Plain | Self::Share | Self::Celsius | Self::Degree, _) => (1.0, ""),
            (Self::AmperePerMetre | Self::KelvinPerWatt, _) | (_, 0.0) => (1.0, ""),
            (Self::SquareMetre, ..1.0) => (1e-6, "m"),
            (Self::CubicMetre, ..1.0) => (1e-6, "c"),
            (Self::SquareMetre | Self::CubicMetre, _) => (1.0, ""),
            // Data sheets stay with kW/m³, which is also mW/cm³.
            (Self::WattPerCubicMetre, _) => (1e3, "k"),
            (_, 1e6..) => (1e6, "M"),
            (_, 1e3..) => (1e3, "k"),
            (_, 1.0..) => (1.0, ""),
            (_, 1e-3..) => (1e-3, "m"),
            (_, 1e-6..) => (1e-6, "µ"),
            _ => (1e-9, "n"),
        }
    }
}

/// Four significant digits, without trailing zeros.
pub fn significant(value: f64) -> String {
    let scientific = format!("{value:.3e}");
    match scientific.parse::<f64>() {
        Ok(0.0) => "0".to_owned(),
        Ok(rounded) if (1e-4..1e7).contains(&rounded.abs()) => rounded.to_string(),
        _ => scientific,
    }
}

/// The digits, the decimal exponent and what follows them.
fn split_number(text: &str) -> Option<(&str, i32, &str)> {
    let end = |text: &str| text.find(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).unwrap_or(text.len());
    let (mantissa, rest) = text.split_at(end(text));
    mantissa.parse::<f64>().ok()?;
    let Some(rest) = rest.strip_prefix(['e', 'E']) else { return Some((mantissa, 0, rest.trim_start())) };
    let (exponent, rest) = rest.split_at(end(rest));
    Some((mantissa, exponent.parse().ok()?, rest.trim_start()))
}
