//! Pictures of results, as SVG or PNG. The PNG's font is built in, so nothing is needed from the system.

mod axis;
mod figures;
mod marks;
mod panel;
mod png;
mod svg;
mod sweep;

pub use figures::{Slices, errors, hysteresis, learning_curve, ranking};
pub use sweep::sweep;

use crate::{Error, Result};
use cahr_io::atomic::Writer;
use marks::{Anchor, Frame, GREY, INK, Mark};
use std::io::Write;
use std::path::{Path, PathBuf};

const WIDTH: f32 = 900.0;
/// The room for the title and the line under it.
const HEADING: f32 = 62.0;

/// A picture, laid out but not yet in a file format.
#[derive(Clone, Debug)]
pub struct Figure {
    height: f32,
    marks: Vec<Mark>,
}

impl Figure {
    /// An empty figure, and the part of it that is left for panels.
    fn new(title: &str, subtitle: &str, height: f32) -> (Self, Frame) {
        let mut figure = Self { height, marks: Vec::new() };
        for (text, y, size, colour) in [(title, 24.0, 17.0_f32, INK), (subtitle, 47.0, 12.0, GREY)] {
            // Letters are about 0.56 of their size wide, and a long line shrinks to fit.
            let size = size.min((WIDTH - 36.0) / (0.56 * text.chars().count() as f32));
            figure.text((18.0, y), text, size, Anchor::Start, colour);
        }
        (figure, Frame { left: 0.0, top: HEADING, right: WIDTH, bottom: height })
    }

    /// The figure as an SVG document.
    pub fn to_svg(&self) -> String {
        svg::Document(self).to_string()
    }

    /// The figure as a PNG file, at two pixels to each of the SVG's.
    pub fn to_png(&self) -> Result<Vec<u8>> {
        png::encode(self).ok_or_else(|| Error::Input("the picture is too large for a PNG".into()))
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
