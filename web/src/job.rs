//! What the page asks for.

use crate::reply::{Form, Progress, Refused, Reply, Result};
use crate::session::{Attachment, Session, signal_names};
use crate::{catalogue, curve, models, point, ranking};
use cahr_design::Value;
use serde::Deserialize;
use std::collections::BTreeMap;

/// A task, and the request that it is for.
#[derive(Deserialize)]
pub struct Job {
    task: Task,
    /// The request's fields, as they were typed.
    fields: BTreeMap<String, Value>,
    /// Those that are files.
    files: BTreeMap<String, Attachment>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Task {
    Catalogue,
    Signals,
    Point { form: Form },
    Curve { form: Form, span: curve::Span },
    Ranking { form: Form },
    Export { format: String },
    Calibration { table: String, name: String },
}

impl Job {
    /// Does the task, and tells `progress` of a long one's steps.
    pub fn run(self, session: &mut Session, progress: Progress) -> Reply {
        self.attempt(session, progress).unwrap_or_else(Reply::from)
    }

    fn attempt(self, session: &mut Session, progress: Progress) -> Result<Reply> {
        let mut request = session.request(self.fields, &self.files)?;
        if !matches!(self.task, Task::Signals) {
            session.read_record(&mut request, &self.files)?;
        }
        // This tells the page that any file has been read.
        progress(0, 0);
        match self.task {
            Task::Catalogue => Ok(catalogue::reply()),
            Task::Signals => Ok(Reply::shown(signal_names(&request))),
            Task::Point { form } => point::reply(&request, form),
            Task::Curve { form, span } => curve::reply(request.clone(), &span, form, progress),
            Task::Ranking { form } => ranking::reply(&request, form, progress),
            Task::Export { format } => models::export(&request, &format),
            Task::Calibration { table, name } => models::calibrate(&request, table, &name),
        }
        .map_err(|error| Refused(request.explain(&error)))
    }
}
