//! Links with the run-time's script and the architecture's memory map, and takes the Rust examples out of the docs.

use std::{env, fs};

const GUIDE: &str = "../../docs/firmware.md";

fn main() {
    let architecture = env::var("CARGO_CFG_TARGET_ARCH").expect("cargo sets it");
    println!("cargo::rustc-link-search={}/memory/{architecture}", env!("CARGO_MANIFEST_DIR"));
    if architecture == "riscv32" {
        println!("cargo::rustc-link-arg=-Tmemory.x");
    }
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory");

    println!("cargo::rerun-if-changed={GUIDE}");
    let guide = fs::read_to_string(GUIDE).expect("the firmware guide");
    let examples = guide.split("```").filter_map(|block| block.strip_prefix("rust"));
    let modules: String =
        examples.enumerate().map(|(index, code)| format!("mod example_{index} {{{code}}}\n")).collect();
    assert!(!modules.is_empty(), "the firmware guide has no Rust");
    fs::write(env::var("OUT_DIR").expect("cargo sets it") + "/guide.rs", modules).expect("a writable folder");
}
