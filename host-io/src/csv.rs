//! Writing comma-separated text.

/// Appends `value` in the fewest digits that read back as the same `f32`, or `nan`.
pub fn push_number(text: &mut Vec<u8>, value: f32) {
    let mut digits = zmij::Buffer::new();
    text.extend_from_slice(if value.is_finite() { digits.format_finite(value).as_bytes() } else { b"nan" });
}

/// Appends `words` as one cell that a spreadsheet shows and does not work out: what would start a formula gains a
/// leading apostrophe.
pub fn push_text(text: &mut Vec<u8>, words: &str) {
    let is_formula = words.trim_start().starts_with(['=', '+', '-', '@']) && words.parse::<f64>().is_err();
    let needs_quotes = is_formula || words.contains([',', ';', '\t', '"', '\n', '\r']);
    if !needs_quotes {
        return text.extend_from_slice(words.as_bytes());
    }
    text.extend_from_slice(if is_formula { b"\"'" } else { b"\"" });
    text.extend_from_slice(words.replace('"', "\"\"").as_bytes());
    text.push(b'"');
}

/// Lines of `width` numbers each.
pub fn lines(values: &[f32], width: usize) -> Vec<u8> {
    let mut text = Vec::with_capacity(12 * values.len());
    for row in values.chunks(width.max(1)) {
        for &value in row {
            push_number(&mut text, value);
            text.push(b',');
        }
        text.pop();
        text.push(b'\n');
    }
    text
}
