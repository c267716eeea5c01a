//! From the signal to H and the loop's area, one phase at a time.

use super::{FILM, Network, OUTPUT, Trace, features, fir};
use crate::Workspace;
use crate::conditions::Conditions;
use crate::lanes::{Block, Kernel, Lanes};
use crate::math::tanh;
use crate::rows::{COLUMNS, PADDING, Row, ahead, columns, total, wrap};
use crate::signal::NETWORK_DELAY;

/// The first `phases` phases. The output is the mean of their loops' areas, each by the trapezoid rule.
pub(super) struct Phases<'a> {
    pub network: &'a Network<'a>,
    pub workspace: &'a mut Workspace,
    pub conditions: &'a Conditions,
    pub relative_peak: f32,
    pub phases: usize,
    pub field_scale_a_per_m: f32,
    pub field_a_per_m: &'a mut [f32],
    pub trace: Option<&'a mut Trace>,
}

impl Kernel for Phases<'_> {
    type Output = f32;

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(mut self, zero: L) -> f32 {
        let Workspace { signal, large, small, fir: scratch, .. } = self.workspace;
        let weights = self.network.weights;
        let encoder = fir::Encoder { weights, relative_peak: self.relative_peak };
        let film: [f32; 22] = FILM.squashed(weights, self.conditions);
        let (mut gains, mut offsets) = ([1.0; 12], [0.0; 12]);
        for channel in 1..12 {
            (gains[channel], offsets[channel]) = (1.0 + self.network.alpha * film[channel - 1], film[channel + 10]);
        }
        let output_weights = weights.read(OUTPUT.start);
        let mut areas = [0.0; COLUMNS];

        for phase in 0..self.phases {
            features::compute(zero, signal, phase, small);
            fir::convolve::<L, BLOCK, _>(zero, encoder, phase == 0, small, large, scratch);
            let mut encoded = self.trace.as_mut().map(|trace| {
                (trace.film, trace.features) = (film, *small);
                trace.encoded.as_chunks_mut::<4>().0.iter_mut()
            });
            for ((rows, gain), offset) in large.as_chunks_mut::<4>().0.iter_mut().zip(gains).zip(offsets) {
                activate::<L, 1>(zero, rows, encoded.as_mut().and_then(Iterator::next), Some((gain, offset)));
            }
            fir::convolve::<L, BLOCK, _>(zero, fir::Reconstruction(weights), phase == 0, large, small, scratch);
            for rows in small.as_chunks_mut::<4>().0 {
                activate::<L, PADDING>(zero, rows, None, None);
            }

            // The encoder's channels are spent, so their rows take the output and the change of flux.
            if let Some(trace) = &mut self.trace {
                (trace.modulated, trace.reconstructed) = (*large, *small);
            }
            let [field, flux_change, ..] = large.as_chunks_mut::<4>().0 else { break };
            // Two vectors at a time, or each addition would wait for the one before.
            let zero = Block([zero; 2]);
            for column in columns(2 * L::WIDTH) {
                let mut area = zero.load(&areas, column);
                for (step, h) in output(zero, &output_weights, small, column).into_iter().enumerate() {
                    let at = NETWORK_DELAY + phase % crate::PHASES + 8 * step;
                    let change = ahead(zero, signal, at + 8, column) - ahead(zero, signal, at - 8, column);
                    // The signal's own term in H encloses no area, so it stays out of the sum.
                    area = area + h * change;
                    ((h + ahead(zero, signal, at, column)) * self.field_scale_a_per_m).store(&mut field[step], column);
                    change.store(&mut flux_change[step], column);
                }
                area.store(&mut areas, column);
            }
            if let Some(trace) = &mut self.trace {
                trace.flux_change = *flux_change;
            }
            write_field(field, phase, self.phases, self.field_a_per_m);
        }
        total(&areas) * (0.5 / self.phases as f32)
    }
}

/// Applies tanh to a channel, keeps a `copy` if asked, and applies FiLM's gain and offset if given. Pads `PAD` columns.
#[inline(always)]
fn activate<L: Lanes, const PAD: usize>(
    zero: L,
    rows: &mut [Row; 4],
    mut copy: Option<&mut [Row; 4]>,
    film: Option<(f32, f32)>,
) {
    for column in columns(L::WIDTH) {
        let mut values = Block([zero; 4]);
        for (value, row) in values.0.iter_mut().zip(&*rows) {
            *value = zero.load(row, column);
        }
        values = tanh(values);
        if let Some(copy) = &mut copy {
            store_steps(values, copy, column);
        }
        if let Some((gain, offset)) = film {
            values = values * gain + offset;
        }
        store_steps(values, rows, column);
    }
    rows.iter_mut().for_each(wrap::<PAD>);
}

#[inline(always)]
fn store_steps<L: Lanes>(values: Block<L, 4>, rows: &mut [Row; 4], column: usize) {
    for (value, row) in values.0.into_iter().zip(rows) {
        value.store(row, column);
    }
}

/// The last convolution at the four steps of a column. With one output channel, a fast filter would not pay.
#[inline(always)]
fn output<L: Lanes>(zero: L, weights: &[f32; 73], inputs: &[Row; 32], column: usize) -> [L; 4] {
    let mut sums = [zero.splat(weights[72]); 4];
    for (channel, rows) in inputs.as_chunks::<4>().0.iter().enumerate() {
        for tap in 0..9 {
            let weight = weights[8 * tap + channel];
            for (step, sum) in sums.iter_mut().enumerate() {
                *sum = *sum + ahead(zero, rows, step + 2 * tap, column) * weight;
            }
        }
    }
    sums
}

/// Puts one phase of H in time order. Out of line, because vector scatters are slower than plain stores.
#[inline(never)]
fn write_field(field: &[Row; 4], phase: usize, phases: usize, field_a_per_m: &mut [f32]) {
    if field_a_per_m.len() == phases * crate::FAST_SAMPLES {
        for column in 0..COLUMNS {
            for (step, row) in field.iter().enumerate() {
                row[column].store(field_a_per_m, (4 * column + step) * phases + phase);
            }
        }
    }
}
