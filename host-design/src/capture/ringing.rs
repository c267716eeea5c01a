//! Ringing on a current that is too fast to be flux.
//!
//! At each edge, a winding's capacitance and a probe's pickup add a burst of tens of megahertz to the current. As flux it
//! would need many times the circuit's voltage, and would outweigh the real loss.

use super::signal::Signal;

/// Half a cycle at 5 MHz. No ferrite is answered for at that frequency.
const BRIEF_S: f64 = 100e-9;

/// Replaces each run of brief rises and falls by the line through its middle. The signal is straight between its corners.
pub(super) fn remove(Signal { time_s, values }: &mut Signal) {
    let (mut turns, mut direction) = (Vec::new(), 0.0);
    for (at, change) in values.array_windows().map(|[from, to]| to - from).enumerate().filter(|step| step.1 != 0.0) {
        turns.extend((change * direction < 0.0).then_some(at));
        direction = change;
    }
    let runs = turns.chunk_by(|&from, &to| time_s[to] - time_s[from] < BRIEF_S).filter(|run| run.len() > 2);
    let runs: Vec<&[usize]> = runs.collect();
    // A record that rings most of the time is a waveform of that frequency.
    let ringing_s: f64 = runs.iter().map(|run| time_s[run[run.len() - 1]] - time_s[run[0]]).sum();
    if runs.is_empty() || 2.0 * ringing_s > time_s[time_s.len() - 1] - time_s[0] {
        return;
    }

    let (mut corners, mut next) = (Vec::new(), 0);
    for run in runs {
        let ([first, second], [last_but_one, last]) = ([run[0], run[1]], [run[run.len() - 2], run[run.len() - 1]]);
        // The stroke into the first turn and the one out of the last are part of it too.
        let (from_s, to_s) = (2.0 * time_s[first] - time_s[second], 2.0 * time_s[last] - time_s[last_but_one]);
        let start = next + time_s[next..first.max(next)].partition_point(|&time| time <= from_s);
        corners.extend((next..start.max(1)).map(|at| (time_s[at], values[at])));
        // These weights cancel an oscillation even while it decays.
        let middle = |&[a, b, c]: &[usize; 3]| (time_s[b], 0.25 * (values[a] + 2.0 * values[b] + values[c]));
        corners.extend(run.array_windows().map(middle));
        next = time_s.partition_point(|&time| time < to_s).clamp(last + 1, time_s.len() - 1);
    }
    corners.extend((next..time_s.len()).map(|at| (time_s[at], values[at])));
    (*time_s, *values) = corners.into_iter().unzip();
}
