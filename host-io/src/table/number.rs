//! Numbers as programs and spreadsheets spell them.

/// The decimal mark of a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
    /// No cell has settled it, or the cells disagree, so `1,234` could be either.
    Unknown,
}

/// Why a cell is not a number, worded to follow the cell in a message.
pub(super) type Fault = &'static str;

const NOT_A_NUMBER: Fault = "is not a number";

/// Reads a cell. `nan` and `inf` pass, so that a row holding them still counts as data.
#[inline]
pub(super) fn parse(cell: &[u8], decimal: Decimal) -> Result<f64, Fault> {
    let plain = match decimal {
        Decimal::Comma => with_decimal_comma(cell),
        _ => fast_float2::parse(cell).ok(),
    };
    plain.map_or_else(|| parse_formatted(cell, decimal), Ok)
}

/// Whether the cell is an ungrouped number with either decimal mark.
pub(super) fn is_plain(cell: &[u8]) -> bool {
    fast_float2::parse::<f64, _>(cell).is_ok() || with_decimal_comma(cell).is_some()
}

/// The decimal mark that this cell proves, if any.
pub(super) fn decimal_of(cell: &[u8]) -> Option<Decimal> {
    let last_mark = *cell.iter().rfind(|&&byte| byte == b'.' || byte == b',')?;
    let decimal = if last_mark == b'.' { Decimal::Point } else { Decimal::Comma };
    (parse(cell, decimal).is_ok() && !is_grouped(cell, last_mark)).then_some(decimal)
}

fn with_decimal_comma(cell: &[u8]) -> Option<f64> {
    let mut buffer = [0; 64];
    let copy = buffer.get_mut(..cell.len())?;
    for (to, &from) in copy.iter_mut().zip(cell) {
        *to = match from {
            b',' => b'.',
            b'.' => b',',
            other => other,
        };
    }
    fast_float2::parse(copy).ok()
}

/// Whether the digits are a whole number in groups of thousands, such as `-12,345`.
fn is_grouped(digits: &[u8], mark: u8) -> bool {
    let mut groups = digits.strip_prefix(b"-").unwrap_or(digits).split(|&byte| byte == mark);
    let all_digits = |group: &[u8]| group.iter().all(u8::is_ascii_digit);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && first[0] != b'0' && all_digits(first))
        && digits.contains(&mark)
        && groups.all(|group| group.len() == 3 && all_digits(group))
}

/// The forms of a formatted spreadsheet: a typographic minus, no-break spaces and groups of thousands.
#[cold]
fn parse_formatted(cell: &[u8], decimal: Decimal) -> Result<f64, Fault> {
    let text = str::from_utf8(cell).map_err(|_| NOT_A_NUMBER)?.trim();
    let text = text.replace('\u{2212}', "-").replace(['\u{a0}', '\u{202f}', '\'', '\u{2019}'], " ");
    let (point, group) = if decimal == Decimal::Comma { (',', b'.') } else { ('.', b',') };
    let (whole, fraction) = text.split_once(point).map_or((&*text, None), |(whole, rest)| (whole, Some(rest)));
    let mark = [group, b' '].into_iter().find(|&mark| is_grouped(whole.as_bytes(), mark));
    // One group and no fraction is also how the other convention writes three decimals.
    if mark == Some(group) && fraction.is_none() && whole.matches(char::from(group)).count() == 1 {
        match decimal {
            Decimal::Point => {}
            _ => return Err("could hold decimals or thousands; save the file without thousands separators"),
        }
    }
    let whole = mark.map_or_else(|| whole.to_owned(), |mark| whole.replace(char::from(mark), ""));
    let plain = fraction.map_or_else(|| whole.clone(), |fraction| format!("{whole}.{fraction}"));
    match fast_float2::parse(&plain) {
        Ok(_) if decimal == Decimal::Comma && whole.contains('.') => {
            Err("has a decimal point, in a file of decimal commas")
        }
        Ok(value) => Ok(value),
        Err(_) => match with_decimal_comma(text.as_bytes()) {
            Some(value) if decimal == Decimal::Unknown => Ok(value),
            Some(_) => Err("has a decimal comma, in a file of decimal points"),
            None => Err(NOT_A_NUMBER),
        },
    }
}
