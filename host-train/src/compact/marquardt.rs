//! Robust least squares by Levenberg and Marquardt's method, and a perceptron fitted with it.

use cahr_core::perceptron::{BEND_PEAK, Number, Perceptron, bend};
use cahr_core::range::Interval;
use cahr_model::Result;
use cahr_model::algebra::{Cholesky, add_scaled, dot};
use ndarray::{Array2, ArrayView2, linalg::general_mat_mul, s};
use rayon::prelude::*;
use zerocopy::{FromBytes, Immutable, IntoBytes};

/// The rows are summed in this many parts, whatever the number of threads, so that the result is the same.
const PARTS: usize = 4;

/// So many rows of the Jacobian stay in the cache while they are multiplied.
const CHUNK_ROWS: usize = 256;

/// Only blocks of this width on and below the diagonal of the symmetric product are computed.
const BLOCK: usize = 96;

/// A step that does not lower the cost is tried again with more damping, this many times at most.
const RETRIES: usize = 12;

/// Huber's loss: a square near zero, and straight past `knee` so that outliers pull less.
fn huber(error: f32, knee: f32) -> f32 {
    let slope = error.clamp(-knee, knee);
    slope * (2.0 * error - slope)
}

/// The numbers of a stored part of a model.
pub(crate) fn numbers(part: &(impl IntoBytes + Immutable)) -> Vec<f32> {
    part.as_bytes().as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()
}

/// The stored part of a model that has these numbers.
pub(crate) fn from_numbers<T: FromBytes + IntoBytes>(numbers: impl IntoIterator<Item = f32>) -> T {
    let mut part = T::new_zeroed();
    part.as_mut_bytes()
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(numbers)
        .for_each(|(bytes, number)| *bytes = Number::new(number).to_bytes());
    part
}

/// A part of a model to be fitted to rows.
pub(crate) struct Fit<'a, R, F, P> {
    pub rows: &'a [R],
    /// Gives a row's error and weight. Unless the slice is empty, it writes the error's derivatives there too.
    pub error: F,
    /// See [`huber`].
    pub knee: f32,
    /// The entries of the symmetric matrix that weighs the numbers' distance from `centre`.
    pub penalty: P,
    pub centre: &'a [f32],
}

impl<R: Sync, F: Sync, P: Fn(usize, usize) -> f64 + Sync> Fit<'_, R, F, P> {
    /// Takes up to `steps` steps from `start`. `watch` gets the cost for each row after each, and can end the fit.
    pub fn run<T>(&self, start: T, steps: usize, mut watch: impl FnMut(f32) -> Result<()>) -> Result<T>
    where
        T: FromBytes + IntoBytes + Immutable + Sync,
        F: Fn(&T, &R, &mut [f32]) -> (f32, f32),
    {
        let (mut part, mut damping) = (start, 1e-2);
        let mut cost = self.cost(&part);
        for _ in 0..steps {
            let (now, (normal, mut gradient)) = (numbers(&part), self.normal_equations(&part));
            gradient.iter_mut().zip(self.pulls(&now)).for_each(|(sum, pull)| *sum += pull);
            let better = (0..RETRIES).find_map(|_| {
                let entry = |row, column| {
                    f64::from(normal[[row, column]])
                        + (self.penalty)(row, column)
                        + if row == column { damping } else { 0.0 }
                };
                let factor = Cholesky::of(now.len(), entry);
                damping *= 4.0;
                let trial: T =
                    from_numbers(now.iter().zip(factor?.solve(&gradient)).map(|(now, step)| now - step as f32));
                let trial_cost = self.cost(&trial);
                (trial_cost < cost).then_some((trial, trial_cost))
            });
            let Some(better) = better else { break };
            ((part, cost), damping) = (better, damping / 12.0);
            watch(cost as f32 / self.rows.len() as f32)?;
        }
        Ok(part)
    }

    /// Half the penalty's gradient.
    fn pulls(&self, numbers: &[f32]) -> impl Iterator<Item = f64> {
        let gaps: Vec<f64> =
            numbers.iter().zip(self.centre).map(|(number, centre)| f64::from(number - centre)).collect();
        (0..gaps.len())
            .map(move |row| gaps.iter().enumerate().map(|(column, gap)| (self.penalty)(row, column) * gap).sum())
    }

    fn parts(&self) -> rayon::slice::Chunks<'_, R> {
        self.rows.par_chunks(self.rows.len().div_ceil(PARTS).max(1))
    }

    fn cost<T: IntoBytes + Immutable + Sync>(&self, part: &T) -> f64
    where
        F: Fn(&T, &R, &mut [f32]) -> (f32, f32),
    {
        let of_row = |row| {
            let (error, weight) = (self.error)(part, row, &mut []);
            f64::from(weight * huber(error, self.knee))
        };
        let (sums, numbers): (Vec<f64>, _) =
            (self.parts().map(|rows| rows.iter().map(of_row).sum()).collect(), numbers(part));
        let penalty = self.pulls(&numbers).zip(numbers.iter().zip(self.centre));
        sums.into_iter().chain(penalty.map(|(pull, (number, centre))| pull * f64::from(number - centre))).sum()
    }

    /// The lower triangle of JᵀWJ, and JᵀW times the errors. W makes the squares equal Huber's loss in slope.
    fn normal_equations<T: Sync>(&self, part: &T) -> (Array2<f32>, Vec<f64>)
    where
        F: Fn(&T, &R, &mut [f32]) -> (f32, f32),
    {
        let count = self.centre.len();
        // The errors ride along as one more column.
        let width = count + 1;
        let sums = self.parts().map(|rows| {
            let (mut sum, mut jacobian) = (Array2::zeros((width, width)), vec![0.0; CHUNK_ROWS * width]);
            let mut rows = rows.iter().peekable();
            while rows.peek().is_some() {
                let mut filled = 0;
                while let Some(row) = rows.next_if(|_| filled < CHUNK_ROWS) {
                    let entries = &mut jacobian[filled * width..][..width];
                    let (error, weight) = (self.error)(part, row, &mut entries[..count]);
                    if weight > 0.0 {
                        let scale = (weight * (self.knee / error.abs()).min(1.0)).sqrt();
                        entries[count] = error;
                        // Products of tiny entries would be subnormal, which is slow.
                        entries
                            .iter_mut()
                            .for_each(|entry| *entry = if entry.abs() > 1e-12 { *entry * scale } else { 0.0 });
                        filled += 1;
                    }
                }
                let jacobian = ArrayView2::from_shape((filled, width), &jacobian).expect("the buffer holds a chunk");
                for (first, end) in (0..width).step_by(BLOCK).map(|first| (first, width.min(first + BLOCK))) {
                    let (left, right) = (jacobian.slice(s![.., first..end]), jacobian.slice(s![.., ..end]));
                    general_mat_mul(1.0, &left.t(), &right, 1.0, &mut sum.slice_mut(s![first..end, ..end]));
                }
            }
            sum
        });
        let sum = sums.collect::<Vec<_>>().into_iter().fold(Array2::zeros((width, width)), |total, sum| total + sum);
        let gradient = sum.row(count).iter().take(count).copied().map(f64::from).collect();
        (sum, gradient)
    }
}

/// A row for a perceptron, whose output times `gain` should lie in `target`.
#[derive(Clone, Copy)]
pub(crate) struct Labelled<const I: usize> {
    pub inputs: [f32; I],
    pub gain: f32,
    pub target: Interval,
    pub weight: f32,
    /// If given, `target` is for the output times `gain` less the same for these inputs.
    pub less: Option<[f32; I]>,
}

impl<const I: usize> Labelled<I> {
    pub fn new(inputs: [f32; I], gain: f32, target: f32, weight: f32) -> Self {
        Self { inputs, gain, target: Interval::new(target, target), weight, less: None }
    }
}

/// How a perceptron is fitted.
#[derive(Clone, Copy)]
pub(crate) struct Regression {
    /// Whether its output is bent too, up to the peak.
    pub is_bounded: bool,
    /// The pull of each weight towards zero: the variance of a row's scatter over that of a usual weight.
    pub ridge: f64,
    /// See [`huber`].
    pub knee: f32,
    pub steps: usize,
}

impl Regression {
    pub fn fit<const I: usize, const A: usize, const B: usize>(
        self,
        start: Perceptron<I, A, B>,
        rows: &[Labelled<I>],
        watch: impl FnMut(f32) -> Result<()>,
    ) -> Result<Perceptron<I, A, B>> {
        let output = |perceptron: &Perceptron<I, A, B>, inputs: &[f32; I], gain: f32, derivatives: &mut [f32]| {
            let first_sums = perceptron.first.apply(inputs);
            let first = first_sums.map(bend);
            let second_sums = perceptron.second.apply(&first);
            let second = second_sums.map(bend);
            let [output] = perceptron.last.apply(&second);
            let held = output.clamp(-BEND_PEAK, BEND_PEAK);
            let (output, through) = if self.is_bounded { (bend(held), bend_slope(held)) } else { (output, 1.0) };
            if !derivatives.is_empty() {
                let on_output = [gain * through];
                let on_second = back(&perceptron.last.weights, &second_sums, &on_output);
                let on_first = back(&perceptron.second.weights, &first_sums, &on_second);
                outer(&second, &on_output, outer(&first, &on_second, outer(inputs, &on_first, derivatives)));
            }
            gain * output
        };
        let error = |perceptron: &Perceptron<I, A, B>, row: &Labelled<I>, derivatives: &mut [f32]| {
            if row.target.width() == 0.0 && row.less.is_none() {
                return (output(perceptron, &row.inputs, row.gain, derivatives) - row.target.min, row.weight);
            }
            let less =
                |derivatives: &mut [f32]| row.less.map_or(0.0, |less| output(perceptron, &less, row.gain, derivatives));
            let value = output(perceptron, &row.inputs, row.gain, &mut []) - less(&mut []);
            let error = value - row.target.nearest(value);
            // Most such rows are met, and then need no derivatives.
            if error != 0.0 && !derivatives.is_empty() {
                let mut lower = vec![0.0; derivatives.len()];
                output(perceptron, &row.inputs, row.gain, derivatives);
                less(&mut lower);
                add_scaled(derivatives, -1.0, &lower);
            }
            (error, if error == 0.0 { 0.0 } else { row.weight })
        };
        let penalty = |row, column| if row == column { self.ridge } else { 0.0 };
        let centre = vec![0.0; numbers(&start).len()];
        Fit { rows, error, knee: self.knee, penalty, centre: &centre }.run(start, self.steps, watch)
    }
}

fn bend_slope(x: f32) -> f32 {
    let quarter = x * x * 0.25;
    (1.0 - quarter) / ((1.0 + quarter) * (1.0 + quarter))
}

/// The derivatives with respect to the `sums` that were bent into a layer's inputs, from those for its outputs.
fn back<const I: usize, const O: usize>(
    weights: &[[Number; O]; I],
    sums: &[f32; I],
    on_outputs: &[f32; O],
) -> [f32; I] {
    std::array::from_fn(|input| {
        dot(&cahr_core::perceptron::read(&weights[input]), on_outputs) * bend_slope(sums[input])
    })
}

/// Writes the derivatives for a layer's weights and biases at the front of `derivatives`, and returns the rest.
fn outer<'a, const O: usize>(inputs: &[f32], on_outputs: &[f32; O], derivatives: &'a mut [f32]) -> &'a mut [f32] {
    let (own, rest) = derivatives.split_at_mut((inputs.len() + 1) * O);
    for (row, input) in own.as_chunks_mut::<O>().0.iter_mut().zip(inputs.iter().chain(&[1.0])) {
        *row = on_outputs.map(|on_output| on_output * input);
    }
    rest
}

/// A perceptron with small random weights, and an output of nearly zero.
pub(crate) fn random_perceptron<const I: usize, const A: usize, const B: usize>(
    random: &mut fastrand::Rng,
) -> Perceptron<I, A, B> {
    let layers = [(I, A, 1.0), (A, B, 1.0), (B, 1, 0.1)];
    let bounds = layers
        .into_iter()
        .flat_map(|(inputs, outputs, size)| vec![size / (inputs as f32).sqrt(); (inputs + 1) * outputs]);
    from_numbers(bounds.map(|bound| (2.0 * random.f32() - 1.0) * bound))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_perceptron_learns_a_smooth_function_despite_an_outlier() {
        let random = &mut fastrand::Rng::with_seed(1);
        let mut row = |_| {
            let inputs: [f32; 2] = std::array::from_fn(|_| 2.0 * random.f32() - 1.0);
            Labelled::new(inputs, 0.5, 0.3 * (2.0 * inputs[0]).sin() * inputs[1], 1.0)
        };
        let (mut rows, unseen): (Vec<_>, Vec<_>) = ((0..600).map(&mut row).collect(), (0..100).map(&mut row).collect());
        rows[7].target = Interval::new(5.0, 5.0);
        let regression = Regression { is_bounded: true, ridge: 1e-5, knee: 0.01, steps: 60 };
        let fitted = regression.fit(random_perceptron::<2, 12, 8>(random), &rows, |_| Ok(())).unwrap();
        let misses = unseen.iter().map(|row| (0.5 * bend(fitted.forward(&row.inputs)) - row.target.min).abs());
        let worst = misses.fold(0.0, f32::max);
        assert!(worst < 0.01, "{worst}");
    }
}
