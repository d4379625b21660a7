//! How much is a column worth, and how many are kept?

use super::{Origin, Source};
use crate::learn::stats::ratio;
use crate::wrapper::{TableRole, Take};

/// Of one place on the page that gives a column values.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PlaceEvidence {
    pub origin: Origin,
    pub take: Take,
    /// The best source of a name, and whether that name is one that sites commonly give a field.
    pub named_by: Option<Source>,
    pub names_field: bool,
    /// The share of its text that stands in links.
    pub linked: f32,
    pub is_main_heading: bool,
    pub in_frame: bool,
    /// How many keys of embedded data lead to it.
    pub keys: usize,
    pub in_state: bool,
    /// Whether those describe the page, its publisher or its pictures.
    pub is_aside: bool,
    /// Whether the last is a name or a text, and whether it is a name or an author.
    pub is_gist: bool,
    pub is_name: bool,
    /// Whether the last speaks of content, where most meta tags speak to robots and advertisers.
    pub is_about_content: bool,
}

impl PlaceEvidence {
    /// Whether the page says in so many words that it is a field.
    pub fn is_declared(&self) -> bool {
        self.named_by.is_some_and(|source| source <= Source::Schema)
    }

    pub fn has_header(&self) -> bool {
        self.named_by == Some(Source::Header)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ColumnEvidence {
    /// Whether its table has a row for each page.
    pub of_page: bool,
    /// The first one leads.
    pub places: Vec<PlaceEvidence>,
    /// Its cells, the filled ones, and the distinct ones among those.
    pub rows: usize,
    pub filled: usize,
    pub distinct: usize,
    pub mean_length: usize,
    /// The share of its values that have a letter or a digit.
    pub substance: f32,
    /// Whether its links lead to many sites, and the share that do something under words that never change.
    pub leads_away: bool,
    pub actions: f32,
}

impl ColumnEvidence {
    pub fn importance(&self) -> f32 {
        let (first, any) = (&self.places[0], |test: fn(&PlaceEvidence) -> bool| self.places.iter().any(test));
        let best = self.places.iter().map(|place| self.weigh(place)).fold(0.0, f32::max);
        // A state holds all that its page was made of, and so singles out less than other sources do.
        let confirmations = self.places.iter().filter(|place| place.origin != first.origin);
        let confirmed = confirmations.map(|place| if place.in_state { 1.2 } else { 1.3 }).fold(1.0, f32::max);
        let variety = match (self.distinct, self.filled) {
            (_, 1) => 0.8,
            (1, _) if any(|place| place.origin == Origin::LinkedData && place.names_field && place.is_name) => 0.7,
            (1, _) if self.of_page && first.origin == Origin::Visible && first.names_field => 0.7,
            (1, _) => 0.35,
            (distinct, filled) => 0.5 + 0.5 * (distinct as f32 / filled as f32).sqrt(),
        };
        let bulk = match (first.take, first.origin) {
            (Take::Text, Origin::Visible) => 1.0 + 0.15 * (self.mean_length.clamp(2, 300) as f32 / 16.0).ln(),
            _ => 1.0,
        };
        let known = if any(|place| place.names_field) { 1.2 } else { 1.0 };
        let fill = ratio(self.filled, self.rows).powf(0.75);
        best * confirmed * bulk * known * variety * fill * if self.substance > 0.5 { 1.0 } else { 0.3 }
    }

    fn weigh(&self, place: &PlaceEvidence) -> f32 {
        let origin = match place.origin {
            Origin::Visible => 1.0,
            // The deeper a key, the more it is about something else.
            Origin::LinkedData => {
                let is_name_of_key = place.keys == 4 && place.is_gist;
                let focus = [(place.is_aside, 0.25), (is_name_of_key, 1.6)].into_iter().find(|(applies, _)| *applies);
                [1.0, 0.6, 0.3, 0.15][place.keys.saturating_sub(3).min(3)] * focus.map_or(1.0, |(_, focus)| focus)
            }
            Origin::Meta if place.is_about_content => 0.5,
            Origin::Meta => 0.1,
            Origin::Script if self.of_page => 0.11,
            Origin::Script => 1.0,
        };
        let take = match place.take {
            Take::Text => 1.0,
            Take::Href if self.leads_away => 1.0,
            Take::Href if self.actions > 0.8 => 0.05,
            Take::Href if self.of_page => 0.35,
            Take::Href | Take::Datetime => 0.7,
            Take::Src => 0.55,
            Take::Alt => 0.25,
            Take::Attribute if place.is_declared() => 0.5,
            Take::Attribute if self.of_page => 0.25,
            Take::Attribute => 0.4,
        };
        let named = match place.named_by {
            _ if place.is_main_heading => 3.0,
            Some(Source::Header | Source::Caption | Source::Schema) => 1.7,
            Some(Source::FieldClass) => 1.35,
            _ => 1.0,
        };
        origin * take * named * if place.in_frame && self.of_page { 0.3 } else { 1.0 }
    }
}

/// How a column stands to its page's heading. A page is about one thing: it names that thing in its `<title>`, and
/// gives its facts close to the heading, each under its own name.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct StandingEvidence {
    /// Bytes of text from the heading to it. It is negative before the heading.
    pub gap: Option<f32>,
    /// The share of the pages whose title, description or keywords hold its value.
    pub mentions: f32,
}

impl StandingEvidence {
    pub fn is_mentioned(&self) -> bool {
        self.mentions >= 0.7
    }

    pub fn scale(&self, importance: f32) -> f32 {
        let nearness = self.gap.map_or(1.0, |gap| 0.75 + 0.6 / (1.0 + gap.max(-3.0 * gap) / 1200.0));
        importance * nearness * if self.is_mentioned() { 1.5 } else { 1.0 }
    }
}

/// What a page's column keeps of its importance after so many better ones of its name.
pub(crate) fn namesake_share(better: usize) -> f32 {
    (0..better).fold(1.0, |share, _| f32::max(share * 0.8, 0.4))
}

/// A column among the others of its table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rank {
    pub importance: f32,
    pub has_header: bool,
    pub filled: usize,
}

impl Rank {
    /// `best` is the greatest importance in the table.
    pub fn is_kept(&self, best: f32, role: TableRole) -> bool {
        self.has_header || self.importance >= f32::min(if role == TableRole::Page { 0.12 } else { 0.2 }, best / 3.0)
    }

    /// Whether it is among the columns of a record that come first, in the page's order.
    pub fn leads_record(&self) -> bool {
        self.importance >= 0.45
    }

    /// How many of the `kept` a table may have. A page of many facts has more, since dropping those would lose data.
    pub fn width(kept: impl Iterator<Item = Self>, role: TableRole) -> usize {
        let is_fact = |rank: &Self| rank.importance >= 1.0 && rank.filled >= 8 && !rank.has_header;
        match role {
            TableRole::Page => kept.filter(is_fact).count().clamp(40, 120),
            TableRole::Records => 30 + kept.filter(|rank| rank.has_header).count(),
        }
    }
}
