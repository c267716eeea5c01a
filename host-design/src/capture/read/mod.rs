//! From a file to one signal.

mod columns;
mod delimited;
mod layout;
mod spice_raw;
mod units;

use std::io::{Cursor, Read};
use std::path::Path;

use cahr_io::table::Table;
use cahr_io::{Error, Result};

use super::signal::Signal;
pub(super) use units::Quantity;

/// Reads the chosen signal in SI units, and returns it with its name. The content tells the format.
pub(super) fn read(
    path: &Path,
    mut reader: impl Read + Send + 'static,
    column: Option<&str>,
    quantity: Quantity,
) -> Result<(Signal, String)> {
    let mut start = Vec::new();
    reader.by_ref().take(4096).read_to_end(&mut start).map_err(|error| Error::io(path, &error))?;
    let encoding = spice_raw::recognise(&start);
    let reader = Cursor::new(start).chain(reader);
    match encoding {
        Some(encoding) => spice_raw::read(path, reader, encoding, column, quantity),
        None => delimited::read(Table::from_reader(path, reader)?, column, quantity),
    }
}
