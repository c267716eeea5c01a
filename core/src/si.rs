//! Numbers for people: four significant digits, and the SI prefix that is usual for the unit.

use core::fmt;

/// The factor and the prefix that suit `value` in the unit of this symbol.
pub fn prefix(symbol: &str, value: f64) -> (f64, &'static str) {
    // What rounds up to a thousand takes the next prefix.
    match (symbol, value.abs() * (1.0 + 5e-5)) {
        ("" | "°C" | "°" | "A/m" | "K/W", _) | (_, 0.0) | ("m²" | "m³" | "T", 1.0..) => (1.0, ""),
        ("m²", _) => (1e-6, "m"),
        ("m³", _) => (1e-6, "c"),
        // Data sheets stay with kW/m³, which is also mW/cm³.
        ("W/m³", _) => (1e3, "k"),
        (_, 1e6..) => (1e6, "M"),
        (_, 1e3..) => (1e3, "k"),
        (_, 1.0..) => (1.0, ""),
        (_, 1e-3..) => (1e-3, "m"),
        (_, 1e-6..) => (1e-6, "µ"),
        (_, 1e-9..) => (1e-9, "n"),
        _ => (1e-12, "p"),
    }
}

/// Four significant digits, without trailing zeros.
pub fn significant(value: f64) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        if value == 0.0 {
            return f.write_str("0");
        } else if !(1e-4..1e7).contains(&value.abs()) {
            return write!(f, "{value:.3e}");
        }
        let scales = [1e7, 1e6, 1e5, 1e4, 1e3, 1e2, 1e1];
        let scale = scales.into_iter().find(|scale| value.abs() * scale < 1e4).unwrap_or(1.0);
        write!(f, "{}", libm::round(value * scale) / scale)
    })
}

/// `value` with its prefix and its unit, such as `80 mT`.
pub fn display(symbol: &str, value: f64) -> impl fmt::Display {
    let (factor, prefix) = prefix(symbol, value);
    let space = if symbol.is_empty() { "" } else { " " };
    fmt::from_fn(move |f| write!(f, "{}{space}{prefix}{symbol}", significant(value / factor)))
}
