//! An Excel workbook's sheet of numbers, as comma-separated text with one line to each of the sheet's rows.

use std::io::{self, Cursor, Read, Write};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use crate::excerpt;

/// The largest workbook. A full sheet of a million rows and ten columns takes about half of it.
const MAX_FILE_BYTES: u64 = 128 << 20;
/// The most that its sheets may unpack to. They are streamed.
const MAX_SHEET_BYTES: u64 = 768 << 20;
/// The most that its other parts may unpack to. Shared texts take several times their size in memory.
const MAX_OTHER_BYTES: u64 = 64 << 20;
/// The most text that a sheet may come to.
const MAX_TEXT_BYTES: usize = 192 << 20;
/// Excel's own limits.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The one visible sheet that holds numbers. Sheets of notes and charts are passed over.
pub(super) fn to_text(reader: impl Read) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(too_large(MAX_FILE_BYTES));
    }
    check_unpacked_size(&bytes)?;
    let mut workbook = Workbook::new(Cursor::new(&bytes)).map_err(unreadable)?;
    let mut found: Option<(String, Vec<u8>)> = None;
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let Some(text) = sheet_text(&mut workbook, &sheet.name)? else { continue };
        if let Some((first, _)) = &found {
            let names = [first, &sheet.name].map(|name| excerpt(name)).join(" and ");
            return Err(format!("the sheets {names} both hold numbers; hide all but the one to read"));
        }
        found = Some((sheet.name, text));
    }
    found.map(|(_, text)| text).ok_or_else(|| "no sheet of the workbook holds a table of numbers".into())
}

fn unreadable(error: impl ToString) -> String {
    format!("this cannot be read as an .xlsx workbook ({}); save it as CSV", excerpt(&error.to_string()))
}

fn too_large(limit: u64) -> String {
    format!("the workbook is larger than the limit of {} MiB; save it as CSV", limit >> 20)
}

/// Unpacks every part once, since the sizes that an archive states can be wrong.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), String> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut sizes = [(0, MAX_SHEET_BYTES), (0, MAX_OTHER_BYTES)];
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        let is_streamed = [&b"xl/worksheets/sheet"[..], b"xl/media/"].iter().any(|at| part.name_raw().starts_with(at));
        let (size, limit) = &mut sizes[usize::from(!is_streamed)];
        *size += io::copy(&mut part.take(*limit + 1 - *size), &mut io::sink()).map_err(unreadable)?;
        if size > limit {
            return Err(too_large(*limit));
        }
    }
    Ok(())
}

/// `None` for a sheet with no table of numbers on it.
fn sheet_text(workbook: &mut Workbook, name: &str) -> Result<Option<Vec<u8>>, String> {
    /// A sheet of notes may hold a number or two; the smallest table has three.
    const MIN_NUMBERS: usize = 3;
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let (mut text, mut numbers, mut width) = (Vec::new(), 0, 0);
    let (mut row, mut column) = (0, 0);
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let value = match cell.get_value() {
            DataRef::Empty => continue,
            value => value,
        };
        let place = cell.get_position();
        if place < (row, column) || place.0 >= MAX_ROWS || place.1 >= MAX_COLUMNS {
            return Err(unreadable("its cells are out of order"));
        }
        if place.0 > row {
            end_row(&mut text, &mut width, column);
            text.extend((row + 1..place.0).map(|_| b'\n'));
            (row, column) = (place.0, 0);
        }
        text.extend((column..place.1).map(|_| b','));
        column = place.1;
        let quoted = |words: &str| format!("\"{}\"", words.replace(char::is_control, " ").replace('"', "\"\""));
        let written = match value {
            DataRef::Float(number) => write!(text, "{number:?}"),
            DataRef::Int(number) => write!(text, "{number}"),
            DataRef::String(words) | DataRef::DateTimeIso(words) | DataRef::DurationIso(words) => {
                write!(text, "{}", quoted(words))
            }
            DataRef::SharedString(words) => write!(text, "{}", quoted(words)),
            DataRef::Bool(truth) => write!(text, "{truth}"),
            DataRef::DateTime(date) => {
                let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
                write!(text, "{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
            DataRef::Error(error) => write!(text, "{error}"),
            DataRef::Empty => Ok(()),
        };
        written.map_err(unreadable)?;
        if matches!(value, DataRef::Float(_) | DataRef::Int(_)) {
            // `77` names a material, and `77.0` does not.
            text.truncate(text.len() - if text.ends_with(b".0") { 2 } else { 0 });
        }
        let is_number_as_text = |words: &str| words.trim().parse::<f64>().is_ok();
        numbers += usize::from(match value {
            DataRef::Float(_) | DataRef::Int(_) => true,
            DataRef::SharedString(words) => is_number_as_text(words),
            DataRef::String(words) => is_number_as_text(words),
            _ => false,
        });
        if text.len() > MAX_TEXT_BYTES {
            return Err(too_large(MAX_TEXT_BYTES as u64));
        }
    }
    end_row(&mut text, &mut width, column);
    Ok((numbers >= MIN_NUMBERS).then_some(text))
}

/// A workbook stores no empty cells, so each row is filled to the widest above it.
fn end_row(text: &mut Vec<u8>, width: &mut u32, column: u32) {
    text.extend((column..*width).map(|_| b','));
    text.push(b'\n');
    *width = column.max(*width);
}
