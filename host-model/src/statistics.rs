//! Summaries of a list of numbers.

/// The value below which `share` of the ascending `sorted` lie, interpolated linearly as numpy does. NaN if empty.
pub fn quantile_of_sorted(sorted: &[f64], share: f64) -> f64 {
    let position = share * sorted.len().saturating_sub(1) as f64;
    match sorted[position as usize..] {
        [] => f64::NAN,
        [below, above, ..] if position.fract() > 0.0 && above > below => below + (above - below) * position.fract(),
        [below, ..] => below,
    }
}

/// [`quantile_of_sorted`] for values in any order.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut sorted: Vec<f64> = values.into_iter().collect();
    sorted.sort_unstable_by(f64::total_cmp);
    quantile_of_sorted(&sorted, share)
}

/// The arithmetic mean. NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}
