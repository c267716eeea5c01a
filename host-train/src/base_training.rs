//! Training a [`Base`].

use crate::base::Base;
use crate::compact::bias::{Biased, across_ferrites};
use crate::compact::law::{Correction, fit_sum};
use crate::compact::marquardt::{from_numbers, random_perceptron};
use crate::compact::prior::{BASE_MATERIALS, BASE_SPANS, BASE_STEEPEST, Prior};
use crate::compact::rules::{Anchors, KNOWN_FORMS};
use crate::compact::sites::random_site;
use crate::compact::sum;
use crate::compact::teacher::usual_tuning;
use crate::network::objective::Constants;
use crate::network::recipe::{Recipe, Robust, examples, scales};
use crate::network::taught::Taught;
use crate::network::together;
use crate::progress::Monitor;
use crate::settings::Settings;
use crate::shapes;
use crate::survey::{Sample, Surveyed, survey};
use crate::table::{Job, Rows};
use cahr_core::Compact;
use cahr_core::compact::table::{Law, Span, Table};
use cahr_model::{Dataset, OwnedModel, Result};
use fastrand::Rng;
use zerocopy::FromZeros;

/// The steps of the prior and of the network, and the network's draws of each material in one step.
const PRIOR_STEPS: usize = 20_000;
const NETWORK_STEPS: usize = 12_000;
const DRAWS: usize = 16;

/// The typical law is fitted to this many of the prior's labels, with this ridge, in so many steps.
const TYPICAL: (usize, f64, usize) = (6000, 1e-4, 60);

/// Each material's own compact model only labels examples and biases here, so this many epochs' steps are enough.
const EPOCHS: usize = 80;

/// The law of the ten materials' mean.
fn typical_law(prior: &Prior) -> Result<Law> {
    let (random, (count, ridge, steps)) = (&mut Rng::with_seed(0), TYPICAL);
    let mut law =
        Law { fitted: BASE_SPANS.map(Span::from), correction: random_perceptron(random), ..Law::new_zeroed() };
    let label = |_| {
        let (site, form) = (random_site(random, &law.fitted), shapes::form_of(shapes::textbook(random, 1.0)));
        (Sample { site, form, ln_loss: prior.ln_typical(site, &form) }, 1.0)
    };
    let rows: Vec<_> = (0..count).map(label).collect();
    law.sum = sum::even(prior.ln_typical(Default::default(), &Default::default()));
    let forms: Vec<_> = rows.iter().map(|row| row.0.form).take(KNOWN_FORMS).collect();
    let anchors = Anchors::new(law.fitted, &forms, BASE_STEEPEST);
    fit_sum(&mut law, &rows, &anchors)?;
    Correction {
        law: &mut law,
        anchors: Some((&anchors, 1.0)),
        falls: Vec::new(),
        ridge,
        worth: 0,
        monitor: &mut Monitor::silent(),
    }
    .fit(&rows, steps, random)?;
    Ok(law)
}

impl Base {
    /// Trains a base on ten named materials. Their rows with a DC bias teach its effect.
    pub fn train(materials: &[(&str, Dataset); BASE_MATERIALS]) -> Result<Self> {
        let monitor = &mut Monitor::silent();
        let mut rows = materials.iter().map(|(_, dataset)| Rows::new(dataset, monitor)).collect::<Result<Vec<_>>>()?;
        let ideal: Vec<Vec<Sample>> =
            rows.iter().map(|rows| rows.unbiased.iter().map(|row| row.ideal).collect()).collect();
        let indexed = ideal
            .iter()
            .enumerate()
            .flat_map(|(material, samples)| samples.iter().map(move |&sample| (material, sample)));
        let prior = Prior::fit(&indexed.collect::<Vec<_>>(), PRIOR_STEPS)?;
        let typical = typical_law(&prior)?;
        let tuning = usual_tuning(&prior, &typical, &ideal)?.map(|number| (number as f32).into());
        let mut base = Self { tuning, typical, prior, ..Self::new_zeroed() };

        let (mut tables, mut biased) = (Vec::<Table>::new(), Vec::new());
        for ((name, _), rows) in materials.iter().zip(&mut rows) {
            let (settings, under_bias) =
                (Settings { epochs: Some(EPOCHS), ..Settings::default() }, std::mem::take(&mut rows.biased));
            let table = Job { name, settings: &settings, base: &base, parent: None }.fit(rows, monitor)?.table;
            biased.extend((!under_bias.is_empty()).then(|| Biased::rows(&table, &under_bias)));
            tables.push(table);
        }
        base.bias = across_ferrites(&biased)?;

        let (mut random, draws) = (Rng::with_seed(0), NETWORK_STEPS * DRAWS);
        let shown: Vec<_> = rows.iter().map(|rows| examples(&rows.unbiased)).collect();
        let problems = rows.iter().zip(&tables).zip(&shown).map(|((rows, table), shown)| {
            let constants =
                Constants { alpha: Recipe::Default.alpha(), scales: scales(Recipe::Default, &rows.unbiased, table) };
            let taught = Taught::new(Compact::new(table), &rows.unbiased, draws / 4, random.u64(..), monitor)?;
            Ok(Robust::new(constants, shown, taught, DRAWS, random.fork()))
        });
        base.weights = from_numbers(together::train(problems.collect::<Result<_>>()?, NETWORK_STEPS)?);
        Ok(base)
    }

    /// The same base, with the effect of a DC bias learnt from these models' biased rows alone. Trials use it to leave a
    /// material out.
    pub fn with_bias_from(&self, materials: &[(&OwnedModel, &Dataset)]) -> Result<Self> {
        let biased = materials.iter().filter_map(|(model, dataset)| {
            let rows: Result<Vec<Surveyed>> =
                survey(dataset.rows.iter().filter(|row| row.point.bias_a_per_m != 0.0), &mut Monitor::silent());
            model.compact().map(|compact| Ok(Biased::rows(compact.table(), &rows?)))
        });
        Ok(Self { bias: across_ferrites(&biased.collect::<Result<Vec<_>>>()?)?, ..self.clone() })
    }
}
