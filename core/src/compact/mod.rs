//! The compact model: the loss alone, from a few numbers of each loop. `docs/compact.md` describes it.

pub mod bias;
pub mod calibration;
pub mod doubt;
pub mod law;
pub mod score;
pub mod site;
pub mod table;
pub mod words;

use crate::error::{Error, Quantity, Violation};
use crate::evidence::{Reason, Reasons};
use crate::frame::FormatError;
use crate::interval::Interval;
use crate::lanes::{Backend, Lanes};
use crate::loops::Loop;
use crate::magnetisation::Magnetisation;
use crate::math::exp;
use crate::perceptron::read;
use crate::period::{Lines, Period};
use crate::point::{OperatingPoint, Options};
use crate::prediction::Prediction;
use crate::range::{ABSOLUTE_ZERO_C, ValidRange};
use crate::signal::NOISE_LIMIT;
use crate::waveform::Waveform;
use score::{Score, ScoreLoop, Scored, Surroundings};
use site::{ORIGIN, WARMTH_K};
use table::{Table, at_temperature};

/// With less travel than the first in minor loops, a period is scored whole, and with more than the second it is split.
/// In between the two are blended. Measured waveforms stay below half the first.
pub const SPLIT_TRAVEL: Interval = Interval::new(0.01, 0.03);

/// A mean up to the first share of the peak is an error of measurement, and from the second it counts in full as a bias.
pub const OFFSET_SHARES: Interval = Interval::new(0.05, 0.1);

/// What scoring a small minor loop as a period of its own adds to its half-width in ln P.
pub const MINOR_LOOP_WIDTH: f32 = 0.3;

/// Slopes are answered up to those of a symmetric triangle at this many times the highest valid frequency.
pub const STEEPEST: f32 = 16.0;

/// Straight lines past the ends of the tables of permeability and saturation stop at these.
pub const LEAST: Magnetisation = Magnetisation { permeability: 10.0, saturation_t: 0.01 };

/// The compact model of a material. It is a reference to numbers that stay where they are, so it is free to copy.
#[derive(Clone, Copy)]
pub struct Compact<'a> {
    table: &'a Table,
    backend: Backend,
}

impl core::fmt::Debug for Compact<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Compact").finish_non_exhaustive()
    }
}

/// How far `value` has come through `span`, from zero to one.
fn progress(span: Interval, value: f32) -> f32 {
    (span.nearest(value) - span.min) / span.width()
}

impl<'a> Compact<'a> {
    /// The model of a table that [is sound](Table::is_sound).
    #[doc(hidden)]
    pub const fn new(table: &'a Table) -> Self {
        Self { table, backend: Backend::Widest }
    }

    /// Checks the array that `cahr export --compact` writes. Its numbers stay where they are.
    pub fn from_words(words: &'a [u32]) -> Result<Self, FormatError> {
        words::decode(words).map(Self::new)
    }

    pub(crate) const fn on(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Its numbers.
    #[doc(hidden)]
    pub const fn table(self) -> &'a Table {
        self.table
    }

    /// What is answered without extrapolating. Saturation limits the peak further when hot.
    pub fn range(self) -> ValidRange {
        let limits = &self.table.limits;
        let (frequency_hz, peak_t) = (limits.frequency_hz.get(), limits.saturation_t[0].get());
        ValidRange {
            frequency_hz,
            temperature_c: limits.temperature_c.get(),
            peak_flux_t: Interval::new(0.0, peak_t),
            slew_t_per_s: Interval::new(0.0, 4.0 * peak_t * STEEPEST * frequency_hz.max),
            sharpness: Interval::new(0.0, STEEPEST * frequency_hz.max / frequency_hz.min),
        }
    }

    /// The Curie point, from which nothing is answered.
    pub fn curie_c(self) -> f32 {
        self.table.limits.curie_c.get()
    }

    /// How DC flux density and DC field go together at a temperature, and where the core saturates.
    #[cfg_attr(not(target_pointer_width = "64"), inline(never))]
    pub fn magnetisation(self, temperature_c: f32) -> Magnetisation {
        let limits = &self.table.limits;
        Magnetisation {
            permeability: at_temperature(&limits.permeability, temperature_c).greater(LEAST.permeability),
            saturation_t: at_temperature(&limits.saturation_t, temperature_c).greater(LEAST.saturation_t),
        }
    }

    /// Predicts the loss for a [`Shape`](crate::Shape), [`Corners`](crate::Corners) or a winding's flux, with no
    /// workspace and no sampling. `options.path` is not read.
    ///
    /// Samples are refused: they need [`Model::predict`](crate::Model::predict), to take their noise out.
    pub fn predict(
        self,
        waveform: &(impl Waveform + ?Sized),
        point: OperatingPoint,
        options: Options,
    ) -> Result<Prediction, Error> {
        let period = Period::in_closed_form(waveform)?.map_err(|samples| {
            Error::Invalid(Violation { quantity: Quantity::Samples, value: samples.len() as f32, min: 0.0, max: 0.0 })
        })?;
        let (prediction, scored) = self.assess(&period, &|line| _ = waveform.outline(line), point, options)?;
        self.conclude(prediction, &scored.score)
    }

    /// The loss of one loop in each period, with no check of the range.
    #[doc(hidden)]
    #[inline(never)]
    pub fn score(self, one: &Loop, surroundings: &Surroundings) -> Scored {
        self.backend.run(ScoreLoop(self.table, one, surroundings))
    }

    /// Gives `prediction` the loss and the bands of `score`.
    #[doc(hidden)]
    pub fn conclude(self, prediction: Prediction, score: &Score) -> Result<Prediction, Error> {
        let losses = score.losses(read(&self.table.doubt.spread));
        let prediction = Prediction { estimated_because: score.estimated_because, ..prediction };
        if losses[2].is_finite() { Ok(prediction.with_losses(losses)) } else { Err(Error::NoLoop) }
    }

    /// Checks a period, and scores its loops. The prediction still lacks its losses. All but the score in the second
    /// result is the main loop's.
    #[doc(hidden)]
    pub fn assess(
        self,
        period: &Period,
        lines: Lines,
        point: OperatingPoint,
        options: Options,
    ) -> Result<(Prediction, Scored), Error> {
        let OperatingPoint { frequency_hz, temperature_c, bias_a_per_m } = point;
        let Loop { peak_t, mean_t, .. } = period.whole;
        self.range().require_sense(peak_t, point)?;
        Interval::new(ABSOLUTE_ZERO_C, self.curie_c().next_down())
            .require(Quantity::TemperatureBelowCurie, temperature_c)?;

        let curve = self.magnetisation(temperature_c);
        let (above_t, below_t) = (period.span_t.max - mean_t, mean_t - period.span_t.min);
        let mut reach_t = period.span_t.max.greater(-period.span_t.min);
        let (stated_t, own_t, bias_a_per_m) = if bias_a_per_m != 0.0 {
            // A stated bias has no known sign against the waveform, so the longer excursion counts.
            let stated_t = curve.flux_t(bias_a_per_m).abs();
            reach_t = reach_t.greater(stated_t + above_t.greater(below_t));
            (stated_t, 0.0, bias_a_per_m)
        } else if mean_t.abs() > OFFSET_SHARES.min * peak_t {
            let own_t = mean_t * progress(OFFSET_SHARES, mean_t.abs() / peak_t);
            (0.0, own_t, curve.field_a_per_m(own_t))
        } else {
            (0.0, 0.0, bias_a_per_m)
        };
        curve.require_unsaturated(reach_t)?;
        let in_range = self.check(period, point);
        if !options.extrapolate {
            in_range.map_err(Error::OutOfRange)?;
        }

        let around = Surroundings { frequency_hz, temperature_c, curve, dc_flux_t: stated_t + own_t };
        let split = progress(SPLIT_TRAVEL, period.minor_travel);
        let mut scored =
            if peak_t > 0.0 && split < 1.0 { self.score(&period.whole, &around) } else { Scored::default() };
        if split > 0.0 {
            let (whole, mut score) = (scored.score, Score::default());
            scored = self.score_split(period, lines, around, stated_t, own_t);
            score.add(&whole, 1.0 - split);
            score.add(&scored.score, split);
            scored.score = score;
        }
        let because = scored.score.estimated_because;
        if options.measured_only && !because.is_empty() {
            return Err(Error::Estimated { because, beyond: self.check_measured(peak_t, point).err() });
        }
        let prediction = Prediction {
            peak_flux_t: peak_t,
            frequency_hz,
            bias_a_per_m,
            saturation_margin: Some(1.0 - reach_t / curve.saturation_t),
            extrapolated: in_range.is_err(),
            ..Prediction::default()
        };
        Ok((prediction, scored))
    }

    /// Scores each loop at its own swing, pace and DC flux density.
    #[inline(never)]
    fn score_split(self, period: &Period, lines: Lines, around: Surroundings, stated_t: f32, own_t: f32) -> Scored {
        let mut minors = Score::default();
        let main = period
            .split(lines, &mut |minor| self.add_minor(&mut minors, minor, &period.whole, &around, [stated_t, own_t]));
        let mut scored = self.score(&main, &around);
        minors.estimated_because = Reasons::when(minors.loss_w_per_m3 > 0.0, Reason::Shape);
        scored.score.add(&minors, 1.0);
        scored
    }

    #[inline(never)]
    fn add_minor(
        self,
        sum: &mut Score,
        minor: &Loop,
        whole: &Loop,
        around: &Surroundings,
        [stated_t, own_t]: [f32; 2],
    ) {
        let signed_t = own_t + (minor.mean_t - whole.mean_t);
        let dc_flux_t = (stated_t * stated_t + signed_t * signed_t).square_root();
        let mut score = self.score(minor, &Surroundings { dc_flux_t, ..*around }).score;
        score.doubt_w_per_m3 += score.loss_w_per_m3 * MINOR_LOOP_WIDTH * (1.0 - minor.peak_t / whole.peak_t).abs();
        sum.add(&score, 1.0);
    }

    /// Describes the first quantity that is out of range.
    fn check(self, period: &Period, point: OperatingPoint) -> Result<(), Violation> {
        let limits = &self.table.limits;
        limits.frequency_hz.get().check(Quantity::Frequency, point.frequency_hz)?;
        limits.temperature_c.get().check(Quantity::Temperature, point.temperature_c)?;
        Interval::new(0.0, NOISE_LIMIT).check(Quantity::Ripple, period.noise.abs())?;
        let sharpest = STEEPEST * limits.frequency_hz.get().max / point.frequency_hz;
        Interval::new(0.0, sharpest).check(Quantity::Sharpness, period.sharpness())
    }

    /// Describes the first quantity that is beyond the measurements.
    #[cold]
    fn check_measured(self, peak_t: f32, point: OperatingPoint) -> Result<(), Violation> {
        let [pace, size, warmth] = &self.table.doubt.coverage;
        let (pace, size, warmth) = (pace.span.get(), size.span.get(), warmth.span.get());
        let grown = |span: Interval, origin: f32| Interval::new(origin * exp(span.min), origin * exp(span.max));
        grown(pace, ORIGIN[0]).check(Quantity::Frequency, point.frequency_hz)?;
        grown(size, ORIGIN[1]).check(Quantity::PeakFlux, peak_t)?;
        let celsius = Interval::new(ORIGIN[2] + warmth.min * WARMTH_K, ORIGIN[2] + warmth.max * WARMTH_K);
        celsius.check(Quantity::Temperature, point.temperature_c)
    }
}
