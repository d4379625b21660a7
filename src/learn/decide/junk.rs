//! Is a column the template's and not the page's?

use super::column::ColumnEvidence;
use super::{Origin, Source};
use crate::wrapper::Take;

/// Of a column that has one place so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WordsEvidence {
    pub is_constant: bool,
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
    pub fn is_template_text(&self, column: &ColumnEvidence) -> bool {
        let (of_page, place) = (column.of_page, column.places[0]);
        let is_classed =
            self.class.is_some_and(|class| !(class.is_vague && of_page) && class.words <= 4 && !class.echoes_value);
        let is_field = match place.origin {
            Origin::Visible if self.in_masthead && of_page => false,
            Origin::Visible if place.take != Take::Text || place.in_frame || column.mean_length < 2 => false,
            // A longer text that is always the same is a notice, whatever caption stands before it.
            Origin::Visible => {
                ((place.is_declared() && self.words <= 8) || is_classed || place.is_main_heading) && !self.spells_name
            }
            Origin::LinkedData => place.keys <= 4,
            Origin::Meta => self.is_author,
            Origin::Script => !of_page,
        };
        self.is_plumbing || (self.colons > 0.8 && (of_page || place.linked <= 0.9)) || (self.is_constant && !is_field)
    }
}

/// Of a column that may vary and yet tell nothing new.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct EchoEvidence {
    /// If it is a link that always reads the same and stays on the site, its number among those, from 1.
    pub fixed_link: usize,
    /// The share of its values that open with one and the same word of command.
    pub commands: f32,
    /// If no reader sees it, the greatest share of its values that open those of a better column.
    pub excerpts: f32,
    pub wording: Option<WordingEvidence>,
}

/// Of an unnamed text that holds other columns, such as `Read all reviews of <title>`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct WordingEvidence {
    /// How many it holds, and the mean length of the longest.
    pub parts: usize,
    pub part_length: usize,
    /// The commonest words that are left without them: how many, and in what share of the rows.
    pub words: usize,
    pub sameness: f32,
}

impl EchoEvidence {
    pub fn is_junk(&self, column: &ColumnEvidence) -> bool {
        let (&ColumnEvidence { rows, filled, distinct, mean_length, of_page, .. }, place) = (column, column.places[0]);
        let is_shown = place.origin == Origin::Visible && !place.is_main_heading && !place.has_header();
        let is_button = is_shown && filled > 1 && (place.linked > 0.5 || distinct == 1) && mean_length < 100;
        let is_command = is_button && distinct * 2 <= filled.max(4) && self.commands > 0.8;
        // A unit or two beside the numbers is how the page spells a value.
        let is_wording = self.wording.is_some_and(|WordingEvidence { parts, part_length, words, sameness }| {
            let least = match () {
                () if parts == 1 && part_length >= 12 && !place.names_field => 1,
                () if parts > 1 || place.is_declared() || place.names_field => 3,
                () => 2,
            };
            sameness >= 0.8 && words >= least
        });
        // With one page, nothing is known to be constant. Its menus and buttons are what nothing names.
        let mut names = column.places.iter().map(|place| (place.origin, place.named_by.unwrap_or(Source::Class)));
        let is_anonymous = names.all(|(origin, source)| origin == Origin::Visible && source > Source::FieldClass);
        let is_lone_frame =
            rows == 1 && is_anonymous && (place.in_frame || place.take != Take::Text || place.linked > 0.9);
        is_command || is_wording || (of_page && (self.fixed_link > 2 || is_lone_frame || self.excerpts >= 0.8))
    }
}
