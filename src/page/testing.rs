//! Pages for unit tests.

use super::{Page, PageReader};
use crate::options::Options;

pub(crate) fn page_at(url: &str, html: &str) -> Page {
    let options = Options::default();
    let reader = PageReader::new(&options, Default::default()).unwrap();
    reader.read(&crate::source::Page::from_text(url, html).into_file(reader.reading)).unwrap()
}

/// The pages that `html` makes of the numbers from 0, each at an address of its own.
pub(crate) fn site(count: usize, html: impl Fn(usize) -> String) -> Vec<Page> {
    (0..count).map(|number| page_at(&format!("https://yard.example/{number}"), &html(number))).collect()
}

pub(crate) fn name(number: usize) -> String {
    let woods = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Oak", "Rowan", "Spruce", "Willow"];
    let things = ["stool", "ladder", "bench", "spoon", "cradle", "shelf", "mallet"];
    format!("{} {}", woods[number % 11], things[number % 7])
}

pub(crate) fn price(number: usize) -> String {
    format!("${}.{}", number * 7 % 90 + 10, number * 13 % 90 + 10)
}

pub(crate) fn sentence(number: usize) -> String {
    let name = name(number).to_lowercase();
    format!("This {name} was made by hand from one piece of wood, and with a little oil it should last {number} years.")
}
