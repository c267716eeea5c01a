//! Writing results: notes, tables, JSON and files.

use crate::failure::{Failure, Result};
use cahr_design::plot::PlotFile;
use serde::Serialize;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

/// A line on standard error. If that is closed there is nowhere to complain.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// Aligns the cells in columns.
pub fn table<Row: AsRef<[String]>>(out: &mut impl Write, rows: &[Row]) -> io::Result<()> {
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.as_ref().get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    for row in rows {
        let line: String = row.as_ref().iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        // A model's name comes from its file, and must not steer the terminal.
        writeln!(out, "{}", line.trim_end().replace(char::is_control, " "))?;
    }
    Ok(())
}

/// A table's row, from anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(crate) use row;

/// Starts the plot, if one was asked for.
pub fn plot_file(path: Option<&PathBuf>) -> Result<Option<PlotFile>> {
    Ok(path.map(PlotFile::create).transpose()?)
}

/// Refuses an output that would replace an input, a file of an input folder, or another output.
pub fn require_distinct<'a>(
    inputs: impl IntoIterator<Item = &'a PathBuf>,
    outputs: &[Option<&'a PathBuf>],
) -> Result<()> {
    // Windows ignores letter case, and only a file that exists can be asked for its own spelling.
    let fold = |file: PathBuf| if cfg!(windows) { file.to_string_lossy().to_lowercase().into() } else { file };
    let resolve = |file: &Path| file.canonicalize().or_else(|_| path::absolute(file).map(fold)).ok();
    let files = |input: &PathBuf| cahr_io::magnet::files(input).unwrap_or_else(|_| vec![input.clone()]);
    let mut taken: Vec<PathBuf> = inputs.into_iter().flat_map(files).filter_map(|input| resolve(&input)).collect();
    // Devices such as /dev/null can be shared.
    for output in outputs.iter().flatten().filter(|file| file.is_file() || !file.exists()) {
        match resolve(output) {
            Some(file) if taken.contains(&file) => {
                return Err(Failure::Usage(format!("{}: each input and output needs its own file", output.display())));
            }
            file => taken.extend(file),
        }
    }
    Ok(())
}
