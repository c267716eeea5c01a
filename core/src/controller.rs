//! The loss of a running converter, from what its controller knows: switching intervals, or samples from an ADC.
//!
//! ```
//! use cahr_core::controller::{Core, CoreState, Estimator, Segment, Segments};
//!
//! let estimator = Estimator::new(cahr_core::materials::N87.load()?, Core::new(8.0, 32.6e-6, 1.76e-6)?);
//! let period = Segments::from_array([Segment::new(4e-6, 12.0), Segment::new(6e-6, -8.0)]);
//! let estimate = estimator.segments(&mut cahr_core::Workspace::new(), &period, CoreState::at(60.0))?;
//! assert!(estimate.loss_low_w < estimate.loss_w && estimate.loss_w < estimate.loss_high_w);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod adc;
pub mod geometry;
#[cfg(all(test, feature = "n87"))]
mod tests;
mod winding;

pub use adc::{MIN_ADC_SAMPLES, MIN_FLUX_RAMP_SAMPLES, MIN_PULSE_SAMPLES};
pub use winding::{IMBALANCE_LIMIT, MAX_STEPS, Segment, Segments, Step, Winding, WindingFlux};

use crate::{Error, Model, OperatingPoint, Options, Prediction, Quantity, Waveform, Workspace};

/// A wound core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Core {
    winding: Winding,
    volume_m3: f32,
}

impl Core {
    /// Takes the turns of the winding whose voltage is known, and the data sheet's effective area and volume.
    ///
    /// They must lie within the limits in [`geometry`], which catch a size given in mm², mm³ or cm³.
    pub fn new(turns: f32, area_m2: f32, volume_m3: f32) -> Result<Self, Error> {
        let winding = Winding::new(turns, area_m2)?;
        geometry::volume_m3(area_m2).require(Quantity::Volume, volume_m3)?;
        Ok(Self { winding, volume_m3 })
    }
}

/// What the waveform does not tell of a core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CoreState {
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC field in the ferrite. Volts do not reveal it, so it is zero unless given.
    pub bias_a_per_m: f32,
}

impl CoreState {
    /// At a temperature, without DC bias.
    pub const fn at(temperature_c: f32) -> Self {
        Self { temperature_c, bias_a_per_m: 0.0 }
    }

    /// The same under a DC field.
    pub const fn with_bias(self, bias_a_per_m: f32) -> Self {
        Self { bias_a_per_m, ..self }
    }
}

/// The loss of a whole core.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The loss.
    pub loss_w: f32,
    /// The lower end of the 95 % error band.
    pub loss_low_w: f32,
    /// The upper end of the band.
    pub loss_high_w: f32,
    /// The same per volume, with the peak flux density, frequency and bias that it was computed for.
    pub prediction: Prediction,
}

/// A material and a core, fixed at start-up.
#[derive(Clone, Debug)]
pub struct Estimator<B = &'static [u8]> {
    /// The material.
    pub model: Model<B>,
    /// The core.
    pub core: Core,
    /// [`Options::FAST`] unless changed.
    pub options: Options,
}

impl<B: AsRef<[u8]>> Estimator<B> {
    /// An estimator on the fast path, which refuses what is out of range.
    pub const fn new(model: Model<B>, core: Core) -> Self {
        Self { model, core, options: Options::FAST }
    }

    /// The loss for the intervals of one switching period. See [`Winding::segments`].
    pub fn segments(&self, workspace: &mut Workspace, period: &[Segment], state: CoreState) -> Result<Estimate, Error> {
        let flux = self.core.winding.segments(period)?;
        self.estimate(workspace, &flux, flux.frequency_hz(), state)
    }

    /// The loss for evenly spaced samples of the winding's voltage over one period. See [`Winding::samples`].
    pub fn voltage_samples(
        &self,
        workspace: &mut Workspace,
        volts: &[f32],
        frequency_hz: f32,
        state: CoreState,
    ) -> Result<Estimate, Error> {
        self.estimate(workspace, &self.core.winding.samples(volts, frequency_hz)?, frequency_hz, state)
    }

    /// The loss for evenly spaced samples of the flux density over one period.
    ///
    /// There must be [`MIN_ADC_SAMPLES`], and more for steep ramps: see [`MIN_FLUX_RAMP_SAMPLES`].
    pub fn flux_samples(
        &self,
        workspace: &mut Workspace,
        flux_t: &[f32],
        frequency_hz: f32,
        state: CoreState,
    ) -> Result<Estimate, Error> {
        adc::require_flux_samples(flux_t)?;
        self.estimate(workspace, flux_t, frequency_hz, state)
    }

    fn estimate(
        &self,
        workspace: &mut Workspace,
        waveform: &(impl Waveform + ?Sized),
        frequency_hz: f32,
        CoreState { temperature_c, bias_a_per_m }: CoreState,
    ) -> Result<Estimate, Error> {
        let point = OperatingPoint { frequency_hz, temperature_c, bias_a_per_m };
        let prediction = self.model.predict(workspace, waveform, point, self.options)?;
        Ok(Estimate {
            loss_w: prediction.loss_w_per_m3 * self.core.volume_m3,
            loss_low_w: prediction.loss_low_w_per_m3 * self.core.volume_m3,
            loss_high_w: prediction.loss_high_w_per_m3 * self.core.volume_m3,
            prediction,
        })
    }
}
