//! Coordinates in which AdamW converges quickly.
//!
//! Neighbouring taps see almost the same signal, and the conditions are nearly collinear, so the objective's valleys
//! run across the weights' axes, where a per-weight step size cannot follow them. Each layer is therefore trained in
//! the eigenvectors of its gradients' row and column covariances, as in SOAP (Vyas and others).

use cahr_core::weights::Layer;
use cahr_model::algebra::{add_scaled, dot, vectorised};

/// A matrix, row by row.
#[derive(Clone)]
struct Matrix<T> {
    columns: usize,
    values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    fn new(columns: usize, values: Vec<T>) -> Self {
        Self { columns, values }
    }

    fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|row| values.extend((0..columns).map(|column| value(row, column))));
        Self { columns, values }
    }

    fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.columns..][..self.columns]
    }

    fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.values.len() / self.columns, |row, column| {
            self.values[column * self.columns + row]
        })
    }
}

impl Matrix<f32> {
    fn times(&self, other: &Self) -> Self {
        let mut values = vec![0.0; self.values.len() / self.columns * other.columns];
        vectorised(
            #[inline(always)]
            || {
                for (sums, factors) in
                    values.chunks_exact_mut(other.columns).zip(self.values.chunks_exact(self.columns))
                {
                    for (factor, row) in factors.iter().zip(other.values.chunks_exact(other.columns)) {
                        add_scaled(sums, *factor, row);
                    }
                }
            },
        );
        Self { columns: other.columns, values }
    }
}

/// A layer's weights and biases are one matrix, with a row per input and a column per output.
fn matrix(layer: Layer, values: &[f32]) -> Matrix<f32> {
    Matrix::new(layer.outputs, values[layer.all()].to_vec())
}

/// One side of a layer: the covariance of its gradients, and orthonormal rows that follow its eigenvectors.
#[derive(Clone)]
struct Side {
    covariance: Matrix<f32>,
    axes: Matrix<f32>,
}

impl Side {
    fn identity(size: usize) -> Self {
        let axes = Matrix::from_fn(size, size, |row, column| f32::from(row == column));
        Self { covariance: Matrix::from_fn(size, size, |_, _| 0.0), axes }
    }

    fn observe(&mut self, gradient: &Matrix<f32>) {
        let product = gradient.times(&gradient.transposed());
        self.covariance.values.iter_mut().zip(product.values).for_each(|(sum, new)| *sum = 0.98 * *sum + new);
    }

    /// Steps of orthogonal iteration. A small shift keeps directions that no gradient has touched.
    fn follow(&mut self) {
        let size = self.axes.columns;
        let trace: f32 = (0..size).map(|index| self.covariance.row(index)[index]).sum();
        if trace < 1e-30 {
            return;
        }
        let shifted = Matrix::from_fn(size, size, |row, column| {
            self.covariance.row(row)[column] / trace + f32::from(row == column) * 1e-6
        });
        for _ in 0..4 {
            self.axes = self.axes.times(&shifted);
            for index in 0..size {
                let (done, rest) = self.axes.values.split_at_mut(index * size);
                let axis = &mut rest[..size];
                // Twice, because once leaves rounding errors that are large beside the weakest directions.
                for other in done.chunks(size).chain(done.chunks(size)) {
                    let overlap = dot(axis, other);
                    axis.iter_mut().zip(other).for_each(|(value, other)| *value -= overlap * other);
                }
                let length = dot(axis, axis).sqrt();
                axis.iter_mut().for_each(|value| *value /= length);
            }
        }
    }
}

/// Gradient statistics for every layer.
pub(crate) struct Rotation(Vec<(Layer, [Side; 2])>);

impl Rotation {
    pub fn identity(layers: &[Layer]) -> Self {
        let sides = |layer: Layer| [layer.taps * layer.inputs + 1, layer.outputs].map(Side::identity);
        Self(layers.iter().map(|&layer| (layer, sides(layer))).collect())
    }

    /// Notes the gradient of a step. After the first steps, a sample of them is enough.
    pub fn observe(&mut self, step: usize, derivatives: &[f32]) {
        if step < 200 || step.is_multiple_of(4) {
            for (layer, [rows, columns]) in &mut self.0 {
                let gradient = matrix(*layer, derivatives);
                rows.observe(&gradient);
                columns.observe(&gradient.transposed());
            }
        }
    }

    /// The best coordinates for the gradients so far.
    pub fn basis(&mut self) -> Basis {
        let turns = self.0.iter_mut().map(|(layer, sides)| {
            sides.iter_mut().for_each(Side::follow);
            let [rows, columns] = sides.each_ref().map(|side| [side.axes.transposed(), side.axes.clone()]);
            Turn { layer: *layer, rows, columns }
        });
        Basis(turns.collect())
    }
}

/// A layer's axes as columns, then as rows.
struct Turn {
    layer: Layer,
    rows: [Matrix<f32>; 2],
    columns: [Matrix<f32>; 2],
}

/// An orthogonal change of coordinates. It maps weights and gradients alike.
pub(crate) struct Basis(Vec<Turn>);

impl Basis {
    pub fn rotate(&self, values: &[f32]) -> Vec<f32> {
        self.apply(values, 0)
    }

    pub fn unrotate(&self, values: &[f32]) -> Vec<f32> {
        self.apply(values, 1)
    }

    fn apply(&self, values: &[f32], way: usize) -> Vec<f32> {
        let turned = self.0.iter().flat_map(|Turn { layer, rows, columns }| {
            // Transposed, so that the long side is the one that vectorises.
            let by_rows = matrix(*layer, values).transposed().times(&rows[way]);
            columns[1 - way].times(&by_rows).transposed().values
        });
        turned.collect()
    }
}
