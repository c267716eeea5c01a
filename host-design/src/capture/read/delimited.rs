//! Captures in delimited text: simulator exports, scope CSVs and bare periods.

use cahr_io::table::{Cell, Table, TextRow};
use cahr_io::{Error, Result};

use super::columns::{self, Choice};
use super::layout::{self, Layout};
use super::units::Quantity;
use crate::capture::signal::Signal;

/// One row. The value is `None` where its cell is empty.
struct Sample {
    line: u64,
    time_s: Option<f64>,
    value: Option<f64>,
}

pub(super) fn read(mut table: Table, column: Option<&str>, quantity: Quantity) -> Result<(Signal, String)> {
    let path = table.path().to_owned();
    let first = table.first_row()?;
    if first.width() > 1 && table.head().last().is_some_and(|last| last.line == first.line) {
        return single_row(table);
    }
    let layout = Layout::find(&table, quantity)?;
    let choice = columns::choose(&layout.signals, column, quantity).map_err(|cause| Error::in_file(&path, cause))?;
    table.start_at(layout.first_line);

    let parse = |run: &mut Vec<Sample>, row: TextRow| {
        match read_row(&row, &layout, choice) {
            Ok(sample) => run.push(sample),
            Err(_) if layout::is_ruler(&row) || layout.header.as_ref().is_some_and(|text| *text == row.text()) => {}
            Err(_) if layout::is_step(&row) => return Err("a second .step run starts here; export one run".into()),
            Err(cause) => return Err(cause),
        }
        Ok(())
    };
    let mut signal = Signal::default();
    // A channel may start late or end early, but a hole in it is an error.
    let mut hole = None;
    loop {
        let runs = table.next_batch(parse)?;
        if runs.is_empty() {
            return Ok((signal, choice.name()));
        }
        for &Sample { line, time_s, value } in runs.iter().flatten() {
            let Some(value) = value else {
                hole = hole.or((!signal.values.is_empty()).then_some(line));
                continue;
            };
            if let Some(line) = hole {
                return Err(Error::at_line(&path, line, format!("the cell of {} is empty", choice.name())));
            }
            let time_s = time_s.or(layout.interval_s.map(|interval_s| interval_s * signal.values.len() as f64));
            signal.push(time_s, value).map_err(|cause| Error::at_line(&path, line, cause))?;
        }
    }
}

fn read_row(row: &TextRow, layout: &Layout, choice: Choice) -> std::result::Result<Sample, String> {
    let time = layout.time_of(choice.plus);
    let other_time = choice.minus.and_then(|minus| layout.time_of(minus));
    let wanted = [Some(choice.plus), choice.minus, time, other_time];
    let mut found: [Option<(Cell, f64)>; 4] = [None; 4];
    let (mut count, mut spills) = (0, false);
    for cell in row.cells() {
        for (slot, column) in found.iter_mut().zip(wanted) {
            if let Some(column) = column.filter(|column| column.index == count) {
                *slot = Some((cell, column.scale()));
            }
        }
        count += 1;
        spills |= count > layout.max_cells && !cell.is_empty();
    }
    if spills || count < layout.min_cells {
        return Err(format!("the row has {count} cells, but the others have {}", layout.min_cells));
    }
    if found[..2].iter().flatten().any(|(cell, _)| cell.is_empty()) {
        return Ok(Sample { line: row.line, time_s: None, value: None });
    }
    let number = |slot: usize| found[slot].map(|(cell, scale)| cell.number().map(|x| x * scale)).transpose();
    let time_s = number(2)?;
    if other_time.is_some() && number(3)? != time_s {
        return Err("the two columns have different times, so they cannot be subtracted".into());
    }
    let minus = number(1)?.unwrap_or(0.0);
    Ok(Sample { line: row.line, time_s, value: number(0)?.map(|plus| plus - minus) })
}

/// One period along a row, as in a MagNet file.
fn single_row(mut table: Table) -> Result<(Signal, String)> {
    let path = table.path().to_owned();
    let mut rows = Vec::new();
    while rows.len() < 2 {
        let runs = table.next_batch(|run: &mut Vec<(u64, Signal)>, row| {
            let mut signal = Signal::default();
            row.cells().take(row.width()).try_for_each(|cell| signal.push(None, cell.number()?))?;
            run.push((row.line, signal));
            Ok(())
        })?;
        if runs.is_empty() {
            break;
        }
        rows.extend(runs.into_iter().flatten());
    }
    if let Some((line, _)) = rows.get(1) {
        return Err(Error::at_line(&path, *line, "a second row follows; a file may hold one period in one row"));
    }
    Ok((rows.pop().unwrap_or_default().1, "the only row".into()))
}
