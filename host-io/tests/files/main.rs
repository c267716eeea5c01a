//! The readers and the writer, on files as people save them.

mod atomic;
mod listing;
mod magnet;
mod points;
mod table;
#[cfg(feature = "xlsx")]
mod workbook;

/// One text in each of the ways that spreadsheets and editors save it. `csv` has commas and decimal points.
fn spellings(csv: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{csv}").encode_utf16().flat_map(bytes).collect();
    let quoted = csv.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect::<String>();
    let texts = [
        ("plain", csv.to_owned()),
        ("semicolons", csv.replace(',', ";")),
        ("decimal commas", csv.replace(',', ";").replace('.', ",")),
        ("tabs", csv.replace(',', "\t")),
        ("tabs and decimal commas", csv.replace(',', "\t").replace('.', ",")),
        ("padded", csv.replace(',', " , ")),
        ("quoted decimal commas", quoted.replace('.', ",")),
        ("quoted", quoted),
        ("CRLF", csv.replace('\n', "\r\n")),
        ("CR", csv.replace('\n', "\r")),
        ("no final newline", csv.trim_end().to_owned()),
        ("trailing separators", csv.replace('\n', ",\n")),
        ("empty rows", csv.replace('\n', "\n\n,,\n")),
        ("titles", format!("Bench 2; N87, second run\nSaved,2024\n\n{csv}")),
        ("typographic minus", csv.replace(",-", ",\u{2212}")),
        ("BOM", format!("\u{feff}{csv}")),
    ];
    let wide = [("UTF-16LE", utf16(u16::to_le_bytes)), ("UTF-16BE", utf16(u16::to_be_bytes))];
    texts.into_iter().map(|(name, text)| (name, text.into_bytes())).chain(wide).collect()
}

fn open(bytes: impl Into<Vec<u8>>) -> cahr_io::Result<cahr_io::table::Table> {
    cahr_io::table::Table::from_bytes("t.csv".as_ref(), bytes)
}
