//! The bracket notation of the APTED tools: `{a{b}{c}}` is a root `a` with the children `b` and `c`.

use super::{Error, Labels, Tree, TreeBuilder};

impl Tree {
    /// Reads one tree in bracket notation, such as `{a{b}{c}}`. Every node weighs 1.
    ///
    /// A label is all the text up to the next brace, and may be empty. In it, `\{`, `\}` and `\\` stand for their
    /// second character, and any other backslash for itself. White space outside labels is ignored.
    ///
    /// # Errors
    /// [`Error::Syntax`] with the column of the first fault.
    pub fn parse(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
        parse(text, |label| Some((labels.intern_bytes(label), 1)))
    }

    /// Like [`parse`](Self::parse), but a label that ends in a colon and digits has that weight: `{ul:3{li}}`.
    ///
    /// # Errors
    /// As for `parse`, and for a weight that is not from 1 to 255.
    pub fn parse_weighted(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
        parse(text, |label| {
            let digits = label.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            match label.split_at(label.len() - digits) {
                ([name @ .., b':'], digits @ [_, ..]) => {
                    let weight = str::from_utf8(digits).ok()?.parse().ok().filter(|&weight| weight > 0)?;
                    Some((labels.intern_bytes(name), weight))
                }
                _ => Some((labels.intern_bytes(label), 1)),
            }
        })
    }
}

/// The places of the braces that no backslash escapes, then the length of the text for ever.
struct Braces<'a> {
    text: &'a [u8],
    /// One bit for each brace still to come among the 64 bytes that end at `scanned`.
    bits: u64,
    scanned: usize,
    has_backslashes: bool,
}

impl Braces<'_> {
    #[inline(always)]
    fn next(&mut self) -> usize {
        loop {
            while self.bits == 0 {
                let Some(rest) = self.text.get(self.scanned..) else { return self.text.len() };
                self.bits = brace_bits(rest);
                self.scanned += 64;
            }
            let at = self.scanned - 64 + self.bits.trailing_zeros() as usize;
            self.bits &= self.bits - 1;
            if !self.has_backslashes || self.text[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0
            {
                return at;
            }
        }
    }
}

/// Labels are short, so one mask for 64 bytes beats a search for each brace.
fn brace_bits(text: &[u8]) -> u64 {
    let block = text.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; 64];
        padded[..text.len()].copy_from_slice(text);
        padded
    });
    let flags = block.map(|byte| u8::from((byte == b'{') | (byte == b'}')));
    // The product gathers the low bit of each of eight bytes in its top byte.
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | packed(eight))
}

fn unescape(mut label: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(label.len());
    while let [b'\\', byte @ (b'{' | b'}' | b'\\'), rest @ ..] | [byte, rest @ ..] = label {
        plain.push(*byte);
        label = rest;
    }
    plain
}

fn parse(text: &str, mut read_label: impl FnMut(&[u8]) -> Option<(u32, u8)>) -> Result<Tree, Error> {
    let fault = |at: usize, cause| Error::Syntax { column: text[..at].chars().count() + 1, cause };
    let first_visible = |from: usize| text.len() - text[from..].trim_start().len();
    let bytes = text.as_bytes();
    let has_backslashes = memchr::memchr(b'\\', bytes).is_some();
    let mut braces = Braces { text: bytes, bits: 0, scanned: 0, has_backslashes };
    let mut at = braces.next();
    if first_visible(0) != at || bytes.get(at) != Some(&b'{') {
        return Err(fault(first_visible(0), "expected '{' to start a tree"));
    }
    let mut builder = TreeBuilder::with_capacity(memchr::memchr_iter(b'{', bytes).count());
    let mut depth = 0usize;
    loop {
        let next = braces.next();
        match bytes.get(at) {
            Some(b'{') => {
                let label = &bytes[at + 1..next];
                let node = if has_backslashes { read_label(&unescape(label)) } else { read_label(label) };
                let (label, weight) = node.ok_or_else(|| fault(at + 1, "this node's weight is not from 1 to 255"))?;
                builder.open(label, weight);
                depth += 1;
            }
            Some(_) => {
                builder.close();
                depth -= 1;
                if depth == 0 {
                    return match first_visible(at + 1) {
                        end if end == text.len() => builder.finish(),
                        extra if bytes[extra] == b'}' => Err(fault(extra, "this '}' closes nothing")),
                        extra => Err(fault(extra, "text after the end of the tree")),
                    };
                }
                if next != at + 1 && first_visible(at + 1) != next {
                    return Err(fault(first_visible(at + 1), "expected '{' or '}'; a label comes before the children"));
                }
            }
            None => return Err(fault(at, "the tree ends with a '}' missing")),
        }
        at = next;
    }
}
