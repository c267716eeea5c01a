//! The columns and rows of a table that are left out.

use cahr_io::points::Selection;

#[derive(clap::Args)]
pub struct SelectionArguments {
    /// Pass over this column of a table, by its heading or its place from 1; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = "Tables")]
    ignore: Vec<String>,
    /// Of a table with a material column, read only this material's rows
    #[arg(long, value_name = "MATERIAL", help_heading = "Tables")]
    rows_of: Option<String>,
}

impl SelectionArguments {
    pub fn selection(&self) -> Selection {
        Selection { ignore: self.ignore.clone(), material: self.rows_of.clone() }
    }
}
