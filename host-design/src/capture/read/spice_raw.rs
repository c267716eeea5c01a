//! SPICE raw files, binary or ASCII, as ngspice, LTspice, QSPICE and Xyce write them.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use cahr_io::table::MAX_LINES;
use cahr_io::{Error, Result, excerpt};

use super::columns::{self, Choice, Column, Wanted};
use super::track::Track;
use super::units::{POWER, Quantity, Unit};
use crate::capture::signal::MAX_SAMPLES;

const MAX_VARIABLES: usize = 1_000_000;
const MAX_LINE_BYTES: u64 = 1 << 20;
/// For all the lines of a file that hold no values. A million variables need about half of it.
const MAX_HEADER_BYTES: usize = 128 << 20;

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

/// The variables of the file's first transient analysis.
pub(super) fn columns(path: &Path, reader: impl Read, encoding: Encoding) -> Result<Vec<Column>> {
    let reader = BufReader::new(reader);
    let mut file = RawFile { path, reader, encoding, line: 0, bytes: Vec::new(), header_bytes: 0 };
    while let Some(plot) = file.header()? {
        if plot.is_transient {
            return Ok(plot.columns);
        }
        file.skip(&plot)?;
    }
    Ok(Vec::new())
}

/// Reads the file's transient analyses, each of which is a run, and passes over any other.
pub(super) fn read<const N: usize>(
    path: &Path,
    reader: impl Read,
    encoding: Encoding,
    wanted: [Wanted; N],
    step: Option<usize>,
) -> Result<[Track; N]> {
    let reader = BufReader::with_capacity(1 << 16, reader);
    let mut file = RawFile { path, reader, encoding, line: 0, bytes: Vec::new(), header_bytes: 0 };
    let (mut found, mut other): (Option<[Track; N]>, _) = (None, None);
    while let Some(mut plot) = file.header()? {
        if !plot.is_transient {
            // The layout of other analyses differs between simulators, so a failure here only ends the search.
            other = Some(plot.name.clone());
            match file.skip(&plot).and_then(|()| file.peek_title()) {
                Ok(true) => continue,
                Err(error) if found.is_some() => return Err(error),
                _ => break,
            }
        }
        // A behavioural source can put a flux density on a node.
        if wanted.iter().any(|wanted| wanted.quantity == Quantity::Flux) {
            plot.columns.iter_mut().for_each(|node| node.unit = node.unit.filter(|u| u.quantity != Quantity::Voltage));
        }
        let choices = columns::choose_all(&plot.columns, wanted).map_err(|cause| Error::in_file(path, cause))?;
        found.iter_mut().flatten().for_each(|track| track.start_run(None));
        let tracks = found.get_or_insert_with(|| choices.map(|choice| Track::new(choice.name(), step, N)));
        let variables = choices.map(variables_of);
        if plot.is_binary { file.binary(&plot, variables, tracks)? } else { file.ascii(&plot, variables, tracks)? }
    }
    let only = other.map(|name| format!(", only {}", excerpt(&name))).unwrap_or_default();
    found.ok_or_else(|| Error::in_file(path, format!("the file holds no transient analysis{only}")))
}

/// The header of one analysis.
#[derive(Default)]
struct Plot {
    name: String,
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

    fn push(&self, track: &mut Track, [time_s, plus, minus]: [f64; 3]) -> std::result::Result<(), String> {
        // LTspice marks compressed points with the sign of their time.
        let is_compressed = self.is_ltspice && time_s < 0.0;
        track.push(Some(if is_compressed { -time_s } else { time_s }), plus - minus, None)?;
        if is_compressed {
            track.mark_on_curve();
        }
        Ok(())
    }
}

/// The variables that hold time and the two sides of a signal.
type Variables = [Option<usize>; 3];

fn variables_of(choice: Choice) -> Variables {
    [Some(0), Some(choice.plus.index), choice.minus.map(|minus| minus.index)]
}

struct RawFile<'a, R> {
    path: &'a Path,
    reader: BufReader<R>,
    encoding: Encoding,
    line: u64,
    bytes: Vec<u8>,
    header_bytes: usize,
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
        if self.line > MAX_LINES {
            return Err(Error::in_file(self.path, format!("more lines than the limit of {MAX_LINES}")));
        }
        Ok((!line.is_empty()).then_some(line))
    }

    fn header_line(&mut self) -> Result<Option<String>> {
        let line = self.next_line()?;
        // A short line costs as much time and memory as one of this length.
        self.header_bytes += self.bytes.len().max(64);
        if self.header_bytes > MAX_HEADER_BYTES {
            return Err(self.fault(format!("the header is longer than the limit of {} MiB", MAX_HEADER_BYTES >> 20)));
        }
        Ok(line)
    }

    /// Whether text follows, as the header of another analysis would.
    fn peek_title(&mut self) -> Result<bool> {
        let next = self.reader.fill_buf().map_err(|error| Error::io(self.path, &error))?;
        Ok(next.first().is_some_and(|byte| b"TP\r\n".contains(byte)))
    }

    fn expect(&mut self, read: fn(&mut Self) -> Result<Option<String>>) -> Result<String> {
        read(self)?.ok_or_else(|| self.read_fault(&io::ErrorKind::UnexpectedEof.into()))
    }

    fn header(&mut self) -> Result<Option<Plot>> {
        loop {
            match self.header_line()? {
                None => return Ok(None),
                Some(line) if line.trim().is_empty() => {}
                Some(line) if line.contains("Title:") || line.starts_with("Plotname:") => break,
                Some(_) => return Err(Error::in_file(self.path, "the file holds more data than its header announces")),
            }
        }
        let mut plot = Plot::default();
        loop {
            let written = self.expect(Self::header_line)?;
            let line = written.to_lowercase();
            let Some((key, value)) = line.split_once(':').map(|(key, value)| (key, value.trim())) else { continue };
            let count = |limit: usize| {
                let count = value.parse().ok().filter(|&count| count <= limit);
                count.ok_or_else(|| self.fault(format!("{} is not a count up to {limit}", excerpt(value))))
            };
            match key {
                "plotname" => plot.name = written.split_once(':').unwrap_or_default().1.trim().to_owned(),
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
            let line = self.expect(Self::header_line)?;
            let mut words = line.split_whitespace().skip(1);
            let (Some(name), Some(kind)) = (words.next(), words.next()) else {
                return Err(self.fault("expected a variable's number, name and type"));
            };
            if index == 0 {
                plot.is_transient = kind.eq_ignore_ascii_case("time");
            } else {
                let kinds = [("current", Quantity::Current), ("voltage", Quantity::Voltage), ("power", POWER)];
                let unit = kinds.iter().find(|(word, _)| kind.contains(word)).map(|kind| Unit::si(kind.1));
                plot.columns.push(Column::new(index, name.to_owned(), unit));
            }
        }
        Ok(())
    }

    fn copy(&mut self, count: u64, to: &mut impl io::Write) -> Result<()> {
        match io::copy(&mut self.reader.by_ref().take(count), to) {
            Ok(copied) if copied == count => Ok(()),
            Ok(_) => Err(self.read_fault(&io::ErrorKind::UnexpectedEof.into())),
            Err(error) => Err(self.read_fault(&error)),
        }
    }

    fn skip(&mut self, plot: &Plot) -> Result<()> {
        if plot.is_binary {
            return self.copy(plot.points as u64 * plot.offset_of(plot.variables) as u64, &mut io::sink());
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
            for word in self.expect(Self::next_line)?.split_ascii_whitespace().filter(|word| !word.ends_with(',')) {
                if place == 0 && word.parse() != Ok(point) {
                    return Err(self.fault(format!("expected point {point}, but found {}", excerpt(word))));
                }
                take(place, word).map_err(|cause| self.fault(cause))?;
                (point, place) = if place == plot.variables { (point + 1, 0) } else { (point, place + 1) };
            }
        }
        Ok(())
    }

    fn ascii<const N: usize>(&mut self, plot: &Plot, variables: [Variables; N], tracks: &mut [Track; N]) -> Result<()> {
        let mut values = [[0.0; 3]; N];
        self.words(plot, |place, word| {
            for (value, variable) in values.as_flattened_mut().iter_mut().zip(variables.as_flattened()) {
                if variable.is_some_and(|variable| variable + 1 == place) {
                    *value = word.parse().map_err(|_| format!("{} is not a number", excerpt(word)))?;
                }
            }
            if place < plot.variables {
                return Ok(());
            }
            tracks.iter_mut().zip(values).try_for_each(|(track, values)| plot.push(track, values))
        })
    }

    fn binary<const N: usize>(
        &mut self,
        plot: &Plot,
        variables: [Variables; N],
        tracks: &mut [Track; N],
    ) -> Result<()> {
        let path = self.path;
        let mut push = |point: usize, value_of: &dyn Fn(usize) -> f64| {
            let pushed = tracks.iter_mut().zip(variables).try_for_each(|(track, variables)| {
                plot.push(track, variables.map(|variable| variable.map_or(0.0, value_of)))
            });
            pushed.map_err(|cause| Error::in_file(path, format!("point {point}: {cause}")))
        };
        if plot.flags.contains("fastaccess") {
            let traces = self.traces(plot, variables.as_flattened())?;
            return (0..plot.points).try_for_each(|point| {
                push(point, &|at| float(&traces[at][point * plot.bytes_of(at)..][..plot.bytes_of(at)]))
            });
        }
        let mut record = vec![0; plot.offset_of(plot.variables)];
        (0..plot.points).try_for_each(|point| {
            self.reader.read_exact(&mut record).map_err(|error| self.read_fault(&error))?;
            push(point, &|at| float(&record[plot.offset_of(at)..plot.offset_of(at + 1)]))
        })
    }

    /// The bytes of each wanted variable, from LTspice's fast-access order: all of one variable, then all of the next.
    fn traces(&mut self, plot: &Plot, wanted: &[Option<usize>]) -> Result<Vec<Vec<u8>>> {
        let mut traces = vec![Vec::new(); plot.variables];
        for (variable, trace) in traces.iter_mut().enumerate() {
            let count = plot.points as u64 * plot.bytes_of(variable) as u64;
            if wanted.contains(&Some(variable)) { self.copy(count, trace)? } else { self.copy(count, &mut io::sink())? }
        }
        Ok(traces)
    }
}

fn float(bytes: &[u8]) -> f64 {
    let single = || bytes.try_into().map_or(f64::NAN, |bytes| f32::from_le_bytes(bytes).into());
    bytes.try_into().map_or_else(|_| single(), f64::from_le_bytes)
}
