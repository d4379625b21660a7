//! Small models that weigh evidence. `scripts/fit` makes their weights, which are text files in `weights/`.

mod forest;
mod lexicon;
#[cfg(feature = "fitting")]
pub(super) mod record;

use std::sync::LazyLock;

pub(super) use forest::Forest;
pub(super) use lexicon::{Lexicon, Reading};

/// Named numbers. A feature that is absent is 0.
#[derive(Clone, Debug, Default)]
pub(super) struct Features(pub Vec<(&'static str, f32)>);

/// Lists features as `name: value`, where a value is a number or a truth.
macro_rules! features {
    ($($name:ident: $value:expr),* $(,)?) => {
        $crate::learn::fitted::Features(vec![$((stringify!($name), $crate::learn::fitted::Measure::value($value))),*])
    };
}
pub(super) use features;

pub(super) trait Measure {
    fn value(self) -> f32;
}

impl Measure for f32 {
    fn value(self) -> f32 {
        self
    }
}

impl Measure for usize {
    fn value(self) -> f32 {
        self as f32
    }
}

impl Measure for bool {
    fn value(self) -> f32 {
        self.into()
    }
}

impl Features {
    pub fn get(&self, name: &str) -> f32 {
        self.0.iter().find(|(own, _)| *own == name).map_or(0.0, |(_, value)| *value)
    }

    pub fn and(mut self, more: Self) -> Self {
        self.0.extend(more.0);
        self
    }
}

/// A build for fitting reads the weights from the folder that `UNRENDER_WEIGHTS` names.
fn weights(name: &str, shipped: &str) -> String {
    match std::env::var_os("UNRENDER_WEIGHTS").filter(|_| cfg!(feature = "fitting")) {
        Some(folder) => std::fs::read_to_string(std::path::Path::new(&folder).join(name)).expect("the fit wrote it"),
        None => shipped.to_owned(),
    }
}

macro_rules! model {
    ($kind:ident, $file:literal) => {
        LazyLock::new(|| $kind::parse(&weights($file, include_str!(concat!("weights/", $file)))))
    };
}

/// What the words in and around a column say of it.
pub(super) static WORDS: LazyLock<Lexicon> = model!(Lexicon, "words.txt");
/// Whether a column holds a fact of its page or record, and whether that is one which people come for.
pub(super) static FACT: LazyLock<Forest> = model!(Forest, "fact.txt");
pub(super) static LEAD: LazyLock<Forest> = model!(Forest, "lead.txt");
/// Whether two columns hold one fact.
pub(super) static SAME: LazyLock<Forest> = model!(Forest, "same.txt");
/// Whether a name says what a column holds.
pub(super) static NAME: LazyLock<Forest> = model!(Forest, "name.txt");
/// Whether a column or a part of it is what a name asks for, and whether it is what an example shows.
pub(super) static WANT: LazyLock<Forest> = model!(Forest, "want.txt");
pub(super) static LIKE: LazyLock<Forest> = model!(Forest, "like.txt");

/// What the words around a list say of it: `fact` is for a table, and `lead` for the main one.
pub(super) static LIST_WORDS: LazyLock<Lexicon> = model!(Lexicon, "list_words.txt");
/// Whether a list is the one that its pages exist to show, and whether it is worth a table.
pub(super) static MAIN: LazyLock<Forest> = model!(Forest, "main.txt");
pub(super) static TABLE: LazyLock<Forest> = model!(Forest, "table.txt");

fn logistic(odds: f32) -> f32 {
    1.0 / (1.0 + (-odds).exp())
}
