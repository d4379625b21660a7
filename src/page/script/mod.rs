//! Reads scripts, and runs the few that cannot be read.

#[cfg(all(feature = "scripts", unix))]
mod engine;
mod evaluate;
mod lexer;
mod literal;
mod memo;
pub(crate) mod state;
mod structure;

#[cfg(all(feature = "scripts", unix))]
pub use engine::serve_script;
pub(super) use evaluate::outputs;
pub(crate) use literal::{Value, literals};
pub(crate) use memo::shared_literals;
pub(crate) use structure::{Step, outline};

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SOUP: &str = "{|}|[|]|(|)|\"|'|`|${|\\|\\u|\\ud83d|\\x|/|/*|*/|//|<!--|\n| |=|:|,|;|.|-|1e|0x|é|😀|a|var |function |JSON.parse(|true";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn broken_code_hides_no_literal_before_it(
            pieces in prop::collection::vec(prop::sample::select(SOUP.split('|').collect::<Vec<_>>()), 0..60),
        ) {
            let code = format!("var item = {{sku: 'A-1'}}; {}", pieces.concat());
            prop_assert!(outline(&code).len() <= code.len());
            prop_assert!(literals(&code).iter().any(|(name, value)| name == "item" && matches!(value, Value::Object(_))));
        }
    }
}
