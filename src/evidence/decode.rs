//! Turns the bytes of a log into plain lines, in bounded memory.

use std::io::{self, Read};
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::Regex;

/// The place and the names come first, so nothing is lost with the rest of a template error.
const MAX_LINE_BYTES: usize = 16 << 10;
const CHUNK_BYTES: u64 = 64 << 10;

/// Colours and other control sequences, and the two ends of a hyperlink.
static ESCAPE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[()][0-9A-Z])"));

/// What CI services and build tools put before each line.
static PREFIX: LazyLock<Regex> = LazyLock::new(|| {
    let prefixes = [
        r"(?:[^\t]+\t[^\t]+\t\x{feff}?)?[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9]{2}:[0-9:.,]+(?:Z|[+-][0-9:]+)?[ \t]",
        r"[0-9]{2}:[0-9]{2}:[0-9]{2}(?:[.,:][0-9]+)?[ \t]",
        r"(?:##)?\[[^\]]{1,40}\]",
        r"[0-9]+(?::[0-9]+)?>",
        r"#[0-9]+ [0-9]+\.[0-9]+ ",
        r"[ \t\x{feff}]",
    ];
    pattern(&format!("^(?:{})+", prefixes.join("|")))
});

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns for logs are valid")
}

/// Passes on each line that holds any text, without colours and prefixes.
pub(super) fn for_each_line(mut input: impl Read, mut take: impl FnMut(&str)) -> io::Result<()> {
    let mut finish = |line: &mut Vec<u8>| {
        let text = line.to_str_lossy();
        let text = ESCAPE.replace_all(&text, "");
        let text = text[PREFIX.find(&text).map_or(0, |prefix| prefix.end())..].trim_end();
        if !text.is_empty() {
            take(text);
        }
        line.clear();
    };
    let (mut chunk, mut line, mut encoding) = (Vec::new(), Vec::new(), None);
    while input.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? > 0 {
        let bytes = encoding.get_or_insert_with(|| Encoding::of(&chunk)).take_from(&mut chunk);
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', &bytes) {
            append(&mut line, &bytes[start..end]);
            finish(&mut line);
            start = end + 1;
        }
        append(&mut line, &bytes[start..]);
    }
    finish(&mut line);
    Ok(())
}

fn append(line: &mut Vec<u8>, bytes: &[u8]) {
    line.extend_from_slice(&bytes[..bytes.len().min(MAX_LINE_BYTES - line.len())]);
}

#[derive(Clone, Copy)]
enum Encoding {
    Bytes,
    /// As Windows PowerShell writes a redirected stream.
    Utf16(fn([u8; 2]) -> u16),
}

impl Encoding {
    fn of(start: &[u8]) -> Self {
        match start {
            [0xFF, 0xFE, ..] | [1..=255, 0, 1..=255, 0, ..] => Self::Utf16(u16::from_le_bytes),
            [0xFE, 0xFF, ..] | [0, 1..=255, 0, 1..=255, ..] => Self::Utf16(u16::from_be_bytes),
            _ => Self::Bytes,
        }
    }

    /// Drains the whole characters of a chunk; the first half of one waits for the next chunk.
    fn take_from(self, chunk: &mut Vec<u8>) -> Vec<u8> {
        let Self::Utf16(unit) = self else { return std::mem::take(chunk) };
        let mut units: Vec<u16> = chunk.chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
        units.pop_if(|last| (0xD800..0xDC00).contains(last));
        chunk.drain(..units.len() * 2);
        String::from_utf16_lossy(&units).into_bytes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(log: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for_each_line(log, |line| lines.push(line.to_owned())).unwrap();
        lines
    }

    #[test]
    fn prefixes_and_colours_go() {
        for line in [
            "2025-03-01T10:00:00.1234567Z ##[error]a.h:1: error: x",
            "build\tRun make\t2025-03-01T10:00:00.1Z a.h:1: error: x",
            "[2025-03-01T10:00:00.123Z] 10:00:00  12>a.h:1: error: x\r\n",
            "#12 3.456 a.h:1: error: x",
            "\x1b[01m\x1b[Ka.h:1:\x1b[m \x1b[1;31merror: \x1b]8;;https://gcc.gnu.org/\x07x\x1b]8;;\x1b\\",
        ] {
            assert_eq!(lines(line.as_bytes()), ["a.h:1: error: x"], "{line:?}");
        }
    }

    #[test]
    fn utf16_is_read_across_chunks() {
        let text = format!("\u{feff}{}\r\n\u{1F600}\u{2018}b\r\n", "a\n".repeat(16_382));
        for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let log: Vec<u8> = text.encode_utf16().flat_map(bytes).collect();
            let lines = lines(&log);
            assert_eq!((lines.len(), &*lines[0], &*lines[16_382]), (16_383, "a", "\u{1F600}\u{2018}b"));
        }
    }

    #[test]
    fn an_endless_line_is_cut() {
        let log = [vec![b'x'; 1 << 20], b"\nnext".to_vec()].concat();
        assert_eq!(lines(&log).iter().map(String::len).collect::<Vec<_>>(), [MAX_LINE_BYTES, 4]);
    }
}
