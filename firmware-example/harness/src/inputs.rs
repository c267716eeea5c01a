//! A core and some periods to measure with.

use cahr_core::Error;
use cahr_core::controller::{Core, CoreState, Estimate, Segment};
use core::hint::black_box;

/// An E 25/13/7 with eight turns.
pub fn core() -> Result<Core, Error> {
    Core::new(8.0, 52.5e-6, 3.02e-6)
}

/// A full bridge at 200 kHz.
pub const BRIDGE: [Segment; 4] =
    [Segment::new(1.8e-6, 48.0), Segment::new(0.7e-6, 0.0), Segment::new(1.8e-6, -48.0), Segment::new(0.7e-6, 0.0)];

/// The same in the middle of a step of the duty.
pub const TRANSIENT: [Segment; 4] = [Segment::new(1e-6, 48.0), Segment::new(1.5e-6, 0.0), BRIDGE[2], BRIDGE[3]];

/// A flyback whose idle time holds one minor loop, which takes the most stack.
pub const RINGING: [Segment; 4] =
    [Segment::new(2e-6, 36.0), Segment::new(3e-6, -24.0), Segment::new(1e-6, 8.0), Segment::new(1e-6, -8.0)];

/// Whether each period is answered. The optimiser sees no input and must keep each result, so it leaves nothing out.
///
/// It prints the depth of the stack before each, and so last for the periods without a minor loop.
pub fn are_answered(mut estimate: impl FnMut(&[Segment], CoreState) -> Result<Estimate, Error>) -> bool {
    let state = &CoreState::at(60.0).with_bias(20.0);
    black_box(&[BRIDGE, TRANSIENT, RINGING][..]).iter().all(|period| {
        crate::print_stack();
        let result = estimate(black_box(period), *black_box(state));
        black_box(&result).is_ok()
    })
}
