//! Prints text and whole numbers through the debugger. `core::fmt` would take a tenth of the program's flash.

use semihosting::io::{Write, stdout};

/// Prints each text with the number that follows it, then `end` and a line break.
pub fn print(parts: &[(&str, i32)], end: &str) {
    for &(text, number) in parts {
        write(text.as_bytes());
        write(if number < 0 { b"-" } else { b"" });
        write_digits(number.unsigned_abs());
    }
    write(end.as_bytes());
    write(b"\n");
}

fn write_digits(number: u32) {
    if number >= 10 {
        write_digits(number / 10);
    }
    write(&[b'0' + (number % 10) as u8]);
}

/// Prints bytes as they are. Without a debugger there is nobody to tell of a failure.
pub fn write(bytes: &[u8]) {
    let _ = stdout().and_then(|mut out| out.write_all(bytes));
}
