//! Aligns the rows of a level into one order of slots, adding a slot for each item that fits none.

use super::level::{Item, Level};
use crate::learn::caps::{Cap, MAX_CELLS, MAX_SLOTS};
use crate::wrapper::{MIN_FIT, Profile, Slot, USUAL_BONUS, align_singles, is_out_of_reach};

enum Draft {
    Single { profile: Profile, rows: usize },
    Run(usize),
}

/// The slots of the level in page order: its `runs`, and one for each other place.
pub(super) fn order(level: &Level<'_>, runs: Vec<Slot>, caps: &mut Vec<Cap>) -> Vec<Slot> {
    // Rows that are all of one length are a table, whatever their tags.
    let is_grid = level.rows.len() > 2 && level.rows.iter().all(|row| row.len() == level.rows[0].len());
    let are_cells = is_grid || level.items().all(|item| item.node().column > 0);
    let (limit, cap) = if are_cells { (MAX_CELLS, Cap::Cells) } else { (MAX_SLOTS, Cap::Slots) };
    let mut rows: Vec<Vec<&Item<'_>>> = level.rows.iter().map(|row| row.iter().collect()).collect();
    for row in &mut rows {
        row.dedup_by(|a, b| a.run.is_some() && a.run == b.run);
        row.retain(|item| item.run.is_some() || !item.is_gap());
        // Past the limit only runs get slots.
        let mut singles = 0;
        row.retain(|item| {
            singles += usize::from(item.run.is_none());
            item.run.is_some() || singles <= limit
        });
        caps.extend((singles > limit).then_some(cap));
    }
    // A full row shows the order of all its parts at once, but a freak must not set the pattern.
    rows.sort_by_key(|row| std::cmp::Reverse(row.len()));
    let freaks = rows.len() / 10;
    rows.rotate_left(freaks);

    let mut drafts: Vec<Draft> = Vec::new();
    for (seen, row) in rows.iter().enumerate() {
        add_row(&mut drafts, row, seen, limit);
    }
    let mut runs: Vec<Option<Slot>> = runs.into_iter().map(Some).collect();
    let slot = |draft| match draft {
        Draft::Single { profile, rows } => {
            Some(Slot { share: level.share(rows), like: vec![profile.settled()], ..Slot::default() })
        }
        Draft::Run(run) => runs[run].take(),
    };
    drafts.into_iter().filter_map(slot).collect()
}

fn add_row(drafts: &mut Vec<Draft>, row: &[&Item<'_>], seen: usize, limit: usize) {
    let gain = |item: usize, draft: usize| match (&drafts[draft], row[item].run) {
        _ if is_out_of_reach((item, row.len()), (draft, drafts.len())) => -1.0,
        (Draft::Run(run), Some(own)) if *run == own => 2.0,
        (Draft::Single { profile, rows }, None) => match profile.fit(&row[item].marks) {
            fit if fit > MIN_FIT => fit - MIN_FIT + USUAL_BONUS * *rows as f32 / seen as f32,
            _ if row.len() == 1 && drafts.len() == 1 && profile.tag == *row[item].marks.tag => 0.01,
            _ => -1.0,
        },
        _ => -1.0,
    };
    let most = if row.iter().any(|item| item.run.is_some()) { 2.0 } else { 1.0 - MIN_FIT + USUAL_BONUS };
    let assigned = align_singles(row.len(), drafts.len(), most, gain);
    let (mut next, mut inserted) = (0, 0);
    for (item, draft) in row.iter().zip(assigned) {
        if let Some(draft) = draft {
            if let Draft::Single { profile, rows } = &mut drafts[draft + inserted] {
                profile.add(&item.marks);
                *rows += 1;
            }
            next = draft + inserted + 1;
            continue;
        }
        let new = match item.run {
            Some(own) if drafts.iter().all(|draft| !matches!(draft, Draft::Run(run) if *run == own)) => Draft::Run(own),
            None if drafts.len() < limit => Draft::Single { profile: Profile::new(&item.marks), rows: 1 },
            _ => continue,
        };
        drafts.insert(next, new);
        (next, inserted) = (next + 1, inserted + 1);
    }
}
