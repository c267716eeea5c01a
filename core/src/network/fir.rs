//! The two wide convolutions, as fast FIR filters: 15 multiplications for four outputs where the direct form takes 36.
//!
//! A nine-tap filter is split into two five-tap ones, the second with a first tap of zero. Each is Toom–Cook's F(4, 5):
//! inputs and taps are evaluated as polynomials at the points 0, ∞, ±1, ±2 and ±½, multiplied and summed over the
//! channels there, and interpolated back. Without vectors the points are taken a pair at a time, to save memory.

use super::{ENCODER, PARAMETERS, RECONSTRUCTION};
use crate::lanes::{Block, Lanes};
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

/// The steps of a convolution: the points 0 and ∞, then each pair.
const STEPS: usize = 1 + PAIRS.len();

/// How many steps share one pass over the inputs and outputs. More take more memory, and fewer loads and stores.
const STEPS_PER_PASS: usize = if WIDE { STEPS } else { 1 };

/// With memory to spare, the taps of both layers and all steps are kept from the first phase to the last.
const KEPT_TAPS: usize = if WIDE { 2 * STEPS } else { 1 };

/// The products of a pass: twelve channels of sixteen lanes at each point. Those of a single step stay in registers.
const KEPT_PRODUCTS: usize = if WIDE { 2 * STEPS * 12 * 16 } else { 0 };

/// A layer's inputs at the two points of a step, as `[point][group][input]`.
type Inputs = [[Row; 12]; 2];

/// Inputs and taps at the points of the current pass.
#[repr(C)]
pub(crate) struct Scratch {
    inputs: [Inputs; STEPS_PER_PASS],
    taps: [Taps; KEPT_TAPS],
    products: [f32; KEPT_PRODUCTS],
}

impl Scratch {
    pub(crate) const fn new() -> Self {
        Self {
            inputs: [[[EMPTY; 12]; 2]; STEPS_PER_PASS],
            taps: [[[[0.0; CHUNK]; 4]; 2]; KEPT_TAPS],
            products: [0.0; KEPT_PRODUCTS],
        }
    }
}

/// The pair of a step, or `None` for the points 0 and ∞.
#[inline(always)]
fn pair(step: usize) -> Option<&'static Pair> {
    PAIRS.get(step.wrapping_sub(1))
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
    fn biases<const N: usize>(self, first: usize) -> [f32; N];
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
    fn biases<const N: usize>(self, first: usize) -> [f32; N] {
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
    fn biases<const N: usize>(self, first: usize) -> [f32; N] {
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
    for pass in 0..STEPS / STEPS_PER_PASS {
        let first = pass * STEPS_PER_PASS;
        if first_phase || KEPT_TAPS == 1 {
            evaluate_taps(filter, first, &mut scratch.taps[slot::<F>(first)..][..STEPS_PER_PASS]);
        }
        evaluate_inputs::<L, F>(zero, first, inputs.as_chunks().0, &mut scratch.inputs);
        // With one vector to a weight, it takes every output channel to keep enough sums in flight.
        match (BLOCK, F::OUTPUTS) {
            (1, 12) => combine::<L, F, 12>(zero, filter, first, scratch, outputs),
            (1, 8) => combine::<L, F, 8>(zero, filter, first, scratch, outputs),
            _ => combine::<_, F, 4>(Block([zero; BLOCK]), filter, first, scratch, outputs),
        }
    }
}

/// Where a step's taps are kept.
#[inline(always)]
fn slot<F: Filter>(step: usize) -> usize {
    (STEPS * F::INDEX + step) % KEPT_TAPS
}

/// Multiplies at the points of a pass and interpolates, `N` output channels at a time.
#[inline(always)]
fn combine<L: Lanes, F: Filter, const N: usize>(
    zero: L,
    filter: F,
    first: usize,
    scratch: &mut Scratch,
    outputs: &mut [Row],
) {
    let blocks = outputs.as_chunks_mut::<4>().0.as_chunks_mut::<N>().0;
    let products = if WIDE { &mut scratch.products[..] } else { &mut [0.0; 2 * 4 * 4] };
    for (block, outputs) in blocks.iter_mut().take(F::OUTPUTS / N).enumerate() {
        for column in columns(L::WIDTH) {
            let taps = scratch.taps[slot::<F>(first)..].as_flattened();
            let points = products.chunks_exact_mut(N * L::WIDTH).zip(scratch.inputs.as_flattened()).zip(taps);
            for (point, ((products, inputs), taps)) in points.enumerate() {
                // At the point 0, the second group's tap is its zero.
                let terms = if first + point == 0 { F::INPUTS } else { 2 * F::INPUTS };
                // Adding to −0 changes nothing, so the compiler drops the first addition.
                let mut sums = [zero.splat(-0.0); N];
                add_terms::<L, F, N>(&mut sums, inputs, taps.as_flattened(), 0, N * block, column);
                for four in 1..terms / 4 {
                    add_terms::<L, F, N>(&mut sums, inputs, taps.as_flattened(), 4 * four, N * block, column);
                }
                Block(sums).store(products, 0);
            }
            interpolate(zero, first, filter.biases(N * block), products, outputs, column);
        }
    }
}

#[inline(always)]
fn evaluate_taps<F: Filter>(filter: F, first: usize, steps: &mut [Taps]) {
    let parts = F::INPUTS * F::OUTPUTS / CHUNK;
    for chunk in 0..2 * parts {
        let (group, part) = (chunk / parts, chunk % parts);
        let w0 = if group == 0 { filter.chunk(0, 0, part) } else { [0.0; CHUNK] };
        let w4 = filter.chunk(group, 4, part);
        let (w1, w2, w3) = (filter.chunk(group, 1, part), filter.chunk(group, 2, part), filter.chunk(group, 3, part));
        for (index, [plus, minus]) in steps.iter_mut().enumerate() {
            let (plus, minus) = (&mut plus[chunk], &mut minus[chunk]);
            let Some(&Pair { a, scale, .. }) = pair(first + index) else {
                (*plus, *minus) = (w0, w4);
                continue;
            };
            for at in 0..CHUNK {
                let even = (w0[at] + (w2[at] + w4[at] * (a * a)) * (a * a)) * scale;
                let odd = (w1[at] + w3[at] * (a * a)) * (a * scale);
                (plus[at], minus[at]) = (even + odd, even - odd);
            }
        }
    }
}

#[inline(always)]
fn evaluate_inputs<L: Lanes, F: Filter>(
    zero: L,
    first: usize,
    inputs: &[[Row; 4]],
    steps: &mut [Inputs; STEPS_PER_PASS],
) {
    for (input, rows) in inputs.iter().take(12).enumerate() {
        for column in columns(L::WIDTH) {
            let mut d = [zero; 8];
            for (step, value) in d.iter_mut().enumerate() {
                *value = ahead(zero, rows, step, column);
            }
            for (index, points) in steps.iter_mut().enumerate() {
                let values = match pair(first + index) {
                    None => [d[0] - d[6] + (d[4] - d[2]) * 5.25, d[7] - d[1] + (d[3] - d[5]) * 5.25],
                    Some(&Pair { a, others_sum, others_product, .. }) => {
                        let even = d[6] - d[4] * others_sum + d[2] * others_product;
                        let odd = (d[5] - d[3] * others_sum + d[1] * others_product) * a;
                        [even + odd, even - odd]
                    }
                };
                for (point, value) in points.iter_mut().zip(values) {
                    value.store(&mut point[input], column);
                }
            }
        }
        if F::SHARED_INPUTS {
            for point in steps.as_flattened_mut() {
                wrap::<1>(&mut point[input]);
            }
        }
    }
}

/// Adds four terms of input times tap to `N` output channels. The terms count through the groups, then the inputs.
#[inline(always)]
fn add_terms<L: Lanes, F: Filter, const N: usize>(
    sums: &mut [L; N],
    inputs: &[Row; 12],
    taps: &[f32],
    first_term: usize,
    first_output: usize,
    column: usize,
) {
    let shifted = F::SHARED_INPUTS && first_term >= F::INPUTS;
    let (first_row, column) = if shifted { (first_term - F::INPUTS, column + 1) } else { (first_term, column) };
    let taps = taps.get(first_term * F::OUTPUTS + first_output..).and_then(|taps| taps.get(..3 * F::OUTPUTS + N));
    let (Some(rows), Some(taps)) = (inputs.get(first_row..first_row + 4), taps) else { return };
    for (term, row) in rows.iter().enumerate() {
        let value = sums[0].splat(0.0).load(row, column);
        for (output, sum) in sums.iter_mut().enumerate() {
            *sum = *sum + value * taps[term * F::OUTPUTS + output];
        }
    }
}

/// Of each four outputs, the first takes the product at 0 and the last that at ∞. The `i`th takes the products at ±`a`
/// times (±`a`)ⁱ, so a bias that is added at the point 1 reaches them all.
#[inline(always)]
fn interpolate<L: Lanes, const N: usize>(
    zero: L,
    first: usize,
    biases: [f32; N],
    products: &[f32],
    outputs: &mut [[Row; 4]; N],
    column: usize,
) {
    for (output, rows) in outputs.iter_mut().enumerate() {
        let mut y = [zero.splat(-0.0); 4];
        if first > 0 {
            for (y, row) in y.iter_mut().zip(&*rows) {
                *y = zero.load(row, column);
            }
        }
        for index in 0..STEPS_PER_PASS {
            let plus = zero.load(products, (2 * index * N + output) * L::WIDTH);
            let minus = zero.load(products, ((2 * index + 1) * N + output) * L::WIDTH);
            y = match pair(first + index) {
                None => [y[0] + plus, y[1], y[2], y[3] + minus],
                Some(&Pair { a, .. }) => {
                    let plus = if first + index == 1 { plus + biases[output] } else { plus };
                    let (even, odd) = (plus + minus, plus - minus);
                    [y[0] + even, y[1] + odd * a, y[2] + even * (a * a), y[3] + odd * (a * a * a)]
                }
            };
        }
        for (y, row) in y.iter().zip(rows) {
            y.store(row, column);
        }
    }
}
