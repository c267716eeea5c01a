//! What differs between the emulated boards: the entry point and the instruction counter.

#![no_std]

use core::arch::asm;
use core::hint::black_box;

#[cfg(target_arch = "arm")]
pub use cortex_m_rt::entry;
#[cfg(target_arch = "riscv32")]
pub use riscv_rt::entry;

/// How many instructions `work` takes, to within about 50. QEMU must run with `-icount`, so that its timers count them.
pub fn instructions<T>(work: impl FnOnce() -> T) -> u64 {
    const LAPS: u32 = 2_000_000;
    let work_ticks = ticks(|| drop(black_box(work())));
    u64::from(work_ticks) * u64::from(2 * LAPS) / u64::from(ticks(|| spin(LAPS)))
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
