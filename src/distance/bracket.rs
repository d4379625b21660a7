//! The bracket notation of the APTED tools: `{a{b}{c}}` is a root `a` with the children `b` and `c`.
//!
//! Small trees take longer to read than to compare, so the text is read in passes that hardly branch: find the
//! braces, pair them, then look up the labels.

use std::ops::Range;

use super::tree::{MAX_NODES, Node, TOO_MANY_NODES};
use super::{Error, Labels, Tree};

impl Tree {
    /// Reads one tree in bracket notation, such as `{a{b}{c}}`. Every node weighs 1.
    ///
    /// A label is all the text up to the next brace, and may be empty. In it, `\{`, `\}` and `\\` stand for their
    /// second character, and any other backslash for itself. White space outside labels is ignored.
    ///
    /// # Errors
    /// [`Error::Syntax`] with the column of the fault.
    pub fn parse(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
        parse(text, |text, label| Some((labels.intern_part(text, label), 1)))
    }

    /// Like [`parse`](Self::parse), but a label that ends in a colon and digits has that weight: `{ul:3{li}}`.
    ///
    /// # Errors
    /// As for `parse`, and for a weight that is not from 1 to 255.
    pub fn parse_weighted(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
        parse(text, |text, label| {
            let digits = text[label.clone()].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            match text[label.clone()].split_at(label.len() - digits) {
                ([name @ .., b':'], digits @ [_, ..]) => {
                    let weight = str::from_utf8(digits).ok()?.parse().ok().filter(|&weight| weight > 0)?;
                    Some((labels.intern_part(text, label.start..label.start + name.len()), weight))
                }
                _ => Some((labels.intern_part(text, label), 1)),
            }
        })
    }
}

/// One bit for each brace among 64 bytes.
#[inline(always)]
fn brace_bits(block: &[u8; 64]) -> u64 {
    let flags: [u8; 64] = std::array::from_fn(|at| u8::from((block[at] == b'{') | (block[at] == b'}')));
    // The product gathers the low bit of each of eight bytes in its top byte.
    let packed = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | packed(eight))
}

fn find_braces(text: &[u8]) -> Vec<usize> {
    let mut braces = Vec::with_capacity(text.len().min(1 << 12) / 2 + 16);
    let (blocks, rest) = text.as_chunks();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for (start, block) in (0..).step_by(64).zip(blocks.iter().chain([&last])) {
        let mut bits = brace_bits(block);
        let found = braces.len() + bits.count_ones() as usize;
        // Writing too many and cutting back is cheaper than a loop of unpredictable length.
        while bits != 0 {
            braces.extend_from_slice(&std::array::from_fn::<_, 16, _>(|_| {
                let at = start + bits.trailing_zeros() as usize;
                bits &= bits.wrapping_sub(1);
                at
            }));
        }
        braces.truncate(found);
    }
    braces
}

fn unescape(mut label: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(label.len());
    while let [b'\\', byte @ (b'{' | b'}' | b'\\'), rest @ ..] | [byte, rest @ ..] = label {
        plain.push(*byte);
        label = rest;
    }
    plain
}

fn fault(text: &str, at: usize, cause: &'static str) -> Error {
    Error::Syntax { column: text[..at].chars().count() + 1, cause }
}

fn first_visible(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start().len()
}

/// The nodes with their sizes. For now, each label is the number of the node's opening brace.
fn pair_braces(text: &str, braces: &[usize]) -> Result<Vec<Node>, Error> {
    let bytes = text.as_bytes();
    let start = first_visible(text, 0);
    if braces.first() != Some(&start) || bytes[start] != b'{' {
        return Err(fault(text, start, "expected '{' to start a tree"));
    }
    // Every brace is treated as both kinds, and the writes that it should not have made are overwritten later.
    let most = braces.len() / 2;
    let mut nodes = vec![Node { label: 0, size: 0, weight: 1 }; most + 1];
    let mut open = vec![0u32; most + 2];
    let (mut count, mut depth) = (0, 0);
    for (number, &at) in braces.iter().enumerate() {
        let opens = usize::from(bytes[at] == b'{');
        nodes[count].label = number as u32;
        nodes[open[depth] as usize].size = count as u32 - open[depth];
        open[depth + 1] = count as u32;
        (count, depth) = (count + opens, depth + 2 * opens - 1);
        if depth == 0 {
            nodes.truncate(count);
            return match first_visible(text, at + 1) {
                end if end == text.len() => Ok(nodes),
                extra if bytes[extra] == b'}' => Err(fault(text, extra, "this '}' closes nothing")),
                extra => Err(fault(text, extra, "text after the end of the tree")),
            };
        } else if count > most {
            break;
        }
        let next = braces.get(number + 1).copied().unwrap_or(text.len());
        if (next - at - 1) * (1 - opens) != 0 && first_visible(text, at + 1) != next {
            let cause = "expected '{' or '}'; a label comes before the children";
            return Err(fault(text, first_visible(text, at + 1), cause));
        }
    }
    Err(fault(text, text.len(), "the tree ends with a '}' missing"))
}

fn parse(text: &str, mut read_label: impl FnMut(&[u8], Range<usize>) -> Option<(u32, u8)>) -> Result<Tree, Error> {
    let bytes = text.as_bytes();
    let mut braces = find_braces(bytes);
    let has_backslashes = memchr::memchr(b'\\', bytes).is_some();
    if has_backslashes {
        braces.retain(|&at| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0);
    }
    if braces.len() > 2 * MAX_NODES {
        return Err(TOO_MANY_NODES);
    }
    let mut nodes = pair_braces(text, &braces)?;
    for node in &mut nodes {
        let label = braces[node.label as usize] + 1..braces[node.label as usize + 1];
        let plain = has_backslashes.then(|| unescape(&bytes[label.clone()]));
        let (source, range) = plain.as_deref().map_or((bytes, label.clone()), |plain| (plain, 0..plain.len()));
        (node.label, node.weight) = read_label(source, range)
            .ok_or_else(|| fault(text, label.start, "this node's weight is not from 1 to 255"))?;
    }
    Tree::from_preorder(nodes)
}
