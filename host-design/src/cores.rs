//! The catalogue of standard cores, and finding one by the name that people type.

use crate::error::{Error, Result};
use crate::field::Field;
use cahr_io::excerpt;
use serde::Serialize;
use std::sync::LazyLock;

/// The most choices that a message lists.
const MAX_LISTED: usize = 12;

/// A standard core: a ring, or a pair of halves.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StandardCore {
    /// Such as `ETD 34/17/11`.
    pub name: &'static str,
    /// Such as `etd`. Rings are `t`.
    pub family: &'static str,
    /// Its other names.
    pub aliases: Vec<&'static str>,
    /// The effective area.
    pub area_m2: f64,
    /// The effective path length.
    pub path_length_m: f64,
    /// The effective volume.
    pub volume_m3: f64,
    /// The narrowest section, which saturates first.
    pub least_area_m2: f64,
    /// The room for the windings and any bobbin.
    pub window_area_m2: f64,
    /// The name and then the aliases, each as [`plain`] gives it.
    #[serde(skip)]
    keys: Vec<String>,
}

/// Every core, by family and then by volume.
pub fn all() -> &'static [StandardCore] {
    static ALL: LazyLock<Vec<StandardCore>> = LazyLock::new(|| {
        let rows = include_str!("cores.csv").lines().filter(|line| !line.starts_with('#'));
        let mut cores: Vec<_> = rows.map(|row| parse(row).expect("the catalogue is well formed")).collect();
        cores.sort_by(|a, b| a.family.cmp(b.family).then(a.volume_m3.total_cmp(&b.volume_m3)));
        cores
    });
    &ALL
}

fn parse(row: &'static str) -> Option<StandardCore> {
    let mut cells = row.split(',');
    let (name, family) = (cells.next()?, cells.next()?);
    let aliases: Vec<_> = cells.next()?.split_terminator('|').collect();
    let mut number = || cells.next()?.parse().ok();
    Some(StandardCore {
        area_m2: number()?,
        path_length_m: number()?,
        volume_m3: number()?,
        least_area_m2: number()?,
        window_area_m2: number()?,
        keys: [name].iter().chain(&aliases).map(|name| plain(name)).collect(),
        name,
        family,
        aliases,
    })
}

/// A name in lower case and without spaces or hyphens, with `/` for the `x` of `R25x15x10`.
fn plain(name: &str) -> String {
    let mut plain = String::with_capacity(name.len());
    for letter in name.chars().filter(|letter| !letter.is_whitespace() && !"-_".contains(*letter)) {
        let follows_size = plain.ends_with(|last: char| last.is_ascii_digit());
        plain.push(if follows_size && "xX×".contains(letter) { '/' } else { letter.to_ascii_lowercase() });
    }
    plain
}

fn matching(is_match: impl Fn(&StandardCore) -> bool) -> Vec<&'static StandardCore> {
    all().iter().filter(|core| is_match(core)).collect()
}

/// The cores of a family, or else those with a name that starts with `pattern`. It may end in `*`.
pub fn search(pattern: &str) -> Vec<&'static StandardCore> {
    let start = plain(pattern.trim_end_matches('*'));
    let family = matching(|core| core.family.eq_ignore_ascii_case(&start));
    if !family.is_empty() {
        return family;
    }
    let found = matching(|core| core.keys.iter().any(|key| key.starts_with(&start)));
    if found.is_empty() { named(&start) } else { found }
}

/// The cores that a plain name can mean, by the strictest reading that any fits.
fn named(name: &str) -> Vec<&'static StandardCore> {
    let any_key = |fits: &dyn Fn(&str) -> bool| matching(|core| core.keys.iter().any(|key| fits(key)));
    let readings: [&dyn Fn() -> Vec<_>; 4] = [
        &|| matching(|core| core.keys[0] == name),
        &|| any_key(&|key| key == name),
        &|| any_key(&|key| key.strip_prefix(name).is_some_and(|rest| rest.starts_with('/'))),
        &|| any_key(&|key| key.chars().filter(|&letter| letter != '/').eq(name.chars())),
    ];
    readings.iter().map(|reading| reading()).find(|found| !found.is_empty()).unwrap_or_default()
}

/// The one core with this name or alias, or all those of a family, of a pattern that ends in `*`, or of `all`.
pub fn select(name: &str) -> Result<Vec<&'static StandardCore>> {
    let (key, shown) = (plain(name), excerpt(name));
    let is_group = key.ends_with('*') || all().iter().any(|core| core.family.eq_ignore_ascii_case(&key));
    let found = match key.as_str() {
        "all" => return Ok(all().iter().collect()),
        _ if is_group => search(&key),
        _ => named(&key),
    };
    match found.len() {
        0 => Err(Error::usage(Field::Core, format!("there is no core {shown}; `cahr cores` searches the catalogue"))),
        2.. if !is_group => Err(Error::usage(Field::Core, format!("{shown} could be {}", list(&found)))),
        _ => Ok(found),
    }
}

/// The names of some cores, for a message.
pub(crate) fn list(cores: &[&StandardCore]) -> String {
    let names: Vec<&str> = cores.iter().take(MAX_LISTED).map(|core| core.name).collect();
    let more = if cores.len() > MAX_LISTED { format!(" or {} more", cores.len() - MAX_LISTED) } else { String::new() };
    names.join(", ") + &more
}
