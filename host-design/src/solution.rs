//! The answer at one point, with all that goes with it.

use crate::answer::Answer;
use crate::bias::Bias;
use crate::capture::History;
use crate::case::Case;
use crate::drive::{Drive, Loop};
use crate::error::{Error, Result};
use crate::field::Field;
use crate::inputs::Inputs;
use crate::question::Question;
use crate::request::Request;
use cahr_core::{OperatingPoint, Options, Path, Workspace};
use cahr_model::OwnedModel;
use serde::{Serialize, Serializer};

/// A request for one design, read and checked but not yet solved.
#[derive(Clone, Debug)]
pub struct Design {
    /// The material.
    pub model: OwnedModel,
    /// The core in operation.
    pub case: Case,
    options: Options,
}

/// The answer for one design. Its JSON is that of `cahr predict --json`.
#[derive(Clone, Debug)]
pub struct Solution {
    /// What was asked.
    pub design: Design,
    /// The loss.
    pub answer: Answer,
}

/// Answers a request for one material, one core and one value of each number.
pub fn predict(request: &Request) -> Result<Solution> {
    Design::new(request)?.solve()
}

impl Design {
    /// Loads the model, reads any record, and works out a converter's voltages.
    pub fn new(request: &Request) -> Result<Self> {
        request.require_single_numbers(&[])?;
        let (model, question) = (request.model()?, Question::new(Inputs::new(request), request)?);
        let case = question.case(&question.inputs(), question.single_core()?, &model)?;
        Ok(Self { model, case, options: question.options })
    }

    /// Predicts the loss.
    pub fn solve(self) -> Result<Solution> {
        Ok(Solution { answer: self.case.solve(&self.model, &mut Workspace::new(), self.options)?, design: self })
    }

    /// The name of the core, if it is from the catalogue.
    pub fn core(&self) -> Option<&'static str> {
        self.case.geometry.core.map(|core| core.name)
    }
}

impl Solution {
    /// B and H over one period. Of changing periods it is the largest.
    pub fn hysteresis_loop(&self) -> Result<Loop> {
        // The answer has passed the range check, which for changing cycles is on the whole and not on this one.
        let Design { model, case, options } = &self.design;
        if options.path == Path::Compact {
            return Err(Error::usage(Field::Compact, "the compact model gives no H; leave out --compact for the loop"));
        }
        let point = OperatingPoint::new(0.0, self.answer.temperature_c);
        // A file of version 1 has the unbiased loop whatever the bias.
        let bias_a_per_m =
            if case.drive.is_steady() && model.compact().is_some() { self.answer.prediction.bias_a_per_m } else { 0.0 };
        case.drive.hysteresis_loop(
            model,
            point.with_bias(bias_a_per_m),
            Options { extrapolate: true, measured_only: false, ..*options },
        )
    }

    /// A record's loss against time, over the part that was scored.
    pub fn history(&self) -> Result<History> {
        let (Design { model, case, options }, answer) = (&self.design, &self.answer);
        let Drive::Capture(capture) = &case.drive else {
            return Err(Error::usage(
                Field::Voltage,
                "the loss against time needs a record: --voltage, --current or --flux",
            ));
        };
        let bias_a_per_m = case.bias.map(|bias| if bias == Bias::ZERO { 0.0 } else { answer.prediction.bias_a_per_m });
        Ok(History {
            volume_m3: answer.volume_m3,
            ..capture.history(model, answer.temperature_c, bias_a_per_m, *options)?
        })
    }

    /// What to bear in mind about the H of the loop.
    pub fn field_caveats(&self) -> Vec<&'static str> {
        field_caveats(&self.design.model, self.answer.prediction.bias_a_per_m != 0.0)
    }
}

/// What to bear in mind about a model's H, with or without a DC bias.
pub fn field_caveats(model: &OwnedModel, is_biased: bool) -> Vec<&'static str> {
    let caveats = [
        (is_biased && model.compact().is_some(), "H leaves out the DC bias, and is what is added to it"),
        (is_biased && model.compact().is_none(), "H leaves out the DC bias and its effect on the loss"),
        (!model.info().field_is_calibrated(), "H is not calibrated, because the model was trained without it"),
    ];
    caveats.into_iter().filter_map(|(applies, caveat)| applies.then_some(caveat)).collect()
}

#[derive(Serialize)]
struct Json<'a> {
    material: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    core: Option<&'a str>,
    #[serde(flatten)]
    answer: &'a Answer,
    waveform: String,
    #[serde(flatten)]
    record: Option<RecordJson>,
    field_calibrated: bool,
}

#[derive(Serialize)]
struct RecordJson {
    periods: usize,
    cycle_by_cycle: bool,
    swing_v_s: Option<f64>,
}

impl Serialize for Solution {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (info, drive) = (self.design.model.info(), &self.design.case.drive);
        let report = if let Drive::Capture(capture) = drive { Some(capture.report()) } else { None };
        let json = Json {
            material: &info.name,
            core: self.design.core(),
            answer: &self.answer,
            waveform: drive.to_string(),
            record: report.map(|at| RecordJson {
                periods: at.periods,
                cycle_by_cycle: at.cycle_by_cycle,
                swing_v_s: at.swing_v_s,
            }),
            field_calibrated: info.field_is_calibrated(),
        };
        json.serialize(serializer)
    }
}
