//! The little dense linear algebra that training needs, with sums in a fixed order.

use std::ops::{Add, Mul};

/// A matrix, row by row.
#[derive(Clone)]
pub(crate) struct Matrix<T> {
    pub columns: usize,
    pub values: Vec<T>,
}

impl<T: Copy> Matrix<T> {
    pub fn new(columns: usize, values: Vec<T>) -> Self {
        Self { columns, values }
    }

    pub fn from_fn(rows: usize, columns: usize, mut value: impl FnMut(usize, usize) -> T) -> Self {
        let mut values = Vec::with_capacity(rows * columns);
        (0..rows).for_each(|row| values.extend((0..columns).map(|column| value(row, column))));
        Self { columns, values }
    }

    pub fn row(&self, index: usize) -> &[T] {
        &self.values[index * self.columns..][..self.columns]
    }

    pub fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.values.len() / self.columns, |row, column| {
            self.values[column * self.columns + row]
        })
    }
}

impl Matrix<f32> {
    pub fn times(&self, other: &Self) -> Self {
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

/// Runs inlined code with the widest vectors. The compiler keeps the order of its sums, so the result is the same.
#[inline(always)]
pub(crate) fn vectorised<T>(code: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(code)
}

#[inline(always)]
pub(crate) fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

#[inline(always)]
pub(crate) fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(left: &[T], right: &[T]) -> T {
    let length = left.len().min(right.len());
    let ((left, left_rest), (right, right_rest)) =
        (left[..length].as_chunks::<16>(), right[..length].as_chunks::<16>());
    let mut sums = [T::default(); 16];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..16 {
            sums[lane] = sums[lane] + left[lane] * right[lane];
        }
    }
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            sums[lane] = sums[lane] + sums[lane + half];
        }
    }
    left_rest.iter().zip(right_rest).fold(sums[0], |sum, (left, right)| sum + *left * *right)
}

/// The factor L of a symmetric positive definite matrix L·Lᵀ, as rows of growing length.
pub(crate) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// Factors a matrix given by the rows of its lower triangle. `None` if it is not positive definite.
    pub fn new(mut rows: Vec<Vec<f64>>) -> Option<Self> {
        // A block of rows stays in the cache while the finished ones stream past it.
        const BLOCK: usize = 16;
        vectorised(
            #[inline(always)]
            || {
                for first in (0..rows.len()).step_by(BLOCK) {
                    let end = rows.len().min(first + BLOCK);
                    for column in 0..end {
                        let (above, below) = rows[..end].split_at_mut(column + 1);
                        let pivot = &mut above[column];
                        if column >= first {
                            let square = pivot[column] - dot(&pivot[..column], pivot);
                            pivot[column] = (square > 0.0).then(|| square.sqrt())?;
                        }
                        for row in &mut below[first.saturating_sub(column + 1)..] {
                            row[column] = (row[column] - dot(&row[..column], pivot)) / pivot[column];
                        }
                    }
                }
                Some(())
            },
        )?;
        Some(Self(rows))
    }

    /// Solves L·Lᵀ·x = `values`.
    pub fn solve(&self, values: &[f64]) -> Vec<f64> {
        let mut x = values.to_vec();
        for (index, row) in self.0.iter().enumerate() {
            x[index] = (x[index] - dot(&x[..index], row)) / row[index];
        }
        for (index, row) in self.0.iter().enumerate().rev() {
            let solved = x[index] / row[index];
            x.iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
            x[index] = solved;
        }
        x
    }

    /// The logarithm of L's determinant.
    pub fn ln_determinant(&self) -> f64 {
        self.0.iter().enumerate().map(|(index, row)| row[index].ln()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cholesky_solves_across_block_edges_and_refuses_the_indefinite() {
        let mut random = fastrand::Rng::with_seed(1);
        for size in [1, 15, 16, 17, 50] {
            let factor = Matrix::from_fn(size, size + 3, |_, _| random.f64() - 0.5);
            let full = Matrix::from_fn(size, size, |row, column| dot(factor.row(row), factor.row(column)));
            let expected: Vec<f64> = (0..size).map(|_| random.f64()).collect();
            let product: Vec<f64> = (0..size).map(|row| dot(full.row(row), &expected)).collect();
            let lower = (0..size).map(|row| full.row(row)[..=row].to_vec()).collect();
            let solved = Cholesky::new(lower).unwrap().solve(&product);
            assert!(solved.iter().zip(&expected).all(|(solved, expected)| (solved - expected).abs() < 1e-8));
        }
        assert!(Cholesky::new(vec![vec![1.0], vec![2.0, 1.0]]).is_none());
    }
}
