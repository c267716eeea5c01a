//! Materials and cores in order of merit.

use crate::answer::Answer;
use crate::cores::StandardCore;
use crate::error::{Error, Result};
use crate::field::Field;
use crate::inputs::Inputs;
use crate::question::Question;
use crate::request::Request;
use crate::turns::{self, Limits};
use crate::units::Unit;
use cahr_core::Workspace;
use cahr_model::OwnedModel;
use rayon::prelude::*;
use serde::{Serialize, Serializer};
use std::fmt;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The materials and cores for one request. Its JSON is that of `cahr rank --json`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Ranking {
    /// Those that have an answer, least loss first. Where turns were chosen, the smallest core and the fewest turns
    /// come first, since every loss then lies near the limit.
    pub ranked: Vec<Ranked>,
    /// Those that have none, in the order given.
    pub refused: Vec<Unranked>,
    /// The kind of waveform.
    #[serde(skip)]
    pub kind: &'static str,
    /// The waveform in words, at the best entry if there is one.
    pub waveform: String,
}

/// What is compared.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Choice {
    /// The material's name.
    pub material: String,
    /// The core's name, if it is from the catalogue.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core: Option<&'static str>,
    /// The turns, if they were chosen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turns: Option<f64>,
}

/// A choice with an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ranked {
    /// Its place from one. Entries whose losses the bands cannot tell from the first of them share a place.
    pub place: usize,
    /// Whether another entry has the same place.
    pub tied: bool,
    /// The material, core and turns.
    #[serde(flatten)]
    pub choice: Choice,
    /// Its loss.
    #[serde(flatten)]
    pub answer: Answer,
}

/// A choice without an answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Unranked {
    /// The material and core.
    #[serde(flatten)]
    pub choice: Choice,
    /// Why it has none.
    #[serde(serialize_with = "as_text")]
    pub error: Error,
}

fn as_text<S: Serializer>(error: &Error, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(error)
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.material)?;
        self.core.map_or(Ok(()), |core| write!(f, ", {core}"))?;
        self.turns.map_or(Ok(()), |turns| write!(f, ", {turns} turns"))
    }
}

impl Ranking {
    /// What the entries have in common, in words.
    pub fn conditions(&self) -> String {
        let shared = |words: fn(&Answer) -> String| {
            let best = words(&self.ranked.first()?.answer);
            self.ranked.iter().all(|entry| words(&entry.answer) == best).then_some(best)
        };
        let temperature = || shared(|answer| Unit::Celsius.format(answer.temperature_c));
        let state = shared(Answer::state).or_else(|| Some(temperature()? + ", each at its own DC bias"));
        let state = state.unwrap_or("each at its own temperature".into());
        shared(Answer::excitation).map_or(state.clone(), |excitation| format!("{excitation}, {state}"))
    }
}

/// Where a ranking's turns come from.
enum Turns {
    /// There is one number, or the waveform needs none.
    Fixed,
    /// The fewest of these, which are in rising order.
    Listed(Vec<f64>),
    /// The fewest whole number.
    Searched,
}

struct Search<'a> {
    question: Question<'a>,
    limits: Option<Limits>,
    turns: Turns,
}

/// Answers a request for each pair of a material and a core, on all cores of the processor.
///
/// Unless it names materials or holds models in memory, every built-in material takes part. Each has its own bias and
/// steady temperature. A request that makes no sense for any of them is an error, not a list of refusals.
pub fn rank(request: &Request) -> Result<Ranking> {
    rank_with_progress(request, &|_, _| ())
}

/// [`rank`], which tells `progress` how many pairs are done and how many there are.
pub fn rank_with_progress(request: &Request, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<Ranking> {
    let default = if request.models.is_empty() { vec!["all".to_owned()] } else { Vec::new() };
    let (models, search) = (request.load_models(&default)?, Search::new(request)?);
    let pairs: Vec<_> =
        search.question.cores.iter().flat_map(|&core| models.iter().map(move |model| (core, model))).collect();
    let done = AtomicUsize::new(0);
    let solve = |workspace: &mut Box<Workspace>, &(core, model): &_| {
        progress(done.fetch_add(1, Ordering::Relaxed), pairs.len());
        search.best(core, model, workspace)
    };
    let outcomes: Vec<_> = pairs.par_iter().map_init(Box::default, solve).collect();
    let is_senseless = |outcome: &Result<_>| outcome.as_ref().is_err_and(Error::is_about_the_question);
    if let (Err(error), true) = (&outcomes[0], outcomes.iter().all(is_senseless)) {
        return Err(error.clone());
    }

    let (mut answered, mut refused) = (Vec::new(), Vec::new());
    for ((core, model), outcome) in pairs.into_iter().zip(outcomes) {
        let choice = Choice { material: model.info().name.to_string(), core: core.map(|core| core.name), turns: None };
        match outcome {
            Ok((turns, answer)) => {
                answered.push((
                    Ranked { place: 0, tied: false, choice: Choice { turns, ..choice }, answer },
                    core,
                    model,
                ));
            }
            Err(error) => refused.push(Unranked { choice, error }),
        }
    }
    answered.sort_by(|a, b| a.0.merit().partial_cmp(&b.0.merit()).unwrap_or(std::cmp::Ordering::Equal));
    let kind = search.question.kind();
    let waveform = match answered.first() {
        Some((best, core, model)) => {
            search.question.case(&search.inputs(best.choice.turns), *core, model)?.drive.to_string()
        }
        None => kind.to_owned(),
    };
    let mut ranked: Vec<Ranked> = answered.into_iter().map(|(entry, ..)| entry).collect();
    assign_places(&mut ranked);
    Ok(Ranking { ranked, refused, kind, waveform })
}

impl Ranked {
    /// The volume and the turns where turns were chosen, and the loss. Less is better.
    fn merit(&self) -> (Option<(Option<f64>, f64)>, f64) {
        (self.choice.turns.map(|turns| (self.answer.volume_m3, turns)), self.answer.loss().1[0])
    }

    /// Whether a later entry could as well be the better one. The two bands are independent, so they add in squares.
    fn ties_with(&self, later: &Self) -> bool {
        let ([loss, _, high], [later_loss, later_low, _]) = (self.answer.loss().1, later.answer.loss().1);
        let doubt = libm::hypot(libm::log(high / loss), libm::log(later_loss / later_low));
        self.merit().0 == later.merit().0 && (later_loss == loss || libm::log(later_loss / loss) <= doubt)
    }
}

fn assign_places(ranked: &mut [Ranked]) {
    let mut first = 0;
    for index in 0..ranked.len() {
        if index > first && ranked[first].ties_with(&ranked[index]) {
            (ranked[first].tied, ranked[index].tied) = (true, true);
        } else {
            first = index;
        }
        ranked[index].place = first + 1;
    }
}

impl<'a> Search<'a> {
    fn new(request: &'a Request) -> Result<Self> {
        let mut inputs = Inputs::new(request);
        let limits = Limits::read(&inputs)?;
        request.require_single_numbers(if limits.is_some() { &[Field::Turns] } else { &[] })?;
        let needs_turns =
            [Field::Converter, Field::Voltage, Field::Current, Field::Segments].iter().any(|&field| request.has(field));
        let turns = match request.numbers(Field::Turns) {
            [] if limits.is_some() && needs_turns => Turns::Searched,
            [] | [_] => Turns::Fixed,
            listed => {
                let mut listed = listed.to_vec();
                listed.sort_by(f64::total_cmp);
                Turns::Listed(listed)
            }
        };
        if !matches!(turns, Turns::Fixed) {
            if let Some(&field) = [Field::SecondaryTurns, Field::ResetTurns].iter().find(|&&field| request.has(field)) {
                let message =
                    format!("while the turns are being chosen, give --turns-ratio or --reset-ratio, not {field}");
                return Err(Error::usage(field, message));
            }
            // A record is read once, at turns that keep its flux small in any core.
            inputs.set(Field::Turns, 100.0);
        }
        Ok(Self { question: Question::new(inputs, request)?, limits, turns })
    }

    fn inputs(&self, turns: Option<f64>) -> Inputs<'a> {
        let mut inputs = self.question.inputs();
        turns.into_iter().for_each(|turns| inputs.set(Field::Turns, turns));
        inputs
    }

    /// The answer for one pair, with the turns if they were chosen.
    fn best(
        &self,
        core: Option<&'static StandardCore>,
        model: &OwnedModel,
        workspace: &mut Workspace,
    ) -> Result<(Option<f64>, Answer)> {
        let given = self.question.inputs();
        let most = self.limits.map_or(f64::INFINITY, |limits| limits.most_turns(core));
        let mut attempt = |turns: Option<f64>| {
            let inputs = self.inputs(turns);
            let answer = self.question.answer(&inputs, core, model, workspace)?;
            if inputs.number(Field::Turns)?.is_some_and(|turns| turns > most) {
                return Err(turns::does_not_fit(most));
            }
            Ok((turns, self.limits.map_or(Ok(answer), |limits| limits.check(answer))?))
        };
        match &self.turns {
            Turns::Fixed => attempt(None),
            Turns::Listed(listed) => listed[1..]
                .iter()
                .fold(attempt(Some(listed[0])), |found, &turns| found.or_else(|_| attempt(Some(turns)))),
            Turns::Searched => {
                // Through a fixed gap, each further turn adds to the flux of a DC current.
                let has_current = [Field::DcCurrent, Field::Load, Field::Power].iter().any(|&field| given.has(field));
                let tries_each = has_current && !given.has(Field::Inductance) && !given.has(Field::ResonantInductance);
                let (turns, answer) = turns::fewest(most, tries_each, |turns| Ok(attempt(Some(turns))?.1))?;
                Ok((Some(turns), answer))
            }
        }
    }
}
