use unrender::distance::{Labels, Tree, distance, top_down_distance};

#[test]
fn the_example_of_zhang_and_shasha() {
    let mut labels = Labels::new();
    let a = Tree::parse("{f{d{a}{c{b}}}{e}}", &mut labels).unwrap();
    let b = Tree::parse("{f{c{d{a}{b}}}{e}}", &mut labels).unwrap();
    assert_eq!(distance(&a, &b), Ok(2));
    assert_eq!(top_down_distance(&a, &b), Ok(4));
}
