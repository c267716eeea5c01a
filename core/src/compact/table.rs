//! The compact model's numbers, as they lie in a model file. `docs/model-format.md` describes each.

use crate::interval::Interval;
use crate::lanes::rolled;
use crate::perceptron::{Dense, Number, Perceptron, read};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// Tables over temperature have this many points, from [`COLDEST_C`] in steps of [`STEP_K`].
pub const TEMPERATURES: usize = 10;
/// See [`TEMPERATURES`].
pub const COLDEST_C: f32 = -40.0;
/// See [`TEMPERATURES`].
pub const STEP_K: f32 = 20.0;

/// The trend's points along the peak.
pub const TREND_SIZES: usize = 6;

/// How many measured shapes are kept, to tell how far another lies from them.
pub const KNOWN_SHAPES: usize = 16;

/// How many terms a calibration has.
pub const CALIBRATION_TERMS: usize = 12;

/// The entries of a triangular matrix with a side of `side`.
pub const fn triangle(side: usize) -> usize {
    side * (side + 1) / 2
}

macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        $item
    )*};
}

stored! {
    /// A stored [`Interval`].
    pub struct Span(pub [Number; 2]);

    /// What was measured along one quantity.
    pub struct Coverage {
        /// From the least value to the greatest, with a small margin.
        pub span: Span,
        /// The widest stretches in it without a row. Unused ones have no width.
        pub gaps: [Span; 3],
        /// The half-width in ln P for each unit just beyond the span. It scales that in a gap too.
        pub rate: Number,
    }

    /// What is answered.
    pub struct Limits {
        /// The frequencies that need no extrapolation.
        pub frequency_hz: Span,
        /// The same for the temperature.
        pub temperature_c: Span,
        /// Nothing is answered from here up.
        pub curie_c: Number,
        /// The relative initial permeability against temperature.
        pub permeability: [Number; TEMPERATURES],
        /// The saturation flux density against temperature.
        pub saturation_t: [Number; TEMPERATURES],
    }

    /// The sum of positive terms.
    pub struct Sum {
        /// ln of each of the eight terms, from [`Sum::inputs`].
        pub terms: Dense<10, 8>,
        /// The pace above which the loss no longer grows with the cube of the slope.
        pub resonance: Number,
    }

    /// The loss without DC bias.
    pub struct Law {
        /// Where there were data, along each of a site's three coordinates.
        pub fitted: [Span; 3],
        /// The sum of positive terms.
        pub sum: Sum,
        /// The bounded correction to the sum.
        pub correction: Perceptron<9, 24, 16>,
        /// ln of a factor on the terms of each [kind](super::law::kind), against peak and temperature. Only its differences
        /// from the nearest fitted site are used.
        pub trend: [[[Number; 2]; TEMPERATURES]; TREND_SIZES],
        /// The most by which the network may move ln P away from the compact model's.
        pub leeway: Number,
    }

    /// The effect of a DC bias.
    pub struct BiasLaw {
        /// Where the perceptron was fitted, along each of a site's three coordinates.
        pub fitted: [Span; 3],
        /// ln of the factor on the loss, over the bias's strength.
        pub factor: Perceptron<8, 16, 16>,
        /// The largest measured DC field. Zero if none was measured.
        pub largest_a_per_m: Number,
        /// The measured pace, warmth, ln of the sharpness, and dwell.
        pub measured: [Span; 4],
        /// What a measured bias adds to the fit band, in ln P.
        pub width: Number,
    }

    /// What sets the bands.
    pub struct Doubt {
        /// ln of the fit band's half-width where data are dense, from the correction's inputs and their magnitudes.
        pub scatter: Dense<18, 1>,
        /// What was measured along a site's three coordinates.
        pub coverage: [Coverage; 3],
        /// The same for ln of the slew, as the sum of pace, size and ln of the sharpness.
        pub slew: Span,
        /// The coordinates of the known shapes.
        pub shapes: [[Number; KNOWN_SHAPES]; 5],
        /// The inverse of the Cholesky factor of their likenesses to each other. Its biases are zero.
        pub whitening: Dense<KNOWN_SHAPES, KNOWN_SHAPES>,
        /// The unfamiliarity that the measured rows themselves reach.
        pub familiar: Number,
        /// The square of the half-width for a shape that is like none of the known ones.
        pub strange_variance: Number,
        /// How far other cores lie below and above the measured one, in ln P at 95 %.
        pub spread: [Number; 2],
        /// One if the rows came from a datasheet, and otherwise zero.
        pub from_datasheet: Number,
    }

    /// What moves the model to another core. It is all zeros if there was no calibration.
    pub struct Calibration {
        /// What the points scatter by, in ln P at 95 %.
        pub scatter: Number,
        /// Each term's part in ln P.
        pub coefficients: [Number; CALIBRATION_TERMS],
        /// A lower triangular matrix, row by row, which takes the terms to a vector as long as their doubt.
        pub doubt: [Number; triangle(CALIBRATION_TERMS)],
    }

    /// All of the compact model.
    pub struct Table {
        /// What is answered.
        pub limits: Limits,
        /// The loss without DC bias.
        pub law: Law,
        /// The effect of a DC bias.
        pub bias: BiasLaw,
        /// What sets the bands.
        pub doubt: Doubt,
        /// What moves the model to another core.
        pub calibration: Calibration,
    }
}

impl Span {
    /// Its ends.
    #[inline(always)]
    pub fn get(&self) -> Interval {
        let [min, max] = read(&self.0);
        Interval::new(min, max)
    }

    /// How far `value` lies outside.
    #[cfg_attr(target_pointer_width = "64", inline(always))]
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn excess(&self, value: f32) -> f32 {
        (value - self.get().nearest(value)).abs()
    }
}

impl From<Interval> for Span {
    fn from(Interval { min, max }: Interval) -> Self {
        Self([min.into(), max.into()])
    }
}

/// Where `position` lies among `points` evenly spaced ones: the step that holds it, or the nearest, and how far along.
#[inline(always)]
pub(super) fn locate(position: f32, points: usize) -> (usize, f32) {
    let index = (position as usize).min(points - 2);
    (index, position - index as f32)
}

/// A table's value at a temperature, along straight lines that go on past its ends.
#[cfg_attr(target_pointer_width = "64", inline(always))]
#[cfg_attr(not(target_pointer_width = "64"), inline(never))]
pub fn at_temperature(table: &[Number; TEMPERATURES], temperature_c: f32) -> f32 {
    let (index, share) = locate((temperature_c - COLDEST_C) * (1.0 / STEP_K), TEMPERATURES);
    let (cooler, warmer) = (table[index].get(), table[index + 1].get());
    cooler + (warmer - cooler) * share
}

impl Table {
    /// Whether every number is finite and of a size that cannot overflow a sum of products, and the limits make sense.
    pub fn is_sound(&self) -> bool {
        const LARGEST: f32 = 1e9;
        let Limits { frequency_hz, temperature_c, permeability, saturation_t, .. } = &self.limits;
        rolled(self.as_bytes()).as_chunks().0.iter().all(|&bytes| f32::from_le_bytes(bytes).abs() <= LARGEST)
            && rolled(&[&permeability[..], saturation_t, &frequency_hz.0][..])
                .iter()
                .all(|values| values.iter().all(|value| value.get() > 0.0))
            && frequency_hz.get().width() >= 0.0
            && temperature_c.get().width() >= 0.0
    }
}
