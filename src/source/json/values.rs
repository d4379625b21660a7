//! Streams the items of a JSON array, however it is spread over lines.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::source::stream::{Stream, malformed};
use crate::source::{Flow, Outlet, PageFile};

/// Two escapes that are one character.
const PAIR_BYTES: usize = 12;

/// JavaScript writes half of a character where it has cut a text, and `serde_json` refuses that. This makes it
/// U+FFFD, and returns how many bytes are settled: all, if they are the `last`.
pub(super) fn mend_surrogates(json: &mut [u8], last: bool) -> usize {
    let half = |escape: &[u8]| match *escape {
        [b'\\', b'u', b'd' | b'D', digit, _, _, ..] => char::from(digit).to_digit(16).map(|digit| digit / 4),
        _ => None,
    };
    let mut at = 0;
    while let Some(ahead) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += ahead;
        if !last && json.len() - at < PAIR_BYTES {
            return at;
        }
        match (half(&json[at..]), json.get(at + 6..).and_then(half)) {
            (Some(2), Some(3)) => at += PAIR_BYTES,
            (Some(2 | 3), _) => json[at + 2..at + 6].copy_from_slice(b"fffd"),
            _ => at += 2,
        }
    }
    json.len()
}

/// Whatever its encoding and its escapes are, for a look at its keys.
pub(super) fn readable(json: &[u8]) -> Cow<'_, str> {
    if memchr::memmem::find(json, b"\\u").is_none() {
        return String::from_utf8_lossy(json);
    }
    let mut json = json.to_vec();
    mend_surrogates(&mut json, true);
    String::from_utf8(json).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()).into()
}

/// Gives `take` each item of the array that `keys` lead to. Without keys, objects may also follow each other.
pub(in crate::source) fn read<T: DeserializeOwned>(
    stream: &mut Stream<'_>,
    keys: &[&str],
    archive: &str,
    outlet: &mut Outlet<'_>,
    mut take: impl FnMut(PageFile, T, &mut Outlet<'_>) -> Flow,
) -> Flow {
    // Films and fonts are entries of a HAR file too, and are held whole.
    let item_bytes = outlet.reading.max_json_bytes().max(256 << 20);
    let (allowance, mut number, mut flow) = (Cell::new(item_bytes), 1, Ok(()));
    let mut take = |item: T| {
        flow = take(PageFile::record(archive, number), item, outlet);
        number += 1;
        allowance.set(item_bytes);
        flow.is_ok()
    };
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Rationed { stream, allowance: &allowance }));
    // A crawl that is run again appends to its file.
    let outcome = loop {
        match (Descent { keys, is_top: true, take: &mut take }).deserialize(&mut json) {
            Ok(()) if json.end().is_err() => {}
            outcome => break outcome,
        }
    };
    flow?;
    outcome.or_else(|error| {
        let is_other_encoding = error.to_string().starts_with("invalid unicode");
        let cause = if is_other_encoding { malformed("it is not in UTF-8, as JSON must be") } else { error.into() };
        outlet.send_damage(&PageFile::record(archive, number).id, format_args!("in entry {number}"), &cause)
    })
}

/// Fails before one item can fill the memory.
struct Rationed<'s, 'a> {
    stream: &'s mut Stream<'a>,
    allowance: &'s Cell<u64>,
}

impl Read for Rationed<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.stream.fill_buf()?;
        let count = self.stream.peek(PAIR_BYTES).read(into)?;
        let count = mend_surrogates(&mut into[..count], count < PAIR_BYTES);
        self.stream.consume(count);
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or_else(|| malformed("it is too large; raise --max-page-bytes"))?);
        Ok(count)
    }
}

/// Follows `keys` down to a list, and gives its items to `take` for as long as that returns true.
struct Descent<'a, T> {
    keys: &'a [&'a str],
    is_top: bool,
    take: &'a mut dyn FnMut(T) -> bool,
}

impl<T> Descent<'_, T> {
    fn give<E: de::Error>(&mut self, item: T) -> Result<(), E> {
        if (self.take)(item) { Ok(()) } else { Err(E::custom("stopped")) }
    }
}

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for Descent<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match (self.keys, self.is_top) {
            ([], true) => json.deserialize_any(self),
            ([], false) => json.deserialize_seq(self),
            _ => json.deserialize_map(self),
        }
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for Descent<'_, T> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list of entries")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        let Some((wanted, keys)) = self.keys.split_first() else {
            return self.give(T::deserialize(MapAccessDeserializer::new(map))?);
        };
        while let Some(key) = map.next_key::<String>()? {
            if key == *wanted {
                map.next_value_seed(Descent { keys, is_top: false, take: self.take })?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.give(item)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_half_a_character_is_replaced() {
        let json = super::readable(br#""\ud83d \ud83d\ude00 \ude00 \\ud83d \ud55c \ud83d""#);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), "\u{fffd} 😀 \u{fffd} \\ud83d 한 \u{fffd}");
    }
}
