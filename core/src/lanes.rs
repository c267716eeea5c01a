//! The vector type that the kernel is generic over, and the one place that picks it.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod wide;

use core::ops::{Add, Div, Mul, Sub};

/// Whether this target has vectors, and memory to spend on them.
pub(crate) const WIDE: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Marks an access that is in bounds by design. A release build passes over a miss, since it must not panic.
#[inline(always)]
pub(crate) fn expected<T>(found: Option<T>) -> Option<T> {
    debug_assert!(found.is_some(), "an index is out of bounds");
    found
}

/// Hides a value, such as the length of a slice, from the optimiser of a small target. A loop that depends on it is
/// then not unrolled into flash.
#[inline(always)]
pub(crate) fn rolled<T>(value: T) -> T {
    if WIDE { value } else { core::hint::black_box(value) }
}

/// Makes a target with vectors store an array whole. The optimiser then computes it in whole vectors, where it would
/// otherwise split it up to suit the scalar code that reads it.
#[inline(always)]
pub(crate) fn keep_whole<const N: usize>(values: &mut [f32; N]) {
    if WIDE {
        core::hint::black_box(values);
    }
}

/// [`Lanes::limit`] for code that runs once in a prediction, where a call is smaller than a copy.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub(crate) fn limited(value: f32, bound: f32) -> f32 {
    value.limit(bound)
}

/// `for $index in 0..$count`, written out if that is at most four times on a small target. Firmware is often optimised
/// for size, which unrolls nothing, and sums that a loop indexes cannot stay in registers.
macro_rules! unrolled {
    ($index:ident in $count:expr, $body:expr) => {
        if $crate::lanes::WIDE || $count > 4 {
            #[allow(clippy::needless_range_loop)]
            for $index in 0..$count {
                $body
            }
        } else {
            unrolled!($index in $count, $body, 0 1 2 3);
        }
    };
    ($index:ident in $count:expr, $body:expr, $($value:literal)*) => {$(
        let $index: usize = $value;
        if $index < $count {
            $body
        }
    )*};
}
pub(crate) use unrolled;

/// The instructions that a prediction runs on. Every choice gives the same bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// The widest that this processor has.
    #[default]
    Widest,
    /// One value at a time.
    Scalar,
    /// Four lanes on AArch64.
    Neon,
    /// Eight lanes on x86-64.
    Avx2,
    /// Sixteen lanes on x86-64.
    Avx512,
}

impl Backend {
    /// The back ends that this processor can run, narrowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        struct Width;
        impl Kernel for Width {
            type Output = usize;
            fn run<L: Lanes, const BLOCK: usize>(self, _: L) -> usize {
                L::WIDTH
            }
        }
        let widths = [(Self::Scalar, 1), (Self::Neon, 4), (Self::Avx2, 8), (Self::Avx512, 16)];
        widths.into_iter().filter(|&(backend, width)| backend.run(Width) == width).map(|(backend, _)| backend)
    }

    /// Runs `kernel` on this back end, or on the scalar one if the processor lacks it.
    #[inline(always)]
    pub(crate) fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        {
            // Without `std`, pulp asks the processor alone. These also ask whether the system saves the registers.
            cpufeatures::new!(avx512, "avx512f");
            cpufeatures::new!(avx2, "avx2");
            if let (Self::Widest | Self::Avx512, true, Some(simd)) = (self, avx512::get(), pulp::x86::V4::try_new()) {
                // A weight that multiplies one register is broadcast for free, within the instruction.
                return wide::run::<_, _, 1>(simd, kernel);
            }
            if let (Self::Widest | Self::Avx2, true, Some(simd)) = (self, avx2::get(), pulp::x86::V3::try_new()) {
                return wide::run::<_, _, 2>(simd, kernel);
            }
        }
        #[cfg(target_arch = "aarch64")]
        if let (Self::Widest | Self::Neon, Some(simd)) = (self, pulp::aarch64::Neon::try_new()) {
            return wide::run::<_, _, 4>(simd, kernel);
        }
        run_scalar(kernel)
    }
}

/// Out of line, so that its stack frame is not part of every caller's.
#[inline(never)]
fn run_scalar<K: Kernel>(kernel: K) -> K::Output {
    kernel.run::<f32, 4>(0.0)
}

/// Code that is written once for every vector width.
///
/// All that `run` calls must be `#[inline(always)]`: only inlined code is compiled with the back end's instructions.
pub(crate) trait Kernel {
    type Output;

    /// `BLOCK` is how many vectors share each weight of a convolution.
    fn run<L: Lanes, const BLOCK: usize>(self, zero: L) -> Self::Output;
}

/// A vector of `f32` with correctly rounded, unfused arithmetic.
///
/// A value is also the proof that its instructions exist, which is why `splat` and `load` take one.
pub(crate) trait Lanes:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    const WIDTH: usize;

    fn splat(self, value: f32) -> Self;
    /// Reads `row[at..at + WIDTH]`. Callers stay in bounds; a load outside them gives `self` rather than a panic.
    fn load(self, row: &[f32], at: usize) -> Self;
    fn store(self, row: &mut [f32], at: usize);
    fn abs(self) -> Self;
    fn square_root(self) -> Self;
    fn lesser(self, other: Self) -> Self;
    fn greater(self, other: Self) -> Self;
    /// The sum of the lanes, with each half added to the other in turn.
    fn sum(self) -> f32;

    /// Swaps every second run of `RUN` lanes with the run before it in `other`. Only a single register does so, and only if
    /// it has more lanes than that.
    #[inline(always)]
    fn swap_runs<const RUN: usize>(self, other: Self) -> [Self; 2] {
        [self, other]
    }

    #[inline(always)]
    fn limit(self, bound: f32) -> Self {
        self.lesser(self.splat(bound)).greater(self.splat(-bound))
    }
}

impl Lanes for f32 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        value
    }
    #[inline(always)]
    fn load(self, row: &[f32], at: usize) -> Self {
        expected(row.get(at)).copied().unwrap_or(self)
    }
    #[inline(always)]
    fn store(self, row: &mut [f32], at: usize) {
        if let Some(slot) = expected(row.get_mut(at)) {
            *slot = self;
        }
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }
    #[cfg(not(all(target_arch = "arm", target_abi = "eabihf")))]
    #[inline(always)]
    fn square_root(self) -> Self {
        libm::sqrtf(self)
    }
    // `core` has no square root, and libm's takes 75 instructions here. Both are correctly rounded.
    #[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
    #[allow(unsafe_code)]
    #[inline(always)]
    fn square_root(self) -> Self {
        let mut bits = self.to_bits();
        // SAFETY: the hard-float ABI implies an FPU, and the instructions change only the registers that are declared.
        unsafe {
            core::arch::asm!(
                "vmov s15, {0}", "vsqrt.f32 s15, s15", "vmov {0}, s15",
                inout(reg) bits, out("s15") _, options(pure, nomem, nostack),
            );
        }
        Self::from_bits(bits)
    }
    #[inline(always)]
    fn sum(self) -> f32 {
        self
    }
    // `f32::min` and `f32::max` are library calls on a Cortex-M4.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        if self < other { self } else { other }
    }
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        if self > other { self } else { other }
    }
    #[inline(always)]
    fn limit(self, bound: f32) -> Self {
        if WIDE {
            // Without a branch, a loop over an array of these is vectorised.
            return self.lesser(bound).greater(-bound);
        } else if self.abs() > bound {
            // A branch that is seldom taken costs less than computing both sides.
            core::hint::cold_path();
            return bound.copysign(self);
        }
        self
    }
}

/// `N` registers side by side. Each operation is issued for all of them before the next, which keeps the pipelines full.
#[derive(Clone, Copy)]
pub(crate) struct Block<L, const N: usize>(pub [L; N]);

/// A method of [`Block`] that is the method of that name on each register.
macro_rules! each {
    ($method:ident($($other:ident)?)) => {
        #[inline(always)]
        fn $method(mut self $(, $other: Self)?) -> Self {
            unrolled!(index in N, self.0[index] = self.0[index].$method($($other.0[index])?));
            self
        }
    };
}

macro_rules! block_operators {
    ($($name:ident $method:ident),*) => {$(
        impl<L: Lanes, const N: usize> $name for Block<L, N> {
            type Output = Self;
            each!($method(other));
        }
        impl<L: Lanes, const N: usize> $name<f32> for Block<L, N> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.splat(other))
            }
        }
    )*};
}
block_operators!(Add add, Sub sub, Mul mul, Div div);

impl<L: Lanes, const N: usize> Lanes for Block<L, N> {
    const WIDTH: usize = N * L::WIDTH;

    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        Self([self.0[0].splat(value); N])
    }
    #[inline(always)]
    fn load(mut self, row: &[f32], at: usize) -> Self {
        unrolled!(index in N, self.0[index] = self.0[index].load(row, at + index * L::WIDTH));
        self
    }
    #[inline(always)]
    fn store(self, row: &mut [f32], at: usize) {
        unrolled!(index in N, self.0[index].store(row, at + index * L::WIDTH));
    }
    each!(abs());
    each!(square_root());
    each!(lesser(other));
    each!(greater(other));
    #[inline(always)]
    fn sum(mut self) -> f32 {
        unrolled!(half in N.ilog2() as usize, unrolled!(index in N >> (half + 1), {
            self.0[index] = self.0[index] + self.0[index + (N >> (half + 1))];
        }));
        self.0[0].sum()
    }
    #[inline(always)]
    fn limit(mut self, bound: f32) -> Self {
        unrolled!(index in N, self.0[index] = self.0[index].limit(bound));
        self
    }
}
