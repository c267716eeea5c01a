//! Dense layers on dfdx's tape.

use cahr_core::weights::Layer;
use dfdx::prelude::*;

/// A row for each example.
pub(crate) type Matrix<T = NoneTape> = Tensor<(usize, usize), f32, Cpu, T>;
/// A number for each example.
pub(crate) type Column<T = NoneTape> = Tensor<(usize,), f32, Cpu, T>;
/// What records the operations on a tensor.
pub(crate) type Taped = OwnedTape<f32, Cpu>;

thread_local! {
    /// Its cache of buffers stays off: that would keep every vector that a tensor was made from.
    static DEVICE: Cpu = Cpu::default();
}

pub(crate) fn column(values: impl IntoIterator<Item = f32>) -> Column {
    let values = Vec::from_iter(values);
    let shape = (values.len(),);
    DEVICE.with(|device| device.tensor_from_vec(values, shape))
}

pub(crate) fn matrix(width: usize, values: impl IntoIterator<Item = f32>) -> Matrix {
    let values = Vec::from_iter(values);
    let shape = (values.len() / width, width);
    DEVICE.with(|device| device.tensor_from_vec(values, shape))
}

/// The entries of `values` at these places.
pub(crate) fn pick(values: Column<Taped>, places: Vec<usize>) -> Column<Taped> {
    let shape = (places.len(),);
    let places = values.device().tensor_from_vec(places, shape);
    values.gather(places)
}

/// Huber's loss: a square near zero, and straight past `knee` so that outliers pull less.
pub(crate) fn huber(errors: Column<Taped>, knee: f32) -> Column<Taped> {
    let zeros = errors.device().zeros_like(errors.shape());
    errors.huber_error(zeros, knee) * 2.0
}

/// A linear layer's weights and biases.
pub(crate) struct Dense {
    layer: Layer,
    weights: Matrix,
    biases: Column,
}

impl Dense {
    pub fn new(layer: Layer, all: &[f32]) -> Self {
        let (weights, biases) = all[layer.all()].split_at(layer.inputs * layer.outputs);
        Self { layer, weights: matrix(layer.outputs, weights.to_vec()), biases: column(biases.to_vec()) }
    }

    pub fn apply(&self, inputs: Matrix<Taped>) -> Matrix<Taped> {
        let products = inputs.matmul(self.weights.clone());
        let biases = self.biases.leaky_trace().broadcast_like::<_, Axis<0>>(products.shape());
        products + biases
    }

    /// Writes this layer's part of the derivatives for all weights.
    pub fn write(&self, gradients: &Gradients<f32, Cpu>, derivatives: &mut [f32]) {
        let own = [gradients.get(&self.weights).as_vec(), gradients.get(&self.biases).as_vec()];
        derivatives[self.layer.all()].copy_from_slice(&own.concat());
    }
}
