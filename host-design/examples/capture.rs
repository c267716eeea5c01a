//! Says what is taken from a winding's voltage, for 10 turns on 100 mm². Usage: `capture FILE [COLUMN]`.

use cahr_design::capture::{Capture, Settings, Source};

fn main() -> Result<(), String> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("usage: capture FILE [COLUMN]")?;
    let settings = Settings::new(Source::Voltage { turns: 10.0, area_m2: 100e-6 });
    let capture = Capture::read(path, arguments.next().as_deref(), &settings).map_err(|error| error.to_string())?;
    println!("{}", capture.report());
    Ok(())
}
