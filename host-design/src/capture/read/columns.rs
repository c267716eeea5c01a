//! Finds the column, or the pair of columns, that the user means.

use cahr_io::excerpt;

use super::units::{self, Quantity, Unit};

const MAX_LISTED: usize = 60;
const MAX_REQUEST_BYTES: usize = 1024;

/// A signal to look for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Wanted<'a> {
    /// A name, a number from 1, `A-B`, or SPICE's `V(a,b)`. Without one, only one column may fit.
    pub(crate) column: Option<&'a str>,
    pub(crate) quantity: Quantity,
}

/// A column that could be the signal.
#[derive(Debug)]
pub(super) struct Column {
    /// The place in the file, from 0.
    pub(super) index: usize,
    /// Empty if the file gives none.
    pub(super) name: String,
    /// What the user called the channel on the scope.
    pub(super) label: Option<String>,
    pub(super) unit: Option<Unit>,
}

impl Column {
    pub(super) fn new(index: usize, name: String, unit: Option<Unit>) -> Self {
        Self { index, name, label: None, unit }
    }

    /// The factor to SI units.
    pub(super) fn scale(&self) -> f64 {
        self.unit.map_or(1.0, |unit| unit.size)
    }

    pub(super) fn title(&self) -> String {
        if self.name.is_empty() { (self.index + 1).to_string() } else { self.name.clone() }
    }

    fn could_be(&self, wanted: Quantity) -> bool {
        self.unit.is_none_or(|unit| match (wanted, unit.quantity) {
            (Quantity::ShuntVoltage, Quantity::Current) => !unit.is_stated,
            (Quantity::ShuntVoltage, found) => found == Quantity::Voltage,
            (wanted, found) => wanted == found,
        })
    }

    /// Its number or letter on the scope.
    fn channel(&self) -> Option<String> {
        let stem = units::split(&self.name).0;
        units::channel(stem).or_else(|| units::channel(&format!("ch{stem}")).filter(|_| stem.len() <= 2))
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
            "" => format!("column {}", column.title()),
            name => name.replace(char::is_control, " "),
        };
        self.minus.map_or_else(|| label(self.plus), |minus| format!("{} - {}", label(self.plus), label(minus)))
    }
}

/// Finds each wanted signal. No two may be the same.
pub(super) fn choose_all<'a, const N: usize>(
    columns: &'a [Column],
    wanted: [Wanted; N],
) -> Result<[Choice<'a>; N], String> {
    let choices: Vec<Choice> = wanted.iter().map(|wanted| choose(columns, *wanted)).collect::<Result<_, _>>()?;
    let places = |choice: &Choice| (choice.plus.index, choice.minus.map(|minus| minus.index));
    if let Some(pair) = choices.windows(2).find(|pair| places(&pair[0]) == places(&pair[1])) {
        return Err(format!("{} cannot be both signals; {}", excerpt(&pair[0].name()), list(columns)));
    }
    Ok(std::array::from_fn(|at| choices[at]))
}

fn choose<'a>(
    columns: &'a [Column],
    Wanted { column: request, quantity: wanted }: Wanted,
) -> Result<Choice<'a>, String> {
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
        if let Some(unit) = column.unit.filter(|_| !column.could_be(wanted)) {
            let advice = match (wanted, unit.quantity) {
                _ if !unit.is_stated => " (that goes by its name; a unit in brackets after the name overrules it)",
                (Quantity::Current, Quantity::Voltage) => " (a current in volts needs the resistance of its shunt)",
                _ => "",
            };
            let (title, found) = (excerpt(&column.title()), unit.quantity.name());
            return Err(unclear(format!("{title} is a {found}, not a {}{advice}", wanted.name())));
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
    let channel = units::channel(request).or_else(|| units::channel(&format!("ch{request}")));
    let node = key.strip_prefix("v(").and_then(|node| node.strip_suffix(')'));
    let tests: [&dyn Fn(&Column) -> bool; 6] = [
        &|column| column.name == request,
        &|column| loose(&column.name) == key,
        &|column| loose(units::split(&column.name).0) == key,
        &|column| column.label.as_deref().is_some_and(|label| loose(label) == key),
        // `2` is unclear where the second column is one channel and channel 2 is another.
        &|column| {
            !numbered && request.parse() == Ok(column.index + 1) || channel.is_some() && column.channel() == channel
        },
        &|column| loose(&column.name) == format!("v({key})") || node == Some(&loose(&column.name)),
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
        _ => excerpt(&column.title()),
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
