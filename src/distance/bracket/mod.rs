//! The bracket notation of the APTED tools: `{a{b}{c}}` is a root `a` with the children `b` and `c`.
//!
//! Small trees take as long to read as to compare, so plain text has a reader of its own. The general reader here
//! works in passes that hardly branch: find the braces, pick the opening ones, look up the labels, add up the sizes.

#[cfg(target_arch = "x86_64")]
mod braces;
#[cfg(target_arch = "x86_64")]
pub(super) mod plain;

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
        parse::<false>(text, labels)
    }

    /// Like [`parse`](Self::parse), but a label that ends in a colon and digits has that weight: `{ul:3{li}}`.
    ///
    /// # Errors
    /// As for `parse`, and for a weight that is not from 1 to 255.
    pub fn parse_weighted(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
        parse::<true>(text, labels)
    }
}

/// The length of the name in `label`, and the node's weight, if that is valid.
#[inline(always)]
fn split_weight<const WEIGHTED: bool>(label: &[u8]) -> Option<(usize, u8)> {
    let digits = if WEIGHTED { label.iter().rev().take_while(|byte| byte.is_ascii_digit()).count() } else { 0 };
    let ([name @ .., b':'], digits @ [_, ..]) = label.split_at(label.len() - digits) else {
        return Some((label.len(), 1));
    };
    let append = |weight: u8, digit: &u8| weight.checked_mul(10)?.checked_add(digit - b'0');
    Some((name.len(), digits.iter().try_fold(0, append).filter(|&weight| weight > 0)?))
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

/// Turns the depth that each node holds as its size into its size, and returns the first, unless a depth is too great.
///
/// `forests` holds by depth the size of the siblings to the right. It starts as zeros, and for one tree only its
/// first entry does not end as zero.
#[inline(always)]
fn set_sizes(nodes: &mut [Node], forests: &mut [u32]) -> Option<usize> {
    let forests = &mut forests[..=nodes.len()];
    for node in nodes.iter_mut().rev() {
        let depth = node.size as usize;
        node.size = 1 + std::mem::take(forests.get_mut(depth + 1)?);
        forests[depth] += node.size;
    }
    Some(nodes.first()?.size as usize)
}

fn parse<const WEIGHTED: bool>(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
    #[cfg(target_arch = "x86_64")]
    if let Some(tree) = plain::read::<WEIGHTED>(text.as_bytes(), labels) {
        return Ok(tree);
    }
    parse_any::<WEIGHTED>(text, labels)
}

pub(super) fn parse_any<const WEIGHTED: bool>(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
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
    for (index, (node, &brace)) in (0..).zip(nodes.iter_mut().zip(opening.iter())) {
        let (start, mut end) = (braces[brace as usize] + 1, braces[brace as usize + 1]);
        if has_backslashes {
            end = start + unescape(&mut bytes[start..end]);
        }
        let Some((len, weight)) = split_weight::<WEIGHTED>(&bytes[start..end]) else {
            return Err(fault(text, start, "this node's weight is not from 1 to 255"));
        };
        (node.label, node.weight) = (labels.intern_part(bytes, start..start + len), weight);
        // Of the braces before this node, `index` open and the others close.
        node.size = 2 * index - brace;
    }
    set_sizes(&mut nodes, &mut Buffer::filled(0, opening.len() + 1));
    Tree::from_preorder(nodes)
}
