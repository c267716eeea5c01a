//! The two wide convolutions, as fast FIR filters: 15 multiplications for four outputs where the direct form takes 36.
//!
//! A nine-tap filter is split into two five-tap ones, the second with a first tap of zero. Each is Toom–Cook's F(4, 5):
//! inputs and taps are evaluated as polynomials at the points 0, ∞, ±1, ±2 and ±½, multiplied and summed over the
//! channels there, and interpolated back. The points are taken a pair at a time, which keeps the scratch memory small.

use super::{ENCODER, PARAMETERS, RECONSTRUCTION};
use crate::lanes::Lanes;
use crate::rows::{EMPTY, Row, WIDE, ahead, columns, wrap};
use crate::weights::Weights;

/// The points ±`a`, with the sum and the product of the other two pairs' squares, and the scale of interpolation.
#[derive(Clone, Copy)]
struct Pair {
    a: f32,
    others_sum: f32,
    others_product: f32,
    scale: f32,
}

const PAIRS: [Pair; 3] = [
    Pair { a: 1.0, others_sum: 4.25, others_product: 1.0, scale: -2.0 / 9.0 },
    Pair { a: 2.0, others_sum: 1.25, others_product: 0.25, scale: 1.0 / 90.0 },
    Pair { a: 0.5, others_sum: 5.0, others_product: 4.0, scale: 32.0 / 45.0 },
];

/// Weights are transformed this many at a time.
const CHUNK: usize = 48;

/// A layer's taps at the two points of a pair, as `[point][group][input][output]`.
type Taps = [[[f32; CHUNK]; 4]; 2];

/// With memory to spare, the taps of both layers and all four pairs are kept from the first phase to the last.
const KEPT_TAPS: usize = if WIDE { 8 } else { 1 };

/// Inputs and taps at the current pair of points.
#[repr(C)]
pub(crate) struct Scratch {
    inputs: [[Row; 12]; 2],
    taps: [Taps; KEPT_TAPS],
}

impl Scratch {
    pub(crate) const fn new() -> Self {
        Self { inputs: [[EMPTY; 12]; 2], taps: [[[[0.0; CHUNK]; 4]; 2]; KEPT_TAPS] }
    }
}

/// How a layer's nine taps become two groups of five.
pub(super) trait Filter: Copy {
    const INDEX: usize;
    const INPUTS: usize;
    const OUTPUTS: usize;
    /// Whether the second group reads the first's inputs one column on, rather than inputs of its own.
    const SHARED_INPUTS: bool;

    /// The `part`th chunk of the `[input][output]` weights at one of a group's five taps.
    fn chunk(self, group: usize, tap: usize, part: usize) -> [f32; CHUNK];
    fn biases(self, first: usize) -> [f32; 4];
}

/// The encoder. Its taps are half a step apart, so the groups are the even and the odd ones.
#[derive(Clone, Copy)]
pub(super) struct Encoder<'a> {
    pub weights: Weights<'a, PARAMETERS>,
    /// The fifth channel over the first.
    pub relative_peak: f32,
}

impl Filter for Encoder<'_> {
    const INDEX: usize = 0;
    const INPUTS: usize = 4;
    const OUTPUTS: usize = ENCODER.outputs;
    const SHARED_INPUTS: bool = false;

    #[inline(always)]
    fn chunk(self, group: usize, tap: usize, _: usize) -> [f32; CHUNK] {
        let tap = 2 * tap - group;
        let mut chunk = self.weights.read::<CHUNK>(ENCODER.weight(tap, 0, 0));
        for (first, fifth) in chunk.iter_mut().zip(&self.weights.read::<12>(ENCODER.weight(tap, 4, 0))) {
            *first += fifth * self.relative_peak;
        }
        chunk
    }

    #[inline(always)]
    fn biases(self, first: usize) -> [f32; 4] {
        self.weights.read(ENCODER.bias(first))
    }
}

/// The reconstruction's first layer. The groups are taps 0 to 4 and 5 to 8.
#[derive(Clone, Copy)]
pub(super) struct Reconstruction<'a>(pub Weights<'a, PARAMETERS>);

impl Filter for Reconstruction<'_> {
    const INDEX: usize = 1;
    const INPUTS: usize = RECONSTRUCTION.inputs;
    const OUTPUTS: usize = RECONSTRUCTION.outputs;
    const SHARED_INPUTS: bool = true;

    #[inline(always)]
    fn chunk(self, group: usize, tap: usize, part: usize) -> [f32; CHUNK] {
        self.0.read(RECONSTRUCTION.weight(4 * group + tap, 0, 0) + CHUNK * part)
    }

    #[inline(always)]
    fn biases(self, first: usize) -> [f32; 4] {
        self.0.read(RECONSTRUCTION.bias(first))
    }
}

/// Filters `inputs` into `outputs`, four rows to a channel. The inputs need one column of padding.
#[inline(always)]
pub(super) fn convolve<L: Lanes, const BLOCK: usize, F: Filter>(
    zero: L,
    filter: F,
    first_phase: bool,
    inputs: &[Row],
    outputs: &mut [Row],
    scratch: &mut Scratch,
) {
    for step in 0..=PAIRS.len() {
        // The first step is the points 0 and ∞.
        let pair = PAIRS.get(step.wrapping_sub(1));
        let taps = &mut scratch.taps[(4 * F::INDEX + step) % KEPT_TAPS];
        if first_phase || KEPT_TAPS == 1 {
            evaluate_taps(filter, pair, taps);
        }
        evaluate_inputs::<L, F>(zero, pair, inputs.as_chunks().0, &mut scratch.inputs);
        for (block, outputs) in outputs.as_chunks_mut::<16>().0.iter_mut().take(F::OUTPUTS / 4).enumerate() {
            for column in columns(BLOCK * L::WIDTH) {
                // At the point 0, the second group's tap is its zero.
                let groups = if pair.is_some() { 2 } else { 1 };
                let at = [
                    multiply::<L, BLOCK, F>(zero, &scratch.inputs[0], &taps[0], groups, block, column),
                    multiply::<L, BLOCK, F>(zero, &scratch.inputs[1], &taps[1], 2, block, column),
                ];
                match pair {
                    None => start(zero, filter.biases(4 * block), &at, outputs, column),
                    Some(pair) => accumulate(zero, pair.a, &at, outputs, column),
                }
            }
        }
    }
}

#[inline(always)]
fn evaluate_taps<F: Filter>(filter: F, pair: Option<&Pair>, [plus, minus]: &mut Taps) {
    let parts = F::INPUTS * F::OUTPUTS / CHUNK;
    for (index, (plus, minus)) in plus.iter_mut().zip(minus).take(2 * parts).enumerate() {
        let (group, part) = (index / parts, index % parts);
        *plus = if group == 0 { filter.chunk(0, 0, part) } else { [0.0; CHUNK] };
        *minus = filter.chunk(group, 4, part);
        let Some(&Pair { a, scale, .. }) = pair else { continue };
        let (second, third, fourth) =
            (filter.chunk(group, 1, part), filter.chunk(group, 2, part), filter.chunk(group, 3, part));
        for at in 0..CHUNK {
            let even = (plus[at] + (third[at] + minus[at] * (a * a)) * (a * a)) * scale;
            let odd = (second[at] + fourth[at] * (a * a)) * (a * scale);
            (plus[at], minus[at]) = (even + odd, even - odd);
        }
    }
}

#[inline(always)]
fn evaluate_inputs<L: Lanes, F: Filter>(
    zero: L,
    pair: Option<&Pair>,
    inputs: &[[Row; 4]],
    [plus, minus]: &mut [[Row; 12]; 2],
) {
    for ((rows, plus), minus) in inputs.iter().zip(plus).zip(minus) {
        for column in columns(L::WIDTH) {
            let mut d = [zero; 8];
            for (step, value) in d.iter_mut().enumerate() {
                *value = ahead(zero, rows, step, column);
            }
            let (first, second) = match pair {
                None => (d[0] - d[6] + (d[4] - d[2]) * 5.25, d[7] - d[1] + (d[3] - d[5]) * 5.25),
                Some(&Pair { a, others_sum, others_product, .. }) => {
                    let even = d[6] - d[4] * others_sum + d[2] * others_product;
                    let odd = (d[5] - d[3] * others_sum + d[1] * others_product) * a;
                    (even + odd, even - odd)
                }
            };
            first.store(plus, column);
            second.store(minus, column);
        }
        if F::SHARED_INPUTS {
            wrap::<1>(plus);
            wrap::<1>(minus);
        }
    }
}

/// Four output channels at one point: the sum over groups, then channels, of input times tap.
#[inline(always)]
fn multiply<L: Lanes, const BLOCK: usize, F: Filter>(
    zero: L,
    inputs: &[Row; 12],
    taps: &[[f32; CHUNK]; 4],
    groups: usize,
    block: usize,
    column: usize,
) -> [[L; BLOCK]; 4] {
    let taps = taps.as_flattened();
    let mut sums = [[zero; BLOCK]; 4];
    for group in 0..groups {
        let (first_row, column) = if F::SHARED_INPUTS { (0, column + group) } else { (group * F::INPUTS, column) };
        for input in 0..F::INPUTS {
            let mut values = [zero; BLOCK];
            for (vector, value) in values.iter_mut().enumerate() {
                *value = zero.load(&inputs[first_row + input], column + vector * L::WIDTH);
            }
            for (output, sums) in sums.iter_mut().enumerate() {
                let tap = 0.0.load(taps, (group * F::INPUTS + input) * F::OUTPUTS + 4 * block + output);
                for (sum, value) in sums.iter_mut().zip(values) {
                    *sum = *sum + value * tap;
                }
            }
        }
    }
    sums
}

/// Sets the outputs to the bias, plus the products at 0 in the first of each four steps and at ∞ in the last.
#[inline(always)]
fn start<L: Lanes, const BLOCK: usize>(
    zero: L,
    biases: [f32; 4],
    [at_zero, at_infinity]: &[[[L; BLOCK]; 4]; 2],
    outputs: &mut [Row; 16],
    column: usize,
) {
    for (output, rows) in outputs.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let bias = zero.splat(biases[output]);
        for vector in 0..BLOCK {
            let steps = [bias + at_zero[output][vector], bias, bias, bias + at_infinity[output][vector]];
            for (row, value) in rows.iter_mut().zip(steps) {
                value.store(row, column + vector * L::WIDTH);
            }
        }
    }
}

/// Adds the products at ±`a`, times (±`a`)ⁱ, to the `i`th of each four steps.
#[inline(always)]
fn accumulate<L: Lanes, const BLOCK: usize>(
    zero: L,
    a: f32,
    [plus, minus]: &[[[L; BLOCK]; 4]; 2],
    outputs: &mut [Row; 16],
    column: usize,
) {
    for (output, rows) in outputs.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        for vector in 0..BLOCK {
            let (plus, minus) = (plus[output][vector], minus[output][vector]);
            let (even, odd, column) = (plus + minus, plus - minus, column + vector * L::WIDTH);
            for (row, value) in rows.iter_mut().zip([even, odd * a, even * (a * a), odd * (a * a * a)]) {
                (zero.load(row, column) + value).store(row, column);
            }
        }
    }
}
