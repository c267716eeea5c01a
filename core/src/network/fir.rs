//! The two wide convolutions, as fast FIR filters: 15 multiplications for four outputs where the direct form takes 36.
//!
//! A nine-tap filter is split into two five-tap ones, the second with a first tap of zero. Each is Toom–Cook's F(4, 5):
//! inputs and taps are evaluated as polynomials at the points 0, ∞, ±1, ±2 and ±½, multiplied and summed over the
//! channels there, and interpolated back.
//!
//! It works in place, a tile of columns at a time: all of a tile's inputs are evaluated before any is overwritten.

use super::layers::{ENCODER, PARAMETERS, RECONSTRUCTION};
use crate::lanes::{Block, Lanes, WIDE, expected, unrolled};
use crate::rows::{COLUMNS, EMPTY, PaddedRow, ahead, columns};
use crate::weights::{Layer, Weights};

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

/// The points, in the order 0, ∞, then `a` and −`a` of each pair.
const POINTS: usize = 2 + 2 * PAIRS.len();

/// The columns of a tile. Without vectors it is narrow, to save memory.
const TILE: usize = if WIDE { COLUMNS } else { 4 };

/// The columns of padding that [`convolve`] needs of its inputs. A narrow tile evaluates one column past its end.
pub(super) const INPUT_PADDING: usize = if WIDE { 1 } else { 2 };

/// How many terms of a sum are unrolled. A Cortex-M4 has the registers for two.
const TERMS: usize = if WIDE { 4 } else { 2 };

/// An input at one point, across a tile and one column more.
type TileRow = [f32; if WIDE { EMPTY.len() } else { TILE + 1 }];

/// A layer's taps, as `[point][group][input][output]`.
type Taps = [[f32; 2 * RECONSTRUCTION.inputs * RECONSTRUCTION.outputs]; POINTS];

/// With memory to spare, the taps of both layers are kept from the first phase to the last.
const KEPT_TAPS: usize = if WIDE { 2 } else { 1 };

/// The products at one point: twelve channels of sixteen lanes, or four of four.
type Products = [f32; if WIDE { 12 * 16 } else { 4 * TILE }];

/// Inputs, taps and their products at every point.
#[repr(C)]
pub(crate) struct Scratch {
    inputs: [[TileRow; 12]; POINTS],
    taps: [Taps; KEPT_TAPS],
    products: [Products; POINTS],
}

impl Scratch {
    pub(crate) const fn new() -> Self {
        Self { inputs: [[[0.0; _]; _]; _], taps: [[[0.0; _]; _]; _], products: [[0.0; _]; _] }
    }

    /// The memory of the taps, which is free before the network runs and after.
    #[inline(always)]
    pub(crate) fn spare(&mut self) -> &mut [f32] {
        self.taps.as_flattened_mut().as_flattened_mut()
    }
}

/// A layer, and how its nine taps become two groups of five.
#[derive(Clone, Copy)]
pub(super) enum Filter {
    /// Its taps are half a step apart, so the groups are the even and the odd ones, each with inputs of its own.
    Encoder {
        /// The fifth channel over the first.
        relative_peak: f32,
    },
    /// The groups are taps 0 to 4 and 5 to 8, and the second reads the first's inputs one column on.
    Reconstruction,
}

impl Filter {
    #[inline(always)]
    fn shares_inputs(self) -> bool {
        matches!(self, Self::Reconstruction)
    }

    #[inline(always)]
    fn layer(self) -> Layer {
        if self.shares_inputs() { RECONSTRUCTION } else { ENCODER }
    }

    /// The input channels of one group.
    #[inline(always)]
    fn inputs(self) -> usize {
        if self.shares_inputs() { RECONSTRUCTION.inputs } else { ENCODER.inputs - 1 }
    }

    /// Reads the `[input][output]` weights at one of a group's five taps.
    #[inline(always)]
    fn read(self, weights: Weights<PARAMETERS>, group: usize, tap: usize, to: &mut [f32]) {
        match self {
            _ if (group, tap) == (1, 0) => to.fill(0.0),
            Self::Reconstruction => weights.read_into(RECONSTRUCTION.weight(4 * group + tap, 0, 0), to),
            Self::Encoder { relative_peak } => {
                let tap = 2 * tap - group;
                weights.read_into(ENCODER.weight(tap, 0, 0), to);
                for (first, fifth) in to.iter_mut().zip(&weights.read::<12>(ENCODER.weight(tap, 4, 0))) {
                    *first += fifth * relative_peak;
                }
            }
        }
    }
}

/// Replaces a layer's inputs with its outputs, four rows to a channel. The outputs are not padded.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(super) fn convolve<L: Lanes, const BLOCK: usize>(
    zero: L,
    filter: Filter,
    weights: Weights<PARAMETERS>,
    first_phase: bool,
    channels: &mut [[PaddedRow; 4]; 12],
    Scratch { inputs, taps, products }: &mut Scratch,
) {
    let taps = &mut taps[usize::from(KEPT_TAPS > 1 && filter.shares_inputs())];
    if first_phase || KEPT_TAPS == 1 {
        evaluate_taps(Block([zero; 2]), filter, weights, taps);
    }
    // The encoder has twelve biases, and the reconstruction leaves the last four unused.
    let biases = weights.read(filter.layer().bias(0));
    for start in columns(TILE) {
        evaluate_inputs(zero, filter, channels, start, inputs);
        let tile = Tile { inputs, taps, biases: &biases, start };
        // With one vector to a weight, it takes every output channel to keep enough sums in flight.
        match (BLOCK, filter.shares_inputs()) {
            (1, false) => tile.combine::<L, 1, 4, 12, 12>(zero, products, channels),
            (1, true) => tile.combine::<L, 1, 12, 8, 8>(zero, products, channels),
            (_, false) => tile.combine::<L, BLOCK, 4, 12, 4>(zero, products, channels),
            (_, true) => tile.combine::<L, BLOCK, 12, 8, 4>(zero, products, channels),
        }
    }
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn evaluate_taps<L: Lanes>(zero: L, filter: Filter, weights: Weights<PARAMETERS>, taps: &mut Taps) {
    let count = filter.inputs() * filter.layer().outputs;
    // The first and last taps are the values at 0 and ∞. The others wait in the rows that their pairs will fill.
    for (row, tap) in taps.iter_mut().zip([0, 4, 1, 2, 3]) {
        let Some((first, second)) = expected(row.get_mut(..2 * count)).map(|row| row.split_at_mut(count)) else {
            return;
        };
        filter.read(weights, 0, tap, first);
        filter.read(weights, 1, tap, second);
    }
    for at in (0..(2 * count).min(taps[0].len()) / L::WIDTH).map(|index| index * L::WIDTH) {
        let (w0, w4) = (zero.load(&taps[0], at), zero.load(&taps[1], at));
        let (w1, w2, w3) = (zero.load(&taps[2], at), zero.load(&taps[3], at), zero.load(&taps[4], at));
        for ([plus, minus], Pair { a, scale, .. }) in taps[2..].as_chunks_mut().0.iter_mut().zip(PAIRS) {
            let even = (w0 + (w2 + w4 * (a * a)) * (a * a)) * scale;
            let odd = (w1 + w3 * (a * a)) * (a * scale);
            (even + odd).store(plus, at);
            (even - odd).store(minus, at);
        }
    }
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn evaluate_inputs<L: Lanes>(
    zero: L,
    filter: Filter,
    channels: &[[PaddedRow; 4]; 12],
    start: usize,
    points: &mut [[TileRow; 12]; POINTS],
) {
    let count = if filter.shares_inputs() { filter.inputs() } else { 2 * filter.inputs() };
    // This changes nothing, but shows the compiler that every load is in bounds.
    let start = start % COLUMNS / TILE * TILE;
    for (input, rows) in channels.iter().take(count).enumerate() {
        unrolled!(index in TILE / L::WIDTH, evaluate_input(zero, rows, start, index * L::WIDTH, points, input));
        // The second group reads one column past the tile. A tile of the whole period ends where it starts.
        if filter.shares_inputs() && WIDE {
            for point in points.iter_mut() {
                point[input][TILE] = point[input][0];
            }
        } else if filter.shares_inputs() {
            evaluate_input(zero, rows, start, TILE, points, input);
        }
    }
}

#[inline(always)]
fn evaluate_input<L: Lanes>(
    zero: L,
    rows: &[PaddedRow; 4],
    start: usize,
    column: usize,
    points: &mut [[TileRow; 12]; POINTS],
    input: usize,
) {
    let mut d = [zero; 8];
    for (step, value) in d.iter_mut().enumerate() {
        *value = ahead(zero, rows, step, start + column);
    }
    (d[0] - d[6] + (d[4] - d[2]) * 5.25).store(&mut points[0][input], column);
    (d[7] - d[1] + (d[3] - d[5]) * 5.25).store(&mut points[1][input], column);
    for ([plus, minus], pair) in points[2..].as_chunks_mut().0.iter_mut().zip(PAIRS) {
        let even = d[6] - d[4] * pair.others_sum + d[2] * pair.others_product;
        let odd = (d[5] - d[3] * pair.others_sum + d[1] * pair.others_product) * pair.a;
        (even + odd).store(&mut plus[input], column);
        (even - odd).store(&mut minus[input], column);
    }
}

/// A tile whose inputs have been evaluated.
#[derive(Clone, Copy)]
struct Tile<'a> {
    inputs: &'a [[TileRow; 12]; POINTS],
    taps: &'a Taps,
    biases: &'a [f32; 12],
    start: usize,
}

impl Tile<'_> {
    /// Multiplies at every point and interpolates, `BLOCK` vectors of `N` output channels at a time.
    #[inline(always)]
    fn combine<L: Lanes, const BLOCK: usize, const INPUTS: usize, const OUTPUTS: usize, const N: usize>(
        self,
        zero: L,
        products: &mut [Products; POINTS],
        channels: &mut [[PaddedRow; 4]; 12],
    ) {
        let Self { inputs, taps, biases, start } = self;
        let blocks = channels.as_chunks_mut::<N>().0.iter_mut().zip(biases.as_chunks::<N>().0);
        for (block, (outputs, biases)) in blocks.take(OUTPUTS / N).enumerate() {
            for column in (0..TILE / (BLOCK * L::WIDTH)).map(|index| index * BLOCK * L::WIDTH) {
                multiply::<_, INPUTS, OUTPUTS, N>(Block([zero; BLOCK]), inputs, taps, block, column, products);
                interpolate::<L, BLOCK, N>(zero, biases, products, outputs, start + column);
            }
        }
    }
}

/// One block of `N` output channels at every point: the sum over the groups, then the inputs, of input times tap.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn multiply<L: Lanes, const INPUTS: usize, const OUTPUTS: usize, const N: usize>(
    zero: L,
    inputs: &[[TileRow; 12]; POINTS],
    taps: &Taps,
    block: usize,
    column: usize,
    products: &mut [Products; POINTS],
) {
    let first_output = N * block.min(OUTPUTS / N - 1);
    for (point, ((inputs, taps), products)) in inputs.iter().zip(taps).zip(products).enumerate() {
        let (inputs, taps) = (inputs.as_chunks::<TERMS>().0, taps.as_chunks::<OUTPUTS>().0.as_chunks::<TERMS>().0);
        // At the point 0, the second group's tap is its zero.
        let groups = if point == 0 { 1 } else { 2 };
        // The encoder's groups lie end to end. The reconstruction's second is a pass over the inputs one column on.
        let (passes, chunks) = if INPUTS == 12 { (groups, INPUTS / TERMS) } else { (1, groups * INPUTS / TERMS) };
        let mut sums = [zero.splat(-0.0); N];
        if WIDE {
            // Adding to −0 changes nothing, so with the first terms apart the compiler drops an addition.
            add_terms(&mut sums, &inputs[0], &taps[0], first_output, column);
        }
        for pass in 0..passes {
            let first = usize::from(WIDE && pass == 0);
            let (Some(inputs), Some(taps)) =
                (expected(inputs.get(first..chunks)), expected(taps.get(pass * chunks + first..)))
            else {
                break;
            };
            for (rows, taps) in inputs.iter().zip(taps) {
                add_terms(&mut sums, rows, taps, first_output, column + pass % 2);
            }
        }
        Block(sums).store(products, 0);
    }
}

/// Adds [`TERMS`] terms of input times tap to `N` output channels.
#[inline(always)]
fn add_terms<L: Lanes, const OUTPUTS: usize, const N: usize>(
    sums: &mut [L; N],
    rows: &[TileRow; TERMS],
    taps: &[[f32; OUTPUTS]; TERMS],
    first_output: usize,
    column: usize,
) {
    unrolled!(term in TERMS, {
        let value = sums[0].splat(0.0).load(&rows[term], column);
        unrolled!(output in N, sums[output] = sums[output] + value * 0.0.load(&taps[term], first_output + output));
    });
}

/// Turns a block's products into its outputs.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn interpolate<L: Lanes, const BLOCK: usize, const N: usize>(
    zero: L,
    biases: &[f32; N],
    products: &[Products; POINTS],
    outputs: &mut [[PaddedRow; 4]; N],
    first_column: usize,
) {
    let first_column = first_column.min(COLUMNS - BLOCK * L::WIDTH);
    for (output, (rows, &bias)) in outputs.iter_mut().zip(biases).enumerate() {
        unrolled!(vector in BLOCK, {
            let y = interpolate_one(zero, bias, products, (output * BLOCK + vector) * L::WIDTH);
            unrolled!(step in 4, y[step].store(&mut rows[step], first_column + vector * L::WIDTH));
        });
    }
}

/// Of each four outputs, the first takes the product at 0 and the last that at ∞. The `i`th takes the products at ±`a`
/// times (±`a`)ⁱ, so a bias that is added at the point 1 reaches them all.
#[inline(always)]
fn interpolate_one<L: Lanes>(zero: L, bias: f32, products: &[Products; POINTS], at: usize) -> [L; 4] {
    let mut y = [zero.load(&products[0], at), zero.splat(-0.0), zero.splat(-0.0), zero.load(&products[1], at)];
    for ([plus, minus], Pair { a, .. }) in products[2..].as_chunks().0.iter().zip(PAIRS) {
        let (plus, minus) = (zero.load(plus, at), zero.load(minus, at));
        let plus = if a == 1.0 { plus + bias } else { plus };
        let (even, odd) = (plus + minus, plus - minus);
        y = [y[0] + even, y[1] + odd * a, y[2] + even * (a * a), y[3] + odd * (a * a * a)];
    }
    y
}
