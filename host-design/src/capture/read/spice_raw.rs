//! SPICE raw files, binary or ASCII, as ngspice and LTspice write them.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use cahr_io::{Error, Result, excerpt};

use super::columns::{self, Choice, Column};
use super::units::Quantity;
use crate::capture::MAX_SAMPLES;
use crate::capture::signal::Signal;

const MAX_VARIABLES: usize = 1_000_000;
const MAX_LINE_BYTES: u64 = 1 << 20;

/// How the text is stored. LTspice's UTF-16 has no byte-order mark, and binary data follows it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Encoding {
    Bytes,
    Utf16,
}

/// The encoding, if `start` is the start of a raw file.
pub(super) fn recognise(start: &[u8]) -> Option<Encoding> {
    let ascii: String = start.iter().filter(|byte| (1..128).contains(*byte)).map(|&byte| char::from(byte)).collect();
    let is_raw = ascii.starts_with("Title:") && ascii.contains("\nNo. Variables:");
    is_raw.then(|| if start.iter().take(4).any(|&byte| byte == 0) { Encoding::Utf16 } else { Encoding::Bytes })
}

/// Reads the file's transient analysis, and passes over any other.
pub(super) fn read(
    path: &Path,
    reader: impl Read,
    encoding: Encoding,
    column: Option<&str>,
    quantity: Quantity,
) -> Result<(Signal, String)> {
    let reader = BufReader::with_capacity(1 << 16, reader);
    let mut file = RawFile { path, reader, encoding, line: 0, bytes: Vec::new() };
    let mut found = None;
    while let Some(plot) = file.header()? {
        if !plot.is_transient {
            file.skip(&plot)?;
            continue;
        }
        if found.is_some() {
            return Err(Error::in_file(path, "the file holds more than one transient analysis; save one"));
        }
        let choice = columns::choose(&plot.columns, column, quantity).map_err(|cause| Error::in_file(path, cause))?;
        let signal = if plot.is_binary { file.binary(&plot, choice)? } else { file.ascii(&plot, choice)? };
        found = Some((signal, choice.name()));
    }
    found.ok_or_else(|| Error::in_file(path, "the file holds no transient analysis"))
}

/// The header of one analysis.
#[derive(Default)]
struct Plot {
    flags: String,
    is_ltspice: bool,
    is_binary: bool,
    is_transient: bool,
    variables: usize,
    points: usize,
    /// Every variable but the first.
    columns: Vec<Column>,
}

impl Plot {
    /// LTspice keeps everything but time in single precision, unless it says otherwise.
    fn bytes_of(&self, variable: usize) -> usize {
        match variable {
            _ if self.flags.contains("complex") => 16,
            1.. if self.is_ltspice && !self.flags.contains("double") => 4,
            _ => 8,
        }
    }

    /// Where a variable starts within a point.
    fn offset_of(&self, variable: usize) -> usize {
        variable.checked_sub(1).map_or(0, |others| self.bytes_of(0) + others * self.bytes_of(1))
    }

    fn push(&self, signal: &mut Signal, [time_s, plus, minus]: [f64; 3]) -> std::result::Result<(), String> {
        // LTspice marks compressed points with the sign of their time.
        signal.push(Some(if self.is_ltspice { time_s.abs() } else { time_s }), plus - minus)
    }
}

/// The variables that hold time and the two sides of the signal.
fn variables_of(choice: Choice) -> [Option<usize>; 3] {
    [Some(0), Some(choice.plus.index), choice.minus.map(|minus| minus.index)]
}

struct RawFile<'a, R> {
    path: &'a Path,
    reader: BufReader<R>,
    encoding: Encoding,
    line: u64,
    bytes: Vec<u8>,
}

impl<R: Read> RawFile<'_, R> {
    fn fault(&self, cause: impl Into<String>) -> Error {
        Error::at_line(self.path, self.line, cause)
    }

    fn read_fault(&self, error: &io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => {
                Error::in_file(self.path, "the file ends before all that its header announces; did the run finish?")
            }
            _ => Error::io(self.path, error),
        }
    }

    fn next_line(&mut self) -> Result<Option<String>> {
        self.bytes.clear();
        self.line += 1;
        let mut reader = self.reader.by_ref().take(MAX_LINE_BYTES);
        let mut read = || -> io::Result<String> {
            if self.encoding == Encoding::Bytes {
                reader.read_until(b'\n', &mut self.bytes)?;
                return Ok(String::from_utf8_lossy(&self.bytes).into_owned());
            }
            while !self.bytes.ends_with(b"\n\0") && reader.by_ref().take(2).read_to_end(&mut self.bytes)? == 2 {}
            let units: Vec<u16> = self.bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
            Ok(String::from_utf16_lossy(&units))
        };
        let line = read().map_err(|error| Error::io(self.path, &error))?;
        Ok((!line.is_empty()).then_some(line))
    }

    fn expect_line(&mut self) -> Result<String> {
        self.next_line()?.ok_or_else(|| self.read_fault(&io::ErrorKind::UnexpectedEof.into()))
    }

    fn header(&mut self) -> Result<Option<Plot>> {
        loop {
            match self.next_line()? {
                None => return Ok(None),
                Some(line) if line.trim().is_empty() => {}
                Some(line) if line.contains("Title:") || line.starts_with("Plotname:") => break,
                Some(_) => return Err(Error::in_file(self.path, "the file holds more data than its header announces")),
            }
        }
        let mut plot = Plot::default();
        loop {
            let line = self.expect_line()?.to_lowercase();
            let Some((key, value)) = line.split_once(':').map(|(key, value)| (key, value.trim())) else { continue };
            let count = |limit: usize| {
                let count = value.parse().ok().filter(|&count| count <= limit);
                count.ok_or_else(|| self.fault(format!("{} is not a count up to {limit}", excerpt(value))))
            };
            match key {
                "flags" => plot.flags = value.to_owned(),
                "command" => plot.is_ltspice |= value.contains("ltspice"),
                "no. variables" => plot.variables = count(MAX_VARIABLES)?,
                "no. points" => plot.points = count(MAX_SAMPLES)?,
                "variables" => self.variables(&mut plot)?,
                "binary" | "values" if plot.variables != plot.columns.len() + 1 => {
                    return Err(self.fault("the header does not list the variables that it counts"));
                }
                "binary" | "values" => {
                    plot.is_binary = key == "binary";
                    plot.is_ltspice |= self.encoding == Encoding::Utf16;
                    plot.is_transient &= !plot.flags.contains("complex");
                    return Ok(Some(plot));
                }
                _ => {}
            }
        }
    }

    fn variables(&mut self, plot: &mut Plot) -> Result<()> {
        plot.columns.clear();
        for index in 0..plot.variables {
            let line = self.expect_line()?;
            let mut words = line.split_whitespace().skip(1);
            let (Some(name), Some(kind)) = (words.next(), words.next()) else {
                return Err(self.fault("expected a variable's number, name and type"));
            };
            if index == 0 {
                plot.is_transient = kind.eq_ignore_ascii_case("time");
            } else {
                // A behavioural source can put any quantity on a node, so only currents are ruled out.
                let unit = kind.contains("current").then_some((Quantity::Current, 1.0));
                plot.columns.push(Column { index, name: name.to_owned(), unit });
            }
        }
        Ok(())
    }

    fn skip_bytes(&mut self, count: u64) -> Result<()> {
        match io::copy(&mut self.reader.by_ref().take(count), &mut io::sink()) {
            Ok(skipped) if skipped == count => Ok(()),
            Ok(_) => Err(self.read_fault(&io::ErrorKind::UnexpectedEof.into())),
            Err(error) => Err(self.read_fault(&error)),
        }
    }

    fn skip(&mut self, plot: &Plot) -> Result<()> {
        if plot.is_binary {
            return self.skip_bytes(plot.points as u64 * plot.offset_of(plot.variables) as u64);
        }
        self.words(plot, |_, _| Ok(()))
    }

    /// Hands each word of the values to `take`, with its place in the point: a count, and then each variable.
    fn words(
        &mut self,
        plot: &Plot,
        mut take: impl FnMut(usize, &str) -> std::result::Result<(), String>,
    ) -> Result<()> {
        let (mut point, mut place) = (0, 0);
        while point < plot.points {
            // A complex value may have a blank after its comma.
            for word in self.expect_line()?.split_ascii_whitespace().filter(|word| !word.ends_with(',')) {
                if place == 0 && word.parse() != Ok(point) {
                    return Err(self.fault(format!("expected point {point}, but found {}", excerpt(word))));
                }
                take(place, word).map_err(|cause| self.fault(cause))?;
                (point, place) = if place == plot.variables { (point + 1, 0) } else { (point, place + 1) };
            }
        }
        Ok(())
    }

    fn ascii(&mut self, plot: &Plot, choice: Choice) -> Result<Signal> {
        let (mut signal, mut values) = (Signal::default(), [0.0; 3]);
        self.words(plot, |place, word| {
            for (value, variable) in values.iter_mut().zip(variables_of(choice)) {
                if variable.is_some_and(|variable| variable + 1 == place) {
                    *value = word.parse().map_err(|_| format!("{} is not a number", excerpt(word)))?;
                }
            }
            if place == plot.variables { plot.push(&mut signal, values) } else { Ok(()) }
        })?;
        Ok(signal)
    }

    fn binary(&mut self, plot: &Plot, choice: Choice) -> Result<Signal> {
        let (mut signal, path, variables) = (Signal::default(), self.path, variables_of(choice));
        let mut push = |point: usize, values| {
            plot.push(&mut signal, values).map_err(|cause| Error::in_file(path, format!("point {point}: {cause}")))
        };
        if plot.flags.contains("fastaccess") {
            let traces = self.traces(plot, variables)?;
            for point in 0..plot.points {
                push(point, traces.each_ref().map(|trace| trace.get(point).copied().unwrap_or(0.0)))?;
            }
        } else {
            let places = variables.map(|variable| variable.map(|at| plot.offset_of(at)..plot.offset_of(at + 1)));
            let mut record = vec![0; plot.offset_of(plot.variables)];
            for point in 0..plot.points {
                self.reader.read_exact(&mut record).map_err(|error| self.read_fault(&error))?;
                push(point, places.clone().map(|place| place.map_or(0.0, |place| float(&record[place]))))?;
            }
        }
        Ok(signal)
    }

    /// LTspice's fast-access order: all of one variable, then all of the next.
    fn traces(&mut self, plot: &Plot, variables: [Option<usize>; 3]) -> Result<[Vec<f64>; 3]> {
        let mut traces: [Vec<f64>; 3] = Default::default();
        for variable in 0..plot.variables {
            let mut bytes = vec![0; plot.bytes_of(variable)];
            if !variables.contains(&Some(variable)) {
                self.skip_bytes(plot.points as u64 * bytes.len() as u64)?;
                continue;
            }
            for _ in 0..plot.points {
                self.reader.read_exact(&mut bytes).map_err(|error| self.read_fault(&error))?;
                let wanted = traces.iter_mut().zip(variables).filter(|(_, wanted)| *wanted == Some(variable));
                wanted.for_each(|(trace, _)| trace.push(float(&bytes)));
            }
        }
        Ok(traces)
    }
}

fn float(bytes: &[u8]) -> f64 {
    let single = || bytes.try_into().map_or(f64::NAN, |bytes| f32::from_le_bytes(bytes).into());
    bytes.try_into().map_or_else(|_| single(), f64::from_le_bytes)
}
