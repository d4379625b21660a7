//! What classes say where their sheet is not in the file: those of Tailwind and Bootstrap, and plain words.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::style::{Declared, Display};

const REMEMBERED_CLASSES: usize = 1 << 14;
/// The widths from which the two frameworks' classes apply on a desk's screen, narrowest first.
const BREAKPOINTS: [&str; 5] = ["", "sm", "md", "lg", "xl"];

#[derive(Clone, Copy, Debug)]
pub(super) enum Trait {
    Button,
    /// Its text is the name of a glyph.
    Ligature,
    Highlight,
    Rating,
    Price,
    Cents,
    Caption,
    /// A tab, or a section that opens.
    Panel,
    /// A carousel's second copy of a slide.
    Clone,
    /// Of two spellings of a value, or two layouts of a list.
    ForPhones,
    ForDesks,
    Short,
    Long,
    /// These come from styles and attributes too.
    Struck,
    Raised,
    Block,
    /// `aria-hidden`.
    Unspoken,
    /// A drawing whose value was put into words.
    Told,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Traits(u32);

impl Traits {
    #[inline]
    pub fn has(self, wanted: Trait) -> bool {
        self.0 >> wanted as u32 & 1 == 1
    }

    pub fn set(&mut self, new: Trait, holds: bool) {
        self.0 |= u32::from(holds) << new as u32;
    }

    pub fn add(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Conventions {
    pub declared: Declared,
    pub traits: Traits,
    /// Whether they show it on one screen only. A page often embeds half of such a pair of rules.
    pub is_responsive: bool,
}

thread_local! {
    static KNOWN: RefCell<FxHashMap<u64, Conventions>> = RefCell::default();
}

/// The words of a class, an id or a file's name. Digits are words of their own.
pub(super) fn split_words(name: &str) -> impl Iterator<Item = &str> {
    let mut rest =
        if name.len() > 400 { name.char_indices().nth(400).map_or(name, |(at, _)| &name[..at]) } else { name };
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
        let mut previous = rest.chars().next()?;
        let goes_on = |c: char| {
            let previous = std::mem::replace(&mut previous, c);
            c.is_alphanumeric()
                && previous.is_numeric() == c.is_numeric()
                && !(previous.is_lowercase() && c.is_uppercase())
        };
        let after = rest.trim_start_matches(goes_on);
        let word = &rest[..rest.len() - after.len()];
        rest = after;
        Some(word)
    })
}

/// The same in lower case.
pub(super) fn words(name: &str) -> Vec<String> {
    split_words(name).map(str::to_ascii_lowercase).collect()
}

/// Whether one of `words` is in a `list` that spaces part.
pub(super) fn any_in(words: &[String], list: &str) -> bool {
    list.split(' ').any(|listed| words.iter().any(|word| word == listed))
}

impl Conventions {
    /// Of a `class` attribute.
    pub fn of(classes: &str) -> Self {
        KNOWN.with_borrow_mut(|known| {
            if known.len() > REMEMBERED_CLASSES {
                known.clear();
            }
            *known.entry(xxh3_64(classes.as_bytes())).or_insert_with(|| Self::read(classes))
        })
    }

    fn read(classes: &str) -> Self {
        let (mut found, mut utilities) = (Self::default(), Vec::new());
        for class in classes.split_ascii_whitespace() {
            match utility(class) {
                Some(utility) => utilities.push(utility),
                None if class.contains([':', '[']) => {}
                None => found.add_words(&words(class)),
            }
        }
        utilities.sort_by_key(|(breakpoint, _)| *breakpoint);
        let utilities = utilities.into_iter().fold(Declared::default(), |all, (_, next)| all.then(next));
        found.declared = utilities.then(found.declared);
        let [on_desks, on_phones] = [found.declared.wide, found.declared.narrow].map(|on| on != Some(Display::None));
        Self { is_responsive: on_desks != on_phones, ..found }
    }

    fn add_words(&mut self, words: &[String]) {
        let (has, joined) = (|list: &str| any_in(words, list), words.concat());
        let (hides, shows) = (has("hide hidden"), has("only show visible"));
        let (phones, desks) = (has("mobile narrow xs"), has("desktop wide lg large pc"));
        let is_spoken = ["sronly", "visuallyhidden", "screenreader", "offscreen", "assistive", "showforsr"]
            .iter()
            .chain(&["elementinvisible", "hiddenvisually", "a11yhidden", "hiddenaccessible"])
            .any(|name| joined.contains(name));
        if is_spoken {
            self.declared.is_away = Some(true);
        } else if (hides && desks && !has("down")) || (!hides && shows && (phones || has("small phone")) && !has("up"))
        {
            (self.declared.wide, self.declared.narrow) = (Some(Display::None), Some(Display::Other));
        } else if matches!(&*joined, "hide" | "ishidden" | "uhidden" | "nodisplay" | "displaynone" | "sortkey") {
            (self.declared.wide, self.declared.narrow) = (Some(Display::None), Some(Display::None));
        }
        let is_price = has("price prices cost amount preis prix precio prezzo money fare");
        let is_former = has("old was before previous prev former compare crossed");
        let is_struck = has("strike striked strikethrough struck oldprice wasprice") || joined.contains("linethrough");
        if !has("no not has with") && (is_struck || (is_former && is_price) || matches!(&*joined, "old" | "was")) {
            self.declared.is_struck = Some(true);
        }
        for (new, holds) in [
            (Trait::Button, has("btn button cta")),
            (Trait::Ligature, has("material") && has("icons symbols")),
            (Trait::Highlight, has("highlight highlighted hilite hl hit match matched searchword searchterm mark")),
            (Trait::Rating, has("rating ratings rated star stars starrating allstar score bubble sterne etoiles")),
            (Trait::Price, is_price),
            (Trait::Cents, has("cents cent fraction decimal decimals pence minor sup super superscript")),
            (Trait::Caption, has("label key caption term th")),
            (
                Trait::Panel,
                has("tab pane panel tabpanel collapse collapsed collapsible accordion more extra answer slide"),
            ),
            (Trait::Clone, has("cloned") || (has("slide") && has("duplicate clone") && !has("active next prev"))),
            (Trait::ForPhones, phones && !hides && !has("xs")),
            (Trait::ForDesks, has("desktop wide") && !hides),
            (Trait::Short, has("short abbr abbrev abbreviated compact")),
            (Trait::Long, has("long full")),
        ] {
            self.traits.set(new, holds);
        }
    }
}

/// What a framework's class declares, and the place of its breakpoint.
fn utility(class: &str) -> Option<(usize, Declared)> {
    let (screen, name) = match (class.rsplit_once(':'), class.strip_prefix("d-")) {
        (Some(parts), _) => parts,
        (None, Some(rest)) => rest.split_once('-').filter(|(screen, _)| *screen != "inline").unwrap_or(("", rest)),
        (None, None) => ("", class),
    };
    let (name, mut declared) = (name.trim_matches('!').trim_start_matches("tw-"), Declared::default());
    match name {
        "hidden" => declared.wide = Some(Display::None),
        "none" if class.starts_with("d-") => declared.wide = Some(Display::None),
        "block" => declared.wide = Some(Display::Block),
        "inline" | "flex" | "grid" | "table" | "contents" | "inline-block" | "inline-flex" | "inline-grid"
        | "table-cell" | "table-row" | "list-item" => declared.wide = Some(Display::Other),
        "invisible" => declared.is_invisible = Some(true),
        "sr-only" | "not-sr-only" => declared.is_away = Some(name == "sr-only"),
        "line-through" => declared.is_struck = Some(true),
        "align-super" => declared.is_raised = Some(true),
        _ => {
            let columns = name.strip_prefix("grid-cols-")?;
            let listed = || columns.starts_with('[').then(|| columns.split('_').count() as u8);
            declared.columns = columns.parse().ok().or_else(listed);
        }
    }
    match screen.strip_prefix("max-") {
        Some(_) => Some((BREAKPOINTS.len(), Declared { narrow: declared.wide, ..Declared::default() })),
        None => {
            let breakpoint = BREAKPOINTS.iter().position(|known| *known == screen)?;
            Some((breakpoint, Declared { narrow: declared.wide.filter(|_| breakpoint == 0), ..declared }))
        }
    }
}
