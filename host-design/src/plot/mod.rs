//! Pictures of results, as SVG or PNG. The PNG's font is built in, so nothing is needed from the system.

mod axis;
mod figures;
mod history;
mod loops;
mod marks;
mod panel;
mod png;
mod solution;
mod svg;
mod sweep;

pub use figures::{Slices, errors, hysteresis, hysteresis_inset, learning_curve, ranking};
pub use history::history;
pub use loops::measured_loops;
pub use marks::Figure;
pub use solution::solution;
pub use sweep::{sweep, sweep_inset};

use crate::error::{Error, Result};
use cahr_io::atomic::Writer;
use std::io::Write;
use std::path::{Path, PathBuf};

impl Figure {
    /// The figure as an SVG document.
    pub fn to_svg(&self) -> String {
        svg::Document(self).to_string()
    }

    /// The figure as a PNG file, at two pixels to each of the SVG's.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        png::encode(self).ok_or_else(|| Error::Input(None, "the picture is too large for a PNG".into()))
    }
}

/// A picture file that is known to be writable. Create it before the work, so that a bad name wastes none.
#[derive(Debug)]
pub struct PlotFile {
    path: PathBuf,
    writer: Writer,
    is_png: bool,
}

impl PlotFile {
    /// Starts a file whose name ends in `.svg` or `.png`. An old one stays whole until [`save`](Self::save).
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let is = |extension: &str| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
        if !is("png") && !is("svg") {
            return Err(cahr_io::Error::in_file(path, "a plot's name must end in .svg or .png").into());
        }
        Ok(Self { path: path.to_owned(), writer: Writer::create(path)?, is_png: is("png") })
    }

    /// Writes the figure.
    pub fn save(mut self, figure: &Figure) -> Result<()> {
        let bytes = if self.is_png { figure.to_png()? } else { figure.to_svg().into_bytes() };
        self.writer.write_all(&bytes).map_err(|cause| cahr_io::Error::io(&self.path, &cause))?;
        Ok(self.writer.commit()?)
    }
}
