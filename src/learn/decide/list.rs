//! Is a run of like siblings a list?

/// So many like siblings are a list, also where every page has the same number.
const SURELY_MANY: f32 = 8.0;

/// A row is one occurrence of the siblings' parent. Only rows that have records count, unless said otherwise.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListEvidence {
    pub rows: usize,
    /// Their share of all rows, and the records' share of all text.
    pub presence: f32,
    pub coverage: f32,
    /// Records in a row: the mean, the commonest number, and the share of the rows that have that.
    pub mean_length: f32,
    pub usual_length: usize,
    pub steadiness: f32,
    /// Texts and images in a record.
    pub mean_parts: f32,
    /// The share of the records that are built of parts, where a paragraph has only text.
    pub built: f32,
    /// The share of the records that have four or more cells under headers.
    pub headed: f32,
    /// The share of the records whose table has other columns than that of the record before.
    pub other_headers: f32,
    /// Whether all are table cells, and whether all are list items, links or images.
    pub are_cells: bool,
    pub are_items: bool,
    /// Whether each row has up to three records, and no two with one shape of text.
    pub shapes_differ: bool,
    /// The share of the usual places at which nearly all rows end in the same words.
    pub fixed_endings: f32,
    /// How alike records are by all marks, without their attributes, without their opening words, and without both.
    pub likeness: [Likeness; 4],
    /// For each row with several records.
    pub balances: Vec<Balance>,
}

/// The mean fit of a record with the next one, and with that in its place in another row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Likeness {
    pub beside: f32,
    pub across: f32,
}

/// The texts in a row's largest record, in its second largest, and in all but the largest.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Balance {
    pub largest: u32,
    pub second: u32,
    pub rest: u32,
    /// How well the classes inside another record fit those of the largest.
    pub twin_fit: f32,
}

impl ListEvidence {
    pub fn is_list(&self) -> bool {
        !self.is_positional() && !self.is_layout() && self.other_headers < 0.5
    }

    /// Whether it cannot be the paragraphs of a text.
    pub fn is_structured(&self) -> bool {
        self.built >= 0.7 && (self.presence >= 0.5 || self.coverage >= 0.5)
    }

    /// Whether each place in the run has a meaning of its own, as the cells of a row have.
    fn is_positional(&self) -> bool {
        let Self { rows, steadiness, are_cells, are_items, .. } = *self;
        let (is_rich, [whole, unstyled, unopened, bare]) = (self.mean_parts >= 2.0, self.likeness);
        let Likeness { beside, across } = match () {
            // Stripes and depths give records other classes in other places, which says little beside their build.
            () if is_rich && steadiness < 0.8 && !are_cells && !are_items => unstyled,
            // Features and tags come from a small stock and in a fixed order, so the same one often leads.
            () if is_rich && steadiness < 0.8 && are_items => bare,
            () if steadiness < 0.6 && are_items => unopened,
            () => whole,
        };
        let (lead, is_plain) = (across - beside, !is_rich && !are_items);
        let is_steady = rows >= 3 && steadiness >= 0.8 && (self.usual_length as f32) < SURELY_MANY;
        match () {
            () if are_cells && !is_rich => true,
            () if self.headed >= 0.8 => false,
            // A rating and a price in like elements are two fields, also where either may be missing.
            () if is_plain && rows >= 5 && self.shapes_differ => true,
            () if is_steady && rows >= 5 && self.fixed_endings > 0.0 && self.fixed_endings < 1.0 => true,
            () if are_cells => rows > 1 && (lead > 0.05 || beside < 0.7),
            () if self.mean_length >= SURELY_MANY => lead > 0.3 && rows >= 3,
            () if is_steady => lead > 0.05 || is_plain,
            () => lead > 0.15,
        }
    }

    /// Whether the records are the head, body and foot of a page: one dwarfs the others, and is built otherwise.
    fn is_layout(&self) -> bool {
        let is_lopsided = |&&Balance { largest, second, rest, twin_fit }: &&Balance| {
            largest >= 20 && 2 * largest >= 5 * second && largest >= rest && twin_fit <= 0.75
        };
        self.balances.iter().filter(is_lopsided).count() * 10 >= self.balances.len() * 7
    }
}
