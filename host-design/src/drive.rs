//! What moves the flux: a textbook shape, a converter, a list of voltages, or a record.

use crate::capture::Capture;
use crate::converter::Mode;
use crate::error::positive;
use crate::{Bias, Converter, Error, Result};
use cahr_core::controller::{Segment, Winding};
use cahr_core::{Model, OperatingPoint, Options, Prediction, SAMPLES, Shape, Waveform, Workspace};
use std::sync::Arc;

/// The winding whose voltage is known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coil {
    /// Its turns.
    pub turns: f64,
    /// The core's effective area.
    pub area_m2: f64,
}

impl Coil {
    fn winding(self) -> Result<Winding> {
        Ok(Winding::new(self.turns as f32, self.area_m2 as f32)?)
    }
}

/// What moves the flux.
#[derive(Clone, Debug, PartialEq)]
pub enum Drive {
    /// A sine, triangle or trapezoid of flux density.
    Shape {
        /// The shape and its peak.
        shape: Shape,
        /// How often it repeats.
        frequency_hz: f32,
    },
    /// A converter's winding.
    Converter {
        /// Its circuit, volts and duty.
        converter: Converter,
        /// The switching frequency.
        frequency_hz: f64,
        /// The inductor's winding, or the primary.
        coil: Coil,
    },
    /// Constant voltages, whose durations add up to the period.
    Segments {
        /// One period.
        segments: Vec<Segment>,
        /// The winding across which they lie.
        coil: Coil,
    },
    /// A simulator's or an oscilloscope's record.
    Capture(Arc<Capture>),
}

/// One period of B and H, sampled evenly at the same instants. Neither includes a DC bias or its effect.
#[derive(Clone, Debug, PartialEq)]
pub struct Loop {
    /// The flux density.
    pub flux_t: Vec<f32>,
    /// The field.
    pub field_a_per_m: Vec<f32>,
    /// How often it repeats.
    pub frequency_hz: f32,
}

impl Drive {
    /// The bias that the drive itself implies. Only a converter's circuit tells; volts alone count as none.
    pub fn inherent_bias(&self) -> Result<Bias> {
        let Self::Converter { converter, frequency_hz, coil } = *self else { return Ok(Bias::ZERO) };
        let pattern = converter.pattern()?;
        match pattern.mode {
            Mode::Continuous => Err(Error::NeedsCurrent),
            Mode::Symmetric => Ok(Bias::ZERO),
            Mode::Discontinuous => {
                coil.winding()?;
                let volt_seconds = pattern.mean_integral() / positive("frequency", frequency_hz)?;
                Ok(Bias::Flux { mean_t: volt_seconds / (coil.turns * coil.area_m2) })
            }
        }
    }

    /// The loss at a known temperature and bias.
    pub fn predict<B: AsRef<[u8]> + Sync>(
        &self,
        model: &Model<B>,
        workspace: &mut Workspace,
        temperature_c: f32,
        bias_a_per_m: f32,
        options: Options,
    ) -> Result<Prediction> {
        if let Self::Capture(capture) = self {
            return Ok(capture.score(model, temperature_c, bias_a_per_m, options)?.prediction);
        }
        self.with_period(|period, frequency_hz| {
            model.predict(workspace, period, OperatingPoint { frequency_hz, temperature_c, bias_a_per_m }, options)
        })
    }

    /// The unbiased loop. For a record it is that of [`Capture::representative`].
    pub fn hysteresis_loop<B: AsRef<[u8]>>(
        &self,
        model: &Model<B>,
        temperature_c: f32,
        options: Options,
    ) -> Result<Loop> {
        self.with_period(|period, frequency_hz| {
            let mut field_a_per_m = vec![0.0; options.path.field_samples()];
            let point = OperatingPoint::new(frequency_hz, temperature_c);
            model.predict_with_field(&mut Workspace::new(), period, point, options, &mut field_a_per_m)?;
            let mut flux_t = [0.0; SAMPLES];
            period.render(&mut flux_t)?;
            let flux_t = flux_t.into_iter().step_by(SAMPLES / field_a_per_m.len()).collect();
            Ok(Loop { flux_t, field_a_per_m, frequency_hz })
        })
    }

    /// Lends one period of flux and its frequency to `work`.
    fn with_period<T>(&self, work: impl FnOnce(&dyn Waveform, f32) -> Result<T, cahr_core::Error>) -> Result<T> {
        Ok(match self {
            Self::Shape { shape, frequency_hz } => work(shape, *frequency_hz),
            Self::Converter { converter, frequency_hz, coil } => {
                let period_s = 1.0 / positive("frequency", *frequency_hz)?;
                let segment = |(share, volts): (f64, f64)| Segment::new((share * period_s) as f32, volts as f32);
                let segments: Vec<Segment> = converter.pattern()?.levels.into_iter().map(segment).collect();
                work(&coil.winding()?.segments(&segments)?, *frequency_hz as f32)
            }
            Self::Segments { segments, coil } => {
                let flux = coil.winding()?.segments(segments)?;
                work(&flux, flux.frequency_hz())
            }
            Self::Capture(capture) => {
                let cycle = capture.representative();
                let mut flux_t = [0.0; SAMPLES];
                cycle.flux_t.render(&mut flux_t)?;
                work(&flux_t, (1.0 / cycle.duration_s) as f32)
            }
        }?)
    }
}
