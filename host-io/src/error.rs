//! The error of every reader and writer.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of reading or writing a file.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, in which file and on which line.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    /// The file or folder.
    pub path: PathBuf,
    /// The line, counted from 1, when one line is at fault.
    pub line: Option<u64>,
    /// The cause, in words for the user.
    pub cause: String,
    /// Set when the operating system refused, rather than the content being wrong.
    pub io_kind: Option<std::io::ErrorKind>,
}

impl Error {
    /// A fault in the content of a file as a whole.
    pub fn in_file(path: &Path, cause: impl Into<String>) -> Self {
        Self { path: path.to_owned(), line: None, cause: cause.into(), io_kind: None }
    }

    /// A fault on one line.
    pub fn at_line(path: &Path, line: u64, cause: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::in_file(path, cause) }
    }

    /// A failure to open, read or write `path`.
    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        Self { io_kind: Some(error.kind()), ..Self::in_file(path, error.to_string()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}, line {line}: {}", self.path.display(), self.cause),
            None => write!(f, "{}: {}", self.path.display(), self.cause),
        }
    }
}

impl std::error::Error for Error {}

/// Quotes a file's text for a message: cut short, and with no control characters to reach a terminal.
pub fn excerpt(text: &str) -> String {
    const MAX_CHARS: usize = 60;
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let shown: String = chars.by_ref().take(MAX_CHARS).collect();
    format!("`{shown}{}`", if chars.next().is_some() { "…" } else { "" })
}
