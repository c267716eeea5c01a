//! What differs between the emulated boards: the entry point, the instruction counter and the stack.

#![no_std]

#[path = "../../src/console.rs"]
pub mod console;
pub mod inputs;
pub mod workloads;

#[allow(dead_code, reason = "the examples in docs/firmware.md need only compile")]
mod guide {
    include!(concat!(env!("OUT_DIR"), "/guide.rs"));
}

use core::arch::asm;
use core::hint::black_box;
use semihosting::process::exit;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

/// The vectors of a chip's own interrupts, of which none is enabled: as many as an STM32G4 has, or all that ARMv6-M allows.
#[cfg(target_arch = "arm")]
// SAFETY: the run-time's linker script expects this name in this section, and nothing else defines it.
#[unsafe(no_mangle)]
#[unsafe(link_section = ".vector_table.interrupts")]
static __INTERRUPTS: [usize; if cfg!(target_has_atomic = "32") { 102 } else { 32 }] = [0; _];

/// How many instructions `work` takes, to within about 50. QEMU must run with `-icount`, so that its timers count them.
pub fn instructions<T>(work: impl FnOnce() -> T) -> u64 {
    const LAPS: u32 = 2_000_000;
    let work_ticks = ticks(|| drop(black_box(work())));
    u64::from(work_ticks) * u64::from(2 * LAPS) / u64::from(ticks(|| spin(LAPS)))
}

/// Prints the depth that the stack has reached, and exits.
pub fn report_stack(is_success: bool) -> ! {
    print_stack();
    exit(if is_success { 0 } else { 1 })
}

/// Prints the depth that the stack has reached.
#[inline(never)]
pub fn print_stack() {
    /// What `emulate.py` fills the top of RAM with before the program starts, and how much of it.
    const PAINT: u32 = 0xcccc_cccc;
    const PAINTED_WORDS: usize = 16 * 1024;
    unsafe extern "C" {
        static _stack_start: u32;
    }
    let top = (&raw const _stack_start).addr();
    // SAFETY: the words below the top of the stack are RAM, and were all painted.
    let is_used = |words: &usize| unsafe { ((top - 4 * words) as *const u32).read_volatile() } != PAINT;
    console::print(&[("stack ", 4 * (1..=PAINTED_WORDS).rfind(is_used).unwrap_or(PAINTED_WORDS) as i32)], "");
}

/// Executes two instructions a lap.
fn spin(laps: u32) {
    // SAFETY: the loop changes only the register that it declares.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("2: subs {0}, #1", "bne 2b", inout(reg) laps => _);
        #[cfg(target_arch = "riscv32")]
        asm!("2: addi {0}, {0}, -1", "bnez {0}, 2b", inout(reg) laps => _);
    }
}

#[cfg(target_arch = "arm")]
fn ticks(work: impl FnOnce()) -> u32 {
    const MASK: u32 = 0xff_ffff;
    let [control, reload, current] = [0xe000_e010_usize, 0xe000_e014, 0xe000_e018].map(|address| address as *mut u32);
    // SAFETY: these are SysTick's registers, which nothing else uses. It counts down on the processor's clock.
    unsafe {
        reload.write_volatile(MASK);
        control.write_volatile(0b101);
        let start = current.read_volatile();
        work();
        start.wrapping_sub(current.read_volatile()) & MASK
    }
}

#[cfg(target_arch = "riscv32")]
fn ticks(work: impl FnOnce()) -> u32 {
    let retired = || {
        let count: u32;
        // SAFETY: it only reads a counter.
        unsafe { asm!("csrr {0}, minstret", out(reg) count) };
        count
    };
    let start = retired();
    work();
    retired().wrapping_sub(start)
}
