//! Any bytes as a captured waveform's file. The length chooses the setup, so that real files serve as seeds.
#![no_main]

use std::io::Cursor;

use cahr_design::capture::Capture;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let column = [None, Some("2"), Some("3-2"), Some("v(a,b)")][bytes.len() >> 4 & 3];
    let setup = cahr_fuzz::setup(bytes.len() as u8);
    cahr_fuzz::check(Capture::from_reader("fuzz".as_ref(), Cursor::new(bytes.to_vec()), column, &setup));
});
