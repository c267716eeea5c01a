//! A sweep as CSV or JSON.

use super::grid::{Axis, Sweep};
use crate::answer::{Answer, Column};
use crate::error::{Error, Result};
use cahr_model::batch::Tally;
use rayon::prelude::*;
use std::io::{self, Write};

/// The points that are solved between two writes: enough that the cores seldom wait, and few enough to stay in cache.
const CHUNK_POINTS: usize = 1 << 14;
/// The rows that one core turns into text at a time.
const RUN_POINTS: usize = 1 << 9;

/// How a table is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TableFormat {
    /// With a header, and `nan` for what a refused point lacks.
    Csv,
    /// A list with one object a line. A refused point has `null` beside an `error`.
    Json,
}

/// The columns of a sweep's table.
struct Layout<'a> {
    format: TableFormat,
    axes: &'a [Axis],
    /// Those before `extrapolated`.
    leading: Vec<Column>,
    trailing: Vec<Column>,
}

impl Sweep<'_> {
    /// Solves every point and writes its row, showing each chunk of answers to `keep` in order.
    pub fn write_table(
        &self,
        out: &mut dyn Write,
        format: TableFormat,
        mut keep: impl FnMut(&[Result<Answer>]),
    ) -> io::Result<Tally<Error>> {
        let (layout, mut tally) = (Layout::new(self, format), Tally::default());
        out.write_all(layout.header().as_bytes())?;
        for start in (0..self.points()).step_by(CHUNK_POINTS) {
            let answers = self.answers(start..self.points().min(start + CHUNK_POINTS));
            let rows = |(run, answers): (usize, &[Result<Answer>])| {
                let mut text = Vec::with_capacity(answers.len() * 160);
                (start + run * RUN_POINTS..).zip(answers).for_each(|(index, at)| layout.row(&mut text, index, at));
                text
            };
            let texts: Vec<Vec<u8>> = answers.par_chunks(RUN_POINTS).enumerate().map(rows).collect();
            texts.iter().try_for_each(|text| out.write_all(text))?;
            for (index, answer) in (start..).zip(&answers) {
                let place = || format!("row {} ({})", index + 1, self.describe(index));
                tally.count(answer.as_ref().map(|answer| &answer.prediction), place);
            }
            keep(&answers);
        }
        if format == TableFormat::Json {
            out.write_all(b"\n]\n")?;
        }
        Ok(tally)
    }
}

impl<'a> Layout<'a> {
    fn new(sweep: &'a Sweep, format: TableFormat) -> Self {
        let axes = sweep.axes();
        let is_shown =
            |column: &&Column| sweep.has(column) && axes.iter().all(|axis| axis.field.column() != column.name);
        let shown = |groups: &[&[Column]]| groups.iter().copied().flatten().filter(is_shown).copied().collect();
        let leading = shown(&[Column::POINT, Column::LOSS, Column::WATTS]);
        Self { format, axes, leading, trailing: shown(&[Column::FURTHER, Column::ASSUMED]) }
    }

    fn header(&self) -> String {
        if self.format == TableFormat::Json {
            return "[\n".into();
        }
        let names = |columns: &[Column]| columns.iter().map(|column| column.name).collect::<Vec<_>>();
        let axes = self.axes.iter().map(|axis| axis.field.column()).collect();
        [axes, names(&self.leading), vec!["extrapolated", "estimated"], names(&self.trailing)].concat().join(",") + "\n"
    }

    fn row(&self, text: &mut Vec<u8>, index: usize, answer: &Result<Answer>) {
        let is_json = self.format == TableFormat::Json;
        if is_json {
            text.extend(if index == 0 { &b"{"[..] } else { b",\n{" });
        }
        let mut row = Cells { text, is_json };
        for axis in self.axes {
            match axis.names.get(axis.place(index)) {
                Some(name) => row.text(axis.field.column(), name),
                None => row.number(axis.field.column(), Some(axis.values[axis.place(index)] as f32)),
            }
        }
        let found = answer.as_ref().ok();
        self.leading.iter().for_each(|column| row.number(column.name, found.and_then(column.of)));
        let spellings = if is_json { ["false", "true"] } else { ["0", "1"] };
        row.cell("extrapolated", spellings[usize::from(found.is_some_and(|found| found.prediction.extrapolated))]);
        match found {
            // A CSV stays all numbers unless names are swept, so that it loads as an array.
            _ if !is_json => row.cell(
                "estimated",
                spellings[usize::from(found.is_some_and(|found| !found.prediction.estimated_because.is_empty()))],
            ),
            Some(found) => {
                row.text("evidence", found.prediction.evidence().name());
                row.cell("estimated_because", &serde_json::Value::from(found.reasons()).to_string());
            }
            None => ["evidence", "estimated_because"].iter().for_each(|name| row.cell(name, "null")),
        }
        self.trailing.iter().for_each(|column| row.number(column.name, found.and_then(column.of)));
        if let (Err(error), true) = (answer, is_json) {
            row.text("error", &error.to_string());
        }
        text.pop();
        text.push(if is_json { b'}' } else { b'\n' });
    }
}

/// A row that is being written. Each cell ends in a comma.
struct Cells<'a> {
    text: &'a mut Vec<u8>,
    is_json: bool,
}

impl Cells<'_> {
    fn cell(&mut self, name: &str, literal: &str) {
        if self.is_json {
            ["\"", name, "\":"].iter().for_each(|part| self.text.extend_from_slice(part.as_bytes()));
        }
        self.text.extend_from_slice(literal.as_bytes());
        self.text.push(b',');
    }

    fn number(&mut self, name: &str, number: Option<f32>) {
        let mut digits = zmij::Buffer::new();
        let literal = match number.filter(|number| number.is_finite()).map(|number| digits.format_finite(number)) {
            Some(literal) if self.is_json => literal,
            Some(literal) => literal.strip_suffix(".0").unwrap_or(literal),
            None if self.is_json => "null",
            None => "nan",
        };
        self.cell(name, literal);
    }

    fn text(&mut self, name: &str, text: &str) {
        if self.is_json {
            return self.cell(name, &serde_json::Value::from(text).to_string());
        }
        cahr_io::csv::push_text(self.text, text);
        self.text.push(b',');
    }
}
