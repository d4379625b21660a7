//! Records that nest in their own kind become siblings, so that one list holds a whole thread.

use rustc_hash::FxHashSet;

use super::{Content, Kind, NodeId};

/// How many wrappers may stand between a record and its replies.
const MAX_WRAPPERS: usize = 3;
/// An author, a date and a body: less than this is a nested menu or plain layout.
const MIN_TEXTS: u32 = 3;

impl Content {
    /// How many of `children` are the `record`'s own, and the replies that follow those.
    pub(super) fn part_replies(&mut self, record: NodeId, children: &[NodeId]) -> Option<(usize, Vec<NodeId>)> {
        if children.len() < 2 || !(self.has_class(record) || matches!(&*self[record].tag, "li" | "article")) {
            return None;
        }
        let last = children.iter().rposition(|&child| self[child].texts > 0)?;
        let is_kin = |node: NodeId| {
            self[node].kind == Kind::Block
                && self[node].label_hash == self[record].label_hash
                && self.label(node) == self.label(record)
        };
        let (own, replies) = if is_kin(children[last]) {
            let first = children.iter().position(|&child| is_kin(child)).unwrap_or(last);
            (first, &children[first..])
        } else {
            let wrappers = std::iter::successors(Some(children[last]), |&node| self[node].children.last().copied());
            let holder =
                wrappers.take(MAX_WRAPPERS).find(|&node| self[node].children.iter().any(|&child| is_kin(child)));
            (last, &self[holder.filter(|&holder| self[holder].texts == self[children[last]].texts)?].children[..])
        };
        let replies: Vec<NodeId> = replies.iter().copied().filter(|&node| self[node].texts > 0).collect();
        let own_texts: u32 = children[..own].iter().map(|&child| self[child].texts).sum();
        let all_kin = replies.iter().all(|&reply| is_kin(reply));
        if own_texts < MIN_TEXTS || !all_kin || !self.are_alike(&children[..own], &self[replies[0]].children) {
            return None;
        }
        for &reply in &replies {
            self.nodes[reply as usize].reply_to.get_or_insert(record);
        }
        Some((own, replies))
    }

    fn are_alike(&self, a: &[NodeId], b: &[NodeId]) -> bool {
        let (a, b) = (self.labels_below(a), self.labels_below(b));
        a.len() >= 3 && 2 * a.intersection(&b).count() * 10 >= (a.len() + b.len()) * 7
    }

    fn labels_below(&self, nodes: &[NodeId]) -> FxHashSet<&str> {
        let mut queue = nodes.to_vec();
        let mut visited = 0;
        while visited < queue.len().min(64) {
            queue.extend(self[queue[visited]].children.iter().take(16));
            visited += 1;
        }
        queue[..visited].iter().filter(|&&node| self[node].kind != Kind::Text).map(|&node| self.label(node)).collect()
    }
}
