//! Folders in the layout of the MagNet database: one file a quantity, one measurement a row.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::table::{Table, TextRow};
use crate::{Error, Result, atomic, csv};

/// The most rows in a folder that is read with its losses, and so is held whole. MagNet's largest has about 143 000.
pub const MAX_MEASURED_ROWS: usize = 250_000;
/// The most numbers in each of its files: that many rows of 1024 samples.
pub const MAX_VALUES: usize = 1024 * MAX_MEASURED_ROWS;
/// How far a file that is longer than the others is counted, for the message.
const MAX_COUNTED_VALUES: usize = 1 << 26;

/// The published names of each file. Letter case and a unit in brackets are not part of the match.
const FLUX: &[&str] = &["B_Field.csv", "B_waveform[T].csv"];
const FIELD: &[&str] = &["H_Field.csv", "H_waveform[Am-1].csv"];
const FREQUENCY: &[&str] = &["Frequency.csv", "Frequency[Hz].csv"];
const TEMPERATURE: &[&str] = &["Temperature.csv", "Temperature[C].csv"];
const BIAS: &[&str] = &["H_Bias.csv", "Hdc[Am-1].csv", "DC_Bias[Am-1].csv"];
const LOSS: &[&str] = &["Volumetric_Loss.csv", "Volumetric_losses[Wm-3].csv"];

/// The names that [`write()`] gives its files.
pub const WRITTEN: [&str; 6] = [FLUX[0], FIELD[0], FREQUENCY[0], TEMPERATURE[0], BIAS[0], LOSS[0]];

/// Rows of a MagNet folder. Every value is finite.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Measurements {
    /// Samples in each period of `flux_t`.
    pub samples_per_row: usize,
    /// One period of B for each row, row after row.
    pub flux_t: Vec<f32>,
    /// Samples in each period of `field_a_per_m`, or 0 without it.
    pub field_samples_per_row: usize,
    /// One period of H for each row, row after row.
    pub field_a_per_m: Option<Vec<f32>>,
    /// The frequency of each row.
    pub frequency_hz: Vec<f32>,
    /// The temperature of each row.
    pub temperature_c: Vec<f32>,
    /// The DC field of each row, which `field_a_per_m` leaves out.
    pub bias_a_per_m: Option<Vec<f32>>,
    /// The measured loss of each row.
    pub loss_w_per_m3: Option<Vec<f32>>,
}

impl Measurements {
    /// The number of rows.
    pub fn len(&self) -> usize {
        self.frequency_hz.len()
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.frequency_hz.is_empty()
    }

    /// The period of B in `row`. Panics past the last row.
    pub fn flux_row(&self, row: usize) -> &[f32] {
        &self.flux_t[row * self.samples_per_row..][..self.samples_per_row]
    }

    /// The period of H in `row`, if H was read. Panics past the last row.
    pub fn field_row(&self, row: usize) -> Option<&[f32]> {
        let samples = self.field_samples_per_row;
        self.field_a_per_m.as_ref().map(|field| &field[row * samples..][..samples])
    }
}

/// Which of the optional files to read, if the folder has them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    /// B, frequency, temperature and bias alone: what a prediction needs.
    Inputs,
    /// The loss as well, but not H.
    WithLoss,
    /// The loss and H as well.
    All,
}

/// Reads a whole folder, with H and the loss if it has them.
pub fn read(folder: impl AsRef<Path>) -> Result<Measurements> {
    Reader::open(folder, Contents::All)?.read_rest()
}

/// Writes `rows` as a folder, which is made if it is not there. The old files stay until all the new ones are written.
pub fn write(folder: &Path, rows: &Measurements) -> Result<()> {
    let contents = [
        (FLUX, Some(&rows.flux_t), rows.samples_per_row),
        (FIELD, rows.field_a_per_m.as_ref(), rows.field_samples_per_row),
        (FREQUENCY, Some(&rows.frequency_hz), 1),
        (TEMPERATURE, Some(&rows.temperature_c), 1),
        (BIAS, rows.bias_a_per_m.as_ref(), 1),
        (LOSS, rows.loss_w_per_m3.as_ref(), 1),
    ];
    fs::create_dir_all(folder).map_err(|error| Error::io(folder, &error))?;
    let is_replaced =
        |file: &PathBuf| contents.iter().any(|(names, values, _)| values.is_some() && file.ends_with(names[0]));
    if let Some(other) = files(folder)?.into_iter().find(|file| !is_replaced(file)) {
        return Err(Error::in_file(&other, "this belongs to other measurements; write to another folder"));
    }
    let mut writers = Vec::new();
    for (names, values, width) in contents {
        let (path, Some(values)) = (folder.join(names[0]), values) else { continue };
        let mut writer = atomic::Writer::create(&path)?;
        let written = values.chunks(width.max(1)).try_for_each(|row| writer.write_all(&csv::lines(row, width)));
        written.and_then(|()| writer.flush()).map_err(|error| Error::io(&path, &error))?;
        writers.push(writer);
    }
    writers.into_iter().try_for_each(atomic::Writer::commit)
}

/// Reads a folder a chunk of rows at a time, in memory that does not grow with the folder.
pub struct Reader {
    flux: Matrix,
    field: Option<Matrix>,
    frequency: Matrix,
    temperature: Matrix,
    bias: Option<Matrix>,
    loss: Option<Matrix>,
}

impl Reader {
    /// Finds and opens the folder's files.
    pub fn open(folder: impl AsRef<Path>, contents: Contents) -> Result<Self> {
        let folder = folder.as_ref();
        let files = files(folder)?;
        let required = |names: &[&str]| {
            let missing = || Error::in_file(folder, format!("the folder has no {}", names.join(" or ")));
            find(&files, names)?.ok_or_else(missing)
        };
        let optional = |names, wanted| if wanted { find(&files, names) } else { Ok(None) };
        let mut reader = Self {
            flux: Matrix::waveforms(required(FLUX)?)?,
            field: optional(FIELD, contents == Contents::All)?.map(Matrix::waveforms).transpose()?,
            frequency: Matrix::column(required(FREQUENCY)?)?,
            temperature: Matrix::column(required(TEMPERATURE)?)?,
            bias: optional(BIAS, true)?.map(Matrix::column).transpose()?,
            loss: optional(LOSS, contents != Contents::Inputs)?.map(Matrix::column).transpose()?,
        };
        if contents != Contents::Inputs {
            reader.check_size(folder)?;
        }
        Ok(reader)
    }

    /// Counts the rows in the smallest file, so that a huge folder is refused before it fills the memory.
    fn check_size(&mut self, folder: &Path) -> Result<()> {
        self.frequency.fill(MAX_MEASURED_ROWS + 1)?;
        let rows = self.frequency.values.len();
        let width = self.flux.width.max(self.field.as_ref().map_or(0, |field| field.width));
        if rows > MAX_MEASURED_ROWS || rows.saturating_mul(width) > MAX_VALUES {
            let cause =
                format!("more than the limit of {MAX_MEASURED_ROWS} rows, or of {MAX_VALUES} numbers in a file");
            return Err(Error::in_file(folder, cause));
        }
        Ok(())
    }

    /// Whether chunks will carry the measured loss.
    pub fn has_loss(&self) -> bool {
        self.loss.is_some()
    }

    /// The next rows, `max_rows` of them (at least one) until the last chunk, and then `None`.
    ///
    /// Files of unequal length are found out only when the shortest ends, so commit no output before `None`.
    pub fn next_chunk(&mut self, max_rows: usize) -> Result<Option<Measurements>> {
        // One row more than there are frequencies is enough to show a mismatch.
        self.frequency.fill(max_rows.max(1))?;
        let max_rows = max_rows.clamp(1, self.frequency.values.len() + 1);
        let flux_t = self.flux.take(max_rows)?;
        let mut beside_flux = |other: &mut Matrix| {
            let values = other.take(max_rows)?;
            if other.rows_taken == self.flux.rows_taken { Ok(values) } else { Err(mismatch(other, &mut self.flux)?) }
        };
        let chunk = Measurements {
            frequency_hz: beside_flux(&mut self.frequency)?,
            temperature_c: beside_flux(&mut self.temperature)?,
            bias_a_per_m: self.bias.as_mut().map(&mut beside_flux).transpose()?,
            loss_w_per_m3: self.loss.as_mut().map(&mut beside_flux).transpose()?,
            field_a_per_m: self.field.as_mut().map(&mut beside_flux).transpose()?,
            field_samples_per_row: self.field.as_ref().map_or(0, |field| field.width),
            samples_per_row: self.flux.width,
            flux_t,
        };
        Ok((!chunk.is_empty()).then_some(chunk))
    }

    /// All the rows that have not been read yet.
    pub fn read_rest(mut self) -> Result<Measurements> {
        Ok(self.next_chunk(usize::MAX)?.unwrap_or_default())
    }
}

/// The files in `folder` that hold its measurements, in order of name.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::io(folder, &error))?;
    files.retain(|file| [FLUX, FIELD, FREQUENCY, TEMPERATURE, BIAS, LOSS].iter().any(|names| goes_by(file, names)));
    files.sort();
    Ok(files)
}

/// Whether `folder` gives each row its own bias.
pub fn has_bias(folder: &Path) -> bool {
    files(folder).is_ok_and(|files| files.iter().any(|file| goes_by(file, BIAS)))
}

fn goes_by(path: &Path, names: &[&str]) -> bool {
    let file = path.file_name().unwrap_or_default();
    names.iter().any(|name| {
        let without_unit = name.split_once('[').map(|(stem, _)| format!("{stem}.csv"));
        file.eq_ignore_ascii_case(name) || without_unit.is_some_and(|name| file.eq_ignore_ascii_case(name))
    })
}

/// The one file that goes by any of `names`.
fn find<'a>(files: &'a [PathBuf], names: &[&str]) -> Result<Option<&'a Path>> {
    let mut found = files.iter().filter(|path| goes_by(path, names));
    match (found.next(), found.next()) {
        (Some(one), Some(other)) => {
            Err(Error::in_file(one, format!("{} names the same quantity; keep one of the two", other.display())))
        }
        (one, _) => Ok(one.map(PathBuf::as_path)),
    }
}

/// Counts both files to their ends, and points at the first row that has no partner.
fn mismatch(other: &mut Matrix, flux: &mut Matrix) -> Result<Error> {
    let (short, long) = if other.rows_taken < flux.rows_taken { (other, flux) } else { (flux, other) };
    let most_rows = long.rows_taken + MAX_COUNTED_VALUES / long.width;
    while long.rows_taken < most_rows && !long.take(1)?.is_empty() {
        long.take(long.values.len() / long.width)?;
    }
    let more = if long.rows_taken < most_rows { "" } else { " or more" };
    let (path, rows) = (long.table.path().display(), long.rows_taken);
    let cause = format!("the file ends after {} rows, but {path} has {rows}{more}", short.rows_taken);
    Ok(Error::at_line(short.table.path(), short.last_line, cause))
}

/// A file whose rows all hold the same number of values.
struct Matrix {
    table: Table,
    width: usize,
    /// Parsed, and not yet taken.
    values: Vec<f32>,
    rows_taken: usize,
    last_line: u64,
}

impl Matrix {
    fn waveforms(path: &Path) -> Result<Self> {
        let table = Table::open(path)?;
        let first = table.first_row()?;
        let is_index = |row: &TextRow| row.cells().zip(0..).skip(1).all(|(cell, n)| cell.text() == n.to_string());
        let header = table.preamble().last().filter(|header| header.width() == first.width());
        let has_row_labels = header.is_some_and(|header| header.cells().next().is_some_and(|cell| cell.is_empty()));
        if has_row_labels || first.width() > 2 && (is_index(&first) || first.text().starts_with(",0,1,2")) {
            let cause = "the rows or columns are numbered; save the file without an index or a header";
            return Err(Error::at_line(path, first.line, cause));
        }
        let width = first.width();
        Ok(Self::new(table, width))
    }

    fn column(path: &Path) -> Result<Self> {
        let table = Table::open(path)?;
        table.first_row()?;
        Ok(Self::new(table, 1))
    }

    fn new(table: Table, width: usize) -> Self {
        Self { table, width, values: Vec::new(), rows_taken: 0, last_line: 0 }
    }

    /// Parses until `rows` rows are waiting, or the file ends.
    fn fill(&mut self, rows: usize) -> Result<()> {
        let width = self.width;
        while self.values.len() < rows.saturating_mul(width) {
            let runs = self.table.next_batch(|(values, line): &mut (Vec<f32>, u64), row| {
                *line = row.line;
                match row.append_f32(values)? {
                    count if count == width => Ok(()),
                    count if width == 1 => Err(format!("the row has {count} values, where one is expected")),
                    count => Err(format!("the row has {count} values, but the first row has {width}")),
                }
            })?;
            if runs.is_empty() {
                break;
            }
            for (values, line) in runs {
                self.values.extend(values);
                self.last_line = self.last_line.max(line);
            }
            if self.values.len() > MAX_VALUES {
                return Err(Error::in_file(self.table.path(), format!("more numbers than the limit of {MAX_VALUES}")));
            }
        }
        Ok(())
    }

    fn take(&mut self, max_rows: usize) -> Result<Vec<f32>> {
        self.fill(max_rows)?;
        let wanted = max_rows.saturating_mul(self.width);
        let taken = if wanted < self.values.len() {
            self.values.drain(..wanted).collect()
        } else {
            std::mem::take(&mut self.values)
        };
        self.rows_taken += taken.len() / self.width;
        Ok(taken)
    }
}
