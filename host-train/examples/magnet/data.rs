//! The data folder, and which of its rows are for training and which for scoring.

use crate::report::Result;
use cahr_io::points::Selection;
use cahr_model::{Dataset, OwnedModel};
use cahr_train::{BASE_MATERIALS, Base, Settings, train};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// The paper's materials A to E. The base never sees them.
pub const PAPER: [&str; 5] = ["3C92", "T37", "3C95", "79", "ML95S"];

/// The materials that the base is trained on.
pub const OTHERS: [&str; BASE_MATERIALS] = ["3C90", "3C94", "3E6", "3F4", "77", "78", "N27", "N30", "N49", "N87"];

/// The materials that are known from their makers' curves alone.
pub const FROM_DATASHEETS: [&str; 21] = [
    "3C91", "3C92A", "3C95A", "3C95F", "3C96", "3C97", "3C98", "3C99", "3F36", "3F46", "DMR96A", "N41", "N51", "N72",
    "N88", "N92", "N95", "N96", "N97", "PC200", "PC47",
];

/// The tables beside the materials' folders.
pub const CURVES: &str = "makers-curves.csv";
pub const SINE_BIAS: &str = "sine-bias.csv";
pub const EARLIER: &str = "earlier-campaign.csv";

/// Where rows come with no split of their own, the built-in models are scored on one in this many and train on the rest.
const SCORED_ONE_IN: usize = 4;

pub const BASE_FILE: &str = "host-train/base/base.bin";

/// The 15 that were measured.
pub fn measured() -> Vec<&'static str> {
    [&OTHERS[..], &PAPER].concat()
}

/// The rows that are scored, and the rest.
pub fn split(dataset: Dataset) -> [Dataset; 2] {
    let (scored, rest): (Vec<_>, Vec<_>) =
        dataset.rows.into_iter().enumerate().partition(|(index, _)| index.is_multiple_of(SCORED_ONE_IN));
    [scored, rest].map(|rows| Dataset { rows: rows.into_iter().map(|(_, row)| row).collect() })
}

pub struct Data(pub PathBuf);

impl Data {
    pub fn read(&self, material: &str, part: &str) -> Result<Dataset> {
        Ok(Dataset::read([self.0.join(material).join(part)])?)
    }

    pub fn read_if_there(&self, material: &str, part: &str) -> Result<Option<Dataset>> {
        self.0.join(material).join(part).exists().then(|| self.read(material, part)).transpose()
    }

    /// A material's rows of one of the tables, if it has any.
    pub fn rows_of(&self, material: &str, table: &str) -> Result<Option<Dataset>> {
        let (path, selection) =
            (self.0.join(table), Selection { material: Some(material.into()), ..Selection::default() });
        let is_listed = std::fs::read_to_string(&path)?.lines().any(|line| line.split(',').next() == Some(material));
        Ok(is_listed.then(|| Dataset::read_selected([path], &selection)).transpose()?)
    }

    /// A material's rows under bias that are scored, and those that are trained on.
    pub fn biased(&self, material: &str) -> Result<[Dataset; 2]> {
        Ok(match self.rows_of(material, SINE_BIAS)? {
            Some(sines) => split(sines),
            None => [self.read_if_there(material, "bias-check.csv")?, self.read_if_there(material, "bias-train.csv")?]
                .map(Option::unwrap_or_default),
        })
    }

    /// What a built-in model is trained on.
    pub fn for_built_in(&self, material: &str) -> Result<Dataset> {
        let mut dataset = self.read(material, "train")?;
        if PAPER.contains(&material) {
            let [_, rest] = split(self.read(material, "check")?);
            dataset.rows.extend(rest.rows);
        }
        let [_, biased] = self.biased(material)?;
        dataset.rows.extend(biased.rows);
        Ok(dataset)
    }

    /// The rows of `check/` or `check-ideal/` that a built-in model has not seen.
    pub fn unseen(&self, material: &str, part: &str) -> Result<Dataset> {
        let all = self.read(material, part)?;
        Ok(if PAPER.contains(&material) { split(all).into_iter().next().unwrap_or_default() } else { all })
    }
}

/// A file of the source tree.
pub fn source(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file)
}

pub fn model_file(material: &str) -> String {
    format!("core/models/{material}.cahr")
}

/// A model of the source tree, which is newer than the compiled one after a rebuild.
pub fn built_in(material: &str) -> Result<OwnedModel> {
    Ok(cahr_model::store::load(source(&model_file(material)))?)
}

/// The same for the base.
pub fn base() -> Result<Base> {
    Ok(Base::from_bytes(&std::fs::read(source(BASE_FILE))?)?)
}

/// Trains from the source tree's base, unless the settings bring one.
pub fn fit(material: &str, dataset: &Dataset, settings: Settings) -> Result<OwnedModel> {
    let base = Some(settings.base.clone().map_or_else(base, Ok)?);
    let trained = train(dataset, &Settings { name: material.into(), base, ..settings }, |_| ControlFlow::Continue(()))?;
    eprintln!("trained {material}, leaving out {} outlying rows", trained.outliers.len());
    Ok(trained.model)
}

/// Does a job for each material, as many at a time as there are cores.
pub fn for_each<T: Send>(materials: &[&'static str], job: impl Fn(&'static str) -> Result<T> + Sync) -> Result<Vec<T>> {
    use rayon::prelude::*;
    // A pool of one for each, or a waiting thread would pick up a second material in the middle of its first.
    let alone = |material| rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| job(material));
    let on_own_thread = |material| std::thread::scope(|scope| scope.spawn(|| alone(material)).join());
    let done =
        materials.par_iter().with_max_len(1).map(|&material| on_own_thread(material).map_err(|_| "a job failed")?);
    done.collect()
}
