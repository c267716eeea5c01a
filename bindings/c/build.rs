//! Builds `api`, and writes its one object file as `libcahr.a`, where cargo would put a static library.
//!
//! The archive that rustc writes also holds Rust's own `sinf`, `memcpy` and soft floats, which a C linker would take for
//! the application's calls too. Cargo has no step after linking, so the library is built from here.

use ar_archive_writer::{ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream};
use object::read::archive::ArchiveFile;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn Error>> {
    // No such file exists, so this runs every time. The inner cargo knows what has changed.
    println!("cargo::rerun-if-changed=always");
    let (target, out) = (env::var("TARGET")?, PathBuf::from(env::var("OUT_DIR")?));
    let folder = out.ancestors().nth(3).ok_or("OUT_DIR is not inside a target folder")?;
    let root = folder.ancestors().skip(1).find(|parent| !parent.ends_with(&target)).unwrap_or(folder);
    let (kind, prefix, extension) = match &target {
        name if name.ends_with("-msvc") => (ArchiveKind::Coff, "", "lib"),
        name if name.contains("-apple-") => (ArchiveKind::Darwin, "lib", "a"),
        _ => (ArchiveKind::Gnu, "lib", "a"),
    };
    let built = build(&target, &root.join("cahr-c"))?.join(format!("{prefix}cahr_api.{extension}"));
    let archive = own_object_alone(&fs::read(built)?, kind, &out.join("cahr.o"))?;
    let library = folder.join(format!("{prefix}cahr.{extension}"));
    if fs::read(&library).ok().as_ref() != Some(&archive) {
        fs::write(out.join("library"), archive)?;
        fs::rename(out.join("library"), library)?;
    }
    Ok(())
}

/// Builds with this package's features, and returns the folder of the result. Only a release build is free of panics.
fn build(target: &str, target_folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let features = env::var("CARGO_CFG_FEATURE")?;
    let materials = features.split(',').filter(|feature| !["", "default"].contains(feature));
    // The profile of docs/firmware.md: on a microcontroller, only the kernel is built for speed.
    let for_size = ["--config=profile.release.opt-level='s'", "--config=profile.release.package.cahr-core.opt-level=3"];
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--release", "--locked", "--package=cahr-c-api", "--target", target])
        .args(materials.map(|material| format!("--features=cahr-core/{material}")))
        .args(for_size.into_iter().filter(|_| target.contains("-none-")))
        .arg("--target-dir")
        .arg(target_folder)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if status.success() { Ok(target_folder.join(target).join("release")) } else { Err("the build failed".into()) }
}

fn own_object_alone(archive: &[u8], kind: ArchiveKind, scratch: &Path) -> Result<Vec<u8>, Box<dyn Error>> {
    let members = ArchiveFile::parse(archive)?.members().collect::<Result<Vec<_>, _>>()?;
    let own: Vec<_> = members.iter().filter(|member| member.name().starts_with(b"cahr_api")).collect();
    let [own] = own[..] else { return Err("the release profile must keep `lto` on and `codegen-units` at 1".into()) };
    fs::write(scratch, own.data(archive)?)?;
    if env::var("CARGO_CFG_TARGET_ARCH")? == "x86_64" && own.data(archive)?.starts_with(b"\x7fELF") {
        hide_other_names(scratch)?;
    }
    let member = NewArchiveMember::new(fs::read(scratch)?, &DEFAULT_OBJECT_READER, "cahr.o".into());
    let mut bytes = io::Cursor::new(Vec::new());
    write_archive_to_stream(&mut bytes, &[member], kind, false, Some(false))?;
    Ok(bytes.into_inner())
}

/// On x86-64, pulp defines some functions in assembly, which link-time optimisation cannot make local.
fn hide_other_names(object: &Path) -> Result<(), Box<dyn Error>> {
    let objcopy = env::var("OBJCOPY").unwrap_or("objcopy".into());
    let status = Command::new(objcopy).args(["--wildcard", "--keep-global-symbol=cahr_*"]).arg(object).status()?;
    if status.success() { Ok(()) } else { Err("objcopy failed".into()) }
}
