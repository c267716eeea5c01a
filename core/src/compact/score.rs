//! The loss of one loop with its doubt, and sums of those.

use super::site::Site;
use super::table::Table;
use super::{bias, calibration};
use crate::evidence::{Reason, Reasons};
use crate::lanes::{Kernel, Lanes, WIDE, keep_whole, rolled};
use crate::loops::{Form, Loop};
use crate::magnetisation::Magnetisation;
use crate::math::exp;

/// The widest half of a band, in ln P: a factor of ten.
pub const WIDEST: f32 = core::f32::consts::LN_10;

/// A bias makes an answer estimated once it rests this much on other ferrites.
const NOTICEABLY_UNMEASURED: f32 = 0.1;

/// A loss and its doubt, in a form that adds up over loops.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Score {
    /// The loss.
    pub loss_w_per_m3: f32,
    /// The same without the calibration. Other cores lie around this.
    pub uncalibrated_w_per_m3: f32,
    /// The loss times the fit band's half-width in ln P.
    pub doubt_w_per_m3: f32,
    /// What is not measured.
    pub estimated_because: Reasons,
}

impl Score {
    /// Adds `weight` times another score. Errors of loops in one material go together, so their doubts add as they are.
    pub fn add(&mut self, other: &Self, weight: f32) {
        self.loss_w_per_m3 += other.loss_w_per_m3 * weight;
        self.uncalibrated_w_per_m3 += other.uncalibrated_w_per_m3 * weight;
        self.doubt_w_per_m3 += other.doubt_w_per_m3 * weight;
        self.estimated_because |= other.estimated_because;
    }

    /// The loss, the ends of the band and the ends of the fit band, where other cores `spread` so far below and above.
    pub fn losses(&self, spread: [f32; 2]) -> [f32; 5] {
        let (loss, typical) = (self.loss_w_per_m3, self.uncalibrated_w_per_m3);
        let width = self.doubt_w_per_m3 / loss.greater(f32::MIN_POSITIVE);
        // The fourth only fills a vector.
        let mut factors = [spread[0], spread[1], 0.0, 0.0];
        for factor in rolled(&mut factors[..3 + usize::from(WIDE)]) {
            *factor = exp((*factor * *factor + width * width).square_root());
        }
        keep_whole(&mut factors);
        let (fit_low, fit_high) = (loss / factors[2], loss * factors[2]);
        [loss, (typical / factors[0]).lesser(fit_low), (typical * factors[1]).greater(fit_high), fit_low, fit_high]
    }
}

/// Where a loop runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surroundings {
    /// How often the period repeats, which is the unit of the loop's own duration.
    pub frequency_hz: f32,
    /// The core's temperature.
    pub temperature_c: f32,
    /// The DC curve there.
    pub curve: Magnetisation,
    /// The DC flux density about which the loop runs.
    pub dc_flux_t: f32,
}

/// One loop's score, and where the network is to be compared with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scored {
    /// The loss of one such loop in each period.
    pub score: Score,
    /// The loop's site.
    pub site: Site,
    /// Its form.
    pub form: Form,
    /// ln P while it runs, by the law alone.
    pub ln_law: f32,
    /// The same with the bias and the calibration.
    pub ln_loss: f32,
    /// The square of the half-width that distance from the measurements adds.
    pub distance: f32,
}

pub(super) struct ScoreLoop<'a>(pub &'a Table, pub &'a Loop, pub &'a Surroundings);

impl Kernel for ScoreLoop<'_> {
    type Output = Scored;

    /// The arithmetic is on arrays, which the compiler vectorises for the back end that this is inlined into.
    #[inline(always)]
    fn run<L: Lanes, const BLOCK: usize>(self, _: L) -> Scored {
        let Self(table, Loop { peak_t, time, form, .. }, around) = self;
        let site = Site::new(around.frequency_hz / time, *peak_t, around.temperature_c);
        let (ln_law, inputs) = table.law.ln_loss(site, form);
        let (distance, mut estimated_because) = table.doubt.distance(site, form);
        let scatter = table.doubt.scatter(&inputs);
        let (mut ln_loss, mut ln_calibration, mut variance) = (ln_law, 0.0, scatter * scatter);
        let share = (around.dc_flux_t.abs() / around.curve.saturation_t).lesser(1.0);
        if table.calibration.is_present() {
            (ln_calibration, variance) =
                table.calibration.apply(&calibration::terms(site, form, bias::strength(share)));
        }
        if share > 0.0 {
            let unmeasured = table.bias.unmeasured(site, form, share, around.curve);
            ln_loss += table.bias.ln_factor(site, form, share, around.curve.saturation_t);
            variance += table.bias.variance(share, unmeasured);
            estimated_because |= Reasons::when(unmeasured > NOTICEABLY_UNMEASURED, Reason::Bias);
        }
        let uncalibrated_w_per_m3 = exp(ln_loss) * time;
        let loss_w_per_m3 = uncalibrated_w_per_m3 * if ln_calibration == 0.0 { 1.0 } else { exp(ln_calibration) };
        let doubt_w_per_m3 = loss_w_per_m3 * (variance + distance).square_root().lesser(WIDEST);
        Scored {
            score: Score { loss_w_per_m3, uncalibrated_w_per_m3, doubt_w_per_m3, estimated_because },
            site,
            form: *form,
            ln_law,
            ln_loss: ln_loss + ln_calibration,
            distance,
        }
    }
}
