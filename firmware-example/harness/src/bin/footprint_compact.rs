//! Runs the compact path on segments, followed by a line with the depth that the stack reached.

#![no_std]
#![no_main]

use cahr_core::controller::CompactEstimator;
use cahr_core::materials;

#[cahr_harness::entry]
fn main() -> ! {
    cahr_harness::report_stack(cahr_harness::inputs::core().is_ok_and(|core| {
        let estimator = &CompactEstimator::new(materials::compact::N87, core);
        cahr_harness::inputs::are_answered(|period, state| core::hint::black_box(estimator).segments(period, state))
    }))
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    semihosting::process::exit(2)
}
