//! Records each offer for `scripts/fit`.

use serde_json::json;

use super::super::Weighed;
use super::{Offer, Scene};
use crate::learn::fitted::Features;
use crate::learn::fitted::record::{spell, write};

const RECORDED_PAGES: usize = 12;

/// An offer for an example has no name that it was `asked` by.
pub(super) fn offer(
    scene: Scene<'_, '_>,
    table: &Weighed<'_>,
    (wish, asked): (&str, &str),
    offer: &Offer<'_, '_>,
    features: &Features,
) {
    let rows = table.rows.iter().zip(&offer.cells).take(if table.list.slot == 0 { RECORDED_PAGES } else { usize::MAX });
    let rows = rows.map(|(&(page, _), cell)| json!([scene.sample.pages[page].path, cell]));
    write(
        || json!({ "wish": wish, "by_name": !asked.is_empty(), "list": table.list.slot, "lead": table.lead, "rows": Vec::from_iter(rows), "features": spell(features) }),
    );
}
