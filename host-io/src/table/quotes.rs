//! Line breaks inside quoted cells, which a spreadsheet writes for a note of several lines.

/// The most that a quoted cell may add to its first line. An unclosed quote must not swallow a file.
const MAX_CELL_BYTES: usize = 1 << 16;
const SEPARATORS: &[u8] = b",;\t|";

/// Where the row that starts `text` ends, given that its first line ends at `line_end`.
pub(super) fn row_end(text: &[u8], line_end: usize) -> usize {
    let (mut from, mut end) = (0, line_end);
    while let Some(close) = open_quote(&text[from..end]).and_then(|_| closing_quote(&text[end..])) {
        from = end + close + 1;
        end = memchr::memchr(b'\n', &text[from..]).map_or(text.len(), |length| from + length);
    }
    end
}

/// Where `text` can be cut without parting the lines of a cell: at one of its last line ends.
pub(super) fn safe_end(text: &[u8], last_line_end: usize) -> usize {
    let quotes = |text: &[u8]| memchr::memchr_iter(b'"', text).count();
    let (mut end, mut before) = (last_line_end, quotes(&text[..last_line_end]));
    while before % 2 == 1 {
        match memchr::memrchr(b'\n', &text[..end]).filter(|earlier| last_line_end - earlier < MAX_CELL_BYTES) {
            Some(earlier) => (end, before) = (earlier, before - quotes(&text[earlier..end])),
            None => return last_line_end,
        }
    }
    end
}

/// The place of a quote that starts a cell and is not closed in `line`.
fn open_quote(line: &[u8]) -> Option<usize> {
    let (mut open, mut closed_at) = (None, None);
    for at in memchr::memchr_iter(b'"', line) {
        let starts_cell = line[..at].iter().rfind(|&&byte| byte != b' ').is_none_or(|byte| SEPARATORS.contains(byte));
        match open {
            Some(_) => (open, closed_at) = (None, Some(at)),
            // The second of a doubled quote goes on with the cell.
            None if starts_cell || closed_at.is_some_and(|closed| closed + 1 == at) => open = Some(at),
            None => {}
        }
    }
    open
}

/// The place of the quote that closes a cell which is open at the start of `text`.
fn closing_quote(text: &[u8]) -> Option<usize> {
    let text = &text[..text.len().min(MAX_CELL_BYTES)];
    let mut quotes = memchr::memchr_iter(b'"', text);
    let close = loop {
        let at = quotes.next()?;
        if text.get(at + 1) != Some(&b'"') {
            break at;
        }
        quotes.next();
    };
    let ends_cell = text.get(close + 1).is_some_and(|next| SEPARATORS.contains(next) || next.is_ascii_whitespace());
    // Two stray quotes, such as ditto marks, must not hide the rows of numbers between them.
    let is_row = |line: &[u8]| {
        let cells = line.split(|byte| SEPARATORS.contains(byte));
        cells.filter(|cell| fast_float2::parse::<f64, _>(cell.trim_ascii()).is_ok()).count() >= 3
    };
    (ends_cell && !text[..close].split(|&byte| byte == b'\n').any(is_row)).then_some(close)
}
