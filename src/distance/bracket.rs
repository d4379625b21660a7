//! Label names, and the bracket notation of the APTED tools: `{a{b}{c}}`.

use rustc_hash::FxHashMap;

use super::{Error, Tree, TreeBuilder};

/// Gives each distinct label name a number. Trees are comparable only if their labels come from one `Labels`.
#[derive(Clone, Debug, Default)]
pub struct Labels {
    numbers: FxHashMap<Box<str>, u32>,
}

impl Labels {
    /// Starts with no names.
    pub fn new() -> Self {
        Self::default()
    }

    /// The number of `name`. New names count up from 0.
    pub fn intern(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.numbers.len() as u32;
        self.numbers.insert(name.into(), number);
        number
    }
}

impl Tree {
    /// Reads one tree in bracket notation, such as `{a{b}{c}}`. Every node weighs 1.
    pub fn parse(text: &str, labels: &mut Labels) -> Result<Tree, Error> {
        let mut builder = TreeBuilder::new();
        for (at, brace) in text.match_indices(['{', '}']) {
            let rest = &text[at + 1..];
            match brace {
                "{" => builder.open(labels.intern(&rest[..rest.find(['{', '}']).unwrap_or(rest.len())]), 1),
                _ => builder.close(),
            }
        }
        builder.finish()
    }
}
