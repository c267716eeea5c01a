//! The little dense linear algebra that fitting needs, with sums in a fixed order.

use std::ops::{Add, Mul};

/// Runs inlined code with the widest vectors. The compiler keeps the order of its sums, so the result is the same.
#[inline(always)]
pub fn vectorised<T>(code: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(code)
}

/// Adds `factor` times `values` to `sums`.
#[inline(always)]
pub fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// The dot product over the shorter length.
#[inline(always)]
pub fn dot<T: Copy + Default + Add<Output = T> + Mul<Output = T>>(left: &[T], right: &[T]) -> T {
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
pub struct Cholesky(Vec<Vec<f64>>);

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

    /// The same for a matrix of this `size`, from its entries by row and column.
    pub fn of(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        Self::new((0..size).map(|row| (0..=row).map(|column| entry(row, column)).collect()).collect())
    }

    /// Solves L·Lᵀ·x = `values`.
    pub fn solve(&self, values: &[f64]) -> Vec<f64> {
        let mut x = self.forward(values.to_vec());
        for (index, row) in self.0.iter().enumerate().rev() {
            let solved = x[index] / row[index];
            x.iter_mut().zip(row).for_each(|(value, factor)| *value -= factor * solved);
            x[index] = solved;
        }
        x
    }

    /// The columns of the inverse of L.
    pub fn inverse_columns(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.0.len()).map(|column| self.forward((0..self.0.len()).map(|row| f64::from(row == column)).collect()))
    }

    /// Solves L·x = `x`.
    fn forward(&self, mut x: Vec<f64>) -> Vec<f64> {
        for (index, row) in self.0.iter().enumerate() {
            x[index] = (x[index] - dot(&x[..index], row)) / row[index];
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
            let factor =
                (0..size).map(|_| (0..size + 3).map(|_| random.f64() - 0.5).collect()).collect::<Vec<Vec<f64>>>();
            let full = factor
                .iter()
                .map(|row| factor.iter().map(|column| dot(row, column)).collect())
                .collect::<Vec<Vec<f64>>>();
            let expected: Vec<f64> = (0..size).map(|_| random.f64()).collect();
            let product: Vec<f64> = (0..size).map(|row| dot(&full[row], &expected)).collect();
            let lower = (0..size).map(|row| full[row][..=row].to_vec()).collect();
            let solved = Cholesky::new(lower).unwrap().solve(&product);
            assert!(solved.iter().zip(&expected).all(|(solved, expected)| (solved - expected).abs() < 1e-8));
        }
        assert!(Cholesky::new(vec![vec![1.0], vec![2.0, 1.0]]).is_none());
    }
}
