//! Finds where the switching stops for longer than a period.

use crate::capture::trace::{Trace, Window};

/// The flux is looked at in stretches of this share of a period, which evens out noise and still shows any stroke.
const STRETCH: f64 = 0.125;
/// Flux that moves at less than this share of the cycles' mean slope loses under a ten-thousandth as much.
const STILL: f64 = 0.02;
/// Noise and an edge that slips by a sample make still flux creep, by up to this share of that slope.
const MOST_CREEP: f64 = 0.3;

/// The pauses in order. `slack` is what the sampling hides of a cycle's swing, as a share.
pub(super) fn find(Trace { time_s, flux, is_noisy, .. }: &Trace, swing: f64, period_s: f64, slack: f64) -> Vec<Window> {
    let slew = 2.0 * swing / period_s;
    let still = slew * (STILL * if *is_noisy { 4.0 } else { 1.0 } + slack).min(MOST_CREEP);
    let creeps = |at: usize| (flux[at + 1] - flux[at]).abs() <= MOST_CREEP * slew * (time_s[at + 1] - time_s[at]);
    let (last, stretch_s) = (flux.len() - 1, STRETCH * period_s);
    let (mut pauses, mut since, mut start) = (Vec::<Window>::new(), None, 0);
    let mut close = |mut first: usize, mut end: usize| {
        let [first_s, end_s] = [time_s[first], time_s[end]];
        if end_s - first_s > period_s {
            // The stretches on both sides hold the rest of the pause.
            while first > 0 && first_s - time_s[first - 1] < stretch_s && creeps(first - 1) {
                first -= 1;
            }
            while end < last && time_s[end + 1] - end_s < stretch_s && creeps(end) {
                end += 1;
            }
            match pauses.last_mut() {
                Some(before) if before.end_s >= time_s[first] => before.end_s = time_s[end],
                _ => pauses.push(Window { start_s: time_s[first], end_s: time_s[end] }),
            }
        }
    };
    while start < last {
        let (mut end, mut reach) = (start + 1, (flux[start + 1] - flux[start]).abs());
        while end < last && time_s[end] - time_s[start] < stretch_s && time_s[end + 1] - time_s[end] < stretch_s {
            end += 1;
            reach = reach.max((flux[end] - flux[start]).abs());
        }
        if reach <= still * (time_s[end] - time_s[start]).max(stretch_s) {
            since = since.or(Some(start));
        } else if let Some(first) = since.take() {
            close(first, start);
        }
        start = end;
    }
    since.inspect(|&first| close(first, last));
    pauses
}
