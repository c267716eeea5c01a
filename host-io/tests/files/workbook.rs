use std::io::{Cursor, Write};

use cahr_io::points::{self, PointRow, Selection};
use zip::write::SimpleFileOptions;

use crate::open;

/// The least that makes a workbook. Each sheet is given as CSV.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    const RELATIONS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, text: String| {
        zip.start_file(name, SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    };
    let (mut names, mut links) = (String::new(), String::new());
    for (id, (state, csv)) in sheets.iter().enumerate() {
        names += &format!(r#"<sheet name="S{id}" state="{state}" r:id="r{id}"/>"#);
        links +=
            &format!(r#"<Relationship Id="r{id}" Type="{RELATIONS}/worksheet" Target="worksheets/sheet{id}.xml"/>"#);
        let row = |(line, row): (&str, usize)| {
            let cell = |(cell, column): (&str, char)| match cell.parse::<f64>() {
                _ if cell.is_empty() => String::new(),
                Ok(number) => format!(r#"<c r="{column}{row}"><v>{number}</v></c>"#),
                Err(_) => format!(r#"<c r="{column}{row}" t="inlineStr"><is><t>{cell}</t></is></c>"#),
            };
            format!(r#"<row r="{row}">{}</row>"#, line.split(',').zip('A'..).map(cell).collect::<String>())
        };
        let rows: String = csv.lines().zip(1..).map(row).collect();
        add(&format!("xl/worksheets/sheet{id}.xml"), format!("<worksheet><sheetData>{rows}</sheetData></worksheet>"));
    }
    let root = format!(r#"<Relationship Id="w" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>"#);
    add("_rels/.rels", format!("<Relationships>{root}</Relationships>"));
    add("xl/workbook.xml", format!(r#"<workbook xmlns:r="{RELATIONS}"><sheets>{names}</sheets></workbook>"#));
    add("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>"));
    zip.finish().unwrap().into_inner()
}

fn read(bytes: impl Into<Vec<u8>>) -> cahr_io::Result<Vec<PointRow>> {
    points::read_measured(open(bytes)?, &Selection::default())
}

const TABLE: &str = "Bench 2,,,,\n\n,f (kHz),B (mT),T,D\n,100,50,25,\n\n,200,1.234,90,0.3\n";

#[test]
fn a_sheet_reads_as_its_text_does() {
    let book = workbook(&[("visible", "Notes\nOven,2"), ("hidden", "1,2,3"), ("visible", TABLE)]);
    assert_eq!(read(book).unwrap(), read(TABLE).unwrap());
}

#[test]
fn unclear_workbooks_are_refused() {
    let book = workbook(&[("visible", TABLE)]);
    for (bytes, cause) in [
        (workbook(&[("visible", TABLE), ("visible", TABLE)]), "`S0` and `S1` both hold numbers"),
        (workbook(&[("visible", &TABLE.replace("90", "hot"))]), "line 6: temperature_c: `hot`"),
        (book[..book.len() / 2].to_vec(), "cannot be read as an .xlsx workbook"),
    ] {
        let message = read(bytes).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
