//! The first step of a prediction: from a waveform to the network's signal and the compact model's period.

use crate::error::Error;
use crate::lanes::expected;
use crate::loops::Loop;
use crate::network::fir::Scratch;
use crate::noise::{Denoise, Denoised, Haste, SLOPE_SAMPLES, Threshold};
use crate::period::Period;
use crate::point::{Path, SAMPLES};
use crate::polarity::LEAN_TOLERANCE;
use crate::rows::{COLUMNS, PaddedRow};
use crate::signal::{DELAY, Summarise, Summary};
use crate::waveform::{Line, Waveform, require_closed};
use crate::workspace::Workspace;

/// A waveform, ready for a model.
#[derive(Clone, Copy, Debug)]
pub struct Loaded {
    /// What the compact model reads.
    pub period: Period,
    /// What the network reads, unless the flux is flat, or the compact path had no need to sample it.
    pub summary: Option<Summary>,
    /// How the period was hastened, if it was worked out from samples.
    pub haste: Option<Haste>,
}

/// Where the flux without noise is kept until the network runs.
fn denoised(scratch: &mut Scratch) -> Result<&mut [PaddedRow; 32], Error> {
    expected(scratch.spare().as_chunks_mut().0.first_chunk_mut()).ok_or(Error::Internal)
}

impl Workspace {
    /// Checks a waveform and leaves its signal in the workspace, for the network alone.
    #[doc(hidden)]
    pub fn load(&mut self, waveform: &(impl Waveform + ?Sized), path: Path) -> Result<Summary, Error> {
        waveform.render(self.flux_t()?)?;
        let summary = self.summarise(path, None)?;
        Ok(self.turned_forward(summary, waveform.peak_t()))
    }

    /// Checks a waveform, and works out all that `path` needs of it.
    #[doc(hidden)]
    #[inline]
    pub fn load_period(&mut self, waveform: &(impl Waveform + ?Sized), path: Path) -> Result<Loaded, Error> {
        let closed_form = Period::in_closed_form(waveform)?;
        if let (Ok(period), Path::Compact) = (closed_form, path) {
            return Ok(Loaded { period, summary: None, haste: None });
        }
        waveform.render(self.flux_t()?)?;
        self.finish_loading(closed_form, waveform.peak_t(), path)
    }

    fn finish_loading(
        &mut self,
        closed_form: Result<Period, &[f32]>,
        peak_t: Option<f32>,
        path: Path,
    ) -> Result<Loaded, Error> {
        let (backend, rendered) = (self.backend, self.flux_t()?);
        let start_t = rendered[0];
        // Interpolation hides noise, so a short period is searched at its own rate.
        let threshold_t = closed_form
            .err()
            .map(|own| backend.run(Threshold(if (1..SAMPLES).contains(&own.len()) { own } else { rendered })));
        let summary = match self.summarise(path, threshold_t) {
            // A closed form needs no signal.
            Err(error) if error == Error::Flat || closed_form.is_ok() => {
                return Ok(Loaded {
                    period: closed_form.unwrap_or(Period::still(start_t)),
                    summary: None,
                    haste: None,
                });
            }
            summary => summary?,
        };
        let (period, haste) = match closed_form {
            Ok(period) => (period, None),
            Err(own) => {
                require_closed(own, summary.peak_t)?;
                self.sampled_period(&summary, threshold_t.unwrap_or_default())?
            }
        };
        let summary = if path == Path::Compact { summary } else { self.turned_forward(summary, peak_t) };
        Ok(Loaded { period, summary: Some(summary), haste })
    }

    /// Where a waveform is rendered.
    pub(crate) fn flux_t(&mut self) -> Result<&mut [f32; SAMPLES], Error> {
        expected(self.channels.as_flattened_mut().as_flattened_mut()[DELAY..].first_chunk_mut()).ok_or(Error::Internal)
    }

    fn summarise(&mut self, path: Path, threshold_t: Option<f32>) -> Result<Summary, Error> {
        let raw = Some(denoised(&mut self.fir)?).zip(threshold_t);
        self.backend.run(Summarise { signal: &mut self.signal, spare: &mut self.channels, raw, path })
    }

    fn turned_forward(&mut self, summary: Summary, known_peak_t: Option<f32>) -> Summary {
        let mut summary = Summary { peak_t: known_peak_t.unwrap_or(summary.peak_t), ..summary };
        if self.lean(&summary) < -LEAN_TOLERANCE {
            self.invert(&mut summary);
        }
        summary
    }

    fn sampled_period(&mut self, summary: &Summary, threshold_t: f32) -> Result<(Period, Option<Haste>), Error> {
        let denoise = Denoise { raw: denoised(&mut self.fir)?, signal: &self.signal, summary, threshold_t };
        let Denoised { stretch, span, travel, haste } = self.backend.run(denoise);
        let period = Period::new(&stretch, span, travel, summary.middle_t, summary.smooth_peak_t);
        let whole = Loop { time: period.whole.time * haste.whole, ..period.whole };
        Ok((Period { whole, noise: 1.0 - whole.peak_t / summary.peak_t, ..period }, Some(haste)))
    }

    /// The straight lines through every fourth sample of the flux without noise, after [`Workspace::load_period`].
    #[doc(hidden)]
    pub fn sampled_lines(
        &mut self,
        summary: &Summary,
        Haste { lines: time, .. }: Haste,
    ) -> Result<impl Fn(&mut dyn FnMut(Line)) + use<'_>, Error> {
        const POINTS: usize = SAMPLES / SLOPE_SAMPLES;
        const PER_COLUMN: usize = POINTS / COLUMNS;
        let (rows, unit_t) = (&*denoised(&mut self.fir)?, summary.smooth_peak_t);
        let at = |point: usize| rows[SLOPE_SAMPLES * (point % PER_COLUMN)][point / PER_COLUMN % COLUMNS];
        Ok(move |line: &mut dyn FnMut(Line)| {
            for point in 0..POINTS {
                line(Line { duration: time / POINTS as f32, change_t: (at(point + 1) - at(point)) * unit_t });
            }
        })
    }
}
