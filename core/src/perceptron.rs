//! Linear layers and tanh: the one forward pass of every perceptron in the project.

use crate::math::tanh;
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// An `f32` as it lies in a model file: little-endian, at any address.
pub type Number = zerocopy::little_endian::F32;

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
        linear(
            read(&self.biases),
            inputs,
            #[inline(always)]
            |input| read(&self.weights[input % I]),
        )
    }
}

/// `I` inputs, tanh layers of `A` and `B`, and one linear output.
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
    /// Both hidden layers and the output.
    #[inline(always)]
    pub fn forward(&self, inputs: &[f32; I]) -> ([f32; A], [f32; B], f32) {
        let first = squash(self.first.apply(inputs));
        let second = squash(self.second.apply(&first));
        (first, second, self.last.apply(&second)[0])
    }
}
