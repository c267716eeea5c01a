//! A question, as any interface puts it.

use crate::error::{Error, Result};
use crate::field::Field;
use crate::value::{Record, Value};
use cahr_core::{Options, Path, materials};
use cahr_io::excerpt;
use cahr_model::{OwnedModel, store};
use serde::{Deserialize, Serialize, Serializer};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A question: a value for each [`Field`] that was given. In JSON it is an object with the fields' keys.
///
/// Whether the fields go together is checked when it is answered. One that would have no effect is refused then.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Entries")]
pub struct Request {
    values: Vec<Option<Value>>,
    /// Models in memory, which follow those that the fields name. They are not part of the JSON.
    pub models: Vec<OwnedModel>,
}

type Entries = BTreeMap<String, Option<Value>>;

/// An [`Error`] as a form shows it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Explanation {
    /// The field to show it beside.
    pub field: Option<Field>,
    /// What is wrong.
    pub message: String,
    /// What the user can do about it.
    pub advice: Option<&'static str>,
}

impl Default for Request {
    fn default() -> Self {
        Self { values: vec![None; Field::COUNT], models: Vec::new() }
    }
}

impl Request {
    /// Reads a JSON object. Unlike plain deserialising, this keeps the field that is at fault.
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str::<Entries>(json).map_err(|cause| Error::Usage(None, cause.to_string()))?.try_into()
    }

    /// Gives a field its value. A flag that is false counts as not given.
    pub fn set(&mut self, field: Field, value: impl Into<Value>) -> Result<()> {
        let value = value.into().read_as(field).map_err(|cause| Error::usage(field, format!("{field}: {cause}")))?;
        self.values[field as usize] = Some(value).filter(|value| !matches!(value, Value::Flag(false)));
        Ok(())
    }

    /// [`set`](Self::set) for the field with this key.
    pub fn set_key(&mut self, key: &str, value: impl Into<Value>) -> Result<()> {
        let unknown = || Error::Usage(None, format!("there is no option {}", excerpt(key)));
        self.set(Field::from_key(key).ok_or_else(unknown)?, value)
    }

    /// Takes a field's value away.
    pub fn remove(&mut self, field: Field) {
        self.values[field as usize] = None;
    }

    /// The value of a field, if it was given.
    pub fn get(&self, field: Field) -> Option<&Value> {
        self.values[field as usize].as_ref()
    }

    /// Whether a field was given.
    pub fn has(&self, field: Field) -> bool {
        self.get(field).is_some()
    }

    /// The fields that were given.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        Field::ALL.iter().copied().filter(|&field| self.has(field))
    }

    /// The values of a number. There are none if it was not given.
    pub fn numbers(&self, field: Field) -> &[f64] {
        match self.get(field) {
            Some(Value::Number(number)) => std::slice::from_ref(number),
            Some(Value::Numbers(numbers)) => numbers,
            _ => &[],
        }
    }

    pub(crate) fn names(&self, field: Field) -> &[String] {
        if let Some(Value::Names(names)) = self.get(field) { names } else { &[] }
    }

    /// The files that answering it reads.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.values.iter().flatten().flat_map(|value| match value {
            Value::Files(paths) => &paths[..],
            Value::Record(Record::File(path)) => std::slice::from_ref(path),
            _ => &[],
        })
    }

    /// How to predict.
    pub fn options(&self) -> Result<Options> {
        for [first, second] in [[Field::Fast, Field::Compact], [Field::Extrapolate, Field::MeasuredOnly]] {
            if self.has(first) && self.has(second) {
                return Err(Error::usage(second, format!("give {first} or {second}, not both")));
            }
        }
        let network = if self.has(Field::Fast) { Path::Fast } else { Path::Full };
        let path = if self.has(Field::Compact) { Path::Compact } else { network };
        Ok(Options { path, extrapolate: self.has(Field::Extrapolate), measured_only: self.has(Field::MeasuredOnly) })
    }

    /// The built-in materials that it names, or else `default`; then its model files; then those in memory.
    pub(crate) fn load_models(&self, default: &[String]) -> Result<Vec<OwnedModel>> {
        let names = if self.has(Field::Material) { self.names(Field::Material) } else { default };
        let mut models = Vec::<OwnedModel>::new();
        for name in names {
            let is_all = name.eq_ignore_ascii_case("all");
            let every = materials::ALL.iter().map(|material| material.name).filter(|_| is_all);
            for name in every.chain((!is_all).then_some(name.as_str())) {
                let model = store::built_in(name).map_err(|cause| Error::usage(Field::Material, cause.to_string()))?;
                if models.iter().all(|other| other.info().name != model.info().name) {
                    models.push(model);
                }
            }
        }
        if let Some(Value::Files(paths)) = self.get(Field::Model) {
            for path in paths {
                models.push(store::load(path).map_err(|cause| Error::input(Field::Model, cause.to_string()))?);
            }
        }
        models.extend_from_slice(&self.models);
        if models.is_empty() {
            return Err(Error::usage(Field::Material, "give --material or --model"));
        }
        Ok(models)
    }

    /// The one model that it names or holds.
    pub fn model(&self) -> Result<OwnedModel> {
        let several = |_| Error::usage(Field::Material, "give one --material or --model; a sweep takes several");
        <[_; 1]>::try_from(self.load_models(&[])?).map(|[model]| model).map_err(several)
    }

    /// Refuses a list or a range in any field but `except`.
    pub fn require_single_numbers(&self, except: &[Field]) -> Result<()> {
        let Some(field) = self.fields().find(|field| self.numbers(*field).len() > 1 && !except.contains(field)) else {
            return Ok(());
        };
        Err(Error::usage(field, format!("{field} has several values; give one number, with a decimal point, or sweep")))
    }

    /// Says which of this request's fields caused `error`. What no single number explains lies with the waveform.
    pub fn explain(&self, error: &Error) -> Explanation {
        let given = |fields: &[Field]| fields.iter().copied().find(|&field| self.has(field));
        let field = match error.suspects() {
            [field] if !matches!(error, Error::Model(_)) => Some(*field),
            suspects => given(suspects).or_else(|| given(Field::WAVEFORMS)),
        };
        Explanation { field, message: error.to_string(), advice: error.advice() }
    }
}

impl TryFrom<Entries> for Request {
    type Error = Error;

    fn try_from(entries: Entries) -> Result<Self> {
        let mut request = Self::default();
        for (key, value) in entries {
            value.map_or(Ok(()), |value| request.set_key(&key, value))?;
        }
        Ok(request)
    }
}

impl Serialize for Request {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields().map(|field| (field, self.get(field))))
    }
}
