//! The settings that oscilloscopes write above their samples, or beside the first of them.

use cahr_io::table::TextRow;

/// The keys under which Tektronix, Keysight, Rigol, Siglent and Yokogawa state each thing.
const INTERVAL: &[&str] = &["sampleinterval", "xinc", "xincrement", "tinc", "increment", "hresolution"];
pub(super) const TIME_UNITS: &[&str] = &["horizontalunits", "horizontalunit", "xunits", "xunit", "hunit"];
pub(super) const UNITS: &[&str] = &["verticalunits", "verticalunit", "yunits", "yunit", "vunit"];
pub(super) const NAMES: &[&str] = &["tracename", "source", "channel", "channeldata"];
pub(super) const LABELS: &[&str] = &["label"];

/// No instrument has settings further along a line than this.
const MAX_CELLS: usize = 1000;

fn key(text: &str) -> String {
    text.to_lowercase().replace([' ', ':'], "")
}

/// The time between samples. It stands after its key and `=`, in the next cell, or in the cell below.
pub(super) fn interval(rows: &[TextRow]) -> Option<f64> {
    rows.iter().enumerate().find_map(|(above, row)| {
        row.cells().take(MAX_CELLS).enumerate().find_map(|(index, cell)| {
            let text = key(&cell.text());
            let (name, value) = text.split_once('=').unwrap_or((&text, ""));
            INTERVAL.contains(&name).then_some(())?;
            let at = |row: &TextRow, index| {
                let cell = row.cells().nth(index)?;
                cell.number().ok().or_else(|| after_channel(&cell.text()).parse().ok())
            };
            let value = value.trim_end_matches('s').parse().ok().or_else(|| at(row, index + 1));
            value.or_else(|| at(rows.get(above + 1).filter(|_| name == "increment")?, index)).filter(|&s| s > 0.0)
        })
    })
}

/// The texts that follow one of `keys`, each with its column, in the first row that has the key.
pub(super) fn texts(rows: &[TextRow], keys: &[&str]) -> Vec<(usize, String)> {
    let in_row = |row: &TextRow| {
        let (mut found, mut follows_key) = (Vec::new(), false);
        for (index, cell) in row.cells().take(MAX_CELLS).enumerate().filter(|(_, cell)| !cell.is_empty()) {
            // A number is a sample, beside which the setting stands.
            if cell.number().is_ok() {
                follows_key = false;
            } else if keys.contains(&&*key(&cell.text())) {
                follows_key = true;
            } else if follows_key {
                found.push((index, after_channel(&cell.text()).to_owned()));
            }
        }
        found
    };
    rows.iter().map(in_row).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The text of `keys` for each of the file's `columns`: one each in order, or else whichever stands over it.
pub(super) fn for_columns(rows: &[TextRow], keys: &[&str], columns: &[usize]) -> Vec<Option<String>> {
    let found = texts(rows, keys);
    if found.len() == columns.len() {
        return found.into_iter().map(|(_, text)| Some(text)).collect();
    }
    let over = |column: &usize| found.binary_search_by_key(column, |found| found.0).ok();
    columns.iter().map(|column| over(column).map(|at| found[at].1.clone())).collect()
}

/// Siglent writes `CH1:V` for `V`.
fn after_channel(text: &str) -> &str {
    text.rsplit(':').next().unwrap_or(text).trim()
}

/// Whether the row is a setting, although it stands where a row of names would.
pub(super) fn is_setting(row: &TextRow) -> bool {
    let mut texts = row.cells().map(|cell| cell.text());
    let (first, second) = (texts.next().unwrap_or_default(), texts.next().unwrap_or_default());
    // Yokogawa's last setting is the time of day.
    let is_clock = second.contains(':') && second.starts_with(|c: char| c.is_ascii_digit());
    first.ends_with(':') || is_clock || [INTERVAL, TIME_UNITS, UNITS, LABELS].concat().contains(&&*key(&first))
}
