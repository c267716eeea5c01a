//! Weights, read where they lie in a model file, and the layers that they belong to.

use crate::lanes::{WIDE, expected, unrolled};
use crate::perceptron::{linear, squash};
use core::ops::Range;
use serde::{Deserialize, Serialize};

/// How a model file stores its weights. Arithmetic is in `f32` either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    /// Four bytes a weight.
    F32,
    /// Two bytes a weight.
    F16,
}

impl Precision {
    /// The size of one weight.
    pub const fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F16 => 2,
        }
    }
}

/// A fixed-size array of `N` little-endian weights.
#[derive(Clone, Copy, Debug)]
pub enum Weights<'a, const N: usize> {
    /// IEEE binary32.
    F32(&'a [[u8; 4]; N]),
    /// IEEE binary16.
    F16(&'a [[u8; 2]; N]),
}

impl<'a, const N: usize> Weights<'a, N> {
    /// Takes `N` weights off the front of `bytes`, and returns the rest too.
    pub(crate) fn split_from(bytes: &'a [u8], precision: Precision) -> Option<(Self, &'a [u8])> {
        let weights = match precision {
            Precision::F32 => Self::F32(bytes.as_chunks().0.first_chunk()?),
            Precision::F16 => Self::F16(bytes.as_chunks().0.first_chunk()?),
        };
        Some((weights, bytes.get(N * precision.bytes()..)?))
    }

    /// All the weights.
    pub fn to_array(self) -> [f32; N] {
        self.read(0)
    }

    /// Whether every weight is finite and small enough for `f16`. Such weights cannot overflow a convolution.
    pub(crate) fn are_sound(self) -> bool {
        match self {
            Self::F32(stored) => stored.iter().all(|&weight| is_sound(f32::from_le_bytes(weight))),
            Self::F16(stored) => stored.iter().all(|&weight| is_sound(widen(weight))),
        }
    }

    /// `K` weights from index `at`.
    #[inline(always)]
    pub(crate) fn read<const K: usize>(self, at: usize) -> [f32; K] {
        let mut values = [0.0; K];
        self.read_into(at, &mut values);
        values
    }

    /// Fills `to` from index `at`. Callers stay in bounds; a read outside them does nothing rather than panic.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub(crate) fn read_into(self, at: usize, to: &mut [f32]) {
        match self {
            Self::F32(stored) => {
                // Or this becomes a call of a microcontroller's `memcpy`, which is slow for unaligned bytes.
                let zero = if WIDE { 0 } else { core::hint::black_box(0) };
                decode(stored, at, to, |bytes| f32::from_bits(u32::from_le_bytes(bytes) | zero));
            }
            Self::F16(stored) => decode(stored, at, to, widen),
        }
    }
}

/// The largest `f16`.
pub(crate) const LARGEST_WEIGHT: f32 = 65504.0;

fn is_sound(weight: f32) -> bool {
    weight.abs() <= LARGEST_WEIGHT
}

#[inline(always)]
fn decode<T: Copy>(stored: &[T], at: usize, to: &mut [f32], convert: impl Fn(T) -> f32) {
    const BLOCK: usize = if WIDE { 16 } else { 4 };
    if let Some(stored) = expected(stored.get(at..).and_then(|stored| stored.get(..to.len()))) {
        let ((blocks, rest), (stored_blocks, stored_rest)) = (to.as_chunks_mut::<BLOCK>(), stored.as_chunks::<BLOCK>());
        // A block is read before any of it is written, or the optimiser must allow for an overlap and cannot use vectors.
        for (values, &stored) in blocks.iter_mut().zip(stored_blocks) {
            unrolled!(index in BLOCK, values[index] = convert(stored[index]));
        }
        for (value, stored) in rest.iter_mut().zip(stored_rest) {
            *value = convert(*stored);
        }
    }
}

/// `f16` to `f32` without branches, so that it vectorises. Infinities and NaNs come out finite but unsound.
#[inline(always)]
fn widen(bytes: [u8; 2]) -> f32 {
    const EXPONENT_GAP: f32 = f32::from_bits((127 + 112) << 23);
    let sign_extended = i32::from(i16::from_le_bytes(bytes)).cast_unsigned();
    f32::from_bits((sign_extended << 13) & 0x8fff_e000) * EXPONENT_GAP
}

/// Where a layer's parameters lie: weights as `[tap][input][output]`, then one bias per output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layer {
    /// The index of its first weight.
    pub start: usize,
    /// Nine for a convolution, one for a linear layer.
    pub taps: usize,
    /// Input channels.
    pub inputs: usize,
    /// Output channels.
    pub outputs: usize,
}

impl Layer {
    /// The layer that is stored after this one.
    pub const fn then(self, taps: usize, inputs: usize, outputs: usize) -> Self {
        Self { start: self.all().end, taps, inputs, outputs }
    }

    /// The index of one weight.
    #[inline(always)]
    pub const fn weight(self, tap: usize, input: usize, output: usize) -> usize {
        self.start + (tap * self.inputs + input) * self.outputs + output
    }

    /// The index of one bias.
    #[inline(always)]
    pub const fn bias(self, output: usize) -> usize {
        self.weight(self.taps, 0, output)
    }

    /// The indices of its weights and biases.
    pub const fn all(self) -> Range<usize> {
        self.start..self.bias(self.outputs)
    }

    /// Applies a linear layer.
    #[inline(always)]
    pub fn linear<const O: usize, const N: usize>(self, weights: Weights<N>, inputs: &[f32]) -> [f32; O] {
        linear(
            weights.read(self.bias(0)),
            inputs,
            #[inline(always)]
            |input| weights.read(self.weight(0, input, 0)),
        )
    }

    /// Applies a linear layer and tanh.
    #[inline(always)]
    pub fn squashed<const O: usize, const N: usize>(self, weights: Weights<N>, inputs: &[f32]) -> [f32; O] {
        squash(self.linear(weights, inputs))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_f16_widens_exactly_or_is_unsound() {
        for bits in 0..=u16::MAX {
            let (ours, exact) = (widen(bits.to_le_bytes()), half::f16::from_bits(bits).to_f32());
            assert_eq!(is_sound(ours), exact.is_finite());
            assert!(!exact.is_finite() || ours.to_bits() == exact.to_bits());
        }
    }
}
