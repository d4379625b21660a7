//! Is a column the template's and not the page's?

use super::Origin;
use crate::wrapper::Take;

/// Of a column that has one place so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WordsEvidence {
    /// Whether its table has a row for each page.
    pub of_page: bool,
    pub is_constant: bool,
    pub origin: Origin,
    pub take: Take,
    /// How many keys of embedded data lead to it.
    pub keys: usize,
    /// Whether the page says in so many words that it is a field.
    pub is_declared: bool,
    pub is_main_heading: bool,
    pub in_frame: bool,
    /// The share of its text that stands in links.
    pub linked: f32,
    pub mean_length: usize,
    /// Whether its keys describe the data's own format or the site, and whether it is the meta tag of the author.
    pub is_plumbing: bool,
    pub is_author: bool,
    /// Whether it stands in the `header` of the page.
    pub in_masthead: bool,
    /// Its first value's words.
    pub words: usize,
    /// The share of its values that end in a colon.
    pub colons: f32,
    /// Whether it is a constant that says its own name.
    pub spells_name: bool,
    pub class: Option<ClassEvidence>,
}

/// Of the class that names a column as a field.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ClassEvidence {
    /// Whether any heading or box may have it, and whether it comes from what the element says, as a button's does.
    pub is_vague: bool,
    pub echoes_value: bool,
    /// The value's words, as names are cut into words.
    pub words: usize,
}

impl WordsEvidence {
    /// A constant is data only where the page calls it a field.
    pub fn is_template_text(&self) -> bool {
        let of_page = self.of_page;
        let is_classed =
            self.class.is_some_and(|class| !(class.is_vague && of_page) && class.words <= 4 && !class.echoes_value);
        let is_field = match self.origin {
            Origin::Visible if self.in_masthead && of_page => false,
            Origin::Visible if self.take != Take::Text || self.in_frame || self.mean_length < 2 => false,
            // A longer text that is always the same is a notice, whatever caption stands before it.
            Origin::Visible => {
                ((self.is_declared && self.words <= 8) || is_classed || self.is_main_heading) && !self.spells_name
            }
            Origin::LinkedData => self.keys <= 4,
            Origin::Meta => self.is_author,
            Origin::Script => !of_page,
        };
        self.is_plumbing || (self.colons > 0.8 && (of_page || self.linked <= 0.9)) || (self.is_constant && !is_field)
    }
}
