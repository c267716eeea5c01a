//! Finds a table's header, and reads rows by it.

use super::vocabulary::{self, Kind, Scale};
use crate::table::{Cell, Table, TextRow};
use crate::{Error, Result, excerpt};

/// Far more than any table of measurements has.
const MAX_COLUMNS: usize = 1000;
/// A title may name a column or two by chance. The real header is looked for this many lines further.
const MAX_TITLE_LINES: u64 = 100;
/// A row that names this many kinds is the header.
const SURE_KINDS: usize = 3;
/// A heading longer than this is a sentence.
const MAX_HEADING_BYTES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Role {
    /// The place of its kind among those that were asked for.
    Known(usize),
    /// A label, or a column that the user named as one to ignore.
    Passed,
    /// Fine as long as it holds text.
    Unknown,
}

/// The columns of a table, as kinds from a list of `N`.
pub(crate) struct Header<const N: usize> {
    kinds: [&'static Kind; N],
    line: u64,
    names: Vec<String>,
    roles: Vec<Role>,
    /// For each kind that the table has.
    scales: [Option<Scale>; N],
}

/// For each unknown column, how many of its cells are numbers, and how many are words.
#[derive(Default)]
pub(crate) struct Census(Vec<(u64, u64)>);

impl Census {
    pub(crate) fn add(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), (0, 0));
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = (own.0 + other.0, own.1 + other.1));
    }
}

impl<const N: usize> Header<N> {
    /// Takes the row that names the most kinds, and a row of units below it, and makes the table's data start after them.
    ///
    /// `ignore` holds headings, with or without their units, or places counted from 1.
    pub(crate) fn find(table: &mut Table, kinds: [&'static Kind; N], ignore: &[String]) -> Result<Option<Self>> {
        let kind_of = |name: &str| {
            let kinds = kinds.iter().enumerate().filter(|_| name.len() <= MAX_HEADING_BYTES);
            kinds.into_iter().find_map(|(slot, kind)| Some((slot, kind.recognise(name)?)))
        };
        let header_line = |table: &Table| {
            let mut best: Option<(usize, u64)> = None;
            for row in table.head() {
                let known = headings(&row).iter().filter(|name| kind_of(name).is_some()).count();
                if known > best.map_or(0, |best| best.0) {
                    best = Some((known, row.line));
                } else if best.is_some_and(|best| best.0 >= SURE_KINDS || row.line > best.1 + MAX_TITLE_LINES) {
                    break;
                }
            }
            best
        };
        // Notes and file names with numbers in them can make blanks look like the separator.
        let mut best = header_line(table);
        if best.is_none_or(|best| best.0 < 2) && table.rule_out_blanks() {
            best = header_line(table);
        }
        let Some(row) = table.head().find(|row| best.is_some_and(|best| best.1 == row.line)) else { return Ok(None) };
        let fault = |line, cause| Error::at_line(table.path(), line, cause);
        let names = headings(&row);
        let mut header = Self { kinds, line: row.line, roles: Vec::new(), names, scales: [None; N] };
        let mut stated = [None; N];
        for (place, name) in header.names.iter().enumerate() {
            let role = match kind_of(name) {
                _ if ignore.iter().any(|ignored| is_named(name, place, ignored)) => Role::Passed,
                Some((slot, _)) if header.roles.contains(&Role::Known(slot)) => {
                    let first = header.name_of(slot).unwrap_or_default();
                    let names = [first, name].map(excerpt).join(" and ");
                    return Err(fault(row.line, format!("the header has {} twice, as {names}", kinds[slot].key)));
                }
                Some((slot, scale)) => {
                    stated[slot] = scale;
                    Role::Known(slot)
                }
                // Only the first column can be an index without a name.
                None if vocabulary::is_label(name) && (place == 0 || !name.is_empty()) => Role::Passed,
                None => Role::Unknown,
            };
            header.roles.push(role);
        }
        let below = table.head().find(|below| below.line > row.line).filter(|below| header.is_units(below));
        if let Some(below) = below {
            header.read_units(&below, &mut stated).map_err(|cause| fault(below.line, cause))?;
        }
        for (slot, stated) in stated.into_iter().enumerate() {
            let Some(name) = header.name_of(slot) else { continue };
            if stated.is_none() && vocabulary::needs_a_unit(name) {
                let cause = format!("the column {} needs its unit, as in {}", excerpt(name), kinds[slot].key);
                return Err(fault(row.line, cause));
            }
            header.scales[slot] = stated.or(Some(Scale::SI));
        }
        table.start_at(below.unwrap_or(row).line + 1);
        Ok(Some(header))
    }

    fn name_of(&self, slot: usize) -> Option<&str> {
        self.roles.iter().position(|&role| role == Role::Known(slot)).map(|place| &*self.names[place])
    }

    /// The cells of `row` that stand under a numeric kind, each with the place of that kind.
    fn numeric_cells<'a>(&self, row: &TextRow<'a>) -> impl Iterator<Item = (usize, Cell<'a>)> {
        self.roles.iter().zip(row.cells()).filter_map(|(role, cell)| match *role {
            Role::Known(slot) if !self.kinds[slot].is_text() && !cell.is_empty() => Some((slot, cell)),
            _ => None,
        })
    }

    fn is_units(&self, row: &TextRow) -> bool {
        let is_unit =
            |(slot, cell): (usize, Cell)| cell.number().is_err() && self.kinds[slot].unit(&cell.text()).is_some();
        let is_dash = |(_, cell): (usize, Cell)| cell.text() == "-";
        self.numeric_cells(row).any(is_unit)
            || self.numeric_cells(row).count() > 0 && self.numeric_cells(row).all(is_dash)
    }

    fn read_units(&self, row: &TextRow, stated: &mut [Option<Scale>; N]) -> std::result::Result<(), String> {
        for (slot, cell) in self.numeric_cells(row).filter(|(_, cell)| !vocabulary::key(&cell.text()).is_empty()) {
            let (unit, name) = (excerpt(&cell.text()), excerpt(self.name_of(slot).unwrap_or_default()));
            let scale = self.kinds[slot].unit(&cell.text()).ok_or_else(|| format!("{unit} is not a unit of {name}"))?;
            if stated[slot].replace(scale).is_some_and(|above| above != scale) {
                return Err(format!("{unit} is not the unit that the heading {name} states"));
            }
        }
        Ok(())
    }

    /// Whether the table has the kind at `slot`.
    pub(crate) fn has(&self, slot: usize) -> bool {
        self.scales[slot].is_some()
    }

    /// An error about a kind that the table lacks.
    pub(crate) fn lacks(&self, table: &Table, slot: usize) -> Error {
        let unknown = self.names.iter().zip(&self.roles).filter(|(_, role)| **role == Role::Unknown);
        let unknown: Vec<String> = unknown.take(8).map(|(name, _)| excerpt(name)).collect();
        let hint = if unknown.is_empty() { String::new() } else { format!("; not understood: {}", unknown.join(", ")) };
        Error::at_line(table.path(), self.line, format!("the header has no column {}{hint}", self.kinds[slot].key))
    }

    /// Whether the column's cells are the user's own words or labels, rather than numbers that are read.
    fn is_note(&self, role: Role) -> bool {
        !matches!(role, Role::Known(slot) if !self.kinds[slot].is_text())
    }

    /// The headings of the columns that [`notes`](Self::notes) gives.
    pub(crate) fn note_names(&self) -> Vec<String> {
        self.names
            .iter()
            .zip(&self.roles)
            .filter(|(_, role)| self.is_note(**role))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// The row's cells in every column that is not read as numbers. `None` stands for a cell past the row's end.
    pub(crate) fn notes<'a>(&self, row: &TextRow<'a>) -> impl Iterator<Item = Option<Cell<'a>>> {
        let cells = row.cells().map(Some).chain(std::iter::repeat(None));
        self.roles.iter().zip(cells).filter(|(role, _)| self.is_note(**role)).map(|(_, cell)| cell)
    }

    /// The row's cell for each kind, unless it is empty. The cells of unknown columns are counted in `census`.
    #[inline]
    pub(crate) fn cells<'a>(
        &self,
        row: &TextRow<'a>,
        census: &mut Census,
    ) -> std::result::Result<[Option<Cell<'a>>; N], String> {
        let mismatch = || format!("the row has {} cells, but the header has {}", row.cells().count(), self.roles.len());
        let (mut found, mut cells) = ([None; N], row.cells());
        for (place, &role) in self.roles.iter().enumerate() {
            match (cells.next(), role) {
                (None, role) if !self.is_note(role) => return Err(mismatch()),
                (Some(cell), Role::Known(slot)) if !cell.is_empty() => found[slot] = Some(cell),
                (Some(cell), Role::Unknown) if !cell.is_empty() => {
                    census.0.resize(self.roles.len(), (0, 0));
                    let (numbers, words) = &mut census.0[place];
                    *numbers += u64::from(cell.is_quantity());
                    *words += u64::from(!cell.is_quantity() && !cell.is_placeholder());
                }
                _ => {}
            }
        }
        if cells.any(|cell| !cell.is_empty()) { Err(mismatch()) } else { Ok(found) }
    }

    /// The number in a row's `cells` for the kind at `slot`, in SI units.
    #[inline]
    pub(crate) fn number(&self, cells: &[Option<Cell>; N], slot: usize) -> std::result::Result<Option<f64>, String> {
        let (Some(cell), Some(Scale { factor, offset })) = (&cells[slot], self.scales[slot]) else { return Ok(None) };
        match cell.number() {
            Ok(number) => Ok(Some(number * factor + offset)),
            Err(cause) => {
                let share = cell.percentage().filter(|_| self.kinds[slot].unit("%").is_some());
                share.map(Some).ok_or_else(|| format!("{}: {cause}", self.kinds[slot].key))
            }
        }
    }

    /// Refuses a column of numbers that is not understood, since dropping it could change every row's meaning.
    pub(crate) fn check(&self, table: &Table, census: &Census) -> Result<()> {
        let Some(place) = census.0.iter().position(|&(numbers, words)| numbers > 0 && numbers >= words) else {
            return Ok(());
        };
        let name = if self.names[place].is_empty() { (place + 1).to_string() } else { self.names[place].clone() };
        let keys: Vec<&str> = self.kinds.iter().map(|kind| kind.key).collect();
        let cause = format!(
            "the column {} holds numbers, but its name or unit is not understood; rename it, or name it with --ignore. \
             The known columns are {}",
            excerpt(&name),
            keys.join(", ")
        );
        Err(Error::at_line(table.path(), self.line, cause))
    }
}

/// The row's names. Where blanks part the cells, a unit in brackets belongs to the name before it.
fn headings(row: &TextRow) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in row.cells().take(row.width().min(MAX_COLUMNS)).map(|cell| cell.text()) {
        match names.last_mut() {
            Some(last) if row.is_split_at_blanks() && name.starts_with(['(', '[']) => last.push_str(&name),
            _ => names.push(name),
        }
    }
    names
}

fn is_named(heading: &str, place: usize, request: &str) -> bool {
    let stem = heading.split(['(', '[']).next().unwrap_or(heading);
    let key = vocabulary::key(request);
    let is_place = request.trim().parse() == Ok(place + 1);
    is_place || heading == request || !key.is_empty() && [heading, stem].iter().any(|name| vocabulary::key(name) == key)
}
