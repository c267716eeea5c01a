//! Marks as PNG.

use super::marks::{Anchor, BASELINE_DROP, Colour, Figure, Mark, Point};
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform};
use ttf_parser::{Face, OutlineBuilder};

const SCALE: f32 = 2.0;

pub(super) fn encode(figure: &Figure) -> Option<Vec<u8>> {
    let font = Face::parse(dejavu::sans::regular(), 0).ok()?;
    let mut pixmap = Pixmap::new((figure.width * SCALE) as u32, (figure.height * SCALE) as u32)?;
    pixmap.fill(Color::WHITE);
    for mark in &figure.marks {
        draw(&mut pixmap, &font, mark);
    }
    pixmap.encode_png().ok()
}

/// `None` for a mark with no extent.
fn draw(pixmap: &mut Pixmap, font: &Face, mark: &Mark) -> Option<()> {
    let scale = Transform::from_scale(SCALE, SCALE);
    match mark {
        Mark::Line { points, colour, width } => {
            let stroke =
                Stroke { width: *width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
            pixmap.stroke_path(&path(points)?, &paint(*colour), &stroke, scale, None);
        }
        Mark::Area { points, colour } => {
            pixmap.fill_path(&path(points)?, &paint(*colour), FillRule::Winding, scale, None)
        }
        Mark::Block { frame, colour } => {
            let [left, top, right, bottom] =
                [frame.left, frame.top, frame.right, frame.bottom].map(|at| (at * SCALE).round());
            let block = Rect::from_ltrb(left, top, right, bottom).filter(|_| left < right && top < bottom)?;
            pixmap.fill_rect(block, &Paint { anti_alias: false, ..paint(*colour) }, Transform::identity(), None);
        }
        Mark::Text { at, text, size, anchor, colour } => {
            let mut pen = Pen { path: PathBuilder::new(), x: 0.0 };
            for glyph in text.chars().map(|letter| font.glyph_index(letter).unwrap_or_default()) {
                font.outline_glyph(glyph, &mut pen);
                pen.x += f32::from(font.glyph_hor_advance(glyph).unwrap_or(0));
            }
            let (share, degrees) = match anchor {
                Anchor::Start => (0.0, 0.0),
                Anchor::Middle => (0.5, 0.0),
                Anchor::End => (1.0, 0.0),
                Anchor::Upwards => (0.5, -90.0),
            };
            let per_unit = size / f32::from(font.units_per_em());
            let place = scale.pre_translate(at.0, at.1).pre_rotate(degrees);
            let place =
                place.pre_translate(-share * pen.x * per_unit, size * BASELINE_DROP).pre_scale(per_unit, -per_unit);
            pixmap.fill_path(&pen.path.finish()?, &paint(*colour), FillRule::Winding, place, None);
        }
    }
    Some(())
}

fn paint([red, green, blue, opacity]: Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, opacity);
    paint
}

fn path(points: &[Point]) -> Option<Path> {
    let (&(x, y), rest) = points.split_first()?;
    let mut path = PathBuilder::new();
    path.move_to(x, y);
    rest.iter().for_each(|&(x, y)| path.line_to(x, y));
    path.finish()
}

/// Gathers the outlines of a line of glyphs, in the font's units.
struct Pen {
    path: PathBuilder,
    x: f32,
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + x1, y1, self.x + x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + x1, y1, self.x + x2, y2, self.x + x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
