//! Linear layers and their activations: the one forward pass of every perceptron in the project.

use crate::lanes::{WIDE, expected, keep_whole, rolled, unrolled};
use crate::math::tanh;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// An `f32` as it lies in a model file: little-endian, at any address.
pub type Number = zerocopy::little_endian::F32;

/// What outputs hold until they are written. Zeros would become a call of `memset`, which is slow for so few.
const UNSET: f32 = f32::NAN;

/// The values of stored numbers.
#[inline(always)]
pub fn read<const N: usize>(stored: &[Number; N]) -> [f32; N] {
    let mut values = [0.0; N];
    for (value, stored) in values.iter_mut().zip(stored) {
        *value = stored.get();
    }
    values
}

/// Starts from the biases, and adds each input's products in turn.
#[inline(always)]
pub fn linear<const O: usize>(biases: [f32; O], inputs: &[f32], weights_of: impl Fn(usize) -> [f32; O]) -> [f32; O] {
    let mut sums = biases;
    for (input, value) in inputs.iter().enumerate() {
        for (sum, weight) in sums.iter_mut().zip(&weights_of(input)) {
            *sum += weight * value;
        }
    }
    sums
}

/// Applies tanh to each value.
#[inline(always)]
pub fn squash<const N: usize>(mut values: [f32; N]) -> [f32; N] {
    for value in &mut values {
        *value = tanh(*value);
    }
    values
}

/// Where [`bend`] is greatest, at one.
pub const BEND_PEAK: f32 = 2.0;

/// The activation of a [`Perceptron`], x / (1 + x²/4). Near zero it is like tanh, at a third of the cost on a
/// microcontroller, and far from zero it fades.
#[inline(always)]
pub fn bend(x: f32) -> f32 {
    x / (1.0 + (x * x) * 0.25)
}

#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
fn bend_in_place(values: &mut [f32]) {
    for four in values.as_chunks_mut::<4>().0 {
        unrolled!(one in 4, four[one] = bend(four[one]));
    }
}

/// [`linear`] on a [`Dense`]'s bytes, for `N` outputs at a time with their sums in registers. Without vectors, one copy
/// serves every layer of `N` outputs, or with `SEVERAL` of a multiple of that. A Cortex-M loads only aligned numbers
/// straight into its FPU.
#[inline(never)]
fn linear_of_bytes<const N: usize, const SEVERAL: bool>(bytes: &[u8], inputs: &[f32], outputs: &mut [f32]) {
    let Some(numbers) = <[f32]>::ref_from_bytes(bytes).ok().filter(|_| cfg!(target_endian = "little")) else {
        return linear_of_unaligned(bytes, inputs, outputs);
    };
    let (blocks, outputs) = (numbers.as_chunks::<N>().0, outputs.as_chunks_mut::<N>().0);
    let width = if SEVERAL { outputs.len().max(1) } else { 1 };
    let Some((weights, biases)) = expected(blocks.split_at_checked(inputs.len() * width)) else { return };
    for (block, (biases, outputs)) in (0..width).zip(biases.iter().zip(outputs)) {
        let mut sums = [0.0; N];
        unrolled!(four in N.div_ceil(4), unrolled!(one in N.min(4), sums[4 * four + one] = biases[4 * four + one]));
        for (value, row) in inputs.iter().zip(weights.chunks_exact(width)) {
            let Some(row) = expected(row.get(block)) else { break };
            unrolled!(four in N.div_ceil(4), unrolled!(one in N.min(4), sums[4 * four + one] += row[4 * four + one] * value));
        }
        unrolled!(four in N.div_ceil(4), unrolled!(one in N.min(4), outputs[4 * four + one] = sums[4 * four + one]));
    }
}

/// The same at any address, one input at a time. It is small rather than quick.
#[inline(never)]
fn linear_of_unaligned(bytes: &[u8], inputs: &[f32], outputs: &mut [f32]) {
    let mut numbers = bytes.as_chunks().0;
    for (output, bias) in outputs.iter_mut().rev().zip(numbers.iter().rev()) {
        // Or this becomes a call of `memcpy`, which is larger than all of these functions.
        *output = rolled(f32::from_le_bytes(*bias));
    }
    for value in inputs {
        let Some((row, rest)) = expected(numbers.split_at_checked(outputs.len())) else { return };
        outputs.iter_mut().zip(row).for_each(|(sum, weight)| *sum += f32::from_le_bytes(*weight) * value);
        numbers = rest;
    }
}

/// A linear layer of `I` inputs and `O` outputs, as stored.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Dense<const I: usize, const O: usize> {
    /// Each input's weight on each output.
    pub weights: [[Number; O]; I],
    /// Each output's bias.
    pub biases: [Number; O],
}

impl<const I: usize, const O: usize> Dense<I, O> {
    /// The layer's outputs.
    #[inline(always)]
    pub fn apply(&self, inputs: &[f32; I]) -> [f32; O] {
        let mut outputs = [UNSET; O];
        self.apply_into(inputs, &mut outputs);
        outputs
    }

    #[inline(always)]
    fn apply_into(&self, inputs: &[f32; I], outputs: &mut [f32; O]) {
        let bytes = self.as_bytes();
        match O {
            _ if WIDE => {
                *outputs = linear(
                    read(&self.biases),
                    inputs,
                    #[inline(always)]
                    |input| read(&self.weights[input % I]),
                );
            }
            1 => linear_of_bytes::<1, false>(bytes, inputs, outputs),
            16 => linear_of_bytes::<16, false>(bytes, inputs, outputs),
            _ if O.is_multiple_of(8) => linear_of_bytes::<8, true>(bytes, inputs, outputs),
            _ => linear_of_unaligned(bytes, inputs, outputs),
        }
    }
}

/// `I` inputs, layers of `A` and `B` that each [`bend`], and one linear output. Both widths are multiples of four.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub struct Perceptron<const I: usize, const A: usize, const B: usize> {
    /// From the inputs to the first hidden layer.
    pub first: Dense<I, A>,
    /// From there to the second.
    pub second: Dense<A, B>,
    /// From there to the output.
    pub last: Dense<B, 1>,
}

impl<const I: usize, const A: usize, const B: usize> Perceptron<I, A, B> {
    /// The output.
    #[inline(always)]
    pub fn forward(&self, inputs: &[f32; I]) -> f32 {
        let (mut first, mut second) = ([UNSET; A], [UNSET; B]);
        self.first.apply_into(inputs, &mut first);
        bend_in_place(&mut first);
        keep_whole(&mut first);
        self.second.apply_into(&first, &mut second);
        bend_in_place(&mut second);
        keep_whole(&mut second);
        self.last.apply(&second)[0]
    }
}
