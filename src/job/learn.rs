//! One round of learning: clusters a bounded set of pages, and induces a wrapper for each cluster.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::page::Reader;
use super::{Options, progress};
use crate::learn::cluster::{cluster, name_templates, shared_clues};
use crate::learn::induce::{induce, spread};
use crate::learn::schema::{Keep, Layout, lay_out};
use crate::page::ccm::{Folded, Weights, fold};
use crate::page::content::Content;
use crate::source::PageFile;
use crate::text::words::Names;
use crate::wrapper::{Design, Table, TableRole, Template};

/// A page with this many fields of its own is about one thing, whatever it lists.
const DETAIL_FIELDS: usize = 8;
const SAVED_CLUES: usize = 12;
/// How many pages a selector is tried on.
const SELECTOR_PAGES: usize = 8;
/// A wrapper is learnt from at most this many pages, and bytes of them.
const TEACHING_PAGES: usize = 200;
const TEACHING_BYTES: usize = 40 << 20;

/// The distinct pages of one template, as indices into the round's files.
pub(super) struct Cluster {
    pub size: usize,
    teachers: Vec<usize>,
}

pub(super) struct Learner<'a> {
    pub options: &'a Options,
    pub reader: &'a Reader,
}

pub(super) struct Learnt {
    pub template: Template,
    pub left_out: usize,
}

impl Learner<'_> {
    /// Largest first. A file that is no page is in none.
    pub fn clusters(&self, files: &[&PageFile]) -> Vec<Cluster> {
        let bar = progress::bar(self.options.progress, "comparing", files.len());
        let survey = |(index, file): (usize, &&PageFile)| {
            bar.inc(1);
            let (dom, html) = self.reader.dom(file).ok()?;
            Some((index, html.len(), fold(&dom, self.options.structure)))
        };
        let pages: Vec<(usize, usize, Folded)> = files.par_iter().enumerate().filter_map(survey).collect();
        let folded: Vec<&Folded> = pages.iter().map(|(_, _, folded)| folded).collect();
        let choose_teachers = |mut members: Vec<usize>| {
            let (size, mut seen) = (members.len(), FxHashSet::default());
            // Copies of a page are no evidence that a value is constant.
            members.retain(|&member| seen.insert(folded[member].fingerprint));
            let mean_bytes = members.iter().map(|&member| pages[member].1).sum::<usize>() / members.len();
            let teachers = spread(members, (TEACHING_BYTES / mean_bytes.max(1)).clamp(3, TEACHING_PAGES));
            Cluster { size, teachers: teachers.into_iter().map(|member| pages[member].0).collect() }
        };
        cluster(&folded, &Weights::new(self.options, folded.iter().copied())).into_iter().map(choose_teachers).collect()
    }

    pub fn templates(&self, files: &[&PageFile], clusters: &[Cluster], round: usize, names: &mut Names) -> Vec<Learnt> {
        let bar = progress::bar(self.options.progress, "learning", clusters.iter().map(|cluster| cluster.size).sum());
        let teach = |cluster: &Cluster| {
            let taught = self.teach(files, cluster);
            bar.inc(cluster.size as u64);
            taught
        };
        // Large clusters go one by one, so that only one of them is in memory.
        let (large, small) = clusters.split_at(clusters.partition_point(|cluster| cluster.size > 8));
        let mut taught: Vec<_> = large.iter().filter_map(teach).collect();
        taught.par_extend(small.par_iter().filter_map(teach));

        let fallback = |template: &Template| {
            let filled = |table: &Table| {
                table
                    .fields
                    .iter()
                    .flat_map(|field| &field.cues)
                    .filter(|cues| cues.fill > 0.5 && cues.variety > 0.5)
                    .count()
            };
            let page_fields: usize =
                template.tables.iter().filter(|table| table.role == TableRole::Page).map(filled).sum();
            let is_detail = page_fields >= DETAIL_FIELDS && template.designs[0].baseline.pages >= 3;
            if template.tables.iter().any(|table| table.main) && !is_detail { "list" } else { "detail" }
        };
        let clues: Vec<_> =
            taught.iter().map(|learnt| (&learnt.template.clues[..], fallback(&learnt.template))).collect();
        for (name, Learnt { template, .. }) in name_templates(&clues, names).into_iter().zip(&mut taught) {
            for table in &mut template.tables {
                let is_page = table.role == TableRole::Page;
                table.name = if is_page {
                    name.clone()
                } else {
                    names.claim(&format!("{}_{}", name.trim_end_matches("_list"), table.name))
                };
            }
            template.name = name;
            template.clues.truncate(SAVED_CLUES);
            template.designs[0].round = round;
        }
        taught
    }

    /// The teachers of a cluster, at most `limit` of them, and the words that they share.
    pub fn read(&self, files: &[&PageFile], cluster: &Cluster, limit: usize) -> (Vec<Content>, Vec<String>) {
        let read = |&teacher: &usize| Some((files[teacher].path(), self.reader.page(files[teacher]).ok()?));
        let pages: Vec<_> = spread(cluster.teachers.clone(), limit).par_iter().filter_map(read).collect();
        let clues = shared_clues(pages.iter().map(|(id, page)| (*id, page.url.as_ref(), &page.content)));
        (pages.into_iter().map(|(_, page)| page.content).collect(), clues)
    }

    fn teach(&self, files: &[&PageFile], cluster: &Cluster) -> Option<Learnt> {
        let (pages, clues) = self.read(files, cluster, TEACHING_PAGES);
        pages.first()?;
        let keep = if self.options.all_columns { Keep::All } else { Keep::Best };
        let Layout { tables, pattern, left_out, seen } = lay_out(&induce(&pages), &pages, keep);
        let designs = vec![Design::new(0, pattern, seen, &tables, &pages)];
        let mut template = Template { name: String::new(), tables, designs, clues };
        self.add_selectors(files, cluster, &mut template);
        // A copy has no spare room, which counts where a crawl has thousands of templates.
        Some(Learnt { template: template.clone(), left_out })
    }

    /// For the template's newest design, which `cluster` taught.
    pub fn add_selectors(&self, files: &[&PageFile], cluster: &Cluster, template: &mut Template) {
        let read =
            |teacher: usize| self.reader.dom_and_page(files[teacher]).ok().map(|(dom, page)| (dom, page.content));
        let pages: Vec<_> = spread(cluster.teachers.clone(), SELECTOR_PAGES).into_iter().filter_map(read).collect();
        crate::wrapper::selector::annotate(template, template.designs.len() - 1, &pages);
    }
}
