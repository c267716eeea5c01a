//! Captures in delimited text: simulator exports, scope CSVs and bare periods.

use cahr_io::table::{Cell, Table, TextRow};
use cahr_io::{Error, Result};

use super::columns::{self, Choice, Column, Wanted};
use super::header;
use super::layout::Layout;
use super::track::Track;

/// One row: the time and the value of each signal. NaN stands for no time, and for an empty cell.
struct Sample<const N: usize> {
    line: u64,
    readings: [(f64, f64); N],
}

/// The columns of a signal: its two sides, and the time of each.
type Columns<'a> = [Option<&'a Column>; 4];

pub(super) fn read<const N: usize>(mut table: Table, wanted: [Wanted; N], step: Option<usize>) -> Result<[Track; N]> {
    let path = table.path().to_owned();
    let first = table.first_row()?;
    if N == 1 && first.width() > 1 && table.head().last().is_some_and(|last| last.line == first.line) {
        let mut tracks = wanted.map(|_| Track::new("the only row".into(), step, N));
        return single_row(table, &mut tracks[0]).map(|()| tracks);
    }
    let layout = Layout::find(&table)?;
    let choices = columns::choose_all(&layout.signals, wanted).map_err(|cause| Error::in_file(&path, cause))?;
    let columns = choices.map(|Choice { plus, minus }| {
        [Some(plus), minus, layout.time_of(plus), minus.and_then(|minus| layout.time_of(minus))]
    });
    table.start_at(layout.first_line);

    let parse = |run: &mut Vec<Sample<N>>, row: TextRow| {
        match read_plain_row(&row, &layout, &columns).map_or_else(|| read_row(&row, &layout, &columns), Ok) {
            Ok(sample) => run.push(sample),
            Err(_) if header::is_remark(&row) || layout.header.as_ref().is_some_and(|text| *text == row.text()) => {}
            Err(cause) => return Err(cause),
        }
        Ok(())
    };
    let mut tracks = choices.map(|choice| Track::new(choice.name(), step, N));
    // A channel may end early, and start late if it has times, but a hole in it is an error.
    let may_start_late = !layout.times.is_empty();
    let mut holes = [None; N];
    let mut unbroken = layout.unbroken;
    loop {
        let runs = table.next_batch(parse)?;
        if runs.is_empty() {
            return Ok(tracks);
        }
        for &Sample { line, readings } in runs.iter().flatten() {
            if let Some((expected, spacing)) = &mut unbroken {
                holes[0] = holes[0].or((line > *expected).then_some(*expected));
                *expected = line + *spacing;
            }
            for ((track, hole), (time_s, value)) in tracks.iter_mut().zip(&mut holes).zip(readings) {
                if value.is_nan() {
                    *hole = hole.or((track.len() > 0 || !may_start_late).then_some(line));
                    continue;
                }
                if let Some(line) = *hole {
                    return Err(Error::at_line(&path, line, format!("the cell of {} is empty", track.name)));
                }
                let counted_s = || layout.interval_s.map(|interval_s| interval_s * track.len() as f64);
                let time_s = if time_s.is_nan() { counted_s() } else { Some(time_s) };
                track.push(time_s, value, Some(line)).map_err(|cause| Error::at_line(&path, line, cause))?;
            }
        }
    }
}

/// A row of a few bare numbers, as a scope writes millions of them. `None` leaves the row to [`read_row`].
#[inline]
fn read_plain_row<const N: usize>(row: &TextRow, layout: &Layout, columns: &[Columns; N]) -> Option<Sample<N>> {
    /// In a wider row, parsing every cell costs more than finding the wanted ones.
    const MAX_CELLS: usize = 5;
    let (mut numbers, mut count) = ([0.0; MAX_CELLS], 0);
    let take = |number| {
        numbers[count % MAX_CELLS] = number;
        count += 1;
    };
    if layout.max_cells > MAX_CELLS || !row.each_plain(take) || !(layout.min_cells..=layout.max_cells).contains(&count)
    {
        return None;
    }
    let mut readings = [(0.0, 0.0); N];
    for (reading, [plus, minus, time, other_time]) in readings.iter_mut().zip(columns) {
        let number = |column: &Option<&Column>| column.map(|column| numbers[column.index] * column.scale());
        if other_time.is_some() && number(other_time) != number(time) {
            return None;
        }
        *reading = (number(time).unwrap_or(f64::NAN), number(plus)? - number(minus).unwrap_or(0.0));
    }
    Some(Sample { line: row.line, readings })
}

fn read_row<const N: usize>(
    row: &TextRow,
    layout: &Layout,
    columns: &[Columns; N],
) -> std::result::Result<Sample<N>, String> {
    let mut found = [[None; 4]; N];
    let (mut count, mut spills) = (0, false);
    for cell in row.cells() {
        for (slot, column) in found.as_flattened_mut().iter_mut().zip(columns.as_flattened()) {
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
    let mut readings = [(f64::NAN, f64::NAN); N];
    for (reading, cells) in readings.iter_mut().zip(&found) {
        if !cells[..2].iter().flatten().any(|(cell, _)| cell.is_empty()) {
            *reading = read_cells(cells)?;
        }
    }
    Ok(Sample { line: row.line, readings })
}

/// The time and the value, from the cells of [`Columns`] with their factors to SI.
#[inline]
fn read_cells(cells: &[Option<(Cell, f64)>; 4]) -> std::result::Result<(f64, f64), String> {
    let number = |slot: usize| cells[slot].map(|(cell, scale)| cell.number().map(|x| x * scale)).transpose();
    let time_s = number(2)?;
    if cells[3].is_some() && number(3)? != time_s {
        return Err("the two columns have different times, so they cannot be subtracted".into());
    }
    Ok((time_s.unwrap_or(f64::NAN), number(0)?.unwrap_or(0.0) - number(1)?.unwrap_or(0.0)))
}

/// One period along a row, as in a MagNet file.
fn single_row(mut table: Table, track: &mut Track) -> Result<()> {
    let path = table.path().to_owned();
    loop {
        let runs = table.next_batch(|run: &mut Vec<(u64, Vec<f64>)>, row| {
            let values = row.cells().take(row.width()).map(|cell| cell.number()).collect::<std::result::Result<_, _>>();
            values.map(|values| run.push((row.line, values)))
        })?;
        if runs.is_empty() {
            return Ok(());
        }
        for (line, values) in runs.into_iter().flatten() {
            let fault = |cause| Error::at_line(&path, line, cause);
            if track.len() > 0 {
                return Err(fault("a second row follows; a file may hold one period in one row".into()));
            }
            values.into_iter().try_for_each(|value| track.push(None, value, None)).map_err(fault)?;
        }
    }
}
