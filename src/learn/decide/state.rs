//! How much is a value worth that stands only in a framework's state?

/// A page with fewer fields of its own leaves its data to its scripts.
const FEW_FIELDS: usize = 8;
/// A column of this importance is such a field.
pub(crate) const FIELD_IMPORTANCE: f32 = 0.6;

/// Of a column in the table of pages.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StateEvidence {
    /// If not, it is in another script.
    pub in_state: bool,
    /// The fields that the pages give outside their scripts.
    pub other_fields: usize,
    /// How many keys it stands below the object that holds the page's heading, if it is in that.
    pub below_subject: Option<usize>,
    pub names_field: bool,
    /// Whether its key says that it is the id of something.
    pub is_id: bool,
    /// The share of its values that are `true` or `false`, and of those that are an id, a slug or an address.
    pub flags: f32,
    pub codes: f32,
}

impl StateEvidence {
    pub fn scale(&self, importance: f32) -> f32 {
        if !self.in_state && (self.other_fields >= FEW_FIELDS || self.below_subject != Some(0)) {
            return importance;
        }
        let is_reference = self.is_id && self.below_subject != Some(0);
        let is_for_machines = is_reference || self.flags > 0.5 || (self.codes > 0.5 && !self.names_field);
        let factor = match (self.other_fields < FEW_FIELDS, self.below_subject) {
            (true, Some(0 | 1)) => 6.0,
            (true, Some(_)) => 4.0,
            (true, None) => 3.0,
            // Beside a page that says much, a state is mostly what it took to say it.
            (false, Some(0 | 1)) if !is_for_machines => 1.6,
            (false, _) => 1.0,
        };
        importance * factor * if is_for_machines { 0.5 } else { 1.0 }
    }
}

/// `repeats` is the greatest share of its values that one better column says too, in whatever spelling.
pub(crate) fn unless_repeated(importance: f32, repeats: f32) -> f32 {
    if repeats >= 0.95 { 0.0 } else { importance }
}

/// Of the values in one place of a list in a state.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StateListEvidence {
    /// Whether the page shows these values, and whether it shows any of those in the list.
    pub is_shown: bool,
    pub is_list_shown: bool,
    /// Whether an earlier list in the state has just the same values.
    pub is_copy: bool,
    /// The novel mass on a page: of this list, and of all that it shows in lists.
    pub list_by_page: f32,
    pub listed_by_page: f32,
}

impl StateListEvidence {
    /// What a byte of it weighs beside one that is shown.
    pub fn weight(&self, shown_by_page: f32) -> f32 {
        // A heading and a few lines may stand above a list that is left to a script.
        let is_left_to_script = shown_by_page < 600.0 && self.listed_by_page < 120.0 && !self.is_list_shown;
        // However large a list is that the page does without, it is not what the page is for.
        let most = 0.04 * shown_by_page / self.list_by_page.max(1.0);
        match () {
            () if self.is_copy || (self.is_shown && self.is_list_shown && self.listed_by_page > 0.0) => 0.0,
            () if is_left_to_script || shown_by_page < 120.0 => 0.5,
            () => most.min(0.04),
        }
    }
}
