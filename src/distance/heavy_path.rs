//! Klein's heavy-path recursion: the kernel for shapes, such as zigzags, on which left and right paths are quartic.
//!
//! A forest of the second tree is named by two positions: it holds the nodes from `p` on in preorder that are also
//! from `q` on in mirrored preorder. A table of all these is carried up each heavy path of the first tree. Adding a
//! node on the left follows the textbook recursion along `p`, separately for each `q`, so `q` is the vector axis;
//! adding one on the right is the same on the transposed table. A node lies below at most `log n` heavy paths.

use super::cell::{self, Cell, LANES};
use super::tree::{Node, children, depths, end, total_weight};

type Block<C> = [C; LANES];

/// A node at its place in preorder, or in mirrored preorder.
#[derive(Clone, Copy, Default)]
struct Place {
    node: u32,
    size: u32,
    /// Its place in the other of the two orders.
    across: u32,
}

fn both_orders(nodes: &[Node]) -> [Vec<Place>; 2] {
    let mut orders = [vec![Place::default(); nodes.len()], vec![Place::default(); nodes.len()]];
    for ((node, depth), &Node { size, .. }) in (0..).zip(depths(nodes).iter()).zip(nodes) {
        // In the mirrored tree, a node follows its ancestors and what was on its right.
        let mirrored = depth + nodes.len() as u32 - (node + size);
        orders[0][node as usize] = Place { node, size, across: mirrored };
        orders[1][mirrored as usize] = Place { node, size, across: node };
    }
    orders
}

fn heavy_child(nodes: &[Node], parent: usize) -> Option<usize> {
    children(nodes, parent).max_by_key(|&child| nodes[child].size)
}

pub(super) struct HeavyPath<'a> {
    a: &'a [Node],
    b: &'a [Node],
    /// The top of each heavy path of `a`, inner paths first.
    tops: Vec<usize>,
    /// The most nodes that one node of a path has beside its heavy child.
    longest_run: usize,
}

impl<'a> HeavyPath<'a> {
    pub fn new(a: &'a [Node], b: &'a [Node]) -> Self {
        let (mut tops, mut longest_run) = (Vec::new(), 0);
        for parent in (0..a.len()).rev() {
            let Some(heavy) = heavy_child(a, parent) else { continue };
            tops.extend(children(a, parent).filter(|&child| child != heavy));
            longest_run = longest_run.max((heavy - parent - 1).max(end(a, parent) - end(a, heavy)));
        }
        tops.push(0);
        Self { a, b, tops, longest_run }
    }

    /// The side of the square table, which has room for the empty forest.
    fn side(&self) -> usize {
        (self.b.len() + 1).next_multiple_of(LANES)
    }

    pub fn cells(&self) -> u64 {
        let steps: u64 = self.tops.iter().map(|&top| u64::from(self.a[top].size) - 1).sum();
        steps.saturating_mul((self.side() * self.side()) as u64).saturating_add((self.a.len() * self.b.len()) as u64)
    }

    pub fn bytes(&self) -> u64 {
        let cells = self.a.len() * self.b.len() + self.side() * (self.side() + LANES * (self.longest_run + 1));
        cells as u64 * cell::bytes(total_weight(self.a), total_weight(self.b))
    }

    /// Scores all pairs of nodes, and lends `read` a look-up and the best score.
    pub fn solve<R>(&self, use_avx2: bool, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        if cell::is_narrow(total_weight(self.a), total_weight(self.b)) {
            self.solve_in::<u16, R>(use_avx2, read)
        } else {
            self.solve_in::<u32, R>(use_avx2, read)
        }
    }

    fn solve_in<C: Cell, R>(&self, use_avx2: bool, read: impl FnOnce(&dyn Fn(usize, usize) -> u32, u32) -> R) -> R {
        let (a, b, side) = (self.a, self.b, self.side());
        let (a_orders, b_orders) = (both_orders(a), both_orders(b));
        let mapped = vec![C::ZERO; a.len() * b.len()];
        let forests = vec![[C::ZERO; LANES]; side * side / LANES];
        let run = vec![[C::ZERO; LANES]; side * (self.longest_run + 1)];
        let mut climb = Climb { a, b, a_orders, b_orders, side, mapped, forests, order: 0, run };
        super::long_row::vectorised(
            use_avx2,
            #[inline(always)]
            || {
                for &top in &self.tops {
                    climb.path(top);
                }
            },
        );
        let score = |i: usize, j: usize| climb.mapped[i * b.len() + j].into();
        // A best mapping maps at least one of the roots.
        let best = (0..b.len()).map(|j| score(0, j)).chain((0..a.len()).map(|i| score(i, 0))).fold(0, u32::max);
        read(&score, best)
    }
}

struct Climb<'a, C> {
    a: &'a [Node],
    b: &'a [Node],
    a_orders: [Vec<Place>; 2],
    b_orders: [Vec<Place>; 2],
    side: usize,
    /// By pair of nodes, the best score with the two mapped to each other.
    mapped: Vec<C>,
    /// The current forest of `a` against every forest of `b`: by block of `q`, then by `p`.
    forests: Vec<Block<C>>,
    /// Which of the two orders `p` counts in.
    order: usize,
    /// One block of `q` for each suffix of the nodes being added.
    run: Vec<Block<C>>,
}

impl<C: Cell> Climb<'_, C> {
    #[inline(always)]
    fn path(&mut self, top: usize) {
        let path: Vec<usize> = std::iter::successors(Some(top), |&node| heavy_child(self.a, node)).collect();
        let leaf = path[path.len() - 1];
        for (score, &other) in self.mapped[leaf * self.b.len()..].iter_mut().zip(self.b) {
            *score = C::new(self.a[leaf].score(other));
        }
        if path.len() > 1 {
            self.forests.fill([C::ZERO; LANES]);
        }
        for pair in path.windows(2).rev() {
            let (parent, heavy) = (pair[0], pair[1]);
            self.add_root(heavy);
            for order in [self.order, 1 - self.order] {
                let place = |node: usize| if order == 0 { node } else { self.a_orders[0][node].across as usize };
                let beside = place(parent) + 1..place(heavy);
                if !beside.is_empty() {
                    self.turn_to(order);
                    self.add_run(beside);
                }
            }
            for (p, place) in self.b_orders[self.order].iter().enumerate() {
                let q = place.across as usize + 1;
                let below = self.forests[q / LANES * self.side + p + 1][q % LANES];
                let own = C::new(self.a[parent].score(self.b[place.node as usize]));
                self.mapped[parent * self.b.len() + place.node as usize] = own + below;
            }
        }
    }

    /// Puts `root` above the current forest. If it is mapped, nothing outside its partner's subtree is.
    #[inline(always)]
    fn add_root(&mut self, root: usize) {
        let mapped = &self.mapped[root * self.b.len()..];
        for (block, forests) in self.forests.chunks_exact_mut(self.side).enumerate() {
            let mut best = [C::ZERO; LANES];
            for (forest, place) in forests.iter_mut().zip(&self.b_orders[self.order]).rev() {
                best = max(best, where_present(place, block, [mapped[place.node as usize]; LANES]));
                *forest = max(*forest, best);
            }
        }
    }

    /// Puts whole subtrees, the `places` of the current order, before the current forest.
    #[inline(always)]
    fn add_run(&mut self, places: std::ops::Range<usize>) {
        let (side, places) = (self.side, &self.a_orders[self.order][places]);
        for (block, forests) in self.forests.chunks_exact_mut(side).enumerate() {
            self.run[places.len() * side..][..side].copy_from_slice(forests);
            for (at, added) in places.iter().enumerate().rev() {
                let (row, later) = self.run[at * side..].split_at_mut(side);
                let (below, after) = (&later[..side], &later[(added.size as usize - 1) * side..][..side]);
                let mapped = &self.mapped[added.node as usize * self.b.len()..];
                let mut best = [C::ZERO; LANES];
                for (p, place) in self.b_orders[self.order].iter().enumerate().rev() {
                    let (rest, score) = (after[p + place.size as usize], mapped[place.node as usize]);
                    best = max(
                        max(best, below[p]),
                        where_present(place, block, std::array::from_fn(|lane| rest[lane] + score)),
                    );
                    row[p] = best;
                }
            }
            forests.copy_from_slice(&self.run[..side]);
        }
    }

    #[inline(always)]
    fn turn_to(&mut self, order: usize) {
        if std::mem::replace(&mut self.order, order) == order {
            return;
        }
        let (blocks, tiles) = (self.side / LANES, self.forests.as_chunks_mut::<LANES>().0);
        for row in 0..blocks {
            for column in 0..=row {
                let (upper, lower) =
                    (transposed(&tiles[row * blocks + column]), transposed(&tiles[column * blocks + row]));
                (tiles[column * blocks + row], tiles[row * blocks + column]) = (upper, lower);
            }
        }
    }
}

#[inline(always)]
fn max<C: Cell>(a: Block<C>, b: Block<C>) -> Block<C> {
    std::array::from_fn(|lane| a[lane].max(b[lane]))
}

/// Keeps the lanes whose forest holds the node at `place`.
#[inline(always)]
fn where_present<C: Cell>(place: &Place, block: usize, scores: Block<C>) -> Block<C> {
    let present = C::new((place.across as usize + 1).saturating_sub(block * LANES).min(LANES) as u32);
    std::array::from_fn(|lane| if C::new(lane as u32) < present { scores[lane] } else { C::ZERO })
}

#[inline(always)]
fn transposed<C: Cell>(tile: &[Block<C>; LANES]) -> [Block<C>; LANES] {
    let mut turned = *tile;
    for (row, cells) in turned.iter_mut().enumerate() {
        for (column, cell) in cells.iter_mut().enumerate() {
            *cell = tile[column][row];
        }
    }
    turned
}
