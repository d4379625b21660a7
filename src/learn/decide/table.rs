//! How much data is in a list, and is it a table or an array?

use super::Origin;
use super::state::StateListEvidence;
use crate::learn::stats::ratio;

/// Of the values in one place of the template.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ValueEvidence {
    pub origin: Origin,
    /// Bytes of its distinct values, summed over the pages, and the part of that which other pages do not show.
    pub mass: f32,
    pub novel_mass: f32,
    pub mean_length: f32,
    /// The share of its text that stands in links.
    pub linked: f32,
    pub has_header: bool,
    pub in_frame: bool,
    /// The novel mass of all that a page shows.
    pub shown_by_page: f32,
    pub state: Option<StateListEvidence>,
}

impl ValueEvidence {
    /// How much data they are. Menus are all links, and repeat from page to page.
    pub fn worth(&self) -> f32 {
        let origin = match self.origin {
            Origin::Visible => 1.0,
            Origin::LinkedData => 0.3,
            // The pages show next to nothing of their own, and leave it to a script.
            Origin::Script if self.shown_by_page < 120.0 => 0.5,
            Origin::Meta | Origin::Script => 0.02,
        };
        let origin = self.state.map_or(origin, |state| state.weight(self.shown_by_page));
        let (header, frame) = (if self.has_header { 2.0 } else { 1.0 }, if self.in_frame { 0.12 } else { 1.0 });
        let menu = if self.linked > 0.9 && self.mean_length < 26.0 { 0.5 } else { 1.0 };
        (self.novel_mass + 0.01 * self.mass) * (origin * header) * frame * menu
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TableEvidence {
    pub records: usize,
    /// The pages that have the list.
    pub pages: usize,
    /// Text columns that many records fill, and whether they have such a column of links.
    pub fields: usize,
    pub has_links: bool,
    pub has_headers: bool,
    /// Of its own columns, and of those in lists inside it.
    pub worth: f32,
    pub inner_worth: f32,
    /// Whether a list around it [`Self::has_full_records`].
    pub is_in_record: bool,
}

impl TableEvidence {
    /// `fill` is the column's values for each record. What few records have is not what the list is about.
    pub fn add_column(&mut self, column: &ValueEvidence, fill: f32) {
        self.has_headers |= column.has_header;
        self.worth += column.worth() * (2.5 * fill).min(1.0);
    }

    /// `holders` of its records have the `inner` list. What one record a page holds is not a field of the records.
    pub fn add_list(&mut self, inner: &Self, holders: usize) {
        self.inner_worth +=
            inner.inner_worth + inner.worth * if inner.is_array() && holders > self.pages { 1.0 } else { 0.3 };
    }

    pub fn is_array(&self) -> bool {
        self.fields <= 1
    }

    pub fn has_full_records(&self) -> bool {
        self.fields >= 4 && self.records >= 3 * self.pages
    }

    /// How much it stands out among the lists. The quotes in posts are no rivals of the posts.
    pub fn score(&self) -> Option<f32> {
        let (length, breadth) = (ratio(self.records, self.pages), [0.15, 0.25, 0.85, 1.0][self.fields.min(3)]);
        let score = (self.worth + self.inner_worth) * breadth * length / (length + 3.0);
        (self.records > self.pages).then_some(score * if self.is_in_record { 0.3 } else { 1.0 })
    }

    /// Whether it is another table about the same things as the `best`. The first of those leads.
    pub fn is_twin_of(&self, best: &Self) -> bool {
        self.has_headers && best.has_headers && self.records == best.records && self.worth >= 0.5 * best.worth
    }

    /// A few plain values on each of many pages are an array in the page's row.
    pub fn is_few_words(&self) -> bool {
        self.fields == 1 && !self.has_links && self.pages >= 3 && self.records < 8 * self.pages
    }
}
