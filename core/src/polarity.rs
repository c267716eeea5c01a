//! Which way up the network sees a waveform. The direction of a winding must not change the loss.

use crate::lanes::{Block, Kernel, Lanes};
use crate::rows::{COLUMNS, PADDING, PaddedRow, ahead, columns, every, reduce, wrap};
use crate::signal::Summary;
use crate::workspace::Workspace;

/// The weight of the signal's mean in the lean. It settles a single pause between equal ramps, and is no round number
/// so that no round duty is a tie.
pub const LEVEL_WEIGHT: f32 = 0.37;

/// A lean down to minus this counts as none. A sine's is only rounding, which must not decide which way up H is drawn.
pub const LEAN_TOLERANCE: f32 = 0.0007;

impl Workspace {
    /// How the loaded signal leans: its steepest rise less its steepest fall, over their sum, plus [`LEVEL_WEIGHT`]
    /// times its mean.
    ///
    /// The network sees the signal leaning forward. Sines, triangles and trapezoids have none only when
    /// they are their own negative half a period later, so the loss is continuous there. Other shapes can pass through
    /// zero too; training holds the two polarities' losses together on those.
    pub(crate) fn lean(&self, summary: &Summary) -> f32 {
        let (rise, fall) = self.steepest(summary);
        (rise - fall) / (rise + fall) + LEVEL_WEIGHT * summary.level
    }

    /// The loaded signal's largest rise and fall over eight samples.
    pub(crate) fn steepest(&self, summary: &Summary) -> (f32, f32) {
        self.backend.run(Steepest(&self.signal, summary.path.signal_step()))
    }

    /// Turns the loaded signal upside down. [`Workspace::load`] does this where it is due; it is public for training.
    pub fn invert(&mut self, summary: &mut Summary) {
        summary.polarity = -summary.polarity;
        self.backend.run(Invert(&mut self.signal, summary.path.signal_step()));
    }
}

/// The largest rise and fall over eight samples, in one row in so many.
struct Steepest<'a>(&'a [PaddedRow; 32], usize);

impl Kernel for Steepest<'_> {
    type Output = (f32, f32);

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) -> (f32, f32) {
        let (zero, width) = (Block([zero; 2]), 2 * L::WIDTH);
        let (mut high, mut low) = (zero, zero);
        for row in every(self.1) {
            for column in columns(width) {
                let change = ahead(zero, self.0, row + 8, column) - ahead(zero, self.0, row, column);
                (high, low) = (change.greater(high), change.lesser(low));
            }
        }
        let [mut highs, mut lows] = [[0.0; COLUMNS]; 2];
        high.store(&mut highs, 0);
        low.store(&mut lows, 0);
        (reduce(highs, width, f32::greater), -reduce(lows, width, f32::lesser))
    }
}

/// Negates one row in so many.
struct Invert<'a>(&'a mut [PaddedRow; 32], usize);

impl Kernel for Invert<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) {
        for row in every(self.1) {
            let row = &mut self.0[row];
            for column in columns(L::WIDTH) {
                (zero.load(row, column) * -1.0).store(row, column);
            }
            wrap::<PADDING>(row);
        }
    }
}
