//! A core in operation, and its loss in a material.

use crate::answer::Answer;
use crate::bias::{Bias, Dc};
use crate::converter::{Operation, Pattern};
use crate::drive::{Drive, with_pattern};
use crate::error::{Error, Result};
use crate::geometry::Geometry;
use crate::line;
use crate::thermal::Cooling;
use cahr_core::controller::Winding;
use cahr_core::range::Interval;
use cahr_core::{Magnetisation, OperatingPoint, Options, Path, Prediction, Reason, Reasons, Workspace};
use cahr_model::OwnedModel;
use std::f64::consts::PI;

/// Where an extrapolated thermal balance is looked for, short of the Curie point.
const EXTRAPOLATED_C: Interval = Interval::new(-55.0, 180.0);
/// How far the rise in temperature can be from that with an estimated thermal resistance, as a share of it.
const RISE_DOUBT: f32 = 0.3;
/// The measured cores have sections up to about this, so their losses include its eddy currents.
const MEASURED_SECTION_M2: f64 = 100e-6;
/// The resistivity of a hot manganese-zinc ferrite at a few hundred kilohertz, at the low end of the data sheets.
const LEAST_RESISTIVITY_OHM_M: f64 = 2.0;
/// Eddy currents make an answer estimated once they could add this much to ln P.
const NOTICEABLE_EDDIES: f32 = 0.05;

/// What sets the core's temperature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Temperature {
    /// It is known.
    Core {
        /// The temperature of the ferrite.
        celsius: f32,
    },
    /// It follows from the loss in a core of this volume, in m³.
    Cooled(Cooling, f64),
}

/// A core in operation: one point of a request, checked and worked out.
#[derive(Clone, Debug)]
pub struct Case {
    /// What moves the flux.
    pub drive: Drive,
    /// What sets the temperature.
    pub temperature: Temperature,
    /// Without it, the drive's own mean flux is the bias.
    pub(crate) bias: Option<Bias>,
    /// The relative permeability for working out the bias, in place of the material's DC curve.
    pub(crate) permeability: Option<f64>,
    pub(crate) geometry: Geometry,
}

impl Case {
    /// Works out the temperature and the bias, and predicts the loss there.
    pub(crate) fn solve(&self, model: &OwnedModel, workspace: &mut Workspace, options: Options) -> Result<Answer> {
        let mut at = |temperature_c, options| self.at(model, workspace, temperature_c, options);
        let mut answer = match self.temperature {
            Temperature::Core { celsius } => at(celsius, options)?,
            Temperature::Cooled(cooling, volume_m3) => {
                // Only the point where the core settles has to have been measured.
                let (on_the_way, valid_c) = (Options { measured_only: false, ..options }, self.valid_c(model, options));
                let loss_w = |at_c| Ok(f64::from(at(at_c, on_the_way)?.prediction.loss_w_per_m3) * volume_m3);
                let steady_c = cooling.steady_temperature_c(valid_c, loss_w)?;
                let mut answer = at(steady_c, options)?;
                let quickly = Options { path: Path::Compact, ..on_the_way };
                if model.compact().is_some() && answer.prediction.loss_w_per_m3 > 0.0 {
                    let loss_w = |at_c| Ok(f64::from(at(at_c, quickly)?.prediction.loss_w_per_m3) * volume_m3);
                    allow_for_heating(&mut answer, cooling, valid_c, loss_w);
                }
                if cooling.is_estimated {
                    let doubt_k = RISE_DOUBT * (answer.temperature_c - cooling.ambient_c as f32);
                    let ends_c =
                        [-doubt_k, doubt_k].map(|off_k| (answer.temperature_c + off_k).clamp(valid_c.min, valid_c.max));
                    let others = ends_c.into_iter().filter_map(|at_c| at(at_c, on_the_way).ok());
                    answer.prediction = reaching(answer.prediction, others.map(|other| other.prediction.loss_w_per_m3));
                    answer.prediction.estimated_because |= Reason::ThermalResistance;
                    answer.estimated_resistance_k_per_w = Some(cooling.resistance_k_per_w as f32);
                }
                answer
            }
        };
        answer.prediction = self.allowing_for_size(answer.prediction);
        match answer.prediction.estimated_because {
            because if options.measured_only && !because.is_empty() => {
                Err(cahr_core::Error::Estimated { because, beyond: None }.into())
            }
            _ => Ok(answer),
        }
    }

    fn valid_c(&self, model: &OwnedModel, options: Options) -> Interval {
        let all = model.info().range.temperature_c;
        match (model.compact(), model.info().bias) {
            (Some(compact), _) if options.extrapolate => {
                Interval::new(EXTRAPOLATED_C.min, EXTRAPOLATED_C.max.min(compact.curie_c() - 1.0))
            }
            _ if options.extrapolate => EXTRAPOLATED_C,
            // A file of version 1 answers under bias only where that was measured.
            (None, Some(measured)) if self.bias.is_some_and(|bias| bias != Bias::ZERO) => {
                Interval::new(all.min.max(measured.temperature_c.min), all.max.min(measured.temperature_c.max))
            }
            _ => all,
        }
    }

    /// The answer at a known temperature.
    fn at(
        &self,
        model: &OwnedModel,
        workspace: &mut Workspace,
        temperature_c: f32,
        options: Options,
    ) -> Result<Answer> {
        let curve = model.compact().map(|compact| compact.magnetisation(temperature_c));
        let ferrite = Ferrite { case: self, model, curve, temperature_c };
        let (prediction, dc) = match &self.drive {
            Drive::Converter { operation: Operation::Steady(pattern), winding, .. } => {
                ferrite.pattern(workspace, pattern, *winding, options)?
            }
            Drive::Converter { operation: Operation::Line { patterns, frequency_hz }, winding, .. } => {
                let each = |pattern: &Pattern, options| Ok(ferrite.pattern(workspace, pattern, *winding, options)?.0);
                let lowest_hz = model.info().range.frequency_hz.min.into();
                (line::mean(patterns, *frequency_hz, lowest_hz, options, each)?, Dc::default())
            }
            Drive::Capture(capture) => ferrite.biased(self.bias, 0.0, |bias_a_per_m| {
                Ok(capture.score(model, temperature_c, self.bias.map(|_| bias_a_per_m), options)?)
            })?,
            drive => {
                let mut under = |bias| {
                    ferrite.biased(bias, 0.0, |bias_a_per_m| {
                        drive.with_period(|period, frequency_hz| {
                            let point = OperatingPoint { frequency_hz, temperature_c, bias_a_per_m };
                            model.predict(workspace, period, point, options)
                        })
                    })
                };
                let (mut prediction, dc) = under(self.bias)?;
                // Such volts usually come from a circuit that empties the core in each period.
                if let (None, Some(_), Some(mean_t)) = (self.bias, curve, drive.mean_above_rest_t()) {
                    let (from_zero, _) = under(Some(Bias::Flux { mean_t }))?;
                    prediction = reaching(prediction, [from_zero.loss_w_per_m3]);
                    prediction.saturation_margin = from_zero.saturation_margin;
                    prediction.estimated_because |= Reason::Bias;
                }
                (prediction, dc)
            }
        };
        Ok(Answer {
            permeability: dc.permeability,
            volume_m3: self.geometry.volume_m3,
            ..Answer::new(prediction, temperature_c)
        })
    }

    /// Raises the bands by the eddy currents that a section larger than the measured ones can carry. In a round
    /// section under a sine they lose π·f²·B²·A / 4·ρ. The cores of a stack do not share theirs.
    fn allowing_for_size(&self, prediction: Prediction) -> Prediction {
        let section_m2 = self.geometry.core.map(|core| core.area_m2).or(self.geometry.area_m2).unwrap_or(0.0);
        if section_m2 <= MEASURED_SECTION_M2 || prediction.loss_w_per_m3 == 0.0 {
            return prediction;
        }
        let pace = f64::from(prediction.frequency_hz * prediction.peak_flux_t);
        let eddies_w_per_m3 = PI * pace * pace * (section_m2 - MEASURED_SECTION_M2) / (4.0 * LEAST_RESISTIVITY_OHM_M);
        let above = libm::log1pf(eddies_w_per_m3 as f32 / prediction.loss_w_per_m3);
        let estimated_because =
            prediction.estimated_because | Reasons::when(above > NOTICEABLE_EDDIES, Reason::CoreSize);
        Prediction { estimated_because, ..prediction.widened(0.0, above) }
    }
}

/// A core at the top of the band runs hotter, which can raise its loss further. The band's top rises by that.
fn allow_for_heating(
    answer: &mut Answer,
    cooling: Cooling,
    valid_c: Interval,
    mut loss_w: impl FnMut(f32) -> Result<f64>,
) {
    let doubt = if cooling.is_estimated { libm::log1pf(RISE_DOUBT) } else { 0.0 };
    let at = answer.prediction;
    let lossier = f64::from(at.widened(0.0, doubt).loss_high_w_per_m3 / at.loss_w_per_m3);
    let mut hottest = (answer.temperature_c, 0.0);
    let settled = cooling.steady_temperature_c(Interval::new(answer.temperature_c, valid_c.max), |at_c| {
        let found_w = loss_w(at_c)?;
        hottest = if at_c >= hottest.0 { (at_c, found_w) } else { hottest };
        Ok(lossier * found_w)
    });
    answer.may_overheat = settled.is_err();
    let hot_w = settled.and_then(&mut loss_w).unwrap_or(hottest.1);
    if let Ok(own_w) = loss_w(answer.temperature_c) {
        answer.prediction.loss_high_w_per_m3 *= (hot_w / own_w).max(1.0) as f32;
    }
}

/// Widens the bands by how far these other losses lie from the prediction's.
fn reaching(prediction: Prediction, losses_w_per_m3: impl IntoIterator<Item = f32>) -> Prediction {
    let gaps = losses_w_per_m3.into_iter().map(|other| libm::logf(other / prediction.loss_w_per_m3));
    let (below, above) = gaps.fold((0.0_f32, 0.0_f32), |(below, above), gap| (below.max(-gap), above.max(gap)));
    prediction.widened(below, above)
}

/// A case's material at one temperature.
struct Ferrite<'a> {
    case: &'a Case,
    model: &'a OwnedModel,
    /// A file of version 1 has none, and so no check of saturation beyond its own.
    curve: Option<Magnetisation>,
    temperature_c: f32,
}

impl Ferrite<'_> {
    fn pattern(
        &self,
        workspace: &mut Workspace,
        pattern: &Pattern,
        winding: Winding,
        options: Options,
    ) -> Result<(Prediction, Dc)> {
        let turns_area_m2 = self.case.geometry.turns_area_m2("--converter")?;
        let own = pattern.linkage_from_zero();
        let bias = self.case.bias.or(own.map(|own| Bias::Flux { mean_t: own.mean / turns_area_m2 }));
        self.biased(bias, own.map_or(0.0, |own| own.high / turns_area_m2) as f32, |bias_a_per_m| {
            Ok(with_pattern(pattern, winding, |period, frequency_hz| {
                let point = OperatingPoint { frequency_hz, temperature_c: self.temperature_c, bias_a_per_m };
                self.model.predict(workspace, period, point, options)
            })?)
        })
    }

    /// Predicts under a bias, and checks saturation at the least area. The circuit takes the flux density to
    /// `driven_t`, whatever the bias is said to be.
    fn biased(
        &self,
        bias: Option<Bias>,
        driven_t: f32,
        predict: impl FnOnce(f32) -> Result<Prediction>,
    ) -> Result<(Prediction, Dc)> {
        let of_model = self.model.info().permeability.map(f64::from).filter(|_| self.curve.is_none());
        let dc = bias.unwrap_or(Bias::ZERO).in_ferrite(self.curve, self.case.permeability.or(of_model))?;
        let outcome = predict(dc.field_a_per_m);
        let Some(curve @ Magnetisation { saturation_t, .. }) = self.curve else { return Ok((outcome?, dc)) };
        let seen_t = match outcome {
            Ok(prediction) => prediction.saturation_margin.map_or(0.0, |margin| (1.0 - margin) * saturation_t),
            Err(Error::Model(cahr_core::Error::Saturated(found))) => found.value,
            Err(error) => return Err(error),
        };
        // The model sees the flux of the field that it is given, which stops at saturation where the circuit does not.
        let unseen_t = dc.flux_t.map_or(0.0, |flux_t| flux_t.abs() - curve.flux_t(dc.field_a_per_m).abs()).max(0.0);
        let crowding = self.case.geometry.core.map_or(1.0, |core| (core.area_m2 / core.least_area_m2).max(1.0)) as f32;
        let reach_t = crowding * driven_t.max(seen_t + unseen_t);
        match outcome {
            Ok(prediction) if reach_t == seen_t => Ok((prediction, dc)),
            Ok(prediction) if reach_t <= saturation_t => {
                Ok((Prediction { saturation_margin: Some(1.0 - reach_t / saturation_t), ..prediction }, dc))
            }
            _ => Err(Error::Saturated {
                reach_t,
                saturation_t,
                temperature_c: self.temperature_c,
                at_least_area: crowding > 1.0,
            }),
        }
    }
}
