//! Keeps a template from growing without bound, by forgetting the designs that its site no longer uses.

use super::Template;

const KEPT_DESIGNS: usize = 6;

impl Template {
    /// Removes the oldest repairs that are not `in_use`. The first design stays, as does the last one to have a field.
    pub fn retire_designs(&mut self, in_use: impl Fn(usize) -> bool) -> usize {
        let (count, mut retired) = (self.designs.len(), 0);
        for design in (1..count).filter(|&design| !in_use(design)) {
            let place = design - retired;
            let mut fields =
                self.tables.iter().flat_map(|table| &table.fields).filter(|field| !field.locators.is_empty());
            let is_needed = fields.any(|field| field.locators.iter().all(|locator| locator.design == place));
            if self.designs.len() > KEPT_DESIGNS && !is_needed {
                self.remove_design(place);
                retired += 1;
            }
        }
        retired
    }

    fn remove_design(&mut self, place: usize) {
        let stays = |design: &mut usize| {
            let is_other = *design != place;
            *design -= usize::from(*design > place);
            is_other
        };
        self.designs.remove(place);
        for table in &mut self.tables {
            table.lists.retain_mut(|list| stays(&mut list.design));
            for field in &mut table.fields {
                field.locators.retain_mut(|locator| stays(&mut locator.design));
                field.cues.retain_mut(|cues| stays(&mut cues.design));
            }
        }
    }
}
