//! Weights for which B → −B gives H → −H and the same loss, exactly.
//!
//! Every input channel is odd in B, the conditions are even, and tanh is odd. So it is enough that each hidden channel
//! has a mirror, with the same weights and gain but the opposite bias and offset. A channel may be its own mirror.

use cahr_core::network::{ENCODER, FILM, OUTPUT, PARAMETERS, RECONSTRUCTION};
use cahr_core::weights::Layer;
use std::sync::LazyLock;

/// The mirror of each of the encoder's channels. FiLM leaves out channel 0, so that is its own.
const ENCODED: [usize; 12] = [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 11];
const RECONSTRUCTED: [usize; 8] = [1, 0, 3, 2, 5, 4, 7, 6];
const UNCHANGED: [usize; 5] = [0, 1, 2, 3, 4];

/// For each weight, the index of its mirror and the sign between them.
static MIRRORS: LazyLock<Vec<(usize, f32)>> = LazyLock::new(|| {
    let mut mirrors: Vec<_> = (0..PARAMETERS).map(|index| (index, 1.0)).collect();
    let mut convolution = |layer: Layer, inputs: &[usize], outputs: &[usize]| {
        for (output, &mirror) in outputs.iter().enumerate() {
            mirrors[layer.bias(output)] = (layer.bias(mirror), -1.0);
            for tap in 0..layer.taps {
                for (input, &input_mirror) in inputs.iter().enumerate() {
                    mirrors[layer.weight(tap, input, output)].0 = layer.weight(tap, input_mirror, mirror);
                }
            }
        }
    };
    convolution(ENCODER, &UNCHANGED, &ENCODED);
    convolution(RECONSTRUCTION, &ENCODED, &RECONSTRUCTED);
    convolution(OUTPUT, &RECONSTRUCTED, &[0]);
    // The biases are the row after the last input's.
    for row in (0..=FILM.inputs).map(|input| FILM.weight(0, input, 0)) {
        for (channel, mirror) in ENCODED.into_iter().enumerate().skip(1) {
            mirrors[row + channel - 1] = (row + mirror - 1, 1.0);
            mirrors[row + channel + 10] = (row + mirror + 10, -1.0);
        }
    }
    mirrors
});

/// Replaces the network's weights, or their gradient, by the nearest symmetric ones.
pub(super) fn symmetrise(values: &mut [f32]) {
    for (index, &(mirror, sign)) in MIRRORS.iter().enumerate().filter(|(index, (mirror, _))| mirror >= index) {
        let mean = (values[index] + sign * values[mirror]) / 2.0;
        (values[mirror], values[index]) = (sign * mean, mean);
    }
}

pub(super) fn is_symmetric(weights: &[f32]) -> bool {
    MIRRORS.iter().zip(weights).all(|(&(mirror, sign), weight)| *weight == sign * weights[mirror])
}
