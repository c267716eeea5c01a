//! Writing a file so that readers see the old content or the new, never a part.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Replaces the file at `path` with `bytes`.
pub fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<()> {
    let path = path.as_ref();
    let mut writer = Writer::create(path)?;
    writer.write_all(bytes.as_ref()).map_err(|error| Error::io(path, &error))?;
    writer.commit()
}

/// A buffered writer whose output takes the place of the old file only on [`commit`](Self::commit).
///
/// A replaced file keeps its permissions, and a symbolic link keeps pointing at it. Devices, pipes and
/// `/dev/stdout` cannot be replaced, so they are written as the output comes.
#[derive(Debug)]
pub struct Writer {
    path: PathBuf,
    file: BufWriter<File>,
    /// The temporary file, and the file it is to replace.
    rename: Option<(TempPath, PathBuf)>,
}

impl Writer {
    /// Starts a new version of `path`. Fails at once if it cannot be written, so call it before long work.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, rename) = open(path).map_err(|error| Error::io(path, &error))?;
        Ok(Self { path: path.to_owned(), file: BufWriter::with_capacity(1 << 16, file), rename })
    }

    /// Puts the new file in place. Dropping the writer instead discards what was written.
    pub fn commit(self) -> Result<()> {
        let Self { path, mut file, rename } = self;
        let finish = || -> io::Result<()> {
            file.flush()?;
            if let Some((temporary, target)) = rename {
                file.get_ref().sync_all()?;
                drop(file);
                temporary.persist(target)?;
            }
            Ok(())
        };
        finish().map_err(|error| Error::io(&path, &error))
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    // Opening the old file first also refuses a folder or a read-only file, which a rename would not.
    let old = match OpenOptions::new().append(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        old => Some(old?),
    };
    let metadata = match old.as_ref().map(File::metadata).transpose() {
        // Windows has none for a device such as NUL.
        Err(_) if cfg!(windows) => return Ok((old.ok_or(io::ErrorKind::NotFound)?, None)),
        metadata => metadata?,
    };
    let target = replaceable(path).filter(|_| metadata.as_ref().is_none_or(fs::Metadata::is_file));
    let Some(target) = target else {
        return Ok((old.ok_or(io::ErrorKind::NotFound)?, None));
    };
    let folder = target.parent().unwrap_or(Path::new(""));
    // `File::create_new` follows the umask, where tempfile's own files are private.
    let (file, temporary) =
        tempfile::Builder::new().prefix(".cahr-").make_in(folder, |path| File::create_new(path))?.into_parts();
    if let Some(metadata) = metadata {
        file.set_permissions(metadata.permissions())?;
    }
    Ok((file, Some((temporary, target))))
}

/// Where `path` leads, even if nothing is there yet. `None` for an open descriptor, which others are writing to.
fn replaceable(path: &Path) -> Option<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if path.starts_with("/proc") || path.starts_with("/dev/fd") {
            return None;
        }
        let Ok(link) = fs::read_link(&path) else { break };
        path.pop();
        path.push(link);
    }
    Some(path)
}
