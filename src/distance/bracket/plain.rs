//! The AVX2 reader of plain text: one tree, with no backslash and no white space outside its labels.
//!
//! It finds only the opening braces. A label runs to the next brace, and all from there to the next node closes.
//! Any other text is declined, and the general reader takes it or finds its fault.

use std::arch::x86_64::*;
use std::cell::RefCell;
use std::mem::transmute;

use super::braces::{BLOCK, bits, find_starts, load};
use super::{set_sizes, split_weight};
use crate::distance::labels::{FACTORS, Guesses, Packed, mix, padding};
use crate::distance::tree::{MAX_NODES, Node, total_weight};
use crate::distance::{Labels, Tree};

/// Longer text is declined, so that a place fits 16 bits.
const MAX_BYTES: usize = u16::MAX as usize - 1;
const _: () = assert!(MAX_BYTES <= MAX_NODES);

/// Stands for a label that fills a block. It is not UTF-8, so no guess equals it.
const LONG: Packed = Packed([0xFD; BLOCK]);

/// Memory that passes from tree to tree.
#[derive(Default)]
struct Scratch {
    /// The text, then closing braces, so that blocks and labels are read at a fixed length.
    padded: Vec<u8>,
    /// By node, where its label starts.
    starts: Vec<u16>,
    names: Vec<Packed>,
    /// A node holds its hash as its label until that is looked up, and its depth as its size until `set_sizes`.
    nodes: Vec<Node>,
    /// Zeros, for `set_sizes`.
    forests: Vec<u32>,
}

thread_local!(static KEPT: RefCell<Scratch> = RefCell::default());

/// The tree, if the text is plain, every weight is valid and the processor has the instructions.
#[inline]
pub(in crate::distance) fn read<const WEIGHTED: bool>(text: &[u8], labels: &mut Labels) -> Option<Tree> {
    let is_able = is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("popcnt");
    if !is_able || text.len() > MAX_BYTES || !matches!(text, [b'{', .., b'}']) {
        return None;
    }
    let mut nodes = Vec::new();
    let read = |kept: &RefCell<Scratch>| {
        let scratch = &mut *kept.borrow_mut();
        // SAFETY: the four features were detected above.
        nodes = unsafe { read_in::<WEIGHTED>(text, labels, scratch) }?.to_vec();
        Some(())
    };
    KEPT.try_with(read).ok()??;
    let weight = if WEIGHTED { total_weight(&nodes) } else { nodes.len() as u32 };
    Some(Tree::with_weight(nodes, weight))
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
fn read_in<'a, const WEIGHTED: bool>(text: &[u8], labels: &mut Labels, scratch: &'a mut Scratch) -> Option<&'a [Node]> {
    let Scratch { padded, starts, names, nodes, forests } = scratch;
    padded.clear();
    padded.extend_from_slice(text);
    padded.extend_from_slice(&[b'}'; BLOCK]);
    if starts.len() < padded.len() {
        starts.resize(padded.len(), 0);
    }
    let count = find_starts(padded, starts)?;
    starts[count] = text.len() as u16 + 1;
    if nodes.len() < count {
        nodes.resize(count, Node { label: 0, size: 0, weight: 0 });
        names.resize(count, LONG);
        forests.resize(count + 1, 0);
    }
    let (starts, nodes) = (&starts[..=count], &mut nodes[..count]);
    let names = &mut names[..count];

    // Short loops overlap more nodes than one long loop, and with no call in them all they need stays in registers.
    let (mut done, mut depth) = (0, 0);
    while done < count {
        done += hash_names::<WEIGHTED>(padded, &starts[done..], &mut nodes[done..], &mut names[done..], &mut depth);
        if done < count {
            let (len, _, weight) = read_label::<WEIGHTED>(padded, starts[done])?;
            (nodes[done], names[done]) = (Node { label: 0, size: depth, weight }, LONG);
            depth = next_depth(depth, usize::from(starts[done]) + len, starts[done + 1]);
            done += 1;
        }
    }
    if depth != 0 || set_sizes(nodes, forests) != Some(count) {
        forests[..=count].fill(0);
        return None;
    }
    forests[0] = 0;
    let mut done = 0;
    while done < count {
        done += guess_names(labels.guesses(), &mut nodes[done..], &names[done..]);
        if done < count {
            nodes[done].label = if names[done] == LONG {
                let (start, (_, len, _)) = (usize::from(starts[done]), read_label::<WEIGHTED>(padded, starts[done])?);
                labels.intern_part(padded, start..start + len)
            } else {
                labels.intern_short(&names[done], nodes[done].label)
            };
            done += 1;
        }
    }
    Some(nodes)
}

/// The depth of the node after one at `depth` whose label ends at `end`. It wraps if too many braces close.
#[inline(always)]
fn next_depth(depth: u32, end: usize, next_start: u16) -> u32 {
    depth.wrapping_add((end as u32 + 2).wrapping_sub(next_start.into()))
}

/// The length of the label at `start`, that of its name, and its weight.
#[cold]
fn read_label<const WEIGHTED: bool>(padded: &[u8], start: u16) -> Option<(usize, usize, u8)> {
    let rest = &padded[start.into()..];
    let len = memchr::memchr2(b'{', b'}', rest)?;
    split_weight::<WEIGHTED>(&rest[..len]).map(|(name_len, weight)| (len, name_len, weight))
}

/// Gives each node its name, that name's hash as its label, and its depth. Stops at a label that fills a block or has
/// a bad weight, and returns the number of nodes done.
#[inline(never)]
#[target_feature(enable = "avx2,bmi1,bmi2")]
fn hash_names<const WEIGHTED: bool>(
    padded: &[u8],
    starts: &[u16],
    nodes: &mut [Node],
    names: &mut [Packed],
    depth: &mut u32,
) -> usize {
    let (starts, names) = (&starts[..nodes.len() + 1], &mut names[..nodes.len()]);
    for index in 0..nodes.len() {
        let start = usize::from(starts[index]);
        let Some(text) = padded.get(start..start + BLOCK).and_then(<[u8]>::first_chunk) else { return index };
        let block = load(text);
        let braces = bits(block, b'{') | bits(block, b'}');
        if braces == 0 {
            return index;
        }
        let len = braces.trailing_zeros() as usize;
        let Some((name_len, weight)) = split_weight::<WEIGHTED>(&text[..len]) else { return index };
        let name = _mm256_or_si256(block, load(padding(name_len)));
        // SAFETY: both types are 32 bytes, and all bit patterns are valid in each.
        names[index] = Packed(unsafe { transmute::<__m256i, [u8; BLOCK]>(name) });
        nodes[index] = Node { label: hash(name), size: *depth, weight };
        *depth = next_depth(*depth, start + len, starts[index + 1]);
    }
    nodes.len()
}

/// Turns each node's hash into its name's number. Stops at a wrong guess, and returns the number of nodes done.
#[inline(never)]
#[target_feature(enable = "avx2")]
fn guess_names(guesses: Guesses, nodes: &mut [Node], names: &[Packed]) -> usize {
    for (index, (node, name)) in nodes.iter_mut().zip(names).enumerate() {
        match guesses.get(node.label) {
            Some((number, guess)) if guess == name => node.label = number,
            _ => return index,
        }
    }
    nodes.len()
}

/// The hash that [`Labels`] gives a padded name.
#[inline]
#[target_feature(enable = "avx2")]
fn hash(name: __m256i) -> u32 {
    // SAFETY: both types are 32 bytes, and all bit patterns are valid in each.
    let products = _mm256_madd_epi16(name, unsafe { transmute::<[i16; 16], __m256i>(FACTORS) });
    let sums = _mm_add_epi32(_mm256_castsi256_si128(products), _mm256_extracti128_si256::<1>(products));
    mix(_mm_cvtsi128_si64(_mm_add_epi32(sums, _mm_unpackhi_epi64(sums, sums))) as u64)
}
