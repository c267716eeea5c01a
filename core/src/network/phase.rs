//! From the signal to H and the loop's area, one phase at a time.

use super::features;
use super::fir::{self, Filter, INPUT_PADDING};
use super::layers::{FILM, OUTPUT, PARAMETERS};
use super::trace::Trace;
use crate::conditions::Conditions;
use crate::lanes::{Block, Kernel, Lanes, expected, unrolled};
use crate::math::tanh;
use crate::point::PHASES;
use crate::rows::{COLUMNS, PADDING, PaddedRow, ahead, columns, total, wrap};
use crate::signal::NETWORK_DELAY;
use crate::weights::Weights;
use crate::workspace::Workspace;

/// The first `phases` phases. The output is the mean of their loops' areas, each by the trapezoid rule.
pub(super) struct Phases<'a> {
    pub weights: Weights<'a, PARAMETERS>,
    pub alpha: f32,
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
        let Workspace { signal, channels, fir: scratch, .. } = self.workspace;
        let weights = self.weights;
        let encoder = Filter::Encoder { relative_peak: self.relative_peak };
        let film: [f32; 22] = FILM.squashed(weights, self.conditions);
        let (mut gains, mut offsets) = ([1.0; 12], [0.0; 12]);
        for channel in 1..12 {
            (gains[channel], offsets[channel]) = (1.0 + self.alpha * film[channel - 1], film[channel + 10]);
        }
        let output_weights = weights.read(OUTPUT.start);
        let mut areas = [0.0; COLUMNS];

        for phase in 0..self.phases {
            let Some(features) = expected(channels.as_flattened_mut().first_chunk_mut()) else { break };
            features::compute(Block([zero; 2]), signal, phase, features);
            if let Some(trace) = &mut self.trace {
                trace.film = film;
                trace.features.copy_from_slice(features);
            }
            fir::convolve::<L, BLOCK>(zero, encoder, weights, phase == 0, channels, scratch);
            if let Some(trace) = &mut self.trace {
                trace.encoded.copy_from_slice(channels.as_flattened());
                for rows in trace.encoded.as_chunks_mut().0 {
                    activate::<L, false>(zero, rows, 1.0, 0.0);
                }
            }
            for (channel, rows) in channels.iter_mut().enumerate() {
                activate::<L, true>(zero, rows, gains[channel], offsets[channel]);
                rows.iter_mut().for_each(wrap::<INPUT_PADDING>);
            }
            if let Some(trace) = &mut self.trace {
                trace.modulated.copy_from_slice(channels.as_flattened());
            }
            fir::convolve::<L, BLOCK>(zero, Filter::Reconstruction, weights, phase == 0, channels, scratch);
            let [reconstructed @ .., field, flux_change, _, _] = &mut *channels;
            for rows in &mut *reconstructed {
                activate::<L, false>(zero, rows, 1.0, 0.0);
                rows.iter_mut().for_each(wrap::<PADDING>);
            }

            // Two vectors at a time, or each addition would wait for the one before.
            let zero = Block([zero; 2]);
            for column in columns(2 * L::WIDTH) {
                let mut area = zero.load(&areas, column);
                for (step, h) in output(zero, &output_weights, reconstructed, column).into_iter().enumerate() {
                    let at = NETWORK_DELAY + phase % PHASES + 8 * step;
                    let change = ahead(zero, signal, at + 8, column) - ahead(zero, signal, at - 8, column);
                    // The signal's own term in H encloses no area, so it stays out of the sum.
                    area = area + h * change;
                    ((h + ahead(zero, signal, at, column)) * self.field_scale_a_per_m)
                        .store(&mut field[step % 4], column);
                    change.store(&mut flux_change[step % 4], column);
                }
                area.store(&mut areas, column);
            }
            if let Some(trace) = &mut self.trace {
                trace.reconstructed.copy_from_slice(reconstructed.as_flattened());
                trace.flux_change.copy_from_slice(flux_change);
            }
            write_field(field, phase, self.phases, self.field_a_per_m);
        }
        total(zero, &areas) * (0.5 / self.phases as f32)
    }
}

/// Applies tanh to a channel, then with `MODULATE` FiLM's gain and offset.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn activate<L: Lanes, const MODULATE: bool>(zero: L, rows: &mut [PaddedRow; 4], gain: f32, offset: f32) {
    for column in columns(L::WIDTH) {
        let mut values = Block([zero; 4]);
        unrolled!(step in 4, values.0[step] = zero.load(&rows[step], column));
        values = if MODULATE { tanh(values) * gain + offset } else { tanh(values) };
        unrolled!(step in 4, values.0[step].store(&mut rows[step], column));
    }
}

/// The last convolution at the four steps of a column. With one output channel, a fast filter would not pay.
#[inline(always)]
fn output<L: Lanes>(zero: L, weights: &[f32; 73], inputs: &[[PaddedRow; 4]; 8], column: usize) -> [L; 4] {
    let mut sums = [zero.splat(weights[72]); 4];
    for (channel, rows) in inputs.iter().enumerate() {
        unrolled!(third in 3, unrolled!(tap in 3, {
            let tap = 3 * third + tap;
            let weight = weights[8 * tap + channel];
            unrolled!(step in 4, sums[step] = sums[step] + ahead(zero, rows, step + 2 * tap, column) * weight);
        }));
    }
    sums
}

/// Puts one phase of H in time order. Out of line, because vector scatters are slower than plain stores.
#[inline(never)]
fn write_field(field: &[PaddedRow; 4], phase: usize, phases: usize, field_a_per_m: &mut [f32]) {
    if field_a_per_m.len() == phases * crate::FAST_SAMPLES {
        for column in 0..COLUMNS {
            for (step, row) in field.iter().enumerate() {
                row[column].store(field_a_per_m, (4 * column + step) * phases + phase);
            }
        }
    }
}
