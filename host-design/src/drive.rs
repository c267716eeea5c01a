//! What moves the flux: a textbook shape, a converter, a list of voltages, or a record.

use crate::capture::Capture;
use crate::converter::{Converter, Operation, Pattern};
use crate::error::Result;
use cahr_core::controller::{Segment, Winding};
use cahr_core::range::Interval;
use cahr_core::si::significant;
use cahr_core::{Model, OperatingPoint, Options, SAMPLES, Shape, Waveform, Workspace};
use serde::Serialize;
use std::fmt;
use std::sync::Arc;

/// What moves the flux. It displays with what was used of a record or worked out for a converter.
#[derive(Clone, Debug)]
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
        /// Which converter.
        converter: &'static Converter,
        /// The voltage across the winding.
        operation: Operation,
        /// The inductor's winding, or the primary.
        winding: Winding,
    },
    /// Constant voltages, whose durations add up to the period.
    Segments {
        /// One period.
        segments: Vec<Segment>,
        /// The winding across which they lie.
        winding: Winding,
    },
    /// A simulator's or an oscilloscope's record.
    Capture(Arc<Capture>),
}

/// One period of B and H, sampled evenly at the same instants. Each leaves out its DC part.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Loop {
    /// The flux density.
    pub flux_t: Vec<f32>,
    /// The field.
    pub field_a_per_m: Vec<f32>,
    /// How often it repeats.
    pub frequency_hz: f32,
}

impl Drive {
    /// The kind of waveform, in a few words.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Shape { shape: Shape::Sine { .. }, .. } => "sine",
            Self::Shape { shape: Shape::Triangle { .. }, .. } => "triangle",
            Self::Shape { shape: Shape::Trapezoid { .. }, .. } => "trapezoid",
            Self::Converter { converter, .. } => converter.title,
            Self::Segments { .. } => "voltage segments",
            Self::Capture(_) => "recorded waveform",
        }
    }

    /// Whether every period is the same.
    pub fn is_steady(&self) -> bool {
        match self {
            Self::Converter { operation, .. } => matches!(operation, Operation::Steady(_)),
            Self::Capture(capture) => !capture.report().cycle_by_cycle,
            _ => true,
        }
    }

    /// If segments leave the flux resting at one end of its swing and not at the other, how far its mean lies from there.
    pub(crate) fn mean_above_rest_t(&self) -> Option<f64> {
        /// A rest has less than this share of the largest voltage, and lasts more than this share of the period.
        const NEGLIGIBLE: f32 = 0.015;
        /// It lies within this share of the swing from the end, since an imbalance that is removed tilts it.
        const END_SHARE: f32 = 0.1;
        let Self::Segments { segments, winding } = self else { return None };
        let flux = winding.segments(segments).ok()?;
        let span_t = Interval::spanning(flux.corners().map(|corner| corner.1))?;
        let most_v = segments.iter().map(|segment| segment.volts.abs()).fold(0.0, f32::max);
        let rests_at = |end_t: f32| {
            let resting = segments.iter().zip(flux.corners()).filter(|(segment, (_, flux_t))| {
                segment.volts.abs() < NEGLIGIBLE * most_v && (flux_t - end_t).abs() < END_SHARE * span_t.width()
            });
            resting.map(|(segment, _)| segment.duration_s).sum::<f32>() * flux.frequency_hz() > NEGLIGIBLE
        };
        match [span_t.min, span_t.max].map(rests_at) {
            [true, false] => Some((-span_t.min).into()),
            [false, true] => Some(span_t.max.into()),
            _ => None,
        }
    }

    /// The loop of [`with_period`](Self::with_period), at the temperature and the bias of `point`.
    pub(crate) fn hysteresis_loop<B: AsRef<[u8]>>(
        &self,
        model: &Model<B>,
        point: OperatingPoint,
        options: Options,
    ) -> Result<Loop> {
        self.with_period(|period, frequency_hz| {
            let mut field_a_per_m = vec![0.0; options.path.field_samples()];
            let point = OperatingPoint { frequency_hz, ..point };
            model.predict_with_field(&mut Workspace::new(), period, point, options, &mut field_a_per_m)?;
            let mut flux_t = [0.0; SAMPLES];
            period.render(&mut flux_t)?;
            let flux_t = flux_t.into_iter().step_by(SAMPLES / field_a_per_m.len()).collect();
            Ok(Loop { flux_t, field_a_per_m, frequency_hz })
        })
    }

    /// Lends one period of flux and its frequency to `work`. Of changing periods it is the largest.
    pub(crate) fn with_period<T>(
        &self,
        work: impl FnOnce(&dyn Waveform, f32) -> Result<T, cahr_core::Error>,
    ) -> Result<T> {
        Ok(match self {
            Self::Shape { shape, frequency_hz } => work(shape, *frequency_hz),
            Self::Converter { operation, winding, .. } => with_pattern(operation.largest(), *winding, work),
            Self::Segments { segments, winding } => {
                let flux = winding.segments(segments)?;
                work(&flux, flux.frequency_hz())
            }
            Self::Capture(capture) => {
                let period = capture.representative();
                work(&period, period.frequency_hz())
            }
        }?)
    }
}

/// Lends the flux of a converter's period and its frequency to `work`.
pub(crate) fn with_pattern<T>(
    pattern: &Pattern,
    winding: Winding,
    work: impl FnOnce(&dyn Waveform, f32) -> Result<T, cahr_core::Error>,
) -> Result<T, cahr_core::Error> {
    let frequency_hz = pattern.frequency_hz as f32;
    // Without a load, or with its bridges in step, a converter leaves its inductor alone.
    if pattern.segments.iter().all(|segment| segment.volts == 0.0) {
        return work(&Shape::Sine { peak_t: 0.0 }, frequency_hz);
    }
    work(&winding.segments(&pattern.segments)?, frequency_hz)
}

impl fmt::Display for Drive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kind, share) = (self.kind(), |share: &f32| significant(f64::from(*share)));
        match self {
            Self::Shape { shape: Shape::Triangle { duty, .. }, .. } => write!(f, "{kind}, duty {}", share(duty)),
            Self::Shape { shape: Shape::Trapezoid { rise, fall, .. }, .. } => {
                write!(f, "{kind}, rise {}, fall {}", share(rise), share(fall))
            }
            Self::Converter { operation, .. } => write!(f, "{kind}: {operation}"),
            Self::Capture(capture) => capture.report().fmt(f),
            _ => f.write_str(kind),
        }
    }
}
