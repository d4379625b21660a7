//! From sample pages to wrappers. This layer knows no files.
//!
//! [`groups`] sorts the pages by template, `induce` learns each group's pattern, and `schema` lays that out as
//! tables. Those two measure, and leave their choices to the rules in `decide` and the models in `fitted`.

mod caps;
mod clues;
mod cluster;
mod decide;
mod derive;
mod fitted;
mod groups;
mod induce;
mod inquiry;
pub(crate) mod late;
pub(crate) mod lone;
mod schema;
mod stats;
mod witnesses;

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::options::Options;
use crate::page::Page;
use crate::page::content::Content;
use crate::progress;
use crate::text::things::plural;
use crate::text::words::Names;
use crate::wrapper::{Baseline, Design, Pattern, Reader, RepeatedLines, Signature, TableRole, Template, selector};
pub(crate) use caps::Cap;
pub(crate) use groups::{Fetch, Group, groups};
pub(crate) use inquiry::Inquiry;
use schema::{Answer, Asking};
pub(crate) use schema::{Keep, Layout, Spares, prune, spares};

const SAVED_CLUES: usize = 12;
const SMALL_GROUP: usize = 8;
/// How many pages a selector is tried on. Each field's is tried on every node, so wide tables get fewer.
const SELECTOR_PAGES: [usize; 2] = [1, 8];
const SELECTOR_TRIALS: usize = 4_000_000;

/// The pages that teach one design.
pub(crate) struct Lesson {
    pub pages: Vec<Arc<Page>>,
    pub signature: Signature,
    /// Words that their addresses and markup share.
    pub clues: Vec<String>,
    /// Each example that one of the pages may hold, with that page.
    holders: Vec<(usize, usize)>,
}

/// What a template's tables leave out.
pub(crate) struct Omissions {
    pub columns: usize,
    pub caps: BTreeSet<Cap>,
}

impl Lesson {
    /// From at most `limit` of the group's teachers.
    pub fn new(group: Group, fetch: Fetch<'_>, limit: usize) -> Option<Self> {
        let mut numbers = stats::spread(group.teachers, limit);
        numbers.extend(group.holders.iter().map(|&(_, page, _)| page));
        numbers.sort_unstable();
        numbers.dedup();
        let (numbers, pages): (Vec<usize>, Vec<_>) =
            numbers.into_par_iter().with_max_len(1).filter_map(|number| Some((number, fetch(number)?))).unzip();
        let holders = group
            .holders
            .iter()
            .filter_map(|(example, page, _)| Some((*example, numbers.binary_search(page).ok()?)))
            .collect();
        (!pages.is_empty()).then(|| Self {
            clues: clues::shared_clues(&pages),
            pages,
            signature: group.signature,
            holders,
        })
    }

    /// The same, from only some of the pages.
    pub fn part(&self, pages: Vec<Arc<Page>>) -> Self {
        Self { pages, signature: self.signature.clone(), clues: self.clues.clone(), holders: Vec::new() }
    }

    fn contents(&self) -> Vec<&Content> {
        self.pages.iter().map(|page| &page.content).collect()
    }

    pub fn lay_out(&self, keep: Keep) -> Layout {
        let pages = self.contents();
        schema::lay_out(&induce::induce(&pages).0, &pages, keep, None)
    }

    /// Gives `template` the design of these pages. Its tables already have their locators in `pattern`.
    pub fn add_design(&self, template: &mut Template, pattern: Pattern, seen: BTreeSet<u32>, round: usize) {
        let (index, pages) = (template.designs.len(), self.contents());
        let mut readers: Vec<_> = pages.par_iter().map(|page| Reader::new(index, &pattern, page)).collect();
        let baseline = Baseline::new(readers.par_iter().map(|reader| reader.alarms(&template.tables)).collect());
        let lists = witnesses::learn(&mut template.tables, &mut readers, &baseline);
        let (signature, repeated_lines, variants) = (self.signature.clone(), RepeatedLines::learn(&pages), Vec::new());
        template.designs.push(Design { round, signature, variants, pattern, repeated_lines, baseline, lists, seen });
        let fields: usize = template.tables.iter().map(|table| table.fields.len()).sum();
        let nodes = pages.iter().map(|page| page.ids().len()).sum::<usize>() / pages.len().max(1);
        let tried = (SELECTOR_TRIALS / (fields * nodes).max(1)).clamp(SELECTOR_PAGES[0], SELECTOR_PAGES[1]);
        selector::annotate(template, index, &stats::spread(self.pages.iter().map(|page| &**page).collect(), tried));
    }

    /// With the tables that serve the request, and the caps that the pattern was cut to.
    fn answering_layout(&self, keep: Keep, inquiry: &Inquiry) -> (Layout, BTreeSet<Cap>) {
        let pages = self.contents();
        let (pattern, caps) = induce::induce(&pages);
        let asking =
            (!inquiry.wishes.is_empty()).then_some(Asking { inquiry, pages: &self.pages, holders: &self.holders });
        let mut layout = schema::lay_out(&pattern, &pages, keep, asking);
        if let Some(hint) = layout.answer.recut {
            layout.take_better_answer(schema::lay_out(
                &induce::induce_with(&pages, Some(hint)).0,
                &pages,
                keep,
                asking,
            ));
        }
        (layout, caps)
    }

    /// A template that has no name yet.
    fn template(&self, keep: Keep, round: usize, inquiry: &Inquiry) -> ((Template, Omissions), Answer) {
        let (Layout { tables, pattern, left_out, seen, answer }, caps) = self.answering_layout(keep, inquiry);
        let mut template = Template { name: String::new(), tables, designs: Vec::new(), clues: self.clues.clone() };
        self.add_design(&mut template, pattern, seen, round);
        // A copy has no spare room, which counts where a crawl has thousands of templates.
        ((template.clone(), Omissions { columns: left_out, caps }), answer)
    }
}

/// A template for each group.
pub(crate) fn templates(
    groups: Vec<Group>,
    fetch: Fetch<'_>,
    options: &Options,
    round: usize,
    inquiry: &mut Inquiry,
    names: &mut Names,
) -> Vec<(Template, Omissions)> {
    let bar = progress::bar(options.progress, "learning", groups.iter().map(|group| group.size).sum());
    let keep = Keep::of(options);
    let teach = |(place, group): (usize, Group), inquiry: &Inquiry| {
        let size = group.size as u64;
        Some((place, Lesson::new(group, fetch, groups::TEACHING_PAGES)?.template(keep, round, inquiry)))
            .inspect(|_| bar.inc(size))
    };
    // Those that hold the examples go first, so that the others gain from them.
    let (mut holding, mut groups): (Vec<_>, Vec<_>) =
        groups.into_iter().enumerate().partition(|(_, group)| !group.holders.is_empty());
    let held = |(_, group): &(usize, Group)| group.holders.iter().map(|holder| holder.2).fold(0.0, f32::max);
    holding.sort_by(|a, b| held(b).total_cmp(&held(a)));
    let mut taught = Vec::new();
    // A large group may show an example too, and so goes before the next.
    let may_show = |(_, group): &(usize, Group)| group.size > SMALL_GROUP && !inquiry.examples.is_empty();
    let mut others = groups.split_off(groups.partition_point(may_show));
    for group in holding.into_iter().chain(groups) {
        let Some((place, (learnt, answer))) = teach(group, inquiry) else { continue };
        inquiry.take_in(answer);
        taught.push((place, learnt));
    }
    // As many at a time as fit in memory together.
    while !others.is_empty() {
        let mut memory = 0;
        let fits = |(_, group): &&(usize, Group)| {
            memory += group.memory;
            memory <= groups::TEACHING_MEMORY
        };
        let count = others.iter().take_while(fits).count().max(1);
        let learnt = others.par_drain(..count).with_max_len(1).filter_map(|group| teach(group, inquiry));
        taught.par_extend(learnt.map(|(place, (learnt, _))| (place, learnt)));
    }
    taught.sort_by_key(|(place, _)| *place);
    let mut taught: Vec<_> = taught.into_iter().map(|(_, learnt)| learnt).collect();

    let named = clues::name_templates(&Vec::from_iter(taught.iter().map(|(template, _)| template)), names);
    for (name, (template, _)) in named.into_iter().zip(&mut taught) {
        for table in template.tables.iter_mut().filter(|table| !table.wanted) {
            let stem = name.trim_end_matches("_list");
            table.name = match table.role {
                TableRole::Page => name.clone(),
                TableRole::Records
                    if table.main
                        && stem != name
                        && (table.name == stem || (stem.ends_with('s') && table.name == "records")) =>
                {
                    names.claim(stem)
                }
                TableRole::Records
                    if plural(stem) == table.name || (table.main && stem != name && table.name == "records") =>
                {
                    names.claim(&plural(stem))
                }
                TableRole::Records => names.claim(&format!("{stem}_{}", table.name)),
            };
        }
        name_sources(template);
        template.name = name;
        template.clues.truncate(SAVED_CLUES);
    }
    taught
}

/// Until the tables have names, a serving has the place of its table between two NULs.
fn name_sources(template: &mut Template) {
    let names: Vec<String> = template.tables.iter().map(|table| table.name.clone()).collect();
    let fields = template.tables.iter_mut().flat_map(|table| &mut table.fields);
    for serving in fields.filter_map(|field| field.serves.as_mut()) {
        for text in [&mut serving.column].into_iter().chain(serving.runner_up.as_mut().map(|(text, _)| text)) {
            *text = text.split('\0').map(|part| part.parse().map_or(part, |place: usize| &names[place])).collect();
        }
    }
}

#[cfg(test)]
pub(crate) mod testing;
