//! From rows to the compact model's whole table.

use crate::base::Base;
use crate::catalogue::{Properties, temperatures_c};
use crate::compact::bias::{self, Biased};
use crate::compact::measured::{self, Plan};
use crate::compact::sites::ln_unbiased;
use crate::compact::teacher::Expectation;
use crate::compact::trend::{self, Trend};
use crate::compact::{datasheet, doubt};
use crate::outliers::{self, Outlier};
use crate::progress::{Monitor, Stage};
use crate::settings::Settings;
use crate::survey::{self, Surveyed, span, survey};
use cahr_core::Compact;
use cahr_core::compact::site::ORIGIN;
use cahr_core::compact::table::{Law, Limits, Table};
use cahr_core::perceptron::read;
use cahr_core::range::Interval;
use cahr_core::version_1::USUAL_SPREAD;
use cahr_model::statistics::quantile;
use cahr_model::{Dataset, Error, Result};
use fastrand::Rng;
use zerocopy::FromZeros;

/// The fewest rows that a loss, or the effect of a bias, is fitted to.
pub const MIN_ROWS: usize = 10;

/// A datasheet's table may have no more than this, and a typical ferrite fills in the rest.
const MIN_DATASHEET_ROWS: usize = 3;

/// What every power ferrite answers for.
const LEAST_HZ: f32 = 10e3;
const ANSWERED_C: Interval = Interval::new(-40.0, 140.0);

/// Near its Curie point a ferrite's loss follows no trend, so estimates stop this far below it.
const CURIE_MARGIN_K: f32 = 25.0;

/// Measurements are carried to this many times their highest frequency, or to the top of the maker's curves.
const FASTER: f32 = 2.0;

/// Measured rows show that saturation is at least this many times their peak, whatever was assumed.
const SATURATION_MARGIN: f32 = 1.05;

/// How far cores lie below and above their maker's figures, in ln P at 95 %. MagNet's are 0.5 to 1.35 times them.
const DATASHEET_SPREAD: [f32; 2] = [0.5, 0.45];

/// How fast the fit band grows beyond the rows, along each of a site's coordinates: by rules alone, and with a maker's
/// curves or a parent to follow. Temperature is where ferrites differ most. The first are from the trials that leave rows
/// out, and the second from how far makers' ratios between two measured points are from the measured ones.
const RATES: [[f32; 3]; 2] = [[0.44, 0.44, 0.8], [0.4, 0.4, 0.34]];

/// The steps of the correction and of the bias, and how many of the network's steps take as long as one of each.
const LAW_STEPS: [usize; 2] = [120, 60];
const BIAS_STEPS: [usize; 2] = [100, 30];

/// A data set's checked rows.
pub(crate) struct Rows<'a> {
    pub unbiased: Vec<Surveyed<'a>>,
    pub biased: Vec<Surveyed<'a>>,
}

impl<'a> Rows<'a> {
    pub fn new(dataset: &'a Dataset, monitor: &mut Monitor) -> Result<Self> {
        let mut with =
            |bias: bool| survey(dataset.rows.iter().filter(|row| (row.point.bias_a_per_m != 0.0) == bias), monitor);
        Ok(Self { unbiased: with(false)?, biased: with(true)? })
    }
}

/// What a table is fitted from, besides the rows.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub name: &'a str,
    pub settings: &'a Settings,
    pub base: &'a Base,
    pub parent: Option<Compact<'a>>,
}

/// A table, and what its fit showed.
pub(crate) struct Fitted {
    pub table: Table,
    /// Errors of ln P on rows without a bias and with one. They were not fitted, unless they are a datasheet's.
    pub errors: [Vec<f32>; 2],
    pub outliers: Vec<Outlier>,
    /// The median of the maker's figure over the table's.
    pub maker_ratio: Option<f32>,
}

fn require_rows(rows: &[Surveyed], least: usize, kind: &str) -> Result<()> {
    match rows.len() {
        count if count < least => Err(Error::Unusable(format!(
            "training needs at least {least} rows {kind}, but there are {count}; `cahr calibrate` fits a model to fewer"
        ))),
        _ => Ok(()),
    }
}

impl Job<'_> {
    fn steps(&self, [steps, worth]: [usize; 2]) -> [usize; 2] {
        [self.settings.epochs.map_or(steps, |epochs| epochs.div_ceil(4).min(steps)), worth]
    }

    /// What the fits of the law and of the bias count for in progress.
    pub fn work(&self, [has_unbiased, has_biased]: [bool; 2]) -> [usize; 2] {
        [(has_unbiased, LAW_STEPS), (has_biased, BIAS_STEPS)]
            .map(|(is_due, steps)| usize::from(is_due) * self.steps(steps).iter().product::<usize>())
    }

    /// Fits the table, and takes outliers out of the rows.
    pub fn fit(&self, rows: &mut Rows, monitor: &mut Monitor) -> Result<Fitted> {
        let random = &mut Rng::with_seed(self.settings.seed);
        let [law_work, bias_work] = self.work([&rows.unbiased, &rows.biased].map(|rows| !rows.is_empty()));
        if !rows.biased.is_empty() {
            require_rows(&rows.biased, MIN_ROWS, "with a DC bias, or none")?;
            outliers::ln_level(&self.base.prior, &rows.biased)?;
        }
        monitor.begin(Stage::Compact, law_work);
        let mut fitted = match self.parent.filter(|_| rows.unbiased.is_empty()) {
            Some(parent) => {
                Fitted { table: *parent.table(), errors: Default::default(), outliers: Vec::new(), maker_ratio: None }
            }
            None => self.fit_unbiased(&mut rows.unbiased, random, monitor)?,
        };
        monitor.begin(Stage::Bias, bias_work);
        if !rows.biased.is_empty() {
            let biased = Biased::rows(&fitted.table, &rows.biased);
            fitted.errors[1] = bias::fit(&mut fitted.table, &biased, self.steps(BIAS_STEPS), random, monitor)?;
        }
        Ok(fitted)
    }

    /// The typical law, moved to the level of the rows, and the rows without their outliers.
    fn start(&self, rows: &mut Vec<Surveyed>) -> Result<(Law, Vec<Outlier>)> {
        let (mut law, ln_level) = (self.base.typical, outliers::ln_level(&self.base.prior, rows)?);
        law.sum.terms.biases.iter_mut().for_each(|bias| *bias += ln_level);
        Ok((law, outliers::remove(&law.sum, rows)?))
    }

    fn fit_unbiased(&self, rows: &mut Vec<Surveyed>, random: &mut Rng, monitor: &mut Monitor) -> Result<Fitted> {
        let least = if self.settings.is_datasheet { MIN_DATASHEET_ROWS } else { MIN_ROWS };
        require_rows(rows, least, "without a DC bias (or a model to start from, and only rows with one)")?;
        let (Self { settings, base, parent, .. }, steps) = (*self, self.steps(LAW_STEPS));
        let (law, mut outliers) = self.start(rows)?;
        let mut table =
            Table { law, bias: parent.map_or(base.bias, |parent| parent.table().bias), ..Table::new_zeroed() };
        let mut curves = settings.curves.as_ref().map(|curves| survey(&curves.rows, monitor)).transpose()?;
        let mut makers = None;
        if let Some(curves) = &mut curves {
            require_rows(curves, MIN_DATASHEET_ROWS, "of the maker's curves")?;
            let (start, left_out) = self.start(curves)?;
            makers = Some(datasheet::of_sines(datasheet::fit_sines(
                &start,
                curves,
                [steps[0].div_ceil(3), 0],
                random,
                monitor,
            )?));
            outliers.extend(left_out);
        }
        let errors = if settings.is_datasheet {
            datasheet::fit(&mut table, rows, steps, random, monitor)?
        } else {
            let of_parent = parent.map(trend::of_model);
            let trend = makers.as_ref().map(Trend::of).or(of_parent.as_ref().map(Trend::of));
            let plan = Plan {
                trend,
                expectation: Expectation { prior: &base.prior, typical: &base.typical, parent },
                tuning: base.tuning(),
                steps,
            };
            measured::fit(&mut table, rows, &plan, random, monitor)?
        };
        let spread = if settings.is_datasheet { DATASHEET_SPREAD } else { USUAL_SPREAD };
        table.doubt.spread = settings.spread.unwrap_or(spread).map(Into::into);
        let has_trend = settings.is_datasheet || settings.curves.is_some() || parent.is_some();
        table
            .doubt
            .coverage
            .iter_mut()
            .zip(RATES[usize::from(has_trend)])
            .for_each(|(coverage, rate)| coverage.rate = rate.into());
        table.limits = self.limits(rows, &table.law)?;

        if let Some((_, [paces, ..])) = makers {
            table.limits.frequency_hz.0[1] =
                table.limits.frequency_hz.get().max.max(ORIGIN[0] * paces.max.exp()).into();
        }
        let maker_ratio = curves.and_then(|curves| ratio(&table, &curves));
        Ok(Fitted { table, errors: [errors, Vec::new()], outliers, maker_ratio })
    }

    fn limits(&self, rows: &[Surveyed], law: &Law) -> Result<Limits> {
        let inherited = self.parent.map(|parent| &parent.table().limits);
        let column = |values| temperatures_c().into_iter().zip(read(values)).collect::<Vec<_>>();
        let of_parent = inherited.map_or_else(Properties::default, |limits| Properties {
            saturation_t: column(&limits.saturation_t)
                .into_iter()
                .filter(|point| point.0 < limits.curie_c.get() - 1.0)
                .collect(),
            permeability: column(&limits.permeability),
            curie_c: Some(limits.curie_c.get()),
        });
        let middle_c = quantile(rows.iter().map(|row| row.row.point.temperature_c.into()), 0.5) as f32;
        let of_rows = Properties {
            permeability: survey::permeability(rows).map(|relative| (middle_c, relative)).into_iter().collect(),
            ..Properties::default()
        };
        let mut known =
            self.settings.properties.clone().or(of_parent).or(Properties::from_catalogue(self.name)).or(of_rows);
        let [pace, _, warmth] = doubt::spans(&rows.iter().map(|row| row.ideal).collect::<Vec<_>>());
        let [coldest_c, hottest_c] = [warmth.min, warmth.max]
            .map(|warmth| cahr_core::compact::site::Site { warmth, ..Default::default() }.temperature_c());
        let usual_curie_c = Properties::default().tabulate()?.curie_c;
        known.curie_c = known.curie_c.or(Some(usual_curie_c.max(hottest_c + CURIE_MARGIN_K)));
        let known = known.tabulate()?;

        let top_hz = ORIGIN[0] * pace.max.exp() * if self.settings.is_datasheet { 1.0 } else { FASTER };
        let top_hz = inherited.map_or(top_hz, |limits| top_hz.max(limits.frequency_hz.get().max));
        let hottest_c = ANSWERED_C.max.min(known.curie_c - CURIE_MARGIN_K).max(hottest_c.min(known.curie_c - 1.0));
        let mut limits = Limits {
            frequency_hz: Interval::new(LEAST_HZ.min(ORIGIN[0] * law.fitted[0].get().min.exp()), top_hz).into(),
            temperature_c: Interval::new(ANSWERED_C.min.min(coldest_c), hottest_c).into(),
            curie_c: known.curie_c.into(),
            permeability: known.permeability.map(Into::into),
            saturation_t: known.saturation_t.map(Into::into),
        };
        // A maker's tables run past saturation, but a measured row cannot.
        if !self.settings.is_datasheet {
            let reached = |row: &Surveyed| {
                row.summary.peak_t
                    / cahr_core::compact::table::at_temperature(&limits.saturation_t, row.row.point.temperature_c)
                        .max(0.01)
            };
            let factor = (SATURATION_MARGIN * span(rows, reached).max).max(1.0);
            limits.saturation_t.iter_mut().for_each(|saturation_t| *saturation_t *= factor);
        }
        Ok(limits)
    }
}

/// The median of the maker's figures over the table's, where both have data.
fn ratio(table: &Table, curves: &[Surveyed]) -> Option<f32> {
    let inside =
        curves.iter().map(|row| row.ideal).filter(|sample| sample.site.within(&table.law.fitted) == sample.site);
    let gaps =
        inside.map(|sample| f64::from(sample.ln_loss - ln_unbiased(Compact::new(table), sample.site, &sample.form)));
    Some(quantile(gaps, 0.5).exp() as f32).filter(|ratio| ratio.is_finite())
}
