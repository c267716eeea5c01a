//! What the C99 and SPICE exports start from: the compact model, and names that are safe in source code.

use crate::{Error, OwnedModel, Result};
use cahr_core::Compact;

/// C99 promises 63 significant characters in a name, and the longest ending takes 21.
const LONGEST_SYMBOL: usize = 42;

pub(super) struct Subject<'a> {
    pub compact: Compact<'a>,
    /// What the names in the source start with, such as `cahr_n87`.
    pub symbol: String,
    /// The material's name, without anything that could end a comment or a line.
    pub name: String,
}

impl<'a> Subject<'a> {
    /// Without a `symbol`, the material's name gives one.
    pub fn new(model: &'a OwnedModel, symbol: Option<&str>) -> Result<Self> {
        let compact = model.compact().ok_or_else(|| Error::Unusable(cahr_core::Error::NeedsRetraining.to_string()))?;
        let name = &model.info().name;
        let symbol = symbol.map_or_else(|| Ok(symbol_of(name)), checked)?;
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " .,+-_()".contains(c);
        Ok(Self { compact, symbol, name: name.replace(|c| !is_plain(c), "_") })
    }
}

fn symbol_of(name: &str) -> String {
    let words: Vec<&str> = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = if words.is_empty() { "ferrite".into() } else { words.join("_").to_ascii_lowercase() };
    format!("{:.LONGEST_SYMBOL$}", format!("cahr_{stem}")).trim_end_matches('_').to_owned()
}

fn checked(symbol: &str) -> Result<String> {
    let is_identifier = symbol.starts_with(|c: char| c.is_ascii_alphabetic())
        && symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_identifier && symbol.len() <= LONGEST_SYMBOL {
        return Ok(symbol.to_owned());
    }
    Err(Error::Unusable(format!(
        "the symbol {symbol:?} must be at most {LONGEST_SYMBOL} letters, digits and _, starting with a letter"
    )))
}
