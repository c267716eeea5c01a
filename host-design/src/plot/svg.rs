//! Marks as SVG.

use super::marks::{Anchor, BASELINE_DROP, Colour, Figure, Frame, Mark, Point};
use std::fmt::{self, Display};

pub(super) struct Document<'a>(pub &'a Figure);

impl Display for Document<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Figure { width, height, .. } = self.0;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" stroke-linejoin="round" stroke-linecap="round">"#
        )?;
        writeln!(f, r#"<rect width="{width}" height="{height}" fill="white"/>"#)?;
        self.0.marks.iter().try_for_each(|mark| write_mark(f, mark))?;
        writeln!(f, "</svg>")
    }
}

fn write_mark(f: &mut fmt::Formatter<'_>, mark: &Mark) -> fmt::Result {
    match mark {
        Mark::Line { points, colour, width } => {
            let (points, stroke) = (list(points), paint("stroke", *colour));
            writeln!(f, r#"<polyline points="{points}" fill="none" {stroke} stroke-width="{width}"/>"#)
        }
        Mark::Area { points, colour } => {
            writeln!(f, r#"<polygon points="{}" {}/>"#, list(points), paint("fill", *colour))
        }
        Mark::Block { frame: Frame { left, top, right, bottom }, colour } => writeln!(
            f,
            r#"<path d="M{left:.1} {top:.1}H{right:.1}V{bottom:.1}H{left:.1}z" {} shape-rendering="crispEdges"/>"#,
            paint("fill", *colour)
        ),
        Mark::Text { at: (x, y), text, size, anchor, colour } => {
            let (anchor, turn) = match anchor {
                Anchor::Start => ("start", ""),
                Anchor::Middle => ("middle", ""),
                Anchor::End => ("end", ""),
                Anchor::Upwards => ("middle", " rotate(-90)"),
            };
            writeln!(
                f,
                r#"<text transform="translate({x:.1} {y:.1}){turn}" y="{:.1}" font-size="{size:.1}" text-anchor="{anchor}" {}>{}</text>"#,
                size * BASELINE_DROP,
                paint("fill", *colour),
                text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            )
        }
    }
}

fn list(points: &[Point]) -> impl Display {
    fmt::from_fn(move |f| points.iter().try_for_each(|(x, y)| write!(f, "{x:.1},{y:.1} ")))
}

fn paint(attribute: &str, [red, green, blue, opacity]: Colour) -> impl Display {
    fmt::from_fn(move |f| {
        write!(f, r##"{attribute}="#{red:02x}{green:02x}{blue:02x}""##)?;
        if opacity == u8::MAX {
            Ok(())
        } else {
            write!(f, r#" {attribute}-opacity="{:.2}""#, f32::from(opacity) / 255.0)
        }
    })
}
