//! What a column's heading says about its quantity and unit.

/// What a column measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::capture) enum Quantity {
    Time,
    Voltage,
    Flux,
    Current,
}

impl Quantity {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Voltage => "voltage",
            Self::Flux => "flux density",
            Self::Current => "current",
        }
    }
}

/// A quantity, and the size of the unit in SI.
pub(super) type Unit = (Quantity, f64);

const BASES: [(&[&str], Unit); 5] = [
    (&["s", "sec", "secs", "second", "seconds"], (Quantity::Time, 1.0)),
    (&["v", "volt", "volts"], (Quantity::Voltage, 1.0)),
    (&["t", "tesla"], (Quantity::Flux, 1.0)),
    (&["g", "gs", "gauss"], (Quantity::Flux, 1e-4)),
    (&["a", "amp", "amps", "ampere", "amperes"], (Quantity::Current, 1.0)),
];

/// U+FFFD is what the micro sign of a Windows code page becomes.
const PREFIXES: [(&[&str], f64); 6] = [
    (&[""], 1.0),
    (&["k", "kilo"], 1e3),
    (&["m", "milli"], 1e-3),
    (&["u", "µ", "μ", "\u{fffd}", "micro"], 1e-6),
    (&["n", "nano"], 1e-9),
    (&["p", "pico"], 1e-12),
];

/// Reads a unit that stands alone, such as `ms`, `(mV)` or `Volt`.
pub(super) fn parse(text: &str) -> Option<Unit> {
    let text = text.trim_matches(['(', ')', '[', ']', ' ']).to_lowercase();
    let text = text.strip_prefix("in ").unwrap_or(&text);
    PREFIXES.iter().find_map(|(prefixes, factor)| {
        let base = prefixes.iter().rev().find_map(|prefix| text.strip_prefix(prefix))?;
        BASES.iter().find(|(names, _)| names.contains(&base)).map(|&(_, (quantity, size))| (quantity, size * factor))
    })
}

/// Splits `Time [ms]`, `Time (ms)` or `Time / ms` into the name and what stands in the place of a unit.
pub(super) fn split(heading: &str) -> (&str, Option<&str>) {
    let parts = match heading.as_bytes().last() {
        Some(b']') => heading.rsplit_once('['),
        Some(b')') => heading.rsplit_once('('),
        _ => heading.rsplit_once('/'),
    };
    match parts {
        // In SPICE's `V(a)` the brackets hold a node; `v(t)` is a function of time.
        Some((name, unit)) if spice_quantity(heading).is_none() || name.len() > 1 || matches!(unit, "mV)" | "kV)") => {
            (name.trim(), (unit != "t)").then(|| unit.trim_matches([')', ']', ' '])))
        }
        _ => (heading, None),
    }
}

/// The unit that a heading states or implies. A last word, as in `flux_mT`, counts only as a unit of `expected`,
/// since `v_s` and `v_a` are voltages.
pub(super) fn of_heading(heading: &str, expected: Quantity) -> Option<Unit> {
    let (name, unit) = split(heading);
    let last_word = || parse(name.rsplit_once(['_', ' '])?.1).filter(|unit| unit.0 == expected);
    let lower = name.to_lowercase();
    let named = [("current", Quantity::Current), ("voltage", Quantity::Voltage)];
    let implied = spice_quantity(heading).or(named.iter().find(|(word, _)| lower.contains(word)).map(|found| found.1));
    let stated = unit.and_then(parse).or_else(last_word);
    // `Voltage (A)` is phase A, whereas `Current (V)` is a shunt's voltage.
    let stated = stated.filter(|unit| implied != Some(Quantity::Voltage) || unit.0 != Quantity::Current);
    stated.or(implied.map(|quantity| (quantity, 1.0)))
}

fn spice_quantity(heading: &str) -> Option<Quantity> {
    match heading.as_bytes() {
        [b'V' | b'v', b'(', ..] => Some(Quantity::Voltage),
        [b'I' | b'i', b'(', ..] | [b'I', b'x' | b'd' | b's' | b'g' | b'c' | b'b' | b'e', b'(', ..] => {
            Some(Quantity::Current)
        }
        _ => None,
    }
}
