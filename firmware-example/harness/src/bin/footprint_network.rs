//! Loads a model and runs the network on segments, followed by a line with the depth that the stack reached.

#![no_std]
#![no_main]

use cahr_core::controller::Estimator;
use cahr_core::{Workspace, materials};
use cahr_harness::inputs;
use core::hint::black_box;

static mut WORKSPACE: Workspace = Workspace::new();

fn run(workspace: &mut Workspace) -> bool {
    let (Ok(model), Ok(core)) = (materials::N87.load(), inputs::core()) else { return false };
    let estimator = &Estimator::new(model, core);
    inputs::are_answered(|period, state| black_box(estimator).segments(workspace, period, state))
}

#[cahr_harness::entry]
fn main() -> ! {
    let workspace = &raw mut WORKSPACE;
    // SAFETY: `main` runs once, and nothing else names the static.
    cahr_harness::report_stack(run(unsafe { &mut *workspace }))
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    semihosting::process::exit(2)
}
