//! Takes the noise out of evenly sampled flux, by fitting the longest straight lines that the noise allows.
//!
//! Noise would read as steep slopes, and smoothing would blunt the tips. Where two fitted lines cross is the tip, even
//! if it fell between two samples.

use super::signal::{Signal, mean};

/// A line ends when its squared error exceeds that of the noise by this many standard deviations.
const SIGNIFICANT: f64 = 3.0;
/// Noise hardly ever reaches this many times its RMS.
const STANDS_OUT: f64 = 5.0;
/// Two samples always lie on a line, so it takes three to show one.
const SHOWS_A_LINE: usize = 3;
/// The longest line, which bounds the rounding in its sums.
const MAX_LINE: usize = 1 << 14;

/// Sums over the samples from the start of a search, each less the first.
#[derive(Clone, Copy, Default)]
struct Sums {
    plain: f64,
    moment: f64,
    squares: f64,
}

/// The least-squares line through the samples from `first` to `last`.
#[derive(Clone, Copy)]
struct Fit {
    first: f64,
    last: f64,
    mean: f64,
    slope: f64,
    error: f64,
}

impl Fit {
    fn new(sums: &[Sums], first: usize, end: usize) -> Self {
        let (count, middle) = ((end - first) as f64, 0.5 * (first + end - 1) as f64);
        let plain = sums[end].plain - sums[first].plain;
        let moment = sums[end].moment - sums[first].moment - middle * plain;
        let (mean, slope) = (plain / count, 12.0 * moment / (count * (count * count - 1.0)).max(1.0));
        let error = sums[end].squares - sums[first].squares - mean * plain - slope * moment;
        Self { first: first as f64, last: (end - 1) as f64, mean, slope, error }
    }

    fn at(&self, place: f64) -> f64 {
        self.mean + self.slope * (place - 0.5 * (self.first + self.last))
    }

    /// Where this line meets the next, if that is near their border.
    fn crossing(&self, next: &Self) -> Option<f64> {
        let place = self.last + (next.at(self.last) - self.at(self.last)) / (self.slope - next.slope);
        let are_lines = (self.last - self.first).min(next.last - next.first) + 1.0 >= SHOWS_A_LINE as f64;
        let is_near = 2.0 * place > self.first + self.last && 2.0 * place < next.first + next.last;
        (are_lines && is_near).then_some(place)
    }
}

/// The first line of `values`: grown until it no longer fits, and then cut where two lines fit best.
fn first_line(values: &[f64], noise: f64, sums: &mut Vec<Sums>) -> Fit {
    sums.clear();
    sums.push(Sums::default());
    let (most, mut end) = (values.len().min(MAX_LINE), SHOWS_A_LINE);
    let mut cut = None;
    while cut.is_none() && sums.len() <= most {
        end = most.min(end + 1 + end / 4);
        for index in sums.len() - 1..end {
            let (Sums { plain, moment, squares }, value) = (sums[index], values[index] - values[0]);
            let moment = moment + index as f64 * value;
            sums.push(Sums { plain: plain + value, moment, squares: squares + value * value });
        }
        cut = corner(sums, end, noise * noise);
    }
    // The line may have grown past several corners.
    while let Some(earlier) = cut {
        (end, cut) = (earlier, corner(sums, earlier, noise * noise));
    }
    Fit::new(sums, 0, end)
}

/// Where two lines fit the first `end` samples best, unless one line does.
fn corner(sums: &[Sums], end: usize, variance: f64) -> Option<usize> {
    let (error, count) = (Fit::new(sums, 0, end).error, end as f64);
    let allowed = variance * (count + SIGNIFICANT * (2.0 * count).sqrt());
    if error <= allowed {
        return None;
    }
    let errors = (2..end).rev().map(|cut| (Fit::new(sums, 0, cut).error + Fit::new(sums, cut, end).error, cut));
    let (least, cut) = errors.reduce(|best, other| if other.0 < best.0 - variance { other } else { best })?;
    // The noise is only estimated, so a slight excess is a corner only if a second line explains it.
    (error > 2.0 * allowed || error - least > STANDS_OUT * STANDS_OUT * variance).then_some(cut)
}

/// Replaces each `count` samples by their mean. A probe's noise is white again once they span its response.
pub(super) fn average(signal: &mut Signal, count: usize) {
    for column in [&mut signal.time_s, &mut signal.values] {
        let kept = column.len() / count;
        (0..kept).for_each(|at| column[at] = mean(&column[at * count..][..count]));
        column.truncate(kept);
    }
}

/// The corners of the flux, from samples `step_s` apart that carry this much noise.
pub(super) fn corners(values: &[f64], mut time_s: Vec<f64>, step_s: f64, noise: f64) -> Signal {
    let (start_s, mut flux, mut sums) = (time_s[0], Vec::new(), Vec::new());
    time_s.clear();
    let mut add = |place: f64, value: f64| {
        time_s.push(start_s + place * step_s);
        flux.push(value);
    };
    let (mut start, mut before) = (0, None::<Fit>);
    while start < values.len() {
        let found = first_line(&values[start..], noise, &mut sums);
        let line =
            Fit { first: start as f64, last: start as f64 + found.last, mean: found.mean + values[start], ..found };
        match before.map(|before| (before, before.crossing(&line))) {
            Some((_, Some(place))) => add(place, line.at(place)),
            Some((before, None)) => {
                let border = before.last + 0.5;
                let (from, gap) = (before.at(border), line.at(border) - before.at(border));
                if gap.abs() < STANDS_OUT * noise && line.last > line.first {
                    // A jump from one line to the other would be a steep slope. The longer line knows better.
                    add(border, from + gap * (line.last - border) / (line.last - before.first));
                } else {
                    add(before.last, before.at(before.last));
                    add(line.first, line.at(line.first));
                }
            }
            None => add(0.0, line.at(0.0)),
        }
        (start, before) = (line.last as usize + 1, Some(line));
    }
    before.inspect(|line| add(line.last, line.at(line.last)));
    Signal { time_s, values: flux }
}
