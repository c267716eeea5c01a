//! Any bytes as a table of numbers and as a table of operating points.
#![no_main]

use std::io::Cursor;

use cahr_io::points::{Points, Selection};
use cahr_io::table::Table;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let open = || Table::from_reader("fuzz".as_ref(), Cursor::new(bytes.to_vec()));
    if let Ok(points) = open().and_then(|table| Points::read(table, &Selection::default(), true)) {
        assert!(points.rows().all(|(row, _)| row.frequency_hz.is_finite() && row.peak_flux_t.is_finite()));
    }
    let Ok(mut table) = open() else { return };
    let _ = table.first_row();
    while let Ok(runs) = table.next_batch(|values: &mut Vec<f32>, row| row.append_f32(values).map(drop))
        && !runs.is_empty()
    {
        assert!(runs.iter().flatten().all(|value| value.is_finite()));
    }
});
