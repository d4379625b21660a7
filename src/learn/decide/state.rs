//! How much is a list worth that stands only in a framework's state?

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
