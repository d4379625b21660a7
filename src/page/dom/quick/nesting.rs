//! Which start tags do nothing but open an element, by HTML's rules for building a tree. In doubt the answer is no.

use html5gum::State;

use crate::page::dom::Space;
use crate::page::dom::builder::is_formatting;

/// Tags that those rules treat alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    Plain,
    Block,
    List,
    Paragraph,
    Heading,
    Item,
    Term,
    Link,
    Format,
    Button,
    Select,
    Choice,
    Void,
    Metadata,
    Input,
    Rule,
    Script,
    Style,
    Title,
    Noscript,
    Frame,
    Table,
    Section,
    Row,
    Cell,
    Drawing,
    Shape,
    Preformatted,
    Head,
    Body,
    Template,
    Other,
}

impl Way {
    pub fn of(tag: &str) -> Self {
        match tag {
            "div" | "address" | "article" | "aside" | "blockquote" | "center" | "details" | "dialog" | "dir" => {
                Self::Block
            }
            "fieldset" | "figcaption" | "figure" | "footer" | "header" | "hgroup" | "main" | "nav" => Self::Block,
            "search" | "section" | "summary" => Self::Block,
            "ul" | "ol" | "dl" | "menu" => Self::List,
            "p" => Self::Paragraph,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Self::Heading,
            "li" => Self::Item,
            "dd" | "dt" => Self::Term,
            "a" => Self::Link,
            "button" => Self::Button,
            "select" => Self::Select,
            "option" => Self::Choice,
            "area" | "br" | "embed" | "img" | "keygen" | "wbr" | "param" | "source" | "track" => Self::Void,
            "base" | "basefont" | "bgsound" | "link" | "meta" => Self::Metadata,
            "input" => Self::Input,
            "hr" => Self::Rule,
            "script" => Self::Script,
            "style" => Self::Style,
            "title" => Self::Title,
            "noscript" | "noframes" => Self::Noscript,
            "iframe" | "noembed" => Self::Frame,
            "table" => Self::Table,
            "tbody" | "thead" | "tfoot" => Self::Section,
            "tr" => Self::Row,
            "td" | "th" => Self::Cell,
            "svg" => Self::Drawing,
            "path" | "g" | "use" | "circle" | "rect" | "line" | "polygon" | "polyline" | "ellipse" => Self::Shape,
            "defs" | "stop" | "symbol" | "mask" => Self::Shape,
            "pre" | "listing" => Self::Preformatted,
            "head" => Self::Head,
            "body" => Self::Body,
            "template" => Self::Template,
            "html" | "frameset" | "frame" | "form" | "plaintext" | "nobr" | "applet" | "marquee" | "object" => {
                Self::Other
            }
            "image" | "textarea" | "xmp" | "optgroup" | "rb" | "rtc" | "rp" | "rt" | "math" => Self::Other,
            "caption" | "col" | "colgroup" => Self::Other,
            _ if is_formatting(tag) => Self::Format,
            _ => Self::Plain,
        }
    }
}

/// What becomes of a start tag.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    Opens,
    Void,
    Raw(State),
    Drawn,
    /// A row right in a table.
    InImpliedSection,
    Irregular,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Irregular,
    /// Irregular, whatever opens in it.
    Template,
    Head,
    Flow,
    Table,
    Section,
    Row,
    Drawing,
}

/// What is open that a later tag may close.
const PARAGRAPH: u8 = 1;
const ITEM: u8 = 2;
const TERM: u8 = 4;
const LINK: u8 = 8;
const BUTTON: u8 = 16;
const SELECT: u8 = 32;
/// A fourth formatting element may push an equal one off the list of the active ones.
const MAX_FORMATS: u8 = 3;

#[derive(Clone, Copy)]
pub(super) struct Context {
    place: Place,
    innermost: Way,
    open: u8,
    formats: u8,
}

impl Default for Context {
    fn default() -> Self {
        Self { place: Place::Irregular, innermost: Way::Other, open: 0, formats: 0 }
    }
}

impl Context {
    pub fn is_regular(self) -> bool {
        !matches!(self.place, Place::Irregular | Place::Template)
    }

    /// Other than white space.
    pub fn takes_text(self) -> bool {
        matches!(self.place, Place::Flow | Place::Drawing)
    }

    pub fn is_in_section(self) -> bool {
        self.place == Place::Section
    }

    pub fn is_cell(self) -> bool {
        self.innermost == Way::Cell && self.place == Place::Flow
    }

    #[inline(always)]
    pub fn entry(self, way: Way) -> Entry {
        let unless = |open: u8, entry: Entry| if self.open & open == 0 { entry } else { Entry::Irregular };
        match (self.place, way) {
            (Place::Flow, Way::Plain | Way::Shape) => Entry::Opens,
            (Place::Flow, Way::Block | Way::List | Way::Paragraph | Way::Table) => unless(PARAGRAPH, Entry::Opens),
            (Place::Flow, Way::Heading) if self.innermost != Way::Heading => unless(PARAGRAPH, Entry::Opens),
            (Place::Flow, Way::Item) => unless(PARAGRAPH | ITEM, Entry::Opens),
            (Place::Flow, Way::Term) => unless(PARAGRAPH | TERM, Entry::Opens),
            (Place::Flow, Way::Link) => unless(LINK, Entry::Opens),
            (Place::Flow, Way::Format) if self.formats < MAX_FORMATS => Entry::Opens,
            (Place::Flow, Way::Button) => unless(BUTTON, Entry::Opens),
            (Place::Flow, Way::Select) => unless(SELECT, Entry::Opens),
            (Place::Flow, Way::Choice) if self.innermost == Way::Select => Entry::Opens,
            (Place::Flow, Way::Void) | (Place::Flow | Place::Head, Way::Metadata) => Entry::Void,
            (Place::Flow, Way::Input) => unless(SELECT, Entry::Void),
            (Place::Flow, Way::Rule) => unless(PARAGRAPH | SELECT, Entry::Void),
            (Place::Flow | Place::Drawing, Way::Drawing) | (Place::Drawing, Way::Shape) => Entry::Drawn,
            (Place::Drawing, _) => Entry::Irregular,
            (_, Way::Script) => Entry::Raw(State::ScriptData),
            (_, Way::Style) | (Place::Flow, Way::Frame) => Entry::Raw(State::RawText),
            (Place::Flow | Place::Head, Way::Noscript) => Entry::Raw(State::RawText),
            (Place::Flow | Place::Head, Way::Title) => Entry::Raw(State::RcData),
            (Place::Table, Way::Section) | (Place::Section, Way::Row) | (Place::Row, Way::Cell) => Entry::Opens,
            (Place::Table, Way::Row) => Entry::InImpliedSection,
            _ => Entry::Irregular,
        }
    }

    /// What holds inside an element that opens here.
    #[inline(always)]
    pub fn inside(self, way: Way, space: Space) -> Self {
        let place = match (self.place, way, space) {
            (Place::Template, ..) | (_, Way::Template, _) => Place::Template,
            (Place::Flow | Place::Drawing, Way::Drawing | Way::Shape, Space::Svg) => Place::Drawing,
            (_, _, Space::Svg | Space::Math) => Place::Irregular,
            (_, Way::Table, _) => Place::Table,
            (_, Way::Section, _) => Place::Section,
            (_, Way::Row, _) => Place::Row,
            (_, Way::Head, _) => Place::Head,
            (Place::Flow, ..) | (_, Way::Cell | Way::Body, _) => Place::Flow,
            _ => Place::Irregular,
        };
        let (open, formats) = match way {
            Way::Cell => (0, 0),
            Way::Format => (self.open, self.formats.saturating_add(1)),
            Way::List => (self.open & !(ITEM | TERM), self.formats),
            Way::Paragraph => (self.open | PARAGRAPH, self.formats),
            Way::Item => (self.open | ITEM, self.formats),
            Way::Term => (self.open | TERM, self.formats),
            Way::Link => (self.open | LINK, self.formats),
            Way::Button => (self.open | BUTTON, self.formats),
            Way::Select => (self.open | SELECT, self.formats),
            _ => (self.open, self.formats),
        };
        Self { place, innermost: way, open, formats }
    }
}
