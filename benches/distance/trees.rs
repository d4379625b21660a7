//! Seeded trees in bracket notation: made-up pages, their records, and awkward shapes.

const TAGS: [&str; 10] = ["div", "div", "div", "a", "a", "span", "span", "li", "p", "img"];

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB) >> 32) % bound
    }
}

/// Page `number` of a template. The template fixes the blocks; the page picks list lengths and optional parts.
pub fn page(template: u64, number: u64, depth: u32) -> String {
    let mut text = String::new();
    block(template, &mut Random(number), depth, &mut text);
    text
}

fn block(seed: u64, page: &mut Random, depth: u32, text: &mut String) {
    let mut template = Random(seed);
    *text += "{";
    *text += TAGS[template.below(10) as usize];
    if template.below(2) == 0 {
        *text += &format!(".c{}", template.below(60));
    }
    let children = if depth == 0 { 0 } else { u64::from(depth > 2) + 1 + template.below(3) };
    for _ in 0..children {
        let child = template.below(u32::MAX.into());
        let child_depth = depth - 1 - template.below(2).min(u64::from(depth - 1)) as u32;
        let copies = match template.below(8) {
            0 if child_depth <= 3 => 3 + page.below(4),
            1 if child_depth <= 1 => page.below(2),
            _ => 1,
        };
        (0..copies).for_each(|_| block(child, page, child_depth, text));
    }
    *text += "}";
}

/// A spine of `steps` nodes, each with a leaf on the side that `is_leaf_first` picks.
pub fn comb(random: &mut Random, steps: usize, is_leaf_first: fn(usize) -> bool) -> String {
    (0..steps).fold("{0}".to_owned(), |below, step| {
        let (label, leaf) = (random.below(6), random.below(6));
        if is_leaf_first(step) {
            format!("{{{label}{{{leaf}}}{below}}}")
        } else {
            format!("{{{label}{below}{{{leaf}}}}}")
        }
    })
}

/// Gives each label a weight from 1 to 16.
pub fn weighted(text: &str) -> String {
    let weigh = |node: &str| {
        let (label, closing) = node.split_at(node.find('}').unwrap_or(node.len()));
        let seed = label.bytes().fold(0u64, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into()));
        format!("{{{label}:{}{closing}", 1 + Random(seed).below(16))
    };
    text.split('{').skip(1).map(weigh).collect()
}
