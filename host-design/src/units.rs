//! Numbers as engineers write them: `100k`, `100kHz`, `80mT`, `32.6mm2`.

use cahr_core::si;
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
    /// F.
    Farad,
    /// Ω.
    Ohm,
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
            Self::Farad => (&["F"], 1, "22nF or 150pF"),
            Self::Ohm => (&["Ω", "ohm", "ohms", "R"], 1, "0.1 or 100mohm"),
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
    pub fn parse(self, text: &str) -> Result<f64, String> {
        let refuse = |cause: &str| format!("{} {cause}, such as {}", excerpt(text), self.notation().2);
        let (mantissa, exponent, suffix) = split_number(text.trim()).ok_or_else(|| refuse("is not a number"))?;
        let (shift, offset) = match (self, suffix) {
            (Self::Metre, "m") => return Err(refuse("could be metres or millimetres; write it in full")),
            (Self::SquareMetre | Self::CubicMetre, "m" | "c") => {
                return Err(refuse("has a prefix that could belong to the number or to the metre; write it in full"));
            }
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
        si::display(self.symbol(), value.into()).to_string()
    }

    /// Such as `20 to 35 kHz`, with the unit once where both ends share it.
    pub fn span(self, low: impl Into<f64>, high: impl Into<f64>) -> String {
        let (low, high) = (self.format(low), self.format(high));
        match (low.split_once(' '), high.split_once(' ')) {
            _ if low == high => high,
            (Some((number, a)), Some((_, b))) if a == b => format!("{number} to {high}"),
            _ => format!("{low} to {high}"),
        }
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
