//! [`Lanes`] for the vectors of x86-64 and AArch64, through pulp.

use super::{Add, Div, Kernel, Lanes, Mul, Sub, expected};
use pulp::{Simd, WithSimd, bytemuck};

#[inline(always)]
pub(super) fn run<S: Simd, K: Kernel, const BLOCK: usize>(simd: S, kernel: K) -> K::Output {
    struct Call<K, const BLOCK: usize>(K);
    impl<K: Kernel, const BLOCK: usize> WithSimd for Call<K, BLOCK> {
        type Output = K::Output;
        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) -> K::Output {
            self.0.run::<_, BLOCK>(Vector(simd, simd.splat_f32s(0.0)))
        }
    }
    simd.vectorize(Call::<K, BLOCK>(kernel))
}

#[derive(Clone, Copy)]
struct Vector<S: Simd>(S, S::f32s);

macro_rules! operators {
    ($($name:ident $method:ident $simd:ident),*) => {$(
        impl<S: Simd> $name for Vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$simd(self.1, other.1))
            }
        }
        impl<S: Simd> $name<f32> for Vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(self.splat(other))
            }
        }
    )*};
}
operators!(Add add add_f32s, Sub sub sub_f32s, Mul mul mul_f32s, Div div div_f32s);

impl<S: Simd> Vector<S> {
    /// Each run of so many lanes changes places with its neighbour. This becomes one shuffle, where pulp's rotations
    /// take several.
    #[inline(always)]
    fn exchanged(self, run: usize) -> Self {
        let [mut before, mut after] = [[0.0; 16]; 2];
        self.store(&mut before, 0);
        for (lane, value) in after.iter_mut().enumerate() {
            *value = before[(lane ^ run) % 16];
        }
        self.load(&after, 0)
    }
}

/// One in every second run of lanes, and zero in the others.
const fn odd_runs(run: usize) -> [f32; 16] {
    let (mut marks, mut lane) = ([0.0; 16], 0);
    while lane < marks.len() {
        marks[lane] = (lane / run % 2) as f32;
        lane += 1;
    }
    marks
}

impl<S: Simd> Lanes for Vector<S> {
    const WIDTH: usize = S::F32_LANES;

    #[inline(always)]
    fn splat(self, value: f32) -> Self {
        Self(self.0, self.0.splat_f32s(value))
    }
    #[inline(always)]
    fn load(self, row: &[f32], at: usize) -> Self {
        match expected(row.get(at..at + Self::WIDTH)) {
            Some(values) => Self(self.0, bytemuck::pod_read_unaligned(bytemuck::cast_slice(values))),
            None => self,
        }
    }
    #[inline(always)]
    fn store(self, row: &mut [f32], at: usize) {
        if let Some(values) = expected(row.get_mut(at..at + Self::WIDTH)) {
            values.copy_from_slice(bytemuck::cast_slice(core::slice::from_ref(&self.1)));
        }
    }
    #[inline(always)]
    fn abs(self) -> Self {
        // pulp's own `abs_f32s` calls a function that is not always inlined, which is then very slow.
        Self(self.0, self.0.and_f32s(self.1, self.0.splat_f32s(f32::from_bits(u32::MAX >> 1))))
    }
    #[inline(always)]
    fn square_root(self) -> Self {
        Self(self.0, self.0.sqrt_f32s(self.1))
    }
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self(self.0, self.0.min_f32s(self.1, other.1))
    }
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self(self.0, self.0.max_f32s(self.1, other.1))
    }
    #[inline(always)]
    fn sum(self) -> f32 {
        match *bytemuck::cast_slice::<_, f32>(core::slice::from_ref(&self.1)) {
            [a, b, c, d] => (a + c) + (b + d),
            // On x86-64 this adds in the same order, as the parity tests show.
            _ => self.0.reduce_sum_f32s(self.1),
        }
    }
    #[inline(always)]
    fn swap_runs<const RUN: usize>(self, other: Self) -> [Self; 2] {
        let (simd, runs) = (self.0, self.load(&const { odd_runs(RUN) }, 0));
        let is_second = simd.greater_than_f32s(runs.1, simd.splat_f32s(0.0));
        [
            Self(simd, simd.select_f32s(is_second, other.exchanged(RUN).1, self.1)),
            Self(simd, simd.select_f32s(is_second, other.1, self.exchanged(RUN).1)),
        ]
    }
}
