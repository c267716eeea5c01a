//! Finds the column, or the pair of columns, that the user means.

use cahr_io::excerpt;

use super::units::{self, Quantity, Unit};

const MAX_LISTED: usize = 60;
const MAX_REQUEST_BYTES: usize = 1024;

/// A column that could be the signal.
#[derive(Debug)]
pub(super) struct Column {
    /// The place in the file, from 0.
    pub(super) index: usize,
    /// Empty if the file gives none.
    pub(super) name: String,
    pub(super) unit: Option<Unit>,
}

impl Column {
    /// The factor to SI units.
    pub(super) fn scale(&self) -> f64 {
        self.unit.map_or(1.0, |unit| unit.1)
    }

    fn label(&self) -> String {
        if self.name.is_empty() { (self.index + 1).to_string() } else { self.name.clone() }
    }

    fn could_be(&self, quantity: Quantity) -> bool {
        self.unit.is_none_or(|unit| unit.0 == quantity)
    }
}

/// A signal: one column, less another.
#[derive(Debug, Clone, Copy)]
pub(super) struct Choice<'a> {
    pub(super) plus: &'a Column,
    pub(super) minus: Option<&'a Column>,
}

impl Choice<'_> {
    pub(super) fn name(&self) -> String {
        let label = |column: &Column| match &*column.name {
            "" => format!("column {}", column.label()),
            name => name.replace(char::is_control, " "),
        };
        self.minus.map_or_else(|| label(self.plus), |minus| format!("{} - {}", label(self.plus), label(minus)))
    }
}

/// Resolves `request`: a name, a number from 1, `A-B`, or SPICE's `V(a,b)`. Without one, only one column may fit.
pub(super) fn choose<'a>(columns: &'a [Column], request: Option<&str>, wanted: Quantity) -> Result<Choice<'a>, String> {
    let unclear = |cause: String| format!("{cause}; {}", list(columns));
    let choice = match request {
        Some(request) if request.len() > MAX_REQUEST_BYTES => return Err(unclear("the name is too long".into())),
        Some(request) => (resolve(columns, request.trim()))
            .ok_or_else(|| unclear(format!("{} does not name exactly one column", excerpt(request))))?,
        None => match (only(columns.iter().filter(|column| column.could_be(wanted))), columns) {
            (Some(plus), _) | (None, [plus]) => Choice { plus, minus: None },
            _ => return Err(unclear(format!("say which column holds the {}", wanted.name()))),
        },
    };
    for column in [Some(choice.plus), choice.minus].into_iter().flatten() {
        if let Some((quantity, _)) = column.unit.filter(|_| !column.could_be(wanted)) {
            let label = excerpt(&column.label());
            return Err(unclear(format!("{label} is a {}, not a {}", quantity.name(), wanted.name())));
        }
    }
    Ok(choice)
}

fn resolve<'a>(columns: &'a [Column], request: &str) -> Option<Choice<'a>> {
    let single = |name: &str| find(columns, name).map(|plus| Choice { plus, minus: None });
    let pair =
        |plus: &str, minus: &str| Some(Choice { plus: find(columns, plus)?, minus: Some(find(columns, minus)?) });
    let nodes = || {
        let (plus, minus) = request.strip_prefix(['v', 'V'])?.strip_prefix('(')?.strip_suffix(')')?.split_once(',')?;
        let plus = format!("v({plus})");
        if minus.trim() == "0" { single(&plus) } else { pair(&plus, &format!("v({minus})")) }
    };
    // Names may hold dashes themselves, so each dash is tried.
    let difference = || only(request.match_indices('-').filter_map(|(at, _)| pair(&request[..at], &request[at + 1..])));
    single(request).or_else(nodes).or_else(difference)
}

/// Tries ever looser matches, and stops at the first that fits any column.
fn find<'a>(columns: &'a [Column], request: &str) -> Option<&'a Column> {
    let loose = |name: &str| name.to_lowercase().replace([' ', '_', '\u{a0}'], "");
    let (request, key) = (request.trim(), loose(request));
    // Where a scope names its channels 1 to 4, a number is a channel and never a place.
    let numbered = columns.iter().any(|column| column.name.parse::<usize>().is_ok());
    let tests: [&dyn Fn(&Column) -> bool; 5] = [
        &|column| column.name == request,
        &|column| loose(&column.name) == key,
        &|column| loose(units::split(&column.name).0) == key,
        &|column| !numbered && request.parse() == Ok(column.index + 1),
        &|column| loose(&column.name) == format!("v({key})") || numbered && format!("ch{}", column.name) == key,
    ];
    let test = tests.into_iter().find(|test| !key.is_empty() && columns.iter().any(test))?;
    only(columns.iter().filter(|column| test(column)))
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn list(columns: &[Column]) -> String {
    let shown = |column: &Column| match columns.iter().filter(|other| other.name == column.name).count() {
        2.. if !column.name.is_empty() => format!("{} (number {})", excerpt(&column.name), column.index + 1),
        _ => excerpt(&column.label()),
    };
    let mut names: Vec<String> = columns.iter().take(MAX_LISTED).map(shown).collect();
    if columns.len() > MAX_LISTED {
        names.push(format!("and {} more", columns.len() - MAX_LISTED));
    }
    match columns.len() {
        0 => "the file has no column but time".into(),
        1 => format!("the only choice is {}", names[0]),
        _ => format!("the choices are {}, or a difference written A-B", names.join(", ")),
    }
}
