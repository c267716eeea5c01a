//! From a file to the signals that are asked of it.

mod columns;
mod compression;
mod delimited;
mod header;
mod layout;
mod settings;
mod spice_raw;
mod track;
mod units;

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use cahr_io::table::Table;
use cahr_io::{Error, Result};

pub(crate) use columns::Wanted;
pub(crate) use track::Channel;
pub(crate) use units::Quantity;

/// Enough to hold the header of a raw file up to its count of variables.
const START_BYTES: u64 = 4096;

/// The names of the signals in a file's content, for a user to choose from. Only its start is read.
pub fn signal_names(path: &Path, content: Arc<[u8]>) -> Result<Vec<String>> {
    let columns = match spice_raw::recognise(&content[..content.len().min(START_BYTES as usize)]) {
        Some(encoding) => spice_raw::columns(path, &content[..], encoding)?,
        None => layout::Layout::find(&Table::from_reader(path, Cursor::new(content))?)?.signals,
    };
    Ok(columns.iter().map(columns::Column::title).collect())
}

/// Reads the wanted signals in one pass, in SI units. The content tells the format.
///
/// `step` chooses one run of a stepped simulation, counted from 1.
pub(crate) fn read<const N: usize>(
    path: &Path,
    mut reader: impl Read + Send + 'static,
    wanted: [Wanted; N],
    step: Option<usize>,
) -> Result<[Channel; N]> {
    let mut start = Vec::new();
    reader.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(|error| Error::io(path, &error))?;
    let encoding = spice_raw::recognise(&start);
    let reader = Cursor::new(start).chain(reader);
    let tracks = match encoding {
        Some(encoding) => spice_raw::read(path, reader, encoding, wanted, step)?,
        None => delimited::read(Table::from_reader(path, reader)?, wanted, step)?,
    };
    tracks.iter().try_for_each(|track| track.check_runs(path))?;
    Ok(tracks.map(track::Track::finish))
}
