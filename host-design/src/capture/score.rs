//! The mean loss of a capture, and where its DC flux comes from.

use cahr_core::compact::score::{Score, Surroundings};
use cahr_core::compact::{MINOR_LOOP_WIDTH, OFFSET_SHARES};
use cahr_core::loops::Loop;
use cahr_core::range::Interval;
use cahr_core::{
    Compact, Error, Model, OperatingPoint, Options, Path, Prediction, Quantity, Reason, Reasons, Slip, Workspace,
};

use super::content::{Dc, Found, Loops, Parts};
use super::cycle::Period;
use super::history::History;
use super::record::Capture;
use super::setup::Source;

/// A usual bias is this share of the saturation flux density, or less if the peak would then pass the second.
const USUAL_BIAS: [f32; 2] = [0.4, 0.8];
/// The half-width in ln P for scoring changing cycles as if each had repeated for ever.
const CHANGING_WIDTH: f32 = 0.06;
/// A reason counts for a changing record once its loops carry this share of the loss, which is below the model's error.
const NOTICEABLE_SHARE: f32 = 0.03;

/// Where zero flux lies.
#[derive(Clone, Copy)]
enum Zero {
    /// At this level of the content's flux.
    At(f32),
    /// In the middle of the cycles.
    Centre,
    /// So that the mean field is this, in A/m.
    Stated(f32),
}

/// A prediction, and the energy in J/m³ of each of the content's parts.
type Scored = (Prediction, Vec<f64>);

impl Capture {
    /// Predicts the mean loss. `bias_a_per_m` is the mean DC field, if it is known.
    ///
    /// Without it, flux and current carry their own, and a voltage's flux starts from zero if it rests at one end of
    /// its swing. Where neither says, the bands reach up to the loss under a usual bias.
    pub fn score<B: AsRef<[u8]>>(
        &self,
        model: &Model<B>,
        temperature_c: f32,
        bias_a_per_m: Option<f32>,
        options: Options,
    ) -> Result<Prediction, Error> {
        Ok(Scorer { capture: self, model, temperature_c }.answer(bias_a_per_m, options)?.0)
    }

    /// The same loss against time.
    pub fn history<B: AsRef<[u8]>>(
        &self,
        model: &Model<B>,
        temperature_c: f32,
        bias_a_per_m: Option<f32>,
        options: Options,
    ) -> Result<History, Error> {
        let (_, energies) = Scorer { capture: self, model, temperature_c }.answer(bias_a_per_m, options)?;
        Ok(History::new(&self.content, &energies))
    }
}

struct Scorer<'a, B> {
    capture: &'a Capture,
    model: &'a Model<B>,
    temperature_c: f32,
}

impl<B: AsRef<[u8]>> Scorer<'_, B> {
    fn answer(&self, bias_a_per_m: Option<f32>, options: Options) -> Result<Scored, Error> {
        let content = &self.capture.content;
        // A file of version 1 has no DC curve, and so takes only the bias that is stated.
        let curve = self.model.compact().map(|compact| compact.magnetisation(self.temperature_c));
        let zero = match (bias_a_per_m, content.dc) {
            (Some(stated), _) if stated != 0.0 => Zero::Stated(stated),
            (Some(_), Dc::Recorded) => Zero::At(content.centre()),
            (None, Dc::Recorded) => Zero::At(0.0),
            (None, Dc::Rests(level) | Dc::Idles(level)) if curve.is_some() => Zero::At(level),
            _ => Zero::Centre,
        };
        let (mut prediction, energies) = self.about(zero, options)?;
        prediction = prediction.widened(content.doubt, content.doubt);

        let loosely = Options { path: Path::Compact, extrapolate: true, measured_only: false };
        match (curve, bias_a_per_m, content.dc) {
            (Some(curve), None, dc @ (Dc::Rests(_) | Dc::Idles(_) | Dc::Unknown)) => {
                let used = 1.0 - prediction.saturation_margin.unwrap_or(1.0);
                let usual =
                    curve.saturation_t * (USUAL_BIAS[1] - used).clamp(0.0, USUAL_BIAS[0]) / self.capture.unit_t();
                let centre = content.centre();
                // A capacitor in series would centre the flux, and a DC current would raise it.
                let others = match dc {
                    Dc::Rests(_) => [Some(Zero::Centre), None],
                    Dc::Idles(level) => [Some(Zero::Centre), Some(Zero::At(level - usual.copysign(centre - level)))],
                    _ => [None, Some(Zero::At(centre - usual))],
                };
                let ln_loss = |zero| Some(libm::logf(self.about(zero, loosely).ok()?.0.loss_w_per_m3));
                let own = ln_loss(zero);
                let gaps = others.into_iter().filter_map(|other| Some(ln_loss(other?)? - own?));
                let (below, above) = gaps.fold((0.0, 0.0), |(below, above), gap| ((-gap).max(below), gap.max(above)));
                prediction = prediction.widened(below, above);
                prediction.estimated_because |= Reason::Bias;
            }
            // As for a converter, a circuit that empties the core in each period saturates it whatever bias is stated.
            (Some(_), Some(_), dc @ (Dc::Rests(_) | Dc::Recorded)) if matches!(content.parts, Parts::Periods(_)) => {
                let level = if let Dc::Rests(level) = dc { level } else { 0.0 };
                let from_zero = self.about(Zero::At(level), loosely)?.0.saturation_margin;
                prediction.saturation_margin = from_zero.zip(prediction.saturation_margin).map(|(a, b)| a.min(b));
            }
            _ => {}
        }
        match prediction.estimated_because {
            because if options.measured_only && !because.is_empty() => Err(Error::Estimated { because, beyond: None }),
            _ => Ok((prediction, energies)),
        }
    }

    fn about(&self, zero: Zero, options: Options) -> Result<Scored, Error> {
        let (prediction, energies) = match &self.capture.content.parts {
            Parts::Periods(periods) => self.periods(periods, zero, options),
            Parts::Loops(loops) => {
                self.loops(loops, self.model.compact().ok_or(Error::NeedsRetraining)?, zero, options)
            }
        }?;
        let report = self.capture.report();
        let (peak_flux_t, frequency_hz) = (report.peak_flux_t as f32, report.frequency_hz as f32);
        Ok((Prediction { peak_flux_t, frequency_hz, ..prediction }, energies))
    }

    fn predict(
        &self,
        workspace: &mut Workspace,
        period: &Period,
        zero: Zero,
        options: Options,
    ) -> Result<Prediction, Error> {
        let (level, bias_a_per_m) = match zero {
            Zero::At(level) => (level, 0.0),
            Zero::Centre => (0.0, 0.0),
            Zero::Stated(bias_a_per_m) => (0.0, bias_a_per_m),
        };
        let point =
            OperatingPoint { frequency_hz: period.frequency_hz(), temperature_c: self.temperature_c, bias_a_per_m };
        let flux_t = period.in_tesla(self.capture.unit_t(), level);
        self.model.predict(workspace, &flux_t, point, options).map_err(|error| match error {
            // Flux from volts or amperes was never given in any unit: the turns or the area are wrong.
            Error::UnitSlip(violation, Slip::Millitesla) if self.capture.source() != Source::Flux => {
                Error::Invalid(violation)
            }
            error => error,
        })
    }

    /// How often each of `count` parts runs in a second.
    fn rates_hz(&self, count: usize) -> Vec<f64> {
        let (content, mut rates_hz) = (&self.capture.content, vec![0.0; count]);
        content.visits.iter().for_each(|visit| rates_hz[visit.part] += visit.count / content.window.duration_s());
        rates_hz
    }

    /// Steady periods are answered as any other waveform, on the path that was asked for.
    fn periods(&self, periods: &[Period], zero: Zero, options: Options) -> Result<Scored, Error> {
        let (mut all, mut losses, mut energies) = (Prediction::default(), [0.0; 5], Vec::new());
        let (mut workspace, mut heaviest) = (Workspace::new(), 0.0);
        for (period, rate_hz) in periods.iter().zip(self.rates_hz(periods.len())) {
            let one = self.predict(&mut workspace, period, zero, options)?;
            let share = rate_hz * period.duration_s;
            losses.iter_mut().zip(one.losses()).for_each(|(sum, loss)| *sum += share * f64::from(loss));
            energies.push(f64::from(one.loss_w_per_m3) * period.duration_s);
            if share > heaviest {
                (heaviest, all.bias_a_per_m) = (share, one.bias_a_per_m);
            }
            all.saturation_margin = one.saturation_margin.into_iter().chain(all.saturation_margin).reduce(f32::min);
            all.estimated_because |= one.estimated_because;
            all.extrapolated |= one.extrapolated;
        }
        Ok((all.with_losses(losses.map(|loss| loss as f32)), energies))
    }

    /// Each loop of a changing record is scored by the compact model, at its own swing, slopes and DC flux.
    fn loops(&self, loops: &Loops, compact: Compact, zero: Zero, options: Options) -> Result<Scored, Error> {
        let (content, unit_t) = (&self.capture.content, self.capture.unit_t());
        let curve = compact.magnetisation(self.temperature_c);
        // The largest cycle shows a slip of units, and a frequency or a temperature out of range.
        let [low, high] = content.shown.reach();
        let checks = Options { path: Path::Compact, measured_only: false, ..options };
        let largest = self.predict(&mut Workspace::new(), &content.shown, Zero::At(0.5 * (low + high)), checks);
        let largest = match largest {
            Err(Error::Saturated(_)) => Prediction::default(),
            largest => largest?,
        };

        let rates_hz = self.rates_hz(loops.each.len());
        let (zero_t, raised_t) = match (zero, content.dc) {
            (Zero::At(level), _) => (level * unit_t, vec![0.0; rates_hz.len()]),
            (Zero::Centre, _) => (loops.centre * unit_t, vec![0.0; rates_hz.len()]),
            (Zero::Stated(bias_a_per_m), Dc::Rests(level) | Dc::Idles(level)) => {
                let shown_t = (loops.mean - level) * unit_t;
                let hidden_t = curve.flux_t(bias_a_per_m).copysign(shown_t) - shown_t;
                (level * unit_t, along_the_line(loops, &rates_hz, shown_t < 0.0, hidden_t))
            }
            (Zero::Stated(bias_a_per_m), _) => {
                (loops.mean * unit_t - curve.flux_t(bias_a_per_m), vec![0.0; rates_hz.len()])
            }
        };
        let most_raised_t =
            raised_t.iter().copied().fold(0.0, |most: f32, t| if t.abs() > most.abs() { t } else { most });
        let reach_t = loops.reach.map(|flux| (flux * unit_t - zero_t + most_raised_t).abs());
        let reach_t = reach_t[0].max(reach_t[1]);
        Interval::new(0.0, curve.saturation_t).check(Quantity::TotalFlux, reach_t).map_err(Error::Saturated)?;

        let (mut total, mut energies, mut shares) = (Score::default(), Vec::new(), [0.0; Reason::ALL.len()]);
        for ((&Found { one, smallness, .. }, rate_hz), raised_t) in loops.each.iter().zip(rates_hz).zip(raised_t) {
            let peak_t = one.peak_t * unit_t;
            let around = Surroundings {
                frequency_hz: (1.0 / loops.period_s) as f32,
                temperature_c: self.temperature_c,
                curve,
                dc_flux_t: beyond_error(one.mean_t * unit_t - zero_t + raised_t, peak_t),
            };
            let mut score = compact.score(&Loop { peak_t, ..one }, &around).score;
            score.doubt_w_per_m3 += score.loss_w_per_m3 * MINOR_LOOP_WIDTH * smallness;
            let weight = (rate_hz * loops.period_s) as f32;
            total.add(&score, weight);
            energies.push(f64::from(score.loss_w_per_m3) * loops.period_s);
            score.estimated_because.iter().for_each(|reason| shares[reason as usize] += weight * score.loss_w_per_m3);
        }
        // Only steady periods were measured.
        let is_noticeable = |reason: &&Reason| shares[**reason as usize] > NOTICEABLE_SHARE * total.loss_w_per_m3;
        let reasons = Reason::ALL.iter().filter(is_noticeable);
        total.estimated_because = reasons.fold(Reasons::from(Reason::Shape), |all, &reason| all | reason);
        let prediction = Prediction {
            bias_a_per_m: match zero {
                Zero::At(_) => curve.field_a_per_m(beyond_error(loops.mean * unit_t - zero_t, largest.peak_flux_t)),
                Zero::Centre => 0.0,
                Zero::Stated(bias_a_per_m) => bias_a_per_m,
            },
            saturation_margin: Some(1.0 - reach_t / curve.saturation_t),
            ..largest
        };
        Ok((compact.conclude(prediction, &total)?.widened(CHANGING_WIDTH, CHANGING_WIDTH), energies))
    }
}

/// Shares out a mean flux density that the volts do not show, in proportion to the voltage that drives each cycle up.
///
/// A PFC stage's current follows that voltage, and takes so little of it to do so that a record easily loses it.
fn along_the_line(loops: &Loops, rates_hz: &[f64], is_inverted: bool, mean_t: f32) -> Vec<f32> {
    /// A sine's crest over its mean. Nothing is raised by more, whatever its slope.
    const CREST: f64 = std::f64::consts::FRAC_PI_2;
    let drive = |found: &Found| f64::from(found.slopes[usize::from(is_inverted)]);
    let times = || loops.each.iter().zip(rates_hz).map(|(found, rate_hz)| (found, rate_hz * f64::from(found.one.time)));
    let usual = times().map(|(found, time)| time * drive(found)).sum::<f64>() / times().map(|each| each.1).sum::<f64>();
    loops.each.iter().map(|found| mean_t * (drive(found) / usual).min(CREST) as f32).collect()
}

/// A mean flux density, or none where it is so small a share of the peak that it is an error of measurement.
fn beyond_error(mean_t: f32, peak_t: f32) -> f32 {
    if mean_t.abs() > OFFSET_SHARES.min * peak_t { mean_t } else { 0.0 }
}
