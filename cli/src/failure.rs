//! How a command ends without success, and the option that would help.

use crate::output::note;
use cahr_design::bias::materials_with_data;
use std::io::{self, ErrorKind};
use std::process::ExitCode;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Failure {
    /// The input was refused, or a file could not be used.
    Refused(String),
    /// The options do not go together.
    Usage(String),
    /// The reader of the output has seen enough.
    ClosedPipe,
    /// Ctrl-C, after which the command has saved what it had.
    Interrupted,
}

impl Failure {
    pub fn report(self) -> ExitCode {
        if let Self::Refused(message) | Self::Usage(message) = &self {
            note(format_args!("error: {message}"));
        }
        ExitCode::from(match self {
            Self::ClosedPipe => 0,
            Self::Refused(_) => 1,
            Self::Usage(_) => 2,
            Self::Interrupted => 130,
        })
    }

    /// A message, and below it the advice for each of its causes, once.
    pub fn advised<'a>(message: String, causes: impl IntoIterator<Item = &'a cahr_design::Error>) -> Self {
        let mut lines = vec![message];
        for advice in causes.into_iter().filter_map(advice) {
            if !lines.contains(&advice) {
                lines.push(advice);
            }
        }
        Self::Refused(lines.join("\n"))
    }
}

fn advice(error: &cahr_design::Error) -> Option<String> {
    use cahr_core::Error::{NoBiasData, OutOfRange};
    use cahr_design::Error::{LeavesRange, Model, NeedsCurrent, NeedsPermeability};
    Some(match error {
        Model(OutOfRange(_)) | LeavesRange(_) => {
            "--extrapolate answers outside the valid range, and marks the result.".into()
        }
        Model(NoBiasData { .. }) => {
            format!("Materials with bias data: {}. --bias 0 gives the unbiased loss.", materials_with_data().join(", "))
        }
        NeedsCurrent => "Give --dc-current with --inductance, --inductance-factor or --path-length and --gap; or give \
                         --bias in A/m. --bias 0 gives the unbiased loss."
            .into(),
        NeedsPermeability => "Give --permeability, or --bias in A/m.".into(),
        _ => return None,
    })
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::Refused(error.to_string()) }
    }
}

impl From<cahr_io::Error> for Failure {
    fn from(error: cahr_io::Error) -> Self {
        if error.io_kind == Some(ErrorKind::BrokenPipe) { Self::ClosedPipe } else { Self::Refused(error.to_string()) }
    }
}

impl From<cahr_model::Error> for Failure {
    fn from(error: cahr_model::Error) -> Self {
        match error {
            cahr_model::Error::File(error) => error.into(),
            error => Self::Refused(error.to_string()),
        }
    }
}

impl From<cahr_design::Error> for Failure {
    fn from(error: cahr_design::Error) -> Self {
        Self::advised(error.to_string(), [&error])
    }
}

impl From<cahr_design::capture::Error> for Failure {
    fn from(error: cahr_design::capture::Error) -> Self {
        Self::Refused(error.to_string())
    }
}
