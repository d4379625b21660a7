//! Folds a DOM: all siblings of one label become one node, and so does running text with its markup.
//! A thread of one post then has the same tree as a thread of forty.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Folded, FoldedNode};
use crate::options::Structure;
use crate::page::dom::{Data, Dom, Element, Flag, NodeId};
use crate::page::label::{element_label, script_file, stable_name};
use crate::page::script;

const TEXTS_PER_NODE: usize = 16;
/// A folded page has some hundreds of nodes. One with endless distinct labels is told by its first.
const MAX_NODES: usize = 4000;
const ROOT: usize = 0;

#[derive(Default)]
struct Draft {
    label: String,
    children: Vec<usize>,
    texts: Vec<u64>,
    script_rank: usize,
    count: usize,
}

struct Folder<'a> {
    dom: &'a Dom,
    structure: Structure,
    drafts: Vec<Draft>,
    by_label: FxHashMap<(usize, u64), usize>,
    scripts: Vec<usize>,
    fingerprint: u64,
}

pub(crate) fn fold(dom: &Dom, structure: Structure) -> Folded {
    let root = Draft { label: "page".to_owned(), ..Draft::default() };
    let mut folder =
        Folder { dom, structure, drafts: vec![root], by_label: FxHashMap::default(), scripts: vec![], fingerprint: 0 };
    folder.add_children(dom.root(), ROOT);
    folder.rank_script_parts();
    folder.into_preorder()
}

/// Markup that authors scatter through running text, and that says nothing of the template.
fn is_prose_markup(element: Element<'_>) -> bool {
    let is_phrase = matches!(
        &**element.tag(),
        "b" | "i" | "u" | "s" | "em" | "strong" | "sub" | "sup" | "code" | "tt" | "br" | "font" | "span" | "mark" | "p"
    );
    is_phrase && element.attribute("class").is_none()
}

impl Folder<'_> {
    fn child(&mut self, parent: usize, label: String) -> usize {
        let key = (parent, xxh3_64(label.as_bytes()));
        if let Some(&known) = self.by_label.get(&key) {
            return known;
        }
        let new = self.drafts.len();
        if new == MAX_NODES {
            return parent;
        }
        self.drafts.push(Draft { label, ..Draft::default() });
        self.drafts[parent].children.push(new);
        self.by_label.insert(key, new);
        new
    }

    fn show(&mut self, draft: usize, text: &str) {
        let (hash, texts) = (xxh3_64(text.as_bytes()), &mut self.drafts[draft].texts);
        if texts.len() < TEXTS_PER_NODE && !texts.contains(&hash) {
            texts.push(hash);
        }
    }

    fn add_children(&mut self, node: NodeId, draft: usize) {
        let dom = self.dom;
        for child in dom.children(node) {
            match dom.data(child) {
                _ if dom.is(child, Flag::Unseen) || dom.is(child, Flag::Blank) => {}
                Data::Text(text) if !text.trim().is_empty() => {
                    self.fingerprint = xxh3_64_with_seed(text.trim().as_bytes(), self.fingerprint);
                    self.show(draft, text.trim());
                }
                Data::Element(element) => self.add_element(child, element, draft),
                _ => {}
            }
        }
    }

    fn add_element(&mut self, node: NodeId, element: Element<'_>, parent: usize) {
        match &**element.tag() {
            "script" => return self.add_script(node, element),
            "style" | "svg" | "noscript" | "link" | "meta" | "title" => return,
            _ => {}
        }
        let transparent = self.structure == Structure::Scripts || is_prose_markup(element);
        let draft = if transparent { parent } else { self.child(parent, element_label(element)) };
        self.drafts[draft].count += usize::from(!transparent);
        if let Some(source) = element.attribute("src") {
            self.show(draft, source);
        }
        for (event, code) in element.attributes().filter(|(name, _)| name.starts_with("on")) {
            self.add_code(draft, event.to_owned(), code, &script::outline(code));
        }
        self.add_children(node, draft);
    }

    /// A script is a child of the root, named by its file or else by the first thing that it does.
    fn add_script(&mut self, node: NodeId, element: Element<'_>) {
        let (source, code) = (element.attribute("src"), self.dom.raw_text(node));
        let steps = script::outline(code);
        let name = source.map(script_file).or_else(|| Some(stable_name(&steps.first()?.label))).unwrap_or_default();
        if let Some(script) = self.add_code(ROOT, format!("script {name}"), source.unwrap_or(code), &steps) {
            for (name, value) in element.attributes().filter(|(name, _)| *name != "src") {
                let label = match name {
                    "type" | "id" => format!("@{name}={}", stable_name(value)),
                    _ => format!("@{name}"),
                };
                self.child(script, label);
            }
        }
    }

    fn add_code(&mut self, parent: usize, label: String, text: &str, steps: &[script::Step]) -> Option<usize> {
        if self.structure == Structure::Dom {
            return None;
        }
        let script = Some(self.child(parent, label)).filter(|&script| script != parent)?;
        self.show(script, text);
        if std::mem::replace(&mut self.drafts[script].script_rank, 1) == 0 {
            self.scripts.push(script);
        }
        let mut path = vec![script];
        for step in steps {
            path.truncate(step.depth + 1);
            path.push(self.child(path[path.len() - 1], stable_name(&step.label)));
        }
        Some(script)
    }

    fn rank_script_parts(&mut self) {
        for &script in &self.scripts {
            let (mut queue, mut rank) = (VecDeque::from([script]), 0);
            while let Some(part) = queue.pop_front() {
                rank += 1;
                self.drafts[part].script_rank = rank;
                queue.extend(&self.drafts[part].children);
            }
        }
    }

    fn into_preorder(mut self) -> Folded {
        // Scripts move between head and body, so all of them stand ahead of the elements.
        let mut top = std::mem::take(&mut self.drafts[ROOT].children);
        top.sort_by_key(|&child| self.drafts[child].script_rank == 0);
        self.drafts[ROOT].children = top;

        let mut nodes: Vec<FoldedNode> = Vec::with_capacity(self.drafts.len());
        let mut stack = vec![(ROOT, 0, 0)];
        while let Some((draft, parent, depth)) = stack.pop() {
            let Draft { label, children, texts, script_rank, count } = std::mem::take(&mut self.drafts[draft]);
            stack.extend(children.iter().rev().map(|&child| (child, nodes.len(), depth + 1)));
            // The body's classes often name the page itself, which would part all paths below it.
            let step = if label.starts_with("body") { "body" } else { &label };
            let path = xxh3_64_with_seed(step.as_bytes(), nodes.get(parent).map_or(0, |parent| parent.path));
            nodes.push(FoldedNode { label, parent, depth, path, texts, script_rank, count });
        }
        Folded { nodes, fingerprint: self.fingerprint, subject: None, host: None }
    }
}
