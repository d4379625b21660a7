//! A tree in postorder, with the children on the chosen side first.
//!
//! Taking last children first is the postorder of the mirrored tree, and mirroring both trees keeps their distance.
//! A subtree is a run of places, and the nodes on its path are those whose runs start where it does.

use crate::distance::buffer::{Buffer, recycle};
use crate::distance::subtrees::{Side, Subtree, Subtrees};

#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub id: u32,
    /// Where its subtree starts.
    pub start: u32,
    /// An only child spans the same leaves as its parent. Off a table's path it needs no row or column of its own,
    /// because the parent's scores are raised to cover it.
    pub is_only_child: bool,
}

recycle!(Place);

pub(super) struct Walk<'a> {
    pub tree: &'a Subtrees<'a>,
    pub side: Side,
    pub places: Buffer<Place>,
}

impl<'a> Walk<'a> {
    pub fn new(tree: &'a Subtrees, side: Side) -> Self {
        let mut walk = Self { tree, side, places: Buffer::filled(Place::default(), tree.nodes.len()) };
        let mut size_before = 0;
        for (index, (node, &id)) in tree.nodes.iter().zip(tree.ids.iter()).enumerate() {
            let start = walk.start(index, node.size);
            let place = Place { id, start: start as u32, is_only_child: size_before == node.size + 1 };
            walk.places[start + node.size as usize - 1] = place;
            size_before = node.size;
        }
        walk
    }

    #[inline(always)]
    fn start(&self, root: usize, size: u32) -> usize {
        match self.side {
            Side::First => root - self.tree.depths[root] as usize,
            Side::Last => self.tree.nodes.len() - root - size as usize,
        }
    }

    /// The places of one occurrence of `subtree`.
    #[inline(always)]
    pub fn span(&self, subtree: &Subtree) -> std::ops::Range<usize> {
        let start = self.start(subtree.root as usize, subtree.size);
        start..start + subtree.size as usize
    }

    /// The id of the child that continues the path, or 0.
    #[inline(always)]
    pub fn path_child(&self, subtree: &Subtree) -> usize {
        subtree.child[self.side as usize] as usize
    }

    /// The id of the only child, or 0.
    #[inline(always)]
    pub fn only_child(&self, subtree: &Subtree) -> usize {
        let child = self.path_child(subtree);
        std::hint::select_unpredictable(self.tree.distinct[child].size + 1 == subtree.size, child, 0)
    }
}
