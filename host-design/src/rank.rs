//! Materials in order of their loss.

use crate::{Answer, Case, Error, Result};
use cahr_core::{Model, Options, Workspace};

/// The materials for one [`Case`], by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranking {
    /// Those that have an answer, least loss first.
    pub ranked: Vec<(String, Answer)>,
    /// Those that have none, in the order given, with the reason.
    pub refused: Vec<(String, Error)>,
}

/// Solves a case for each model. Each has its own bias and steady temperature, where those depend on the material.
///
/// A case that makes no sense for any material is an error, not a list of refusals.
pub fn rank<'a, B: AsRef<[u8]> + Sync + 'a>(
    models: impl IntoIterator<Item = &'a Model<B>>,
    case: &Case,
    options: Options,
) -> Result<Ranking> {
    let (mut ranking, mut workspace) = (Ranking::default(), Workspace::new());
    for model in models {
        let name = model.info().name.to_string();
        match case.solve(model, &mut workspace, options) {
            Ok(answer) => ranking.ranked.push((name, answer)),
            Err(error) if error.is_about_the_question() => return Err(error),
            Err(error) => ranking.refused.push((name, error)),
        }
    }
    ranking.ranked.sort_by(|(_, a), (_, b)| a.prediction.loss_w_per_m3.total_cmp(&b.prediction.loss_w_per_m3));
    Ok(ranking)
}
