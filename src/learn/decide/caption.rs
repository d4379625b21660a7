//! Are the words that open some siblings a caption?

/// A captioned item with more texts is a section and not a fact.
pub(crate) const MAX_FACT_TEXTS: u32 = 12;

/// Of the words themselves. A row is one occurrence of the siblings' parent.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OpeningEvidence {
    /// Whether they are a key of embedded data.
    pub is_key: bool,
    /// Whether that is a response, all of whose keys are fields.
    pub is_in_response: bool,
    /// Whether they are the caption that all these siblings stand under.
    pub is_used: bool,
    /// The rows that have them, their share of all rows, and how often each has them.
    pub rows: usize,
    pub presence: f32,
    pub per_row: f32,
    /// The share of their places that have a colon.
    pub colon: f32,
    /// If they end in a number, how many openings at this level do.
    pub numbered: usize,
    /// The share of the meetings in their family that go against the usual order.
    pub disorder: f32,
}

/// Of the items that they open, and of the family: all siblings of the same tag and class.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CompanyEvidence {
    pub all_rows: usize,
    pub fewest_texts: u32,
    /// Whether the rows without these words have an item of the same build that opens with others, as with authors.
    pub has_stand_ins: bool,
    /// The family's items in a row, its likely captions, and the share of its items that those govern.
    pub per_row: f32,
    pub captions: usize,
    pub captioned: f32,
    /// The greatest presence of one of those captions that has no colon.
    pub bare_presence: f32,
}

impl OpeningEvidence {
    /// A template keeps its captions in one order, where the names of those who comment come in any.
    pub fn is_possible(&self) -> bool {
        let is_data = self.numbered > 2 || (self.colon == 0.0 && self.disorder > 0.2) || self.per_row > 1.2;
        self.is_key || !(is_data || self.is_used)
    }

    /// Whether it speaks for the others in its family.
    pub fn is_likely(&self) -> bool {
        self.recurs() || self.has_colon()
    }

    pub fn has_colon(&self) -> bool {
        self.colon > 0.5
    }

    fn recurs(&self) -> bool {
        self.rows >= 2 && self.presence >= 0.1
    }

    pub fn is_caption(&self, company: &CompanyEvidence) -> bool {
        let (repeats, is_small) = (company.per_row >= 1.2, company.fewest_texts <= MAX_FACT_TEXTS);
        let among_facts = company.captions >= 2 && company.captioned >= 0.6;
        match () {
            () if self.is_key => self.is_in_response || self.presence >= 0.05,
            () if self.has_colon() => {
                (among_facts && (repeats || (self.recurs() && is_small)) && (self.rows > 1 || company.all_rows < 20))
                    || (repeats && self.rows >= 2 && self.presence >= 0.3)
            }
            // Titles that recur by chance do so in few rows.
            () => {
                let is_usual = self.presence >= 0.7 && company.all_rows >= 3 && !company.has_stand_ins;
                repeats && self.rows >= 2 && (is_usual || (among_facts && company.bare_presence >= 0.25))
            }
        }
    }
}
