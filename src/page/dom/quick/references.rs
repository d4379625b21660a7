//! Character references, with html5ever's tables.

use html5ever::data::{C1_REPLACEMENTS, NAMED_ENTITIES};

pub(super) fn resolve(mut text: &str, is_value: bool, into: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr(b'&', text.as_bytes()) {
        into.extend_from_slice(&text.as_bytes()[..at]);
        text = &text[at + 1..];
        let (length, codes) = match text.as_bytes() {
            [b'a', b'm', b'p', b';', ..] => Some((4, [0x26, 0])),
            [b'n', b'b', b's', b'p', b';', ..] => Some((5, [0xa0, 0])),
            [b'#', b'x' | b'X', ..] => numbered(text, 2, 16),
            [b'#', ..] => numbered(text, 1, 10),
            _ => named(text, is_value),
        }
        .unwrap_or((0, [0x26, 0]));
        for character in codes.into_iter().filter(|&code| code != 0).filter_map(char::from_u32) {
            into.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
        text = &text[length..];
    }
    into.extend_from_slice(text.as_bytes());
}

/// How long the reference is, and the one or two characters that it stands for.
type Reference = Option<(usize, [u32; 2])>;

fn numbered(text: &str, lead: usize, radix: u32) -> Reference {
    let digits = text[lead..].chars().map_while(|digit| digit.to_digit(radix));
    let (end, code) =
        digits.fold((lead, 0u32), |(end, code), digit| (end + 1, code.saturating_mul(radix).saturating_add(digit)));
    let character = match code {
        0 => None,
        0x80..=0x9f => C1_REPLACEMENTS[code as usize - 0x80].or(char::from_u32(code)),
        _ => char::from_u32(code),
    };
    let length = end + usize::from(text[end..].starts_with(';'));
    (end > lead).then_some((length, [character.unwrap_or(char::REPLACEMENT_CHARACTER).into(), 0]))
}

fn named(text: &str, is_value: bool) -> Reference {
    const LONGEST: usize = 32;
    /// Only a few old and short names may lack their semicolon.
    const LONGEST_BARE: usize = 6;
    let letters = text.bytes().take(LONGEST).take_while(u8::is_ascii_alphanumeric).count();
    // The table also lists each beginning of a name, with no character.
    let find = |length: usize| {
        let &(first, second) = NAMED_ENTITIES.get(&text[..length]).filter(|codes| codes.0 != 0)?;
        Some((length, [first, second]))
    };
    let whole = text[letters..].starts_with(';').then(|| find(letters + 1)).flatten();
    whole.or_else(|| match is_value {
        // As in `?a=1&copy=2`.
        true => (letters <= LONGEST_BARE && !text[letters..].starts_with('=')).then(|| find(letters)).flatten(),
        false => (2..=letters.min(LONGEST_BARE)).rev().find_map(find),
    })
}
