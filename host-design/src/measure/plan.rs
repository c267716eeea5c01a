//! What is to be measured: records, a list of more, and the conditions that they share.

use std::path::PathBuf;

use cahr_io::listing::{self, Conditions};
use rayon::prelude::*;

use super::campaign::{Campaign, Entry};
use super::delay::find_delay;
use super::loss::Bench;
use super::record::{Input, Record};
use crate::cores;
use crate::error::{Error, Result};

/// Files larger than this are read one at a time, each on all cores, so that their memory does not add up.
const LARGE_FILE_BYTES: u64 = 64 << 20;

/// What is to be measured.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    /// Records taken under `conditions`.
    pub records: Vec<Input>,
    /// A table of further records, each with conditions that overrule the common ones.
    pub list: Option<PathBuf>,
    /// Columns of that table to pass over.
    pub ignore: Vec<String>,
    /// The common conditions.
    pub conditions: Conditions,
    /// A standard core, for the area and the path length that the conditions leave out.
    pub core: Option<String>,
    /// A record of a resistor, which gives the delay between the probes.
    pub resistor: Option<Input>,
}

/// Measures every record, on all cores.
///
/// A record that is unfit is left out, with its cause. Conditions that are missing or make no sense, and a file that
/// cannot be opened, are errors.
pub fn run(Plan { records, list, ignore, mut conditions, core, resistor }: Plan) -> Result<Campaign> {
    if let Some(name) = core {
        let [core] = cores::select(&name)?[..] else {
            return Err(Error::Input(None, format!("{} names several cores; choose one", cahr_io::excerpt(&name))));
        };
        conditions.area_m2 = conditions.area_m2.or(Some(core.area_m2));
        conditions.path_length_m = conditions.path_length_m.or(Some(core.path_length_m));
    }
    if resistor.is_some() && conditions.delay_s.is_some() {
        return Err(Error::Input(None, "give a delay or a record of a resistor, not both".into()));
    }
    let found_delay_s = resistor.as_ref().map(|resistor| find_delay(resistor, &conditions)).transpose()?;
    conditions.delay_s = conditions.delay_s.or(found_delay_s);
    let listed = list.as_ref().map(|list| listing::read(list, &conditions, &ignore)).transpose()?.unwrap_or_default();
    let given = records.into_iter().map(|input| (input, conditions.clone()));
    let records: Vec<_> = given.chain(listed.into_iter().map(|(path, own)| (Input::File(path), own))).collect();

    let size = |input: &Input| input.path().and_then(|path| path.metadata().ok()).map_or(0, |file| file.len());
    let entries: Vec<Result<Entry>> = if records.iter().any(|(input, _)| size(input) > LARGE_FILE_BYTES) {
        records.iter().map(measure).collect()
    } else {
        records.par_iter().map(measure).collect()
    };
    let files = records.iter().map(|(input, _)| input).chain(&resistor).filter_map(Input::path).chain(&list);
    Ok(Campaign {
        entries: entries.into_iter().collect::<Result<_>>()?,
        found_delay_s,
        files: files.cloned().collect(),
    })
}

fn measure((input, conditions): &(Input, Conditions)) -> Result<Entry> {
    let name = input.name();
    let bench = Bench::new(conditions).map_err(|cause| Error::Input(None, format!("{name}: {cause}")))?;
    let outcome = match Record::read(input, conditions).and_then(|record| bench.measure(&record)) {
        Err(Error::File(error)) if error.io_kind.is_some() => return Err(Error::File(error)),
        Err(Error::File(error)) => {
            Err(error.line.map(|line| format!("line {line}: ")).unwrap_or_default() + &error.cause)
        }
        outcome => outcome.map_err(|cause| cause.to_string()),
    };
    Ok(Entry { name, outcome })
}
