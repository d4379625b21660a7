//! Learning from given pages, for unit tests.

use std::sync::Arc;

use super::{Inquiry, Keep, Lesson};
use crate::page::Page;
use crate::wrapper::{Outline, Signature, Template};

pub(crate) fn lesson(pages: Vec<Page>) -> Lesson {
    let outlines: Vec<Outline> = pages.iter().map(|page| Outline::of(&page.content)).collect();
    let signature = Signature::learn(&Vec::from_iter(&outlines));
    Lesson { pages: pages.into_iter().map(Arc::new).collect(), signature, clues: Vec::new(), holders: Vec::new() }
}

pub(crate) fn template(pages: Vec<Page>) -> Template {
    lesson(pages).template(Keep::Best, 0, &Inquiry::default()).0.0
}
