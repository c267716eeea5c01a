//! The few things that a picture is made of. Both file formats draw the same list.

/// From the top left, in the SVG's pixels.
pub(super) type Point = (f32, f32);

/// Red, green, blue and opacity.
pub(super) type Colour = [u8; 4];

pub(super) const INK: Colour = [0x22, 0x26, 0x2b, 0xff];
pub(super) const GREY: Colour = [0x62, 0x69, 0x72, 0xff];
pub(super) const GRID: Colour = [0xe4, 0xe7, 0xea, 0xff];

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub(super) const SERIES: [Colour; 7] = [
    [0x00, 0x72, 0xb2, 0xff],
    [0xd5, 0x5e, 0x00, 0xff],
    [0x00, 0x9e, 0x73, 0xff],
    [0xcc, 0x79, 0xa7, 0xff],
    [0xe6, 0x9f, 0x00, 0xff],
    [0x56, 0xb4, 0xe9, 0xff],
    [0x00, 0x00, 0x00, 0xff],
];

pub(super) const fn faded([red, green, blue, _]: Colour, opacity: u8) -> Colour {
    [red, green, blue, opacity]
}

/// An upright rectangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Frame {
    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.0.min(b.0), top: a.1.min(b.1), right: a.0.max(b.0), bottom: a.1.max(b.1) }
    }

    /// The part between two shares of the width and two of the height.
    pub fn part(self, across: [f32; 2], down: [f32; 2]) -> Self {
        let [left, right] = across.map(|share| self.left + share * (self.right - self.left));
        let [top, bottom] = down.map(|share| self.top + share * (self.bottom - self.top));
        Self { left, top, right, bottom }
    }
}

/// Which part of a text lies at its point. Across the line, it is always the middle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    End,
    /// The middle of a text that reads upwards.
    Upwards,
}

/// From the middle of the capitals down to the baseline, as a share of the font size.
pub(super) const BASELINE_DROP: f32 = 0.36;

#[derive(Clone, Debug)]
pub(super) enum Mark {
    Line {
        points: Vec<Point>,
        colour: Colour,
        width: f32,
    },
    Area {
        points: Vec<Point>,
        colour: Colour,
    },
    /// Drawn with hard edges, so that neighbours leave no seam.
    Block {
        frame: Frame,
        colour: Colour,
    },
    Text {
        at: Point,
        text: String,
        size: f32,
        anchor: Anchor,
        colour: Colour,
    },
}

const WIDTH: f32 = 900.0;
/// The room for the title and the line under it.
pub(super) const HEADING: f32 = 62.0;

/// A picture, laid out but not yet in a file format.
#[derive(Clone, Debug)]
pub struct Figure {
    pub(super) width: f32,
    pub(super) height: f32,
    pub(super) marks: Vec<Mark>,
}

impl Figure {
    /// An empty figure, and the part of it that is left for panels.
    pub(super) fn new(title: &str, subtitle: &str, height: f32) -> (Self, Frame) {
        let (mut figure, frame) = Self::untitled(WIDTH, height);
        for (text, y, size, colour) in [(title, 24.0, 17.0_f32, INK), (subtitle, 47.0, 12.0, GREY)] {
            // Letters are about 0.56 of their size wide, and a long line shrinks to fit.
            let size = size.min((WIDTH - 36.0) / (0.56 * text.chars().count() as f32));
            figure.text((18.0, y), text, size, Anchor::Start, colour);
        }
        (figure, Frame { top: HEADING, ..frame })
    }

    /// The same of any width and without a heading, for a page that has its own.
    pub(super) fn untitled(width: f32, height: f32) -> (Self, Frame) {
        (Self { width, height, marks: Vec::new() }, Frame { left: 0.0, top: 0.0, right: width, bottom: height })
    }

    pub(super) fn line(&mut self, points: impl Into<Vec<Point>>, colour: Colour, width: f32) {
        self.marks.push(Mark::Line { points: points.into(), colour, width });
    }

    pub(super) fn area(&mut self, points: Vec<Point>, colour: Colour) {
        self.marks.push(Mark::Area { points, colour });
    }

    pub(super) fn block(&mut self, frame: Frame, colour: Colour) {
        self.marks.push(Mark::Block { frame, colour });
    }

    pub(super) fn text(&mut self, at: Point, text: &str, size: f32, anchor: Anchor, colour: Colour) {
        // XML has no way to write these.
        let text = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
        self.marks.push(Mark::Text { at, text, size, anchor, colour });
    }
}
