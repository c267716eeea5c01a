//! A pair of axes in a figure, and what is drawn against them.

use super::axis::Axis;
use super::marks::{Anchor, Colour, Figure, Frame, GREY, GRID, INK, Point};

pub(super) const LABEL_SIZE: f32 = 11.5;
pub(super) const TITLE_SIZE: f32 = 12.5;
/// Points closer than this to the last one that was drawn are left out, so a picture's size does not grow with the data.
const RESOLUTION: f32 = 0.5;

pub(super) struct Panel<'a> {
    pub figure: &'a mut Figure,
    /// The part inside the axes.
    pub frame: Frame,
    pub x: Axis,
    pub y: Axis,
}

impl<'a> Panel<'a> {
    /// Draws the axes, their labels and the grid inside `outer`.
    pub fn new(figure: &'a mut Figure, outer: Frame, x: Axis, y: Axis) -> Self {
        let (left, top, right, bottom) = (outer.left + 76.0, outer.top + 10.0, outer.right - 22.0, outer.bottom - 50.0);
        for (share, label) in x.ticks() {
            let at = left + share * (right - left);
            figure.line([(at, top), (at, bottom)], GRID, 1.0);
            figure.text((at, bottom + 13.0), &label, LABEL_SIZE, Anchor::Middle, GREY);
        }
        for (share, label) in y.ticks() {
            let at = bottom + share * (top - bottom);
            figure.line([(left, at), (right, at)], GRID, 1.0);
            figure.text((left - 7.0, at), &label, LABEL_SIZE, Anchor::End, GREY);
        }
        figure.line([(left, top), (left, bottom), (right, bottom)], GREY, 1.0);
        figure.text((0.5 * (left + right), bottom + 34.0), &x.title, TITLE_SIZE, Anchor::Middle, INK);
        figure.text((left - 56.0, 0.5 * (top + bottom)), &y.title, TITLE_SIZE, Anchor::Upwards, INK);
        Self { figure, frame: Frame { left, top, right, bottom }, x, y }
    }

    /// The point at these shares of the axes.
    pub fn at_shares(&self, across: f32, up: f32) -> Point {
        let Frame { left, top, right, bottom } = self.frame;
        (left + across * (right - left), bottom + up * (top - bottom))
    }

    pub fn at(&self, (x, y): (f64, f64)) -> Point {
        self.at_shares(self.x.share(x), self.y.share(y))
    }

    /// The points of a line, less those that would not show.
    pub fn trace(&self, values: impl IntoIterator<Item = (f64, f64)>) -> Vec<Point> {
        let mut points: Vec<Point> = values.into_iter().map(|value| self.at(value)).collect();
        points.dedup_by(|next, last| (next.0 - last.0).abs() < RESOLUTION && (next.1 - last.1).abs() < RESOLUTION);
        points
    }

    /// A line that breaks where a value is not finite. A point between two breaks is a dot.
    pub fn curve(&mut self, values: &[(f64, f64)], colour: Colour) {
        for run in values.split(|(_, y)| !y.is_finite()).filter(|run| !run.is_empty()) {
            match self.trace(run.iter().copied()) {
                points if points.len() == 1 => {
                    self.figure.line([points[0], (points[0].0 + 0.1, points[0].1)], colour, 5.0)
                }
                points => self.figure.line(points, colour, 2.0),
            }
        }
    }

    pub fn bar(&mut self, corner: (f64, f64), opposite: (f64, f64), colour: Colour) {
        self.figure.block(Frame::between(self.at(corner), self.at(opposite)), colour);
    }

    /// A key to the right of the panel, for which the caller has left room.
    pub fn legend(&mut self, entries: impl IntoIterator<Item = (String, Colour)>) {
        for (row, (label, colour)) in (0_u8..).zip(entries) {
            let (x, y) = (self.frame.right + 16.0, self.frame.top + 8.0 + 20.0 * f32::from(row));
            self.figure.line([(x, y), (x + 16.0, y)], colour, 3.0);
            self.figure.text((x + 24.0, y), &label, LABEL_SIZE, Anchor::Start, INK);
        }
    }
}
