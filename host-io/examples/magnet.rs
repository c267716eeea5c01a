//! Reads a MagNet folder and counts its rows. Usage: `magnet FOLDER`.

fn main() -> Result<(), String> {
    let folder = std::env::args().nth(1).ok_or("usage: magnet FOLDER")?;
    let rows = cahr_io::magnet::read(folder).map_err(|error| error.to_string())?;
    println!("{} rows of {} samples", rows.len(), rows.samples_per_row);
    Ok(())
}
