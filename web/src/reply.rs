//! What a job gives back.

use cahr_design::{Explanation, Field};
use serde::Serialize;

/// Hears how many steps are done, and how many there are.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

pub type Result<T, E = Refused> = std::result::Result<T, E>;

/// What a job gives back.
pub struct Reply {
    /// An object with either a `result` or a `refusal`.
    pub json: String,
    /// The content of a file to save.
    pub file: Option<Vec<u8>>,
}

/// Why a job has no result, and the field to show that beside.
#[derive(Clone, Serialize)]
pub struct Refused(pub Explanation);

/// How a result is wanted.
#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// On the page, with figures this many pixels wide.
    Shown(f32),
    Csv,
    Svg,
    Json,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Outcome<T> {
    Result(T),
    Refusal(Refused),
}

impl Reply {
    fn of(outcome: &Outcome<impl Serialize>) -> Self {
        Self { json: serde_json::to_string(outcome).expect("every key is text"), file: None }
    }

    pub(crate) fn shown(result: impl Serialize) -> Self {
        Self::of(&Outcome::Result(result))
    }

    pub(crate) fn file(content: impl Into<Vec<u8>>) -> Self {
        Self::shown(()).with_file(content)
    }

    /// A file like the output of `--json`.
    pub(crate) fn json_file(result: &impl Serialize) -> Self {
        Self::file(serde_json::to_string_pretty(result).expect("every key is text") + "\n")
    }

    pub(crate) fn with_file(self, content: impl Into<Vec<u8>>) -> Self {
        Self { file: Some(content.into()), ..self }
    }
}

impl Refused {
    pub fn new(field: Option<Field>, cause: impl ToString) -> Self {
        Self(Explanation { field, message: cause.to_string(), advice: None })
    }
}

impl From<Refused> for Reply {
    fn from(refused: Refused) -> Self {
        Self::of(&Outcome::<()>::Refusal(refused))
    }
}
