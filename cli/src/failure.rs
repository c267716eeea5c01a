//! How a command ends without success, and the option that would help.

use std::io::{self, ErrorKind, Write};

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
    /// Prints any message, and gives the exit status.
    pub fn report(self) -> u8 {
        if let Self::Refused(message) | Self::Usage(message) = &self {
            // If standard error is closed there is nowhere to complain.
            let _ = writeln!(io::stderr(), "error: {message}");
        }
        match self {
            Self::ClosedPipe => 0,
            Self::Refused(_) => 1,
            Self::Usage(_) => 2,
            Self::Interrupted => 130,
        }
    }

    /// A message, and below it the advice for each of its causes, once.
    pub fn advised<'a>(message: String, causes: impl IntoIterator<Item = &'a cahr_design::Error>) -> Self {
        let mut lines = vec![message];
        for advice in causes.into_iter().filter_map(cahr_design::Error::advice) {
            if !lines.iter().any(|line| line == advice) {
                lines.push(advice.into());
            }
        }
        Self::Refused(lines.join("\n"))
    }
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
        match error {
            cahr_design::Error::Usage(_, message) => Self::Usage(message),
            cahr_design::Error::File(error) => (*error).into(),
            error => Self::advised(error.to_string(), [&error]),
        }
    }
}

impl From<cahr_design::capture::Error> for Failure {
    fn from(error: cahr_design::capture::Error) -> Self {
        Self::Refused(error.to_string())
    }
}
