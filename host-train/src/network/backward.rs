//! The backward pass through the convolutions and FiLM, on the values that core's forward pass traced.

use cahr_core::FAST_SAMPLES;
use cahr_core::network::{ENCODER, OUTPUT, PARAMETERS, RECONSTRUCTION, Trace};
use cahr_core::rows::{COLUMNS, PADDING, PaddedRow};
use cahr_core::weights::Layer;
use pulp::{Simd, WithSimd, bytemuck};

const WIDEST: usize = 16;

/// A row of derivatives. Gradients flow back in time, so its padding comes first: the columns start at `WIDEST`.
type DerivativeRow = [f32; WIDEST + COLUMNS];

/// The convolutions' gradients, summed over rows lane by lane, and the buffers for finding them.
#[repr(C, align(64))]
pub(crate) struct Convolutions {
    sums: [[f32; WIDEST]; PARAMETERS],
    output: [DerivativeRow; 4],
    reconstructed: [DerivativeRow; 32],
    encoded: [DerivativeRow; 48],
}

impl Convolutions {
    pub fn new() -> Box<Self> {
        const EMPTY: DerivativeRow = [0.0; WIDEST + COLUMNS];
        Box::new(Self {
            sums: [[0.0; WIDEST]; PARAMETERS],
            output: [EMPTY; 4],
            reconstructed: [EMPTY; 32],
            encoded: [EMPTY; 48],
        })
    }

    /// Adds one row's gradient, given the derivatives on its output. Returns the derivatives on FiLM's gains and offsets.
    pub fn add(&mut self, row: &RowPass, output_derivatives: &[f32; FAST_SAMPLES]) -> [[f32; 12]; 2] {
        for (step, derivative) in output_derivatives.iter().enumerate() {
            self.output[step % 4][WIDEST + step / 4] = *derivative;
        }
        self.output.iter_mut().for_each(wrap);
        pulp::Arch::new().dispatch(Backward { buffers: self, row })
    }

    /// Moves the sums into `derivatives`.
    pub fn drain_into(&mut self, derivatives: &mut [f32]) {
        for index in [ENCODER, RECONSTRUCTION, OUTPUT].into_iter().flat_map(Layer::all) {
            let lanes = std::mem::take(&mut self.sums[index]);
            let quarters: [f32; 4] =
                std::array::from_fn(|at| lanes[at] + lanes[at + 4] + lanes[at + 8] + lanes[at + 12]);
            derivatives[index] += quarters.iter().sum::<f32>();
        }
    }
}

/// What the forward pass of one row used and left.
pub(crate) struct RowPass<'a> {
    pub weights: &'a [f32; PARAMETERS],
    pub trace: &'a Trace,
    pub alpha: f32,
    pub relative_peak: f32,
}

struct Backward<'a> {
    buffers: &'a mut Convolutions,
    row: &'a RowPass<'a>,
}

impl WithSimd for Backward<'_> {
    type Output = [[f32; 12]; 2];

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
        let Convolutions { sums, output, reconstructed, encoded } = self.buffers;
        let RowPass { weights, trace, alpha, relative_peak } = *self.row;
        let (zero, one) = (simd.splat_f32s(0.0), simd.splat_f32s(1.0));

        weight_derivatives::<S, 1, 2>(simd, OUTPUT, &trace.reconstructed, output, 0.0, sums);
        input_derivatives::<S, 2>(simd, OUTPUT, weights, output, reconstructed);
        for (derivatives, values) in reconstructed.iter_mut().zip(&trace.reconstructed) {
            for column in columns::<S>() {
                let value = load::<S>(values, column);
                let through_tanh = simd.sub_f32s(one, simd.mul_f32s(value, value));
                store::<S>(
                    simd.mul_f32s(load::<S>(derivatives, WIDEST + column), through_tanh),
                    derivatives,
                    WIDEST + column,
                );
            }
            wrap(derivatives);
        }

        weight_derivatives::<S, 4, 1>(simd, RECONSTRUCTION, &trace.modulated, reconstructed, 0.0, sums);
        input_derivatives::<S, 1>(simd, RECONSTRUCTION, weights, reconstructed, encoded);
        let mut film = [[0.0; 12]; 2];
        for (channel, (derivatives, values)) in
            encoded.chunks_exact_mut(4).zip(trace.encoded.chunks_exact(4)).enumerate()
        {
            let gain = simd.splat_f32s(if channel == 0 { 1.0 } else { 1.0 + alpha * trace.film[channel - 1] });
            let (mut on_gain, mut on_offset) = (zero, zero);
            for (derivatives, values) in derivatives.iter_mut().zip(values) {
                for column in columns::<S>() {
                    let (derivative, value) = (load::<S>(derivatives, WIDEST + column), load::<S>(values, column));
                    (on_gain, on_offset) =
                        (simd.mul_add_e_f32s(derivative, value, on_gain), simd.add_f32s(on_offset, derivative));
                    let through_tanh = simd.sub_f32s(one, simd.mul_f32s(value, value));
                    store::<S>(
                        simd.mul_f32s(simd.mul_f32s(derivative, gain), through_tanh),
                        derivatives,
                        WIDEST + column,
                    );
                }
            }
            (film[0][channel], film[1][channel]) = (simd.reduce_sum_f32s(on_gain), simd.reduce_sum_f32s(on_offset));
        }

        weight_derivatives::<S, 4, 0>(simd, ENCODER, &trace.features, encoded, relative_peak, sums);
        film
    }
}

/// Adds to each weight's lanes the products of its input with its output's derivative, three taps by `BLOCK` outputs at a
/// time. Taps are `SPACING` steps apart. Zero stands for the encoder, whose odd taps read a second group of channels,
/// and whose fifth channel is `relative_peak` times its first.
#[inline(always)]
fn weight_derivatives<S: Simd, const BLOCK: usize, const SPACING: usize>(
    simd: S,
    layer: Layer,
    inputs: &[PaddedRow],
    derivatives: &[DerivativeRow],
    relative_peak: f32,
    sums: &mut [[f32; WIDEST]; PARAMETERS],
) {
    let zero = simd.splat_f32s(0.0);
    for (block, derivatives) in derivatives.chunks_exact(4 * BLOCK).enumerate() {
        for input in 0..if SPACING == 0 { 4 } else { layer.inputs } {
            macro_rules! three_taps {
                ($($first:literal)*) => {$({
                    let mut products = [[zero; BLOCK]; 3];
                    for column in columns::<S>() {
                        for step in 0..4 {
                            for (tap, products) in ($first..).zip(&mut products) {
                                let (channel, ahead) = match SPACING {
                                    0 => (input + 4 * (tap % 2), step + usize::div_ceil(tap, 2)),
                                    _ => (input, step + SPACING * tap),
                                };
                                let value = load::<S>(&inputs[4 * channel + ahead % 4], column + ahead / 4);
                                for (output, product) in products.iter_mut().enumerate() {
                                    let derivative = load::<S>(&derivatives[4 * output + step], WIDEST + column);
                                    *product = simd.mul_add_e_f32s(value, derivative, *product);
                                }
                            }
                        }
                    }
                    for (tap, products) in ($first..).zip(&products) {
                        add_to(simd, products, 1.0, &mut sums[layer.weight(tap, input, BLOCK * block)..]);
                        if SPACING == 0 && input == 0 {
                            add_to(simd, products, relative_peak, &mut sums[layer.weight(tap, 4, BLOCK * block)..]);
                        }
                    }
                })*};
            }
            // Written out, so that every load has a constant offset.
            three_taps!(0 3 6);
        }
        let mut totals = [zero; BLOCK];
        for (total, rows) in totals.iter_mut().zip(derivatives.chunks_exact(4)) {
            for row in rows {
                for column in columns::<S>() {
                    *total = simd.add_f32s(*total, load::<S>(row, WIDEST + column));
                }
            }
        }
        add_to(simd, &totals, 1.0, &mut sums[layer.bias(BLOCK * block)..]);
    }
}

#[inline(always)]
fn add_to<S: Simd, const N: usize>(simd: S, values: &[S::f32s; N], factor: f32, sums: &mut [[f32; WIDEST]]) {
    for (value, sum) in values.iter().zip(&mut sums[..N]) {
        store::<S>(simd.mul_add_e_f32s(*value, simd.splat_f32s(factor), load::<S>(sum, 0)), sum, 0);
    }
}

/// The derivatives on a layer's inputs, two channels at a time.
#[inline(always)]
fn input_derivatives<S: Simd, const SPACING: usize>(
    simd: S,
    layer: Layer,
    weights: &[f32; PARAMETERS],
    derivatives: &[DerivativeRow],
    inputs: &mut [DerivativeRow],
) {
    for (block, inputs) in inputs.chunks_exact_mut(8).enumerate() {
        for column in columns::<S>() {
            let mut sums = [[simd.splat_f32s(0.0); 4]; 2];
            for (output, derivatives) in derivatives.chunks_exact(4).enumerate() {
                macro_rules! taps {
                    ($($tap:literal)*) => {$(
                        for (input, sums) in sums.iter_mut().enumerate() {
                            let weight = simd.splat_f32s(weights[layer.weight($tap, 2 * block + input, output)]);
                            for (step, sum) in sums.iter_mut().enumerate() {
                                let at = 4 * WIDEST + step - SPACING * $tap;
                                *sum = simd.mul_add_e_f32s(load::<S>(&derivatives[at % 4], column + at / 4), weight, *sum);
                            }
                        }
                    )*};
                }
                taps!(0 1 2 3 4 5 6 7 8);
            }
            for (sum, row) in sums.as_flattened().iter().zip(&mut *inputs) {
                store::<S>(*sum, row, WIDEST + column);
            }
        }
    }
}

#[inline(always)]
fn wrap(row: &mut DerivativeRow) {
    row.copy_within(WIDEST + COLUMNS - PADDING.., WIDEST - PADDING);
}

#[inline(always)]
fn columns<S: Simd>() -> impl Iterator<Item = usize> {
    (0..COLUMNS / S::F32_LANES).map(|index| index * S::F32_LANES)
}

#[inline(always)]
fn load<S: Simd>(row: &[f32], at: usize) -> S::f32s {
    bytemuck::pod_read_unaligned(bytemuck::cast_slice(&row[at..at + S::F32_LANES]))
}

#[inline(always)]
fn store<S: Simd>(value: S::f32s, row: &mut [f32], at: usize) {
    row[at..at + S::F32_LANES].copy_from_slice(bytemuck::cast_slice(&[value]));
}
