//! What a column's heading says about its quantity and unit.

/// What a column measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quantity {
    Time,
    Voltage,
    Flux,
    Current,
    /// A current that was recorded in volts. It can be asked for, but no column is marked as one.
    ShuntVoltage,
    /// Something that is never read, by its name in messages.
    Other(&'static str),
}

const FIELD: Quantity = Quantity::Other("magnetic field");
pub(super) const POWER: Quantity = Quantity::Other("power");

impl Quantity {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Voltage => "voltage",
            Self::Flux => "flux density",
            Self::Current => "current",
            Self::ShuntVoltage => "shunt's voltage",
            Self::Other(name) => name,
        }
    }
}

/// What is known of a column's numbers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Unit {
    pub(super) quantity: Quantity,
    /// The factor to SI.
    pub(super) size: f64,
    /// False where only the column's name suggests the quantity.
    pub(super) is_stated: bool,
}

impl Unit {
    pub(super) const fn si(quantity: Quantity) -> Self {
        Self { quantity, size: 1.0, is_stated: true }
    }

    pub(super) fn is_time(&self) -> bool {
        self.quantity == Quantity::Time
    }
}

const BASES: [(&[&str], Quantity, f64); 14] = [
    (&["s", "sec", "secs", "second", "seconds"], Quantity::Time, 1.0),
    (&["v", "volt", "volts"], Quantity::Voltage, 1.0),
    (&["t", "tesla"], Quantity::Flux, 1.0),
    (&["g", "gs", "gauss"], Quantity::Flux, 1e-4),
    (&["a", "amp", "amps", "ampere", "amperes"], Quantity::Current, 1.0),
    (&["a/m", "a/cm", "am-1", "oe", "oersted"], FIELD, 1.0),
    (&["w", "watt", "watts", "va", "w/m3", "w/m³", "w/cm3", "w/cm³"], POWER, 1.0),
    (&["j", "joule", "ws"], Quantity::Other("measure of energy"), 1.0),
    (&["wb", "weber", "vs", "v*s", "v·s", "v.s"], Quantity::Other("flux linkage"), 1.0),
    (&["hz", "hertz"], Quantity::Other("frequency"), 1.0),
    (&["db", "dbm", "dbv"], Quantity::Other("level in decibels"), 1.0),
    (&["ohm", "ohms", "ω"], Quantity::Other("resistance"), 1.0),
    (&["°c", "degc"], Quantity::Other("temperature"), 1.0),
    (&["%"], Quantity::Other("percentage"), 1.0),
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

/// The words that name a quantity within a heading.
const WORDS: [(&[&str], Quantity); 5] = [
    (&["voltage", "spannung", "tension"], Quantity::Voltage),
    (&["current", "strom", "courant", "corriente", "ammeter"], Quantity::Current),
    (&["flux"], Quantity::Flux),
    (&["field"], FIELD),
    (&["power", "leistung", "loss"], POWER),
];

/// What follows the letter of a quantity without a break, as in `Ipri` or `Pout`.
const SUBSCRIPTS: [&str; 26] = [
    "l", "lm", "lr", "m", "p", "s", "d", "ds", "in", "out", "o", "pri", "prim", "sec", "mag", "sw", "load", "ind",
    "core", "dc", "ac", "shunt", "sense", "meas", "res", "w",
];

/// Reads a unit that stands alone, such as `ms`, `(mV)` or `Volt`.
pub(super) fn parse(text: &str) -> Option<Unit> {
    let text = text.trim_matches(['(', ')', '[', ']', ' ']).to_lowercase();
    let text = text.strip_prefix("in ").unwrap_or(&text);
    PREFIXES.iter().find_map(|(prefixes, factor)| {
        let base = prefixes.iter().rev().find_map(|prefix| text.strip_prefix(prefix))?;
        let &(_, quantity, size) = BASES.iter().find(|(names, ..)| names.contains(&base))?;
        Some(Unit { size: size * factor, ..Unit::si(quantity) })
    })
}

/// Splits `Time [ms]`, `Time (ms)`, `Time / ms`, `C1 in V` or `CH1V` into the name and what stands in the place of a
/// unit.
pub(super) fn split(heading: &str) -> (&str, Option<&str>) {
    let is_unit = |(_, unit): &(&str, &str)| parse(unit).is_some();
    let after_channel = || {
        let parts = heading.split_at(heading.rfind(|c: char| c.is_ascii_digit())? + 1);
        Some((parts.0, parts.1.trim_start_matches(['_', ' ']))).filter(|_| channel(parts.0).is_some())
    };
    let parts = match heading.as_bytes().last() {
        Some(b']') => heading.rsplit_once('['),
        Some(b')') => heading.rsplit_once('('),
        _ => (heading.rsplit_once(" in ").or(heading.strip_prefix("in ").map(|unit| ("", unit))).filter(is_unit))
            .or_else(|| after_channel().filter(is_unit))
            .or_else(|| heading.split_once('/').filter(is_unit))
            .or_else(|| heading.rsplit_once('/')),
    };
    match parts {
        // In SPICE's `V(a)` the brackets hold a node; `v(t)` is a function of time.
        Some((name, unit)) if spice_quantity(heading).is_none() || matches!(unit, "mV)" | "kV)" | "mA)") => {
            (name.trim(), (unit != "t)").then(|| unit.trim_matches([')', ']', ' '])))
        }
        _ => (heading, None),
    }
}

/// The number or letter of a scope's channel, from any of `CH2`, `C2`, `Chan 2` and `Channel B`.
pub(super) fn channel(name: &str) -> Option<String> {
    let name = name.to_lowercase().replace([' ', '_', '-'], "");
    let prefix = ["channel", "kanal", "chan", "ch", "c"].into_iter().find(|prefix| name.starts_with(prefix))?;
    match &name[prefix.len()..] {
        letter @ ("a" | "b" | "c" | "d" | "e" | "f" | "g" | "h") if prefix != "c" => Some(letter.to_owned()),
        number => number.parse::<u8>().ok().map(|number| number.to_string()),
    }
}

/// The unit of a column that is known to hold time, where a last word counts too, as in `time_ns`.
pub(super) fn of_time(heading: &str) -> Option<Unit> {
    let (name, unit) = split(heading);
    unit.or(name.rsplit_once(['_', ' ']).map(|parts| parts.1)).and_then(parse).filter(Unit::is_time)
}

/// The unit that a heading states or implies.
pub(super) fn of_heading(heading: &str) -> Option<Unit> {
    let (name, unit) = split(heading);
    let implied = spice_quantity(heading).or_else(|| named_quantity(name));
    // A last word is a unit in `flux_mT` and `current_V`, but not in `v_s`, `phase_a` or `tx_sec`.
    let last_word = || {
        let word = name.rsplit_once(['_', ' '])?.1;
        parse(word).filter(|unit| match (implied, unit.quantity) {
            (Some(Quantity::Current) | None, Quantity::Voltage) => true,
            (Some(implied), stated) => implied == stated,
            (None, stated) => stated != Quantity::Time && word.len() > 1 && word.ends_with(['A', 'T', 't', 'W']),
        })
    };
    // `Voltage (A)` is phase A, whereas `Current (V)` is a shunt's voltage.
    let is_phase = |unit: &Unit| implied == Some(Quantity::Voltage) && unit.quantity == Quantity::Current;
    let stated = unit.and_then(parse).or_else(last_word).filter(|unit| !is_phase(unit));
    stated.or(implied.map(|quantity| Unit { is_stated: spice_quantity(heading).is_some(), ..Unit::si(quantity) }))
}

fn spice_quantity(heading: &str) -> Option<Quantity> {
    let of_term = |term: &str| match term.trim_start_matches(['-', '{', ' ']).as_bytes() {
        [b'V' | b'v', b'(', ..] => Some(Quantity::Voltage),
        [b'I' | b'i', b'(', ..] | [b'I', b'x' | b'd' | b's' | b'g' | b'c' | b'b' | b'e', b'(', ..] => {
            Some(Quantity::Current)
        }
        _ => term.ends_with("#branch").then_some(Quantity::Current),
    };
    let mut factors = heading.split('*').filter_map(of_term);
    let first = factors.next()?;
    Some(if factors.any(|factor| factor != first) { POWER } else { first })
}

/// The quantity that a name suggests: by its symbol, as in `I_L` or `Vsec`, or else by the last word that names one.
fn named_quantity(name: &str) -> Option<Quantity> {
    let lower = name.to_lowercase();
    let mut letters = lower.chars();
    let symbol = match letters.next()? {
        'v' | 'u' => Some(Quantity::Voltage),
        'i' => Some(Quantity::Current),
        'h' => Some(FIELD),
        'p' => Some(POWER),
        'b' => Some(Quantity::Flux),
        _ => None,
    };
    let subscript = letters.as_str().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    // `pin`, `ps` and `hs` are more often nodes than a power or a field.
    let is_symbol = match symbol {
        Some(Quantity::Voltage | Quantity::Current) => subscript.is_empty() || SUBSCRIPTS.contains(&subscript),
        _ if name.starts_with(char::is_lowercase) => letters.as_str().starts_with('_') && lower.starts_with(['h', 'p']),
        _ => {
            subscript.is_empty() && !letters.as_str().starts_with(char::is_numeric)
                || name.get(1..).is_some_and(|rest| SUBSCRIPTS.contains(&rest))
        }
    };
    // PLECS calls its ammeters `Am1`, `Am2` and so on.
    let is_ammeter = lower.strip_prefix("am").is_some_and(|number| number.parse::<u16>().is_ok());
    let by_word = || {
        let place = |words: &[&str]| words.iter().filter_map(|word| lower.rfind(word)).max();
        WORDS.iter().filter_map(|(words, quantity)| Some((place(words)?, *quantity))).max_by_key(|found| found.0)
    };
    symbol.filter(|_| is_symbol).or(is_ammeter.then_some(Quantity::Current)).or_else(|| Some(by_word()?.1))
}
