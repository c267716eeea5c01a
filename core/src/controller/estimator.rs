//! A material and a core, fixed at start-up, and the calls that give their loss.

use super::adc;
use super::estimate::Estimate;
use super::guards::Guards;
use super::sampled_flux::SampledFlux;
use super::state::CoreState;
use super::switching::{IDLE_SWING_T, Switching};
use super::winding::Segment;
use super::wound_core::Core;
use crate::compact::Compact;
use crate::error::Error;
use crate::model::Model;
use crate::point::Options;
use crate::prediction::Prediction;
use crate::waveform::{Shape, Waveform};
use crate::workspace::Workspace;

/// Estimates with the compact model. It needs no workspace, and links neither the network nor its weights.
#[derive(Clone, Copy, Debug)]
pub struct CompactEstimator<'a> {
    /// The material.
    pub model: Compact<'a>,
    /// The core.
    pub core: Core,
    /// [`Options::COMPACT`] unless changed. Its path is not read.
    pub options: Options,
    /// Answer beyond the valid temperatures, and mark the result. Unlike `options.extrapolate`, it leaves every other
    /// range in force.
    pub extrapolate_temperature: bool,
}

impl<'a> CompactEstimator<'a> {
    /// An estimator that refuses what is out of range.
    pub const fn new(model: Compact<'a>, core: Core) -> Self {
        Self { model, core, options: Options::COMPACT, extrapolate_temperature: false }
    }

    /// The loss for the intervals of one switching period, which may be idle, end in a long pause, or not balance.
    pub fn segments(&self, period: &[Segment], state: CoreState) -> Result<Estimate, Error> {
        let Self { model, ref core, options, extrapolate_temperature } = *self;
        let (flux, switching) = Switching::of_segments(core.winding, period, model.range().frequency_hz.min)?;
        let guards = Guards { compact: Some(model), core, options, extrapolate_temperature, state };
        guards.estimate(&switching, flux.frequency_hz(), &mut |point, options| model.predict(&flux, point, options))
    }
}

/// Estimates on any path, from segments or from samples.
#[derive(Clone, Debug)]
pub struct Estimator<B = &'static [u8]> {
    /// The material.
    pub model: Model<B>,
    /// The core.
    pub core: Core,
    /// [`Options::FAST`] unless changed.
    pub options: Options,
    /// As [`CompactEstimator::extrapolate_temperature`].
    pub extrapolate_temperature: bool,
}

impl<B: AsRef<[u8]>> Estimator<B> {
    /// An estimator on the fast path, which refuses what is out of range.
    pub const fn new(model: Model<B>, core: Core) -> Self {
        Self { model, core, options: Options::FAST, extrapolate_temperature: false }
    }

    /// The loss for the intervals of one switching period, which may be idle, end in a long pause, or not balance.
    pub fn segments(&self, workspace: &mut Workspace, period: &[Segment], state: CoreState) -> Result<Estimate, Error> {
        let slowest_hz = self.model.info().range.frequency_hz.min;
        let (flux, switching) = Switching::of_segments(self.core.winding, period, slowest_hz)?;
        self.estimate(workspace, &flux, flux.frequency_hz(), &switching, state)
    }

    /// The loss for evenly spaced samples of the winding's voltage over one period, without a repeated end point.
    ///
    /// There must be [`MIN_ADC_SAMPLES`](super::MIN_ADC_SAMPLES), and more for narrow pulses: see
    /// [`MIN_PULSE_SAMPLES`](super::MIN_PULSE_SAMPLES).
    pub fn voltage_samples(
        &self,
        workspace: &mut Workspace,
        volts: &[f32],
        frequency_hz: f32,
        state: CoreState,
    ) -> Result<Estimate, Error> {
        let (flux, switching) = Switching::of_samples(self.core.winding, volts, frequency_hz)?;
        self.estimate(workspace, &flux, frequency_hz, &switching, state)
    }

    /// The loss for evenly spaced samples of the flux density over one period, which may be idle or not close.
    ///
    /// There must be [`MIN_ADC_SAMPLES`](super::MIN_ADC_SAMPLES), and more for steep ramps: see
    /// [`MIN_FLUX_RAMP_SAMPLES`](super::MIN_FLUX_RAMP_SAMPLES).
    pub fn flux_samples(
        &self,
        workspace: &mut Workspace,
        flux_t: &[f32],
        frequency_hz: f32,
        state: CoreState,
    ) -> Result<Estimate, Error> {
        adc::require_count(0.0, flux_t)?;
        let flux = SampledFlux::new(flux_t);
        let steady = Switching::steady(frequency_hz);
        let mut switching = Switching { lean: flux.lean(), ..steady };
        let found =
            flux.require_resolved().and_then(|()| self.estimate(workspace, &flux, frequency_hz, &switching, state));
        match found {
            Err(_) if flux.swing_t() < IDLE_SWING_T => {
                switching = Switching { is_noise: true, ..steady };
                self.estimate(workspace, &Shape::Sine { peak_t: 0.5 * flux.swing_t() }, frequency_hz, &switching, state)
            }
            found => found,
        }
    }

    fn estimate(
        &self,
        workspace: &mut Workspace,
        waveform: &(impl Waveform + ?Sized),
        frequency_hz: f32,
        switching: &Switching,
        state: CoreState,
    ) -> Result<Estimate, Error> {
        let Self { ref model, ref core, options, extrapolate_temperature } = *self;
        let guards = Guards { compact: model.compact(), core, options, extrapolate_temperature, state };
        guards.estimate(switching, frequency_hz, &mut |point, options| {
            match model.predict(workspace, waveform, point, options) {
                // Only a version 1 model refuses an idle core.
                Err(Error::Flat) => Ok(Prediction { bias_a_per_m: point.bias_a_per_m, ..Prediction::default() }),
                result => result,
            }
        })
    }
}
