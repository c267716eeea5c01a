//! How a period lies in memory.
//!
//! A sequence of `32·R` values is stored as `R` rows of 32 columns, with value `n` in row `n % R` and column `n / R`.
//! Vectors run along rows, so a step in time is a step to the next row and no lane is ever shuffled. Each row repeats
//! its first columns after its last, which is the circular padding. All filters look ahead only; their delays are
//! taken out once, when the flux is loaded.

use crate::lanes::{Block, Lanes, WIDE, expected, unrolled};

/// The columns of a row, without its padding.
pub const COLUMNS: usize = 32;

/// The furthest that any filter looks past the last column.
pub const PADDING: usize = 4;

/// One row. On targets with vectors it fills whole cache lines.
pub type PaddedRow = [f32; if WIDE { 48 } else { COLUMNS + PADDING }];

/// A row of zeros.
pub const EMPTY: PaddedRow = [0.0; size_of::<PaddedRow>() / size_of::<f32>()];

/// Reads the values `ahead` steps after those at `column` of a sequence's first row.
#[inline(always)]
pub(crate) fn ahead<L: Lanes, const R: usize>(zero: L, sequence: &[PaddedRow; R], ahead: usize, column: usize) -> L {
    zero.load(&sequence[ahead % R], column + ahead / R)
}

/// Repeats the first `N` columns after the last.
#[inline(always)]
pub fn wrap<const N: usize>(row: &mut PaddedRow) {
    for column in 0..N {
        row[COLUMNS + column] = row[column];
    }
}

/// The first column of each vector of `width` lanes.
#[inline(always)]
pub(crate) fn columns(width: usize) -> impl Iterator<Item = usize> {
    (0..COLUMNS / width).map(move |index| index * width)
}

/// The index of every `step`th row.
#[inline(always)]
pub(crate) fn every(step: usize) -> impl Iterator<Item = usize> {
    core::iter::successors(Some(0), move |row| Some(row + step)).take_while(|&row| row < 32)
}

/// Combines the first `count` values in a fixed order, whatever the vector width: each half with the other, in turn.
#[inline(always)]
pub(crate) fn reduce(mut values: [f32; COLUMNS], count: usize, combine: impl Fn(f32, f32) -> f32) -> f32 {
    halve(expected(values.get_mut(..count)).unwrap_or_default(), combine)
}

/// The same in place, for a count that is a power of two up to [`COLUMNS`].
#[inline(always)]
pub(crate) fn halve(values: &mut [f32], combine: impl Fn(f32, f32) -> f32) -> f32 {
    // Written out, since a loop over these is not unrolled on a small target.
    fold::<16>(values, &combine);
    fold::<8>(values, &combine);
    fold::<4>(values, &combine);
    fold::<2>(values, &combine);
    fold::<1>(values, &combine);
    values.first().copied().unwrap_or_default()
}

/// Combines the first `HALF` values with the next, if there are so many.
#[inline(always)]
fn fold<const HALF: usize>(values: &mut [f32], combine: &impl Fn(f32, f32) -> f32) {
    if let [kept, other, ..] = values.as_chunks_mut::<HALF>().0 {
        for index in 0..HALF {
            kept[index] = combine(kept[index], other[index]);
        }
    }
}

/// The sum of one value per column, in the order of [`reduce`].
#[inline(always)]
pub(crate) fn total<L: Lanes>(zero: L, values: &[f32; COLUMNS]) -> f32 {
    /// One copy serves every caller.
    #[inline(never)]
    fn of_scalars(values: &[f32; COLUMNS]) -> f32 {
        reduce(*values, COLUMNS, |a, b| a + b)
    }
    match COLUMNS / L::WIDTH {
        1 => zero.load(values, 0).sum(),
        2 => Block([zero; 2]).load(values, 0).sum(),
        4 => Block([zero; 4]).load(values, 0).sum(),
        _ => of_scalars(values),
    }
}

/// Mirrors the square that the first `L::WIDTH` vectors make, so that each holds one lane of them all.
#[inline(always)]
pub(crate) fn transpose<L: Lanes>(square: &mut [L; 16]) {
    swap_corners::<L, 8>(square);
    swap_corners::<L, 4>(square);
    swap_corners::<L, 2>(square);
    swap_corners::<L, 1>(square);
}

/// In each square of twice `SIZE`, swaps the two quarters that are off the diagonal.
#[inline(always)]
fn swap_corners<L: Lanes, const SIZE: usize>(square: &mut [L; 16]) {
    if SIZE < L::WIDTH {
        unrolled!(pair in L::WIDTH / 2, {
            let upper = pair / SIZE * 2 * SIZE + pair % SIZE;
            [square[upper], square[upper + SIZE]] = square[upper].swap_runs::<SIZE>(square[upper + SIZE]);
        }, 0 1 2 3 4 5 6 7);
    }
}
