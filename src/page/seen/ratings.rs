//! Ratings that are drawn: their value is in a label, a class or a width, or is the number of full stars.

use std::cell::LazyCell;

use super::conventions::{Trait, any_in, words};
use super::{Nodes, Scene, has_digit};
use crate::page::dom::{Flag, Names, Nature, NodeId};

/// An element that shows more is not a rating's picture.
const MAX_SHOWN_BYTES: u32 = 32;
const MAX_LABEL_BYTES: usize = 60;
const RATING_WORDS: &str = "rating ratings rated rate star stars starrating allstar score bubble sterne etoiles";
const NUMBER_WORDS: [&str; 6] = ["zero", "one", "two", "three", "four", "five"];

/// A number in a class. Whether `40` is four stars shows only beside the others on its page.
pub(super) struct InClass {
    node: NodeId,
    number: String,
}

pub(super) fn first_number(text: &str) -> &str {
    let number = text.trim_start_matches(|c: char| !c.is_ascii_digit());
    let rest = number.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
    number[..number.len() - rest.len()].trim_end_matches(['.', ','])
}

/// `4.5 out of 5`, `3/10`, `4 stars`.
pub(super) fn is_rating(label: &str) -> bool {
    let value = first_number(label);
    let Some(stars) = value.replace(',', ".").parse::<f32>().ok().filter(|_| label.len() <= MAX_LABEL_BYTES) else {
        return false;
    };
    let (before, after) = label.split_once(value).unwrap_or_default();
    let says = |list| any_in(&words(label), list);
    let is_scaled = matches!(first_number(after), "5" | "10" | "5.0" | "5,0")
        && after.find(|c: char| c.is_ascii_digit()).is_some_and(|at| (1..=14).contains(&at))
        && !after.starts_with([':', '-'])
        && after.matches('/').count() < 2
        && (before.is_empty() || !says("page slide step image photo picture item"));
    let is_named =
        says("rated rating star stars sterne sternen étoiles estrellas stelle sterren") || label.contains('星');
    stars <= 10.0 && (is_scaled || is_named)
}

impl Scene<'_> {
    /// Whether the element is a drawn rating.
    pub(super) fn read_rating(&mut self, node: NodeId) -> bool {
        let (size, is_classed) = (self.size(node), self.has(node, Trait::Rating));
        let may_have_label = self.dom.element(node).is_some_and(|element| {
            element.may_have(const { Names::of(&["aria-label", "title"]) }) || element.nature() == Nature::Unread
        });
        if size.bytes > MAX_SHOWN_BYTES || (size.bytes > 0 && !is_classed && !may_have_label) {
            return false;
        }
        let is_control = matches!(self.dom.tag(node), "input" | "label" | "button" | "option" | "img" | "td" | "tr");
        if is_control || self.dom.parent(node).is_none() {
            return false;
        }
        let label = self.label(node).filter(|label| {
            let is_bare = || is_classed && label.len() <= 5 && !label.contains(char::is_alphabetic);
            has_digit(label) && (is_rating(label) || is_bare())
        });
        if label.is_none() && !is_classed && (size.bytes > 0 || self.dom.children(node).nth(4).is_none()) {
            return false;
        }
        let shown = self.text(node);
        let is_blank = !shown.contains(char::is_alphanumeric);
        let value = match label {
            None if !is_blank => None,
            _ if self.is_one_of_many(node) => None,
            Some(label) if !has_digit(&shown) || !label.contains(first_number(&shown)) => Some(label.to_owned()),
            _ if !is_blank => None,
            _ => {
                if let Some(number) = self.number_in_class(node) {
                    self.ratings.push(InClass { node, number });
                    return true;
                }
                // A label or a class further down is more exact than the number of stars.
                let is_told_below = |below| self.label(below).is_some_and(is_rating) && !self.is_one_of_many(below);
                if self.dom.subtree(node).skip(1).take(8).any(is_told_below) {
                    return false;
                }
                self.filled_width(node).or_else(|| self.full_stars(node))
            }
        };
        let Some(value) = value else { return false };
        self.write_rating(node, &value);
        is_blank
    }

    fn write_rating(&mut self, node: NodeId, value: &str) {
        let inside = self.dom.children(node).next().filter(|_| matches!(self.dom.tag(node), "li" | "dd"));
        self.make_value(Some("rating"), value, inside.unwrap_or(node));
        if inside.is_none() && !self.text(node).contains(char::is_alphanumeric) {
            let drawn = self.dom.subtree(node).filter(|&part| matches!(self.dom.tag(part), "" | "img" | "svg"));
            drawn.collect::<Vec<_>>().into_iter().for_each(|part| self.dom.flag(part, Flag::Unseen));
            self.measure(node);
        }
    }

    pub(super) fn write_class_ratings(&mut self) {
        let ratings = std::mem::take(&mut self.ratings);
        let is_tenths = |number: &str| number.parse::<u8>().is_ok_and(|tenths| tenths <= 50 && tenths % 5 == 0);
        let in_tenths = ratings.iter().all(|rating| is_tenths(&rating.number))
            && ratings.iter().any(|rating| rating.number.len() == 2 && rating.number != "10");
        for InClass { node, mut number } in ratings {
            if in_tenths {
                number = (number.parse::<f32>().unwrap_or_default() / 10.0).to_string();
            }
            if !self.dom.is(node, Flag::Unseen) {
                self.write_rating(node, &number);
            }
        }
    }

    /// Whether it is one star of a row, each with its own number.
    fn is_one_of_many(&self, node: NodeId) -> bool {
        let stem = |node: NodeId| {
            let label = self.label(node).unwrap_or_default();
            let name = [self.class(node).split(' ').next().unwrap_or_default(), label.trim_end_matches('s')].concat();
            (self.dom.tag(node), name.replace(|c: char| c.is_ascii_digit(), ""))
        };
        let siblings = self.dom.parent(node).into_iter().flat_map(|parent| self.dom.children(parent).take(24));
        let elements: Nodes = siblings.filter(|&other| self.dom.element(other).is_some()).collect();
        let (may_be_star, own) = (|&other: &NodeId| self.size(other).bytes <= 4, LazyCell::new(|| stem(node)));
        elements.windows(3).any(|run| run.iter().all(may_be_star) && run.iter().all(|&other| stem(other) == *own))
    }

    /// `stars--4`, `a-star-4-5`, `rating_45`, `star-rating Three`.
    fn number_in_class(&self, node: NodeId) -> Option<String> {
        let classes = self.class(node).split_ascii_whitespace().filter(|_| self.has(node, Trait::Rating));
        classes.map(words).find_map(|words| {
            let spelt =
                |word: &String| NUMBER_WORDS.iter().position(|known| known == word).map(|value| value.to_string());
            let numbers: Vec<String> =
                words.iter().filter_map(|word| spelt(word).or_else(|| has_digit(word).then(|| word.clone()))).collect();
            let is_rating = any_in(&words, RATING_WORDS) || (words.len() == 1 && !has_digit(&words[0]));
            let is_size = any_in(&words, "size px x col w h icon icons v module");
            match &numbers[..] {
                _ if !is_rating || is_size || words.len() > numbers.len() + 3 => None,
                [whole] if whole.len() == 1 && any_in(&words, "half") => Some(format!("{whole}.5")),
                [whole] if whole.len() <= 2 || whole == "100" => Some(whole.clone()),
                [whole, tenth] if whole.len() == 1 && tenth.len() == 1 => Some(format!("{whole}.{tenth}")),
                _ => None,
            }
        })
    }

    /// `width: 80%` on the full stars that cover the empty ones, or `--rating: 4.5`.
    fn filled_width(&self, node: NodeId) -> Option<String> {
        let nodes = self.dom.subtree(node).take(6).filter(|_| self.has(node, Trait::Rating));
        let mut declarations =
            nodes.filter_map(|node| self.dom.attribute(node, "style")).flat_map(|style| style.split(';'));
        declarations.find_map(|declaration| {
            let (property, value) =
                declaration.split_once(':').map(|(property, value)| (property.trim(), value.trim()))?;
            let is_variable = property.starts_with("--") && any_in(&words(property), "rating score value");
            let number = if is_variable { value } else { value.strip_suffix('%').filter(|_| property == "width")? };
            number.parse::<f32>().is_ok().then(|| value.to_owned())
        })
    }

    fn full_stars(&self, node: NodeId) -> Option<String> {
        let stars = self.elements(node);
        let names = |&star: &NodeId| {
            let nodes = self.dom.subtree(star).take(3);
            let names = nodes
                .flat_map(|node| ["class", "href", "xlink:href", "src"].map(|name| self.dom.attribute(node, name)));
            words(&names.flatten().collect::<Vec<_>>().join(" "))
        };
        if !(1..=10).contains(&stars.len()) || stars.iter().any(|&star| self.dom.tag(star) != self.dom.tag(stars[0])) {
            return None;
        }
        let stars: Vec<Vec<String>> = stars.iter().map(names).collect();
        let is_gold = |star: &Vec<String>| any_in(star, "yellow amber gold orange warning");
        let are_stars = stars.iter().all(|star| any_in(star, "star")) || (stars.len() == 5 && is_gold(&stars[0]));
        let is_full =
            |star: &Vec<String>| any_in(star, "full fill filled active on checked solid fas selected") || is_gold(star);
        let is_empty =
            |star: &Vec<String>| any_in(star, "empty o off outline far regular border inactive gray grey muted");
        let names_full = stars.iter().any(|star| is_full(star) && !is_empty(star));
        let worth = |star: &Vec<String>| match () {
            () if any_in(star, "half") => 0.5,
            () if is_empty(star) || (names_full && !is_full(star)) => 0.0,
            () => 1.0,
        };
        let worths: Vec<f32> = stars.iter().map(worth).collect();
        // Five stars that say nothing of being full may be filled by a rule that the file does not have.
        let is_told = names_full
            || worths.iter().any(|&worth| worth < 1.0)
            || self.class(node).contains("star")
            || self.class(node).contains("rating");
        let is_row = stars.len() >= 3 || (self.has(node, Trait::Rating) && names_full);
        (are_stars && is_told && is_row && worths.is_sorted_by(|a, b| a >= b))
            .then(|| worths.iter().sum::<f32>().to_string())
    }
}
