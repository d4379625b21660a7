//! The distance library as a caller sees it. The kernels' property tests are beside the kernels.

use unrender::distance::{
    Error, Kernel, Labels, Options, Tree, TreeBuilder, bounded_distance, distance, is_within, mapping,
    top_down_distance,
};

fn parse(a: &str, b: &str) -> (Tree, Tree) {
    let mut labels = Labels::new();
    (Tree::parse(a, &mut labels).unwrap(), Tree::parse(b, &mut labels).unwrap())
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Flat,
    Deep,
    Left,
    Right,
    Zigzag,
}

const SHAPES: [Shape; 5] = [Shape::Flat, Shape::Deep, Shape::Left, Shape::Right, Shape::Zigzag];

/// A tree of `2 * steps + 1` nodes, which `label` labels by their number.
fn shaped(shape: Shape, steps: u32, label: impl Fn(u32) -> u32) -> Tree {
    let mut builder = TreeBuilder::new();
    let leaf = |builder: &mut TreeBuilder, number: u32| {
        builder.open(label(number), 1);
        builder.close();
    };
    let has_leaf_first = |step: u32| matches!((shape, step % 2), (Shape::Right, _) | (Shape::Zigzag, 0));
    match shape {
        Shape::Flat => {
            builder.open(label(0), 1);
            (1..=2 * steps).for_each(|number| leaf(&mut builder, number));
            builder.close();
        }
        Shape::Deep => {
            (0..=2 * steps).for_each(|number| builder.open(label(number), 1));
            (0..=2 * steps).for_each(|_| builder.close());
        }
        _ => {
            for step in 0..steps {
                builder.open(label(2 * step), 1);
                if has_leaf_first(step) {
                    leaf(&mut builder, 2 * step + 1);
                }
            }
            leaf(&mut builder, 2 * steps);
            for step in (0..steps).rev() {
                if !has_leaf_first(step) {
                    leaf(&mut builder, 2 * step + 1);
                }
                builder.close();
            }
        }
    }
    builder.finish().unwrap()
}

/// One of six labels, in no pattern.
fn scrambled(number: u32) -> u32 {
    let mixed = number.wrapping_mul(0x9E37_79B1);
    ((mixed ^ mixed >> 15).wrapping_mul(0x85EB_CA6B) >> 16) % 6
}

fn unrelated(shape: Shape, steps: u32) -> (Tree, Tree) {
    (shaped(shape, steps, scrambled), shaped(shape, steps, |number| scrambled(!number)))
}

#[test]
fn the_example_of_zhang_and_shasha() {
    let (a, b) = parse("{f{d{a}{c{b}}}{e}}", "{f{c{d{a}{b}}}{e}}");
    assert_eq!(distance(&a, &b), Ok(2));
    assert_eq!(top_down_distance(&a, &b), Ok(4));
    assert_eq!(mapping(&a, &b).unwrap(), [(0, 0), (1, 2), (2, 3), (4, 4), (5, 5)]);
}

#[test]
fn weights_set_the_costs() {
    for (a, b, expected) in [("{a:5}", "{a:2}", 3), ("{a:5}", "{b:2}", 5), ("{a{b:7}}", "{a}", 7), ("{a:}", "{a}", 1)] {
        let mut labels = Labels::new();
        let [a, b] = [a, b].map(|text| Tree::parse_weighted(text, &mut labels).unwrap());
        assert_eq!(distance(&a, &b), Ok(expected));
    }
    for text in ["{a{b:0}}", "{a{b:256}}"] {
        let error = Tree::parse_weighted(text, &mut Labels::new()).unwrap_err();
        assert_eq!(error.to_string(), "column 4: this node's weight is not from 1 to 255");
    }
}

#[test]
fn labels_are_read_whole_and_unescaped() {
    let long = "x".repeat(31);
    let names = ["", " a ", "é", "{", "}\\", "a\0", "a", &long, &(long.clone() + "y"), &(long.clone() + "z")];
    let mut labels = Labels::new();
    for (number, name) in (0..).zip(names) {
        let escaped = name.replace('\\', r"\\").replace('{', r"\{").replace('}', r"\}");
        let parsed = Tree::parse(&format!("{{{escaped}}}"), &mut labels).unwrap();
        assert_eq!(labels.intern(name), number, "{name:?}");
        assert_eq!(parsed, shaped(Shape::Deep, 0, |_| number), "{name:?}");
    }
    let (lone_backslash, escaped) = parse(r" {a\b{c} {d} } ", r"{a\\b{c}{d}}");
    assert_eq!(lone_backslash, escaped);
}

#[test]
fn malformed_text_is_reported_with_its_column() {
    for (text, message) in [
        ("", "column 1: expected '{' to start a tree"),
        (" a{b}", "column 2: expected '{' to start a tree"),
        ("}{", "column 1: expected '{' to start a tree"),
        ("{é{b}", "column 6: the tree ends with a '}' missing"),
        (r"{a\}", "column 5: the tree ends with a '}' missing"),
        ("{a}}", "column 4: this '}' closes nothing"),
        ("{a}{b}", "column 4: text after the end of the tree"),
        ("{a{b}c}", "column 6: expected '{' or '}'; a label comes before the children"),
    ] {
        assert_eq!(Tree::parse(text, &mut Labels::new()).unwrap_err().to_string(), message, "{text}");
    }
}

/// The number of nodes, if the text is a tree, read one character at a time.
fn count_nodes(text: &str) -> Option<usize> {
    let (mut chars, mut nodes, mut depth, mut in_label) = (text.chars().peekable(), 0, 0, false);
    while let Some(character) = chars.next() {
        match character {
            '{' if depth > 0 || nodes == 0 => (nodes, depth, in_label) = (nodes + 1, depth + 1, true),
            '}' if depth > 0 => (depth, in_label) = (depth - 1, false),
            '\\' if in_label => _ = chars.next_if(|next| "{}\\".contains(*next)),
            _ if in_label || character == ' ' => {}
            _ => return None,
        }
    }
    (nodes > 0 && depth == 0).then_some(nodes)
}

#[test]
fn every_short_text_is_read_as_a_plain_reader_would() {
    let mut labels = Labels::new();
    for len in 0..8 {
        for number in 0..5usize.pow(len) {
            let text: String = (0..len).map(|at| ['{', '}', 'a', ' ', '\\'][number / 5usize.pow(at) % 5]).collect();
            assert_eq!(Tree::parse(&text, &mut labels).ok().map(|tree| tree.len()), count_nodes(&text), "{text:?}");
        }
    }
}

#[test]
fn a_builder_reports_what_is_not_a_tree() {
    for (calls, cause) in [
        ("", "it has no nodes"),
        ("(", "a node was never closed"),
        ("())", "more nodes were closed than opened"),
        ("()()", "it has a second root"),
        ("0)", "a node has weight 0"),
    ] {
        let mut builder = TreeBuilder::new();
        calls
            .chars()
            .for_each(|call| if call == ')' { builder.close() } else { builder.open(0, (call == '(').into()) });
        assert_eq!(builder.finish().unwrap_err().to_string(), format!("not a tree: {cause}"));
    }
}

#[test]
fn all_shapes_agree_with_the_textbook() {
    for (a_shape, b_shape) in SHAPES.into_iter().flat_map(|a| SHAPES.map(|b| (a, b))) {
        let (a, b) = (unrelated(a_shape, 45).0, unrelated(b_shape, 40).1);
        let [textbook, portable, vector] = [Kernel::Textbook, Kernel::Portable, Kernel::Vector]
            .map(|kernel| Options::new().kernel(kernel).distance(&a, &b).unwrap());
        assert_eq!([portable, vector], [textbook; 2], "{a_shape:?} and {b_shape:?}");
    }
}

#[test]
fn no_shape_takes_more_than_cubic_work() {
    for shape in SHAPES {
        let (a, b) = unrelated(shape, 200);
        let cells = Options::new().measure(&a, &b).unwrap().cells;
        assert!(cells < 2 * (a.len() as u64).pow(3), "{shape:?}: {cells}");
    }
}

#[test]
fn large_similar_trees_need_little_memory_and_no_stack() {
    for shape in SHAPES {
        // Each node with the new label costs one edit, and renaming them is enough.
        let a = shaped(shape, 10_000, scrambled);
        let b = shaped(shape, 10_000, |number| if number % 1000 == 7 { 99 } else { scrambled(number) });
        let options = Options::new().memory_limit(16 << 20);
        assert_eq!(options.distance(&a, &b), Ok(20), "{shape:?}");
        assert_eq!([19, 20].map(|limit| options.is_within(&a, &b, limit)), [Ok(false), Ok(true)], "{shape:?}");
    }
}

#[test]
fn a_very_deep_tree_overflows_neither_the_stack_nor_a_cell() {
    let chain =
        |middle: &str| ["{a".repeat(100_000), middle.into(), "{a".repeat(100_000), "}".repeat(200_001)].concat();
    let (a, b) = parse(&chain("{b"), &chain("{c"));
    assert_eq!([distance(&a, &b), top_down_distance(&a, &b)], [Ok(1), Ok(1)]);
    assert_eq!(mapping(&a, &b).unwrap().len(), a.len());
}

#[test]
fn a_refusal_states_a_limit_that_is_enough() {
    for shape in [Shape::Deep, Shape::Zigzag] {
        let (a, b) = unrelated(shape, 100);
        for kernel in [Kernel::Textbook, Kernel::Vector] {
            let limited = |bytes| Options::new().kernel(kernel).memory_limit(bytes).distance(&a, &b);
            let Err(Error::TooLarge { needed, .. }) = limited(1000) else { panic!("{shape:?}, {kernel:?}") };
            assert_eq!(limited(needed), distance(&a, &b));
        }
    }
}

#[test]
fn bounds_answer_without_tables() {
    let options = Options::new().memory_limit(0);
    let a = shaped(Shape::Zigzag, 500, scrambled);
    let near = shaped(Shape::Zigzag, 500, |number| if number % 100 == 0 { 99 } else { scrambled(number) });
    let far = shaped(Shape::Zigzag, 500, |number| 6 + scrambled(number));
    assert_eq!([options.is_within(&a, &near, 800), options.is_within(&a, &far, 800)], [Ok(true), Ok(false)]);
    assert_eq!(bounded_distance(&a, &near, 800), Ok(Some(11)));
    assert_eq!(is_within(&a, &far, u64::MAX), Ok(true));
}

#[test]
fn repeated_subtrees_are_scored_once() {
    let list = |item: &str| format!("{{ul{}}}", item.repeat(50));
    let (a, b) = parse(&list("{li{a{b}{c}}{p{d}{e{f}{g}}}}"), &list("{li{q{c}{b}}{e{f}{d}}{g}}"));
    let [textbook, vector] =
        [Kernel::Textbook, Kernel::Vector].map(|kernel| Options::new().kernel(kernel).measure(&a, &b).unwrap());
    assert_eq!(vector.distance, textbook.distance);
    assert!(3 * vector.cells < textbook.cells, "{vector:?}, {textbook:?}");
}
