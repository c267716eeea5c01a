//! The user's files, and the record that was last read from one, so that an edit need not read it again.

use crate::reply::{Refused, Result};
use cahr_design::{Error, Field, Kind, Record, Recording, Request, Value};
use cahr_model::OwnedModel;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// What a worker keeps from one job to the next.
#[derive(Default)]
pub struct Session {
    contents: BTreeMap<u32, Arc<[u8]>>,
    last_read: Option<(Reading, Result<Recording>)>,
}

/// A file whose content the session has been given.
#[derive(Deserialize)]
pub struct Attachment {
    id: u32,
    name: String,
}

/// All that decides what is read: the file, what it holds, and how to read it.
#[derive(PartialEq)]
struct Reading(u32, Field, Vec<Option<Value>>);

impl Session {
    /// Keeps a file's content until it is forgotten.
    pub fn keep(&mut self, id: u32, content: Arc<[u8]>) {
        self.contents.insert(id, content);
    }

    /// Frees a file's content.
    pub fn forget(&mut self, id: u32) {
        self.contents.remove(&id);
    }

    pub(crate) fn request(
        &self,
        fields: BTreeMap<String, Value>,
        files: &BTreeMap<String, Attachment>,
    ) -> Result<Request> {
        let mut request = Request::default();
        for (key, value) in fields {
            request.set_key(&key, value).map_err(|error| Refused(request.explain(&error)))?;
        }
        for (key, Attachment { id, name }) in files {
            let content = self.contents.get(id).cloned().unwrap_or_default();
            match Field::from_key(key) {
                Some(Field::Model) => {
                    let refuse = |cause| Refused::new(Some(Field::Model), format!("{name}: {cause}"));
                    request.models.push(OwnedModel::from_bytes(content.to_vec().into()).map_err(refuse)?);
                }
                _ => {
                    let record = Value::Record(Record::Bytes(name.into(), content));
                    request.set_key(key, record).map_err(|error| Refused(request.explain(&error)))?;
                }
            }
        }
        Ok(request)
    }

    /// Puts the record in the place of its file.
    pub(crate) fn read_record(&mut self, request: &mut Request, files: &BTreeMap<String, Attachment>) -> Result<()> {
        let Some((field, file)) = record_field(request).and_then(|field| Some((field, files.get(field.key())?))) else {
            return Ok(());
        };
        let reading = Reading(file.id, field, Field::READING.iter().map(|&how| request.get(how).cloned()).collect());
        let outcome = match &self.last_read {
            Some((last, outcome)) if *last == reading => outcome.clone(),
            _ => {
                let outcome = match cahr_design::read_record(request) {
                    Ok(None) => return Ok(()),
                    Ok(Some(recording)) => Ok(recording),
                    Err(error @ Error::File(_)) => Err(blame(request, &error)),
                    // This one is about another field, and so is not kept.
                    Err(error) => return Err(blame(request, &error)),
                };
                self.last_read.insert((reading, outcome)).1.clone()
            }
        };

        request.set(field, Value::Record(Record::Read(outcome?))).map_err(|cause| Refused::new(Some(field), cause))?;
        Field::READING.iter().for_each(|&how| request.remove(how));
        Ok(())
    }
}

fn record_field(request: &Request) -> Option<Field> {
    request.fields().find(|field| field.kind() == Kind::Record)
}

/// A reader's message that asks for a column, a run or a frequency belongs beside that field.
fn blame(request: &Request, error: &Error) -> Refused {
    const ASKS_FOR: [(&str, Field); 4] = [
        ("--step", Field::Step),
        ("; the choices are ", Field::Column),
        ("; the only choice is ", Field::Column),
        ("give the frequency", Field::Frequency),
    ];
    let mut explanation = request.explain(error);
    let wanted = ASKS_FOR.iter().find(|(words, _)| explanation.message.contains(words));
    explanation.field = wanted.map(|(_, field)| *field).or(explanation.field);
    Refused(explanation)
}

/// The columns of the request's file. One that cannot be read has none, and is refused when it is scored.
pub(crate) fn signal_names(request: &Request) -> Vec<String> {
    match record_field(request).and_then(|field| request.get(field)) {
        Some(Value::Record(Record::Bytes(name, content))) => {
            cahr_design::signal_names(name, content.clone()).unwrap_or_default()
        }
        _ => Vec::new(),
    }
}
