//! The mean period of a record, and the check that its periods are alike.

use cahr_core::SAMPLES;

use super::periods::{Curve, Periods};
use crate::capture::integrate::mean_swing;
use crate::capture::signal::{Signal, mean, swing};
use crate::error::{Error, Result};

/// How far the flux's swing differs between the periods of a settled record, as a share of it.
const SETTLED_SWING: f64 = 0.03;
/// Less is allowed in the end of a record, which was chosen for being steady.
const SETTLED_TAIL_SWING: f64 = 0.015;
/// How far the mean current moves in a settled record, as a share of the current's swing.
const SETTLED_CURRENT: f64 = 0.05;
/// Straight lines between the samples cut a third of the slip off the swing. From here on that is made up for.
const BLUNTING_SLIP: f64 = 0.015;

/// The flux and the current of one period, or the mean of several.
pub(super) struct Fold {
    pub(super) flux_v_s: Vec<f64>,
    pub(super) amperes: Vec<f64>,
}

impl Fold {
    /// The mean of the whole periods. It is refused if they differ.
    pub(super) fn new(periods: &Periods, time_s: &[f64], volts: &[f64], amperes: &[f64]) -> Result<Self> {
        let (mut voltage, mut current) = (Curve::through(time_s, volts), Curve::through(time_s, amperes));
        let mut from = |start_s: f64| Self::period(&mut voltage, &mut current, start_s, periods.period_s);
        let last = from(periods.end_s - periods.period_s);
        let (last_v_s, last_a) = (swing(&last.flux_v_s), mean(&last.amperes));
        // An edge that falls between two samples may be anywhere between them.
        let slips = time_s.windows(2).zip(volts.windows(2)).map(|(at_s, v)| (at_s[1] - at_s[0]) * (v[1] - v[0]).abs());
        let slip = if periods.is_sampled { slips.fold(0.0, f64::max) / last_v_s } else { 0.0 };
        let allowed = slip + if periods.is_tail { SETTLED_TAIL_SWING } else { SETTLED_SWING };
        let unsettled = |cause: String| Err(Error::Input(None, format!("unsettled: {cause}")));

        let mut fold = Self { flux_v_s: vec![0.0; SAMPLES], amperes: vec![0.0; SAMPLES] };
        for number in 0..periods.count() {
            let next = from(periods.start_s + number as f64 * periods.period_s);
            let growth = 1.0 - swing(&next.flux_v_s) / last_v_s;
            let drift = (last_a - mean(&next.amperes)) / swing(&last.amperes);
            if growth.is_nan() || growth.abs() > allowed {
                return unsettled(format!("the flux's swing changes by {:+.1} %", 100.0 * growth));
            } else if drift.abs() > SETTLED_CURRENT + slip {
                return unsettled(format!("the mean current moves by {:+.1} % of its swing", 100.0 * drift));
            }
            let pairs = fold.flux_v_s.iter_mut().zip(next.flux_v_s).chain(fold.amperes.iter_mut().zip(next.amperes));
            pairs.for_each(|(sum, value)| *sum += value / periods.count() as f64);
        }
        // Periods of changing length fall out of step, and their mean is smaller than any of them.
        if swing(&fold.flux_v_s) < (1.0 - allowed) * last_v_s {
            return unsettled("the frequency keeps changing".into());
        }
        if slip > BLUNTING_SLIP {
            let voltage = Signal { time_s: time_s.to_vec(), values: volts.to_vec() };
            let step_s = (time_s[time_s.len() - 1] - time_s[0]) / (time_s.len() - 1) as f64;
            let true_v_s = mean_swing(voltage, step_s, [periods.start_s, periods.period_s], periods.count());
            let gain = true_v_s / swing(&fold.flux_v_s);
            fold.flux_v_s.iter_mut().for_each(|flux| *flux *= gain);
        }
        Ok(fold)
    }

    /// A straight line closes the flux. Each current is the mean over its step, so that noise falls instead of folding.
    fn period(volts: &mut Curve, amperes: &mut Curve, start_s: f64, period_s: f64) -> Self {
        let step_s = period_s / SAMPLES as f64;
        let at_start = volts.integral(start_s);
        let flux_v_s: Vec<f64> = (0..SAMPLES).map(|at| volts.integral(start_s + (at as f64 + 0.5) * step_s)).collect();
        let gap = volts.integral(start_s + period_s) - at_start;
        let closed = |(at, flux): (usize, f64)| flux - at_start - gap * at as f64 / SAMPLES as f64;
        let charges: Vec<f64> = (0..=SAMPLES).map(|at| amperes.integral(start_s + at as f64 * step_s)).collect();
        Self {
            flux_v_s: flux_v_s.into_iter().enumerate().map(closed).collect(),
            amperes: charges.windows(2).map(|pair| (pair[1] - pair[0]) / step_s).collect(),
        }
    }
}
