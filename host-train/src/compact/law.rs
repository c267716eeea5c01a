//! Fitting the loss without DC bias: the sum of positive terms, then the correction.

use super::marquardt::{Labelled, Regression};
use super::rules::Anchors;
use super::steady::{self, Demand};
use super::sum;
use crate::progress::Monitor;
use crate::survey::{Sample, Weighted};
use cahr_core::compact::law::{CORRECTION_LIMIT, correction_inputs};
use cahr_core::compact::site::Site;
use cahr_core::compact::table::Law;
use cahr_core::loops::Form;
use cahr_core::range::Interval;
use cahr_model::Result;
use fastrand::Rng;

/// Errors of ln P beyond this count in proportion, not as their square. A smaller knee gave a higher 95th percentile.
const KNEE: f32 = 0.1;

/// Fits the sum to the rows, and to what the rules then make of other shapes.
pub(crate) fn fit_sum(law: &mut Law, rows: &[Weighted], anchors: &Anchors) -> Result<()> {
    /// The anchors' labels follow the sum, so it is fitted again, from its start.
    const ROUNDS: usize = 2;
    /// How many there are, and what they count for together, as a share of the rows.
    const ANCHORS: usize = 1000;
    const ANCHORS_SHARE: f32 = 0.25;
    let rows = sum::thinned(rows);
    let (start, weight) = (law.sum, ANCHORS_SHARE * rows.iter().map(|row| row.1).sum::<f32>());
    sum::fit(&mut law.sum, &rows)?;
    for _ in 0..ROUNDS {
        let anchors = anchors.rows(ANCHORS, weight, |site, form| sum::ln_loss(&law.sum, site, form));
        law.sum = start;
        sum::fit(&mut law.sum, &[&rows[..], &anchors].concat())?;
    }
    Ok(())
}

/// The fit of the correction to what the sum leaves, in several stages.
pub(crate) struct Correction<'a, 'm> {
    pub law: &'a mut Law,
    /// These, and a factor on what the demands on other shapes count for. Without them those shapes are left free.
    pub anchors: Option<(&'a Anchors, f32)>,
    /// The steps that searches have found to be the flattest.
    pub falls: Vec<Demand>,
    pub ridge: f64,
    /// What each step counts for in progress.
    pub worth: usize,
    pub monitor: &'a mut Monitor<'m>,
}

impl Correction<'_, '_> {
    fn run(&mut self, rows: &[Weighted], steps: usize) -> Result<()> {
        let law = &mut *self.law;
        let parts = |(site, form): (Site, Form)| {
            let fitted = site.within(&law.fitted);
            (correction_inputs(fitted, &form), law.ln_sum(site, fitted, &form))
        };
        let as_demand = |&(Sample { site, form, ln_loss }, weight): &Weighted| Demand {
            of: (site, form),
            less: None,
            allowed: Interval::new(ln_loss, ln_loss),
            weight,
        };
        let label = |Demand { of, less, allowed, weight }| {
            let ((inputs, ln_sum), less) = (parts(of), less.map(parts));
            let of_sum = ln_sum - less.map_or(0.0, |less| less.1);
            let target = Interval::new(allowed.min - of_sum, allowed.max - of_sum);
            Labelled { inputs, gain: CORRECTION_LIMIT, target, weight, less: less.map(|less| less.0) }
        };
        let weight: f32 = rows.iter().map(|row| row.1).sum();
        let others = self
            .anchors
            .into_iter()
            .flat_map(|(anchors, firmness)| steady::on_other_shapes(law, anchors, firmness * weight));
        let rows: Vec<_> =
            rows.iter().map(as_demand).chain(self.falls.iter().copied()).chain(others).map(label).collect();
        let regression = Regression { is_bounded: true, ridge: self.ridge, knee: KNEE, steps };
        law.correction = regression.fit(law.correction, &rows, |cost| self.monitor.advance(self.worth, cost))?;
        Ok(())
    }

    /// Takes `steps` steps from where the correction is, and keeps the loss rising.
    pub fn fit(&mut self, rows: &[Weighted], steps: usize, random: &mut Rng) -> Result<()> {
        self.falls.extend(steady::falls(self.law, random).1);
        self.run(rows, steps)
    }

    /// Goes on until a new search finds no step over which the loss is near to falling.
    pub fn finish(mut self, rows: &[Weighted], random: &mut Rng) -> Result<()> {
        self.worth = 0;
        for mending in 1..=steady::MOST_MENDINGS {
            let (least, falls) = steady::falls(self.law, random);
            if least >= steady::SAFE_RISE {
                break;
            }
            let stricter =
                |fall: Demand| Demand { weight: fall.weight * steady::STRICTER.powi(mending as i32), ..fall };
            self.falls.extend(falls.into_iter().map(stricter));
            self.run(rows, steady::MENDING_STEPS)?;
        }
        Ok(())
    }
}

/// The correction that `law` has for a `known` form, at the frequency where that is as steep as `form` is at `site`.
pub(crate) fn correction_as_steep(law: &Law, site: Site, form: &Form, known: &Form) -> f32 {
    let site = Site { pace: site.pace + form.first - known.first, ..site }.within(&law.fitted);
    law.ln_correction(&correction_inputs(site, known))
}
