//! The bracket notation of the APTED tools: `{a{b}{c}}` is a root `a` with the children `b` and `c`.
//!
//! Small trees take longer to read than to compare, so the text is read in passes that hardly branch: find the
//! braces, pick the opening ones, look up the labels, then add up the sizes.

use std::ops::Range;

use super::buffer::Buffer;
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

/// Looks at whole blocks of 64 bytes only.
fn find_braces(text: &[u8]) -> Buffer<usize> {
    let mut braces = Buffer::new();
    for (start, block) in (0..).step_by(64).zip(text.as_chunks().0) {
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

/// Removes the escapes in place, and returns the new length.
#[cold]
fn unescape(label: &mut [u8]) -> usize {
    let (mut read, mut written) = (0, 0);
    while read < label.len() {
        read += usize::from(matches!(label[read..], [b'\\', b'{' | b'}' | b'\\', ..]));
        label[written] = label[read];
        (read, written) = (read + 1, written + 1);
    }
    written
}

fn fault(text: &str, at: usize, cause: &'static str) -> Error {
    Error::Syntax { column: text[..at].chars().count() + 1, cause }
}

fn first_visible(text: &str, from: usize) -> usize {
    text.len() - text[from..].trim_start().len()
}

/// Finds the first fault, if there is one.
#[cold]
fn check(text: &str, braces: &[usize]) -> Result<(), Error> {
    let bytes = text.as_bytes();
    let start = first_visible(text, 0);
    if braces.first() != Some(&start) || bytes[start] != b'{' {
        return Err(fault(text, start, "expected '{' to start a tree"));
    }
    let mut depth = 0;
    for &at in braces {
        if bytes[at] == b'{' {
            depth += 1;
            continue;
        }
        depth -= 1;
        let next = first_visible(text, at + 1);
        let cause = match (bytes.get(next), depth) {
            (None, 0) => return Ok(()),
            (Some(b'}'), 0) => "this '}' closes nothing",
            (Some(_), 0) => "text after the end of the tree",
            (None | Some(b'{' | b'}'), _) => continue,
            (Some(_), _) => "expected '{' or '}'; a label comes before the children",
        };
        return Err(fault(text, next, cause));
    }
    Err(fault(text, text.len(), "the tree ends with a '}' missing"))
}

/// For each node, the number of its opening brace among all braces.
fn find_nodes(text: &str, braces: &[usize]) -> Result<Buffer<u32>, Error> {
    let mut opening = Buffer::filled(0, braces.len());
    let (mut count, mut label_bytes, mut unenclosed) = (0, 0, 0);
    // Every brace is written down, and a closing one is overwritten by the next.
    let slots = &mut opening[..];
    for (number, pair) in braces.windows(2).enumerate() {
        let opens = usize::from(text.as_bytes()[pair[0]] == b'{');
        slots[count] = number as u32;
        count += opens;
        label_bytes += opens * (pair[1] - pair[0] - 1);
        unenclosed += usize::from(2 * count <= number + 1);
    }
    let is_one_tree = unenclosed == 0 && 2 * count == braces.len() && text.ends_with('}');
    if !is_one_tree || count == 0 || label_bytes + braces.len() != text.len() {
        check(text, braces)?;
    }
    opening.truncate(count);
    Ok(opening)
}

fn set_sizes(nodes: &mut [Node], opening: &[u32]) {
    // By depth, the size of the siblings to the right.
    let forests = &mut Buffer::filled(0, nodes.len() + 1)[..];
    for (index, (node, &brace)) in nodes.iter_mut().zip(opening).enumerate().rev() {
        // Of the braces before this node, `index` open and the others close.
        let depth = 2 * index - brace as usize;
        node.size = 1 + std::mem::take(&mut forests[depth + 1]);
        forests[depth] += node.size;
    }
}

fn parse(text: &str, mut read_label: impl FnMut(&[u8], Range<usize>) -> Option<(u32, u8)>) -> Result<Tree, Error> {
    // The padding lets blocks and labels be read at a fixed length.
    let mut bytes = Buffer::new();
    bytes.reserve(text.len() + 64);
    bytes.extend_from_slice(text.as_bytes());
    bytes.extend_from_slice(&[0; 64]);
    let mut braces = find_braces(&bytes);
    let has_backslashes = memchr::memchr(b'\\', &bytes).is_some();
    if has_backslashes {
        braces.retain(|&at| bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0);
    }
    if braces.len() > 2 * MAX_NODES {
        return Err(TOO_MANY_NODES);
    }
    let opening = find_nodes(text, &braces)?;
    let (bytes, braces) = (&mut bytes[..], &braces[..]);
    let mut nodes = vec![Node { label: 0, size: 1, weight: 1 }; opening.len()];
    for (node, &brace) in nodes.iter_mut().zip(opening.iter()) {
        let (start, mut end) = (braces[brace as usize] + 1, braces[brace as usize + 1]);
        if has_backslashes {
            end = start + unescape(&mut bytes[start..end]);
        }
        let Some(read) = read_label(bytes, start..end) else {
            return Err(fault(text, start, "this node's weight is not from 1 to 255"));
        };
        (node.label, node.weight) = read;
    }
    set_sizes(&mut nodes, &opening);
    Tree::from_preorder(nodes)
}
