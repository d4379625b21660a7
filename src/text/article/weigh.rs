//! Weighs the blocks of a page. Every weight of the choice of the main text stands here.

use super::lines::is_data_row;
use super::{RepeatedLines, parts};
use crate::page::content::{Content, Kind, NodeId, is_heading};
use crate::text::words::{names_frame, names_furniture};

const MIN_RECORDS: usize = 4;
/// A line that is no sentence counts in full from this length on.
const FULL_LINE_BYTES: f32 = 150.0;
/// At this distance from the title, a block has lost half of what nearness gives.
const NEAR_BYTES: f32 = 2000.0;
const MAX_CAPTION_BYTES: usize = 200;
const SCRAP_BYTES: usize = 30;
const MIN_LISTED: usize = 3;
const MAX_NOTICE_BYTES: usize = 200;

#[derive(Clone, Copy, Default)]
struct Weight {
    /// Bytes of running text, and of what is not.
    text: f32,
    noise: f32,
    is_furniture: bool,
}

pub(super) struct Scales<'a> {
    pub content: &'a Content,
    title: Option<NodeId>,
    repeated: &'a RepeatedLines,
    weights: Vec<Weight>,
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', '»', ')', '）', '」'])
        .ends_with(['.', '!', '?', '。', '！', '？', '…', '।', '۔', '؟'])
}

impl<'a> Scales<'a> {
    pub fn new(content: &'a Content, title: Option<NodeId>, repeated: &'a RepeatedLines) -> Self {
        let mut scales = Self { content, title, repeated, weights: vec![Weight::default(); content.ids().len()] };
        scales.weigh(content.root);
        scales
    }

    fn weigh(&mut self, block: NodeId) -> Weight {
        let mut sum = Weight { is_furniture: self.is_furniture(block), ..Weight::default() };
        for part in parts(self.content, block) {
            let weight = if self.content[part].kind == Kind::Line { self.weigh_line(part) } else { self.weigh(part) };
            self.weights[part as usize] = weight;
            if weight.is_furniture {
                sum.noise += 0.1 * (weight.text + weight.noise);
            } else {
                (sum.text, sum.noise) = (sum.text + weight.text, sum.noise + weight.noise);
            }
        }
        sum.is_furniture |= self.lists_records(block, sum.text);
        sum
    }

    /// Comments and teasers are many alike, each with a date or a link on a line of its own.
    fn lists_records(&self, block: NodeId, text: f32) -> bool {
        let content = self.content;
        let is_record = |&part: &NodeId| {
            let is_stamp = |node: NodeId| {
                let line = content.text(node);
                content[node].kind == Kind::Line
                    && line.len() < 60
                    && line.bytes().filter(u8::is_ascii_digit).count() >= 4
            };
            let mut below = std::iter::successors(Some(vec![part]), |level| {
                Some(level.iter().flat_map(|&node| parts(content, node)).take(12).collect())
                    .filter(|next: &Vec<_>| !next.is_empty())
            });
            let is_teaser = content.opens_with_link(part) && content[part].linked > 20;
            content[part].texts >= 2
                && !matches!(&*content[part].tag, "p" | "line" | "tr")
                && (is_teaser || below.by_ref().take(6).flatten().any(is_stamp))
        };
        let records: Vec<f32> =
            parts(content, block).filter(is_record).map(|part| self.weights[part as usize].text).collect();
        records.len() >= MIN_RECORDS
            && records.iter().sum::<f32>() > 0.8 * text
            && records.iter().all(|&own| own < 0.5 * text)
    }

    fn weigh_line(&self, line: NodeId) -> Weight {
        let (text, linked) = (self.content.text(line), self.content[line].linked as f32);
        let (length, plain) = (text.len() as f32, text.len() as f32 - linked);
        let is_sentence = ends_sentence(text);
        let (text, noise) = match () {
            () if self.repeated.has(text) => return Weight { text: 0.0, noise: length, is_furniture: true },
            () if linked > plain && !(is_sentence && plain > 20.0) => (0.0, length + 10.0),
            () if is_sentence => (length, 0.0),
            () => (plain * (plain / FULL_LINE_BYTES).min(1.0), 5.0),
        };
        Weight { text, noise, is_furniture: false }
    }

    /// A wrapper is often named after the side bar that it makes room for, but then it holds the title.
    fn is_furniture(&self, block: NodeId) -> bool {
        let node = &self.content[block];
        let is_named =
            || self.content.attributes(block).any(|name| name.starts_with(['.', '#']) && names_furniture(name));
        let is_declared =
            matches!(&*node.tag, "nav" | "aside" | "footer" | "header" | "figure" | "figcaption" | "button");
        let holds_title = self.title.is_some_and(|title| {
            let title = self.content[title].text;
            node.text.start <= title.start && title.end <= node.text.end && node.text.len() > title.len() + 600
        });
        let holds_table = &*node.tag == "figure" && node.images == 0;
        Some(block) == self.title
            || (!matches!(&*node.tag, "body" | "main" | "article")
                && !holds_title
                && !holds_table
                && (node.is_hidden || is_declared || is_named()))
    }

    /// The block that holds the main text.
    pub fn heaviest(&self) -> NodeId {
        let content = self.content;
        let (mut best, mut stack) = ((0.0, content.root), vec![(content.root, 1.0f32)]);
        while let Some((block, trust)) = stack.pop() {
            for part in parts(content, block).filter(|&part| content[part].kind == Kind::Block) {
                let weight = self.weights[part as usize];
                let trust = if weight.is_furniture { (trust * 0.2).max(0.05) } else { trust };
                let score = (weight.text - 0.7 * weight.noise).max(0.05 * weight.text) * trust * self.nearness(part);
                if score > best.0 {
                    best = (score, part);
                }
                stack.push((part, trust));
            }
        }
        self.core_of(best.1)
    }

    /// The text follows its title closely, where comments and other stories follow the text.
    fn nearness(&self, block: NodeId) -> f32 {
        let Some(title) = self.title.map(|title| self.content[title].text) else { return 1.0 };
        let text = self.content[block].text;
        let gap = text.start.saturating_sub(title.end).max(2 * title.start.saturating_sub(text.end));
        0.3 + 0.7 / (1.0 + gap as f32 / NEAR_BYTES)
    }

    /// Goes down while one block has nearly all the text, since bylines and notices stand beside it.
    fn core_of(&self, mut block: NodeId) -> NodeId {
        let (content, all) = (self.content, self.weights[block as usize].text);
        let is_core = |&part: &NodeId| {
            let weight = self.weights[part as usize];
            let is_paragraph =
                content[part].kind == Kind::Line || matches!(&*content[part].tag, "p" | "ul" | "ol" | "blockquote");
            !is_paragraph && !weight.is_furniture && weight.text > 0.85 * all
        };
        while let Some(core) = parts(content, block).find(is_core) {
            block = core;
        }
        block
    }

    /// Whether a line or block inside the main text is a part of it.
    pub fn is_read(&self, part: NodeId) -> bool {
        let (weight, node) = (self.weights[part as usize], &self.content[part]);
        if &*node.tag == "table"
            && parts(self.content, part).any(|row| is_data_row(self.content, row) && self.is_row_read(row))
        {
            return !self.is_furniture(part);
        }
        let is_links = node.linked as f32 > 0.6 * node.text.len() as f32 && weight.text < weight.noise;
        let is_picture = node.kind == Kind::Block
            && node.images > 0
            && &*node.tag != "p"
            && node.text.len() < MAX_CAPTION_BYTES
            && !is_heading(&node.tag)
            && !self.stands_beside_picture(part);
        !weight.is_furniture && !is_links && !is_picture
    }

    /// A caption is a bare line or calls itself one, where the text beside a picture is a paragraph, an item or a row.
    fn stands_beside_picture(&self, block: NodeId) -> bool {
        let content = self.content;
        let is_caption = |node: NodeId| {
            content
                .attributes(node)
                .any(|name| ["caption", "credit"].iter().any(|word| name.to_lowercase().contains(word)))
        };
        let is_written =
            |node: NodeId| matches!(&*content[node].tag, "p" | "li" | "td" | "dd") || is_heading(&content[node].tag);
        let is_sentence = ends_sentence(content.text(block)) && content[block].linked == 0;
        !content.path_to_text(block).any(is_caption) && (is_sentence || content.path_to_text(block).any(is_written))
    }

    /// A row is read whole, whatever links it holds.
    pub fn is_row_read(&self, row: NodeId) -> bool {
        let weight = self.weights[row as usize];
        !weight.is_furniture
            && (self.content[row].linked as usize) * 10 < self.content[row].text.len() * 9
            && !self.is_repeated(row)
    }

    fn is_repeated(&self, part: NodeId) -> bool {
        match self.content[part].kind {
            Kind::Line => self.weights[part as usize].is_furniture,
            _ => parts(self.content, part).all(|below| self.is_repeated(below)),
        }
    }

    /// Whether a part of a list page's list is read.
    pub fn is_listed(&self, part: NodeId) -> bool {
        let node = &self.content[part];
        let is_furniture = node.kind == Kind::Line && self.weights[part as usize].is_furniture;
        !node.in_frame && !node.is_hidden && !is_furniture
    }

    /// The block whose like children hold most text that is the page's own.
    pub fn longest_list(&self) -> Option<NodeId> {
        let content = self.content;
        let (mut best, mut stack) = ((0, None), vec![content.root]);
        while let Some(block) = stack.pop() {
            let blocks =
                || parts(content, block).filter(|&part| content[part].kind == Kind::Block && self.is_listed(part));
            let is_record = |&part: &NodeId| content[part].texts >= 2 || content[part].text.len() >= SCRAP_BYTES;
            let labels = blocks().filter(is_record).map(|part| content[part].label_hash).take(3);
            for label in labels {
                let records = || blocks().filter(|&part| content[part].label_hash == label && !self.is_repeated(part));
                let sizes = || records().map(|record| content[record].text.len());
                let bytes = sizes().sum::<usize>() - sizes().max().unwrap_or(0);
                if bytes > best.0 && records().count() >= MIN_LISTED {
                    best = (bytes, Some(block));
                }
            }
            let is_frame = |part: NodeId| content.attributes(part).any(names_frame) && self.is_furniture(part);
            stack.extend(blocks().filter(|&part| !is_frame(part)));
        }
        best.1
    }

    /// Whether the page is there for its list, and `text` is only its pager or a notice.
    pub fn outweighs(&self, list: NodeId, text: &str) -> bool {
        text.len() < MAX_NOTICE_BYTES && self.content[list].text.len() > 3 * text.len()
    }

    /// Whether a line is too slight to end the text.
    pub fn is_scrap(&self, line: NodeId) -> bool {
        let text = self.content.text(line);
        !ends_sentence(text) && text.len() < SCRAP_BYTES
    }
}
