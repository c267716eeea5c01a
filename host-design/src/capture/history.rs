//! A record's loss against time.

use super::content::Content;

/// The most slices. Each is at least a period long, since a loop's loss is known only as a whole.
pub(super) const MAX_SLICES: usize = 256;

/// The mean loss in a stretch of the record.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Slice {
    /// Where it starts, in the record's own time.
    pub start_s: f64,
    /// Where it ends.
    pub end_s: f64,
    /// The loss per volume.
    pub loss_w_per_m3: f32,
}

/// The loss against time, in slices of equal length. Their mean is the record's loss.
#[derive(Debug, Clone, PartialEq)]
pub struct History {
    /// In order of time.
    pub slices: Vec<Slice>,
    /// The core's effective volume, if it is known.
    pub volume_m3: Option<f64>,
}

impl History {
    /// Spreads each part's energy evenly over each of its visits.
    pub(super) fn new(content: &Content, energies_j_per_m3: &[f64]) -> Self {
        let (window, count) = (content.window, content.slices);
        let place = |time_s: f64| (time_s - window.start_s) / window.duration_s() * count as f64;
        let mut sums = vec![0.0; count];
        for visit in &content.visits {
            let (start, end) = (place(visit.window.start_s), place(visit.window.end_s));
            let [first, last] = [start, end].map(|place| (place as usize).min(count - 1));
            for (sum, at) in sums[first..=last].iter_mut().zip(first..) {
                let overlap = (end.min(at as f64 + 1.0) - start.max(at as f64)).max(0.0);
                let share = if first == last { 1.0 } else { overlap / (end - start) };
                *sum += share * visit.count * energies_j_per_m3[visit.part];
            }
        }
        let slice = |(at, energy): (usize, f64)| {
            let [start_s, end_s] = [at, at + 1].map(|at| window.at(at as f64 / count as f64));
            Slice { start_s, end_s, loss_w_per_m3: (energy * count as f64 / window.duration_s()) as f32 }
        };
        Self { slices: sums.into_iter().enumerate().map(slice).collect(), volume_m3: None }
    }

    /// The name and the values of each column. Watts need the volume.
    pub fn columns(&self) -> Vec<(&'static str, Vec<f64>)> {
        let column = |of: &dyn Fn(&Slice) -> f64| self.slices.iter().map(of).collect();
        let mut columns = vec![
            ("start_s", column(&|slice| slice.start_s)),
            ("end_s", column(&|slice| slice.end_s)),
            ("loss_w_per_m3", column(&|slice| slice.loss_w_per_m3.into())),
        ];
        columns.extend(self.volume_m3.map(|m3| ("loss_w", column(&|slice| f64::from(slice.loss_w_per_m3) * m3))));
        columns
    }

    /// The table as CSV with a header.
    pub fn to_csv(&self) -> String {
        let (names, columns): (Vec<_>, Vec<_>) = self.columns().into_iter().unzip();
        let row = |at: usize| {
            let (times, losses) = columns.split_at(2);
            let cells = times.iter().map(|column| format!("{:.9e}", column[at]));
            cells.chain(losses.iter().map(|column| (column[at] as f32).to_string())).collect::<Vec<_>>().join(",")
        };
        std::iter::once(names.join(",")).chain((0..self.slices.len()).map(row)).map(|line| line + "\n").collect()
    }
}
