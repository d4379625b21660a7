//! What HTML's elements mean for reading a page.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Nature {
    /// A reader does not see its content as text.
    Unread,
    Heading,
    Block,
    /// It only changes how text looks.
    Emphasis,
    Other,
}

impl Nature {
    #[inline]
    pub fn of(tag: &str) -> Self {
        match tag {
            "head" | "title" | "meta" | "link" | "script" | "style" | "template" | "rp" | "map" => Self::Unread,
            "noscript" | "noframes" | "noembed" | "select" | "textarea" | "input" | "datalist" | "dialog" => {
                Self::Unread
            }
            "svg" | "iframe" | "object" | "embed" | "canvas" | "audio" | "video" | "applet" => Self::Unread,
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => Self::Heading,
            "html" | "body" | "main" | "section" | "article" | "aside" | "nav" | "header" | "footer" => Self::Block,
            "div" | "p" | "blockquote" | "pre" | "address" | "center" | "hgroup" | "figure" | "figcaption" => {
                Self::Block
            }
            "ul" | "ol" | "li" | "dl" | "dt" | "dd" | "dir" | "menu" | "details" | "summary" | "form" => Self::Block,
            "table" | "tr" | "td" | "th" | "caption" | "tbody" | "thead" | "tfoot" | "fieldset" | "legend" => {
                Self::Block
            }
            "b" | "strong" | "i" | "em" | "u" | "font" | "small" | "big" | "mark" => Self::Emphasis,
            "sub" | "sup" | "tt" | "code" | "nobr" | "abbr" | "acronym" | "wbr" => Self::Emphasis,
            _ => Self::Other,
        }
    }

    #[inline]
    pub fn is_block(self) -> bool {
        matches!(self, Self::Block | Self::Heading)
    }
}
