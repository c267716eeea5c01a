//! The rows of names and units above a delimited capture's numbers.

use cahr_io::table::TextRow;

use super::{settings, units};

/// The names of the columns, and the row of units that scopes put below them.
#[derive(Default)]
pub(super) struct Header<'a> {
    pub(super) row: Option<TextRow<'a>>,
    pub(super) names: Vec<String>,
    pub(super) units: Vec<String>,
}

impl<'a> Header<'a> {
    pub(super) fn find(preamble: &[TextRow<'a>], filled: &[usize], cells: usize) -> Self {
        let mut header = Self::default();
        let needed = filled.last().map_or(0, |index| index + 1);
        for row in preamble.iter().rev().filter(|row| !is_remark(row)).take(2) {
            if settings::is_setting(row) {
                break;
            }
            let names = headings(row, needed);
            if names.len() < needed {
                continue;
            }
            let is_unit = |text: &str| matches!(text, "" | "-" | "Sequence") || units::parse(text).is_some();
            let is_second = |text: &str| units::parse(text).is_some_and(|unit| unit.is_time());
            // `t,V` are names, although both could be units, and so are `in s,C1 in V`.
            let is_named_unit = |text: &str| !is_unit(text) && units::split(text).1.is_some();
            let is_names =
                names[filled[0]].eq_ignore_ascii_case("t") || filled.iter().any(|&index| is_named_unit(&names[index]));
            if header.units.is_empty()
                && !is_names
                && (is_second(&names[filled[0]]) || filled.iter().all(|&index| is_unit(&names[index])))
            {
                header.units.clone_from(&names);
                header.names = names;
                continue;
            }
            // More names than cells would put each name over the wrong column.
            let is_setting =
                |name: &String| name.is_empty() || name == "Start" || name == "Increment" || name.contains('=');
            if names.iter().skip(cells).all(is_setting) {
                (header.row, header.names) = (Some(*row), names);
            }
            break;
        }
        header
    }
}

/// The row's names, without a comment mark, and with a unit that a blank split off joined again.
fn headings(row: &TextRow, needed: usize) -> Vec<String> {
    let by_blanks = row.is_split_at_blanks() || needed > 1 && row.cells().count() == 1;
    // ngspice prints blanks between its names, but tabs between its numbers.
    let names = if by_blanks { row.split_at_blanks().names() } else { row.names() };
    let mut headings: Vec<String> = Vec::new();
    for name in names {
        match headings.last_mut() {
            None if by_blanks && matches!(&*name, "#" | "%") => {}
            None => headings.push(name.trim_start_matches(['#', '%', ' ']).to_owned()),
            Some(last)
                if by_blanks
                    && !last.starts_with(['[', '('])
                    && (name.starts_with(['[', '(', '/']) || last.ends_with('/')) =>
            {
                last.push(' ');
                last.push_str(&name);
            }
            Some(_) => headings.push(name),
        }
    }
    headings
}

/// Whether the line is one that a simulator puts among its rows: ngspice's dashes under a header, LTspice's line above
/// each run of a `.step`, or Xyce's footer.
pub(super) fn is_remark(row: &TextRow) -> bool {
    let text = row.text();
    let is_ruler = text.trim().len() > 3 && text.trim().bytes().all(|byte| byte == b'-');
    is_ruler || text.starts_with("Step Information") || text.starts_with("End of Xyce")
}
