//! A mesh's elements from a table of numbers.

use super::loss::{Element, predict};
use crate::error::Result;
use cahr_core::{Options, Prediction};
use cahr_io::table::Table;
use cahr_model::OwnedModel;
use rayon::prelude::*;

/// The volume and the temperature come before the samples.
const LEADING_CELLS: usize = 2;

/// How to score a table's rows.
#[derive(Clone, Copy, Debug)]
pub struct Mesh<'a> {
    /// The material.
    pub model: &'a OwnedModel,
    /// The components of each sample of B.
    pub components: usize,
    /// How often the period repeats.
    pub frequency_hz: f32,
    /// How to predict.
    pub options: Options,
}

/// Scores each row of volume, temperature and samples of B. `visit` gets its line, volume and loss, in order.
pub fn read(
    mut table: Table,
    mesh: Mesh,
    mut visit: impl FnMut(u64, f64, Result<Prediction>) -> Result<()>,
) -> Result<()> {
    let width = table.first_row()?.width();
    loop {
        let runs =
            table.next_batch(|(lines, cells): &mut (Vec<u64>, Vec<f32>), row| match row.append_f32(cells)? {
                count if count == width && count > LEADING_CELLS => {
                    lines.push(row.line);
                    Ok(())
                }
                count => Err(format!(
                    "{count} numbers, but each row needs a volume, a temperature and as many samples as the first"
                )),
            })?;
        if runs.is_empty() {
            return Ok(());
        }
        for (lines, cells) in runs {
            let score = |row: &[f32]| {
                let element =
                    Element { flux_t: &row[LEADING_CELLS..], components: mesh.components, temperature_c: row[1] };
                (f64::from(row[0]), predict(mesh.model, element, mesh.frequency_hz, mesh.options))
            };
            let scored: Vec<_> = cells.par_chunks(width).map(score).collect();
            lines
                .into_iter()
                .zip(scored)
                .try_for_each(|(line, (volume_m3, outcome))| visit(line, volume_m3, outcome))?;
        }
    }
}
