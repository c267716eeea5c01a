use std::fs;
use std::io::Write;

use cahr_io::atomic::{self, Writer};
use tempfile::TempDir;

#[test]
fn the_old_file_stays_until_commit() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("out.csv");
    atomic::write(&path, "old").unwrap();
    for (commit, expected) in [(false, "old"), (true, "new")] {
        let mut writer = Writer::create(&path).unwrap();
        writer.write_all(b"new").and_then(|()| writer.flush()).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        if commit {
            writer.commit().unwrap()
        } else {
            drop(writer)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), expected);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn an_unwritable_path_fails_at_once_and_is_named() {
    let folder = TempDir::new().unwrap();
    for path in [folder.path().to_owned(), folder.path().join("missing/out.csv")] {
        let error = Writer::create(&path).unwrap_err();
        assert_eq!(error.path, path);
        assert!(!error.cause.contains(".cahr-"), "{error}");
    }
}

#[cfg(unix)]
#[test]
fn permissions_and_links_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = TempDir::new().unwrap();
    let [plain, file, link] = ["plain", "file", "link"].map(|name| folder.path().join(name));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    fs::write(&plain, "").unwrap();
    symlink("file", &link).unwrap();

    atomic::write(&link, "first").unwrap();
    assert_eq!(mode(&file), mode(&plain));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    atomic::write(&link, "second").unwrap();
    assert_eq!((fs::read_to_string(&file).unwrap().as_str(), mode(&file)), ("second", 0o640));
    assert!(link.is_symlink());
}

#[cfg(target_os = "linux")]
#[test]
fn an_open_descriptor_is_written_in_place() {
    use std::os::fd::AsRawFd;
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"log ").unwrap();
    atomic::write(format!("/dev/fd/{}", file.as_raw_fd()), "rows").unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), "log rows");
}
