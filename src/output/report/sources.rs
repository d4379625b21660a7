//! Says in a few words where a locator looks.

use serde_json::json;

use crate::wrapper::{Locator, Pattern, Slot, Take};

const SHOWN_STEPS: usize = 3;

/// Such as `li.card › h2 › a @href` or `json-ld › Product › sku`.
pub(super) fn describe(pattern: &Pattern, locator: &Locator) -> String {
    let lineage = pattern.lineage(locator.slot);
    let mut steps: Vec<String> = lineage.filter_map(step).collect();
    steps.dedup();
    steps.truncate(SHOWN_STEPS);
    steps.reverse();
    let take = json!(locator.take);
    let take = locator.attribute.as_deref().or(take.as_str()).filter(|_| locator.take != Take::Text);
    let take = take.map(|name| format!(" @{name}"));
    let caption = locator.after.as_ref().map(|caption| format!(" after “{caption}”"));
    [Some(steps.join(" › ")), take, caption].into_iter().flatten().collect()
}

fn step(slot: &Slot) -> Option<String> {
    let profile = slot.like.first()?;
    match (&slot.caption, &*profile.tag) {
        (Some(key), "data") => Some(key.clone()),
        (Some(caption), _) => Some(format!("“{caption}”")),
        (None, "data" | "line" | "text") => None,
        (None, tag) => Some([tag, profile.usual_name().unwrap_or_default()].concat()),
    }
}
