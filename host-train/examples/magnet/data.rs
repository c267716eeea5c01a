//! The data folder, and which of its rows are for training and which for scoring.

use crate::Result;
use cahr_model::{Dataset, OwnedModel};
use cahr_train::{BASE_MATERIALS, Base};
use cahr_train::{Settings, train};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

/// The paper's materials A to E. The base never sees them.
pub const PAPER: [&str; 5] = ["3C92", "T37", "3C95", "79", "ML95S"];

/// The materials that the base is trained on.
pub const OTHERS: [&str; BASE_MATERIALS] = ["3C90", "3C94", "3E6", "3F4", "77", "78", "N27", "N30", "N49", "N87"];

/// Of the paper's materials, the built-in models are scored on one row of `check/` in this many, and train on the rest.
const SCORED_ONE_IN: usize = 4;

pub struct Data(pub PathBuf);

impl Data {
    pub fn read(&self, material: &str, part: &str) -> Result<Dataset> {
        Ok(Dataset::read([self.0.join(material).join(part)])?)
    }

    pub fn read_if_there(&self, material: &str, part: &str) -> Result<Option<Dataset>> {
        self.0.join(material).join(part).exists().then(|| self.read(material, part)).transpose()
    }

    /// What a built-in model is trained on.
    pub fn for_built_in(&self, material: &str) -> Result<Dataset> {
        let mut dataset = self.read(material, "train")?;
        if PAPER.contains(&material) {
            let rows = self.read(material, "check")?.rows.into_iter().enumerate();
            dataset.rows.extend(rows.filter(|(index, _)| !index.is_multiple_of(SCORED_ONE_IN)).map(|(_, row)| row));
        }
        dataset.rows.extend(self.read_if_there(material, "bias-train.csv")?.unwrap_or_default().rows);
        Ok(dataset)
    }

    /// The rows of `check/` or `check-ideal/` that a built-in model has not seen.
    pub fn unseen(&self, material: &str, part: &str) -> Result<Dataset> {
        let step = if PAPER.contains(&material) { SCORED_ONE_IN } else { 1 };
        Ok(Dataset { rows: self.read(material, part)?.rows.into_iter().step_by(step).collect() })
    }
}

/// A file of the source tree.
pub fn source(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(file)
}

pub const BASE_FILE: &str = "host-train/base/base.bin";

/// Trains from the source tree's base, which is newer than the compiled one after a rebuild.
pub fn fit(material: &str, dataset: &Dataset, settings: Settings) -> Result<OwnedModel> {
    let base = Some(Base::from_bytes(&std::fs::read(source(BASE_FILE))?)?);
    let settings = Settings { name: material.into(), base, ..settings };
    let model = train(dataset, &settings, |_| ControlFlow::Continue(()))?.model;
    eprintln!("trained {material}");
    Ok(model)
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
