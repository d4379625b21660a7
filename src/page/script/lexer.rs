//! A JavaScript lexer that never fails and never recurses. It knows enough to find where strings,
//! comments and regular expressions end, so that the brackets between them can be trusted.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    /// A name or a keyword.
    Word(&'a str),
    Number(&'a str),
    /// What stands between the quotes, with its escapes unread.
    Text(&'a str),
    Regex,
    Sign(u8),
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    code: &'a str,
    at: usize,
    /// After a value, a slash divides; elsewhere it opens a regular expression.
    after_value: bool,
}

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | 0x80..)
}

impl<'a> Lexer<'a> {
    pub fn new(code: &'a str) -> Self {
        Self { code, at: 0, after_value: false }
    }

    fn take_while(&mut self, belongs: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.code[self.at..];
        let length = rest.bytes().position(|byte| !belongs(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    fn skip_blanks_and_comments(&mut self) {
        loop {
            let bytes = self.code.as_bytes();
            while bytes.get(self.at).is_some_and(u8::is_ascii_whitespace) {
                self.at += 1;
            }
            if !matches!(bytes.get(self.at), Some(b'/' | b'<' | 0x0b | 0x80..)) {
                return;
            }
            let rest = self.code[self.at..].trim_start();
            self.at = self.code.len() - rest.len();
            if rest.starts_with("//") || rest.starts_with("<!--") {
                self.at += memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
            } else if let Some(comment) = rest.strip_prefix("/*") {
                self.at += comment.find("*/").map_or(rest.len(), |end| end + 4);
            } else {
                return;
            }
        }
    }

    /// Reads up to the closing `quote`. Raw line breaks may stand in strings, as in sloppy JSON.
    fn quoted(&mut self, quote: u8) -> &'a str {
        let (bytes, start) = (self.code.as_bytes(), self.at + 1);
        let mut end = start;
        while end < bytes.len() && bytes[end] != quote {
            end += memchr::memchr2(quote, b'\\', &bytes[end..]).unwrap_or(bytes.len() - end);
            end += if bytes.get(end) == Some(&b'\\') { 2 } else { 0 };
        }
        self.at = (end + 1).min(bytes.len());
        &self.code[start..end.min(bytes.len())]
    }

    fn skip_regex(&mut self) {
        let (bytes, mut end, mut in_class) = (self.code.as_bytes(), self.at + 1, false);
        while end < bytes.len() && (bytes[end] != b'/' || in_class) {
            match bytes[end] {
                b'\\' => end += 1,
                b'[' | b']' => in_class = bytes[end] == b'[',
                b'\n' => break,
                _ => {}
            }
            end += 1;
        }
        self.at = (end + 1).min(bytes.len());
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks_and_comments();
        let token = match *self.code.as_bytes().get(self.at)? {
            quote @ (b'"' | b'\'' | b'`') => Token::Text(self.quoted(quote)),
            b'/' if !self.after_value => {
                self.skip_regex();
                Token::Regex
            }
            b'0'..=b'9' => Token::Number(self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'.')),
            byte if is_word_byte(byte) => Token::Word(self.take_while(is_word_byte)),
            sign => {
                self.at += 1;
                Token::Sign(sign)
            }
        };
        self.after_value = match token {
            Token::Word(word) => !matches!(word, "return" | "typeof" | "case" | "in" | "of" | "else" | "void"),
            Token::Sign(sign) => matches!(sign, b')' | b']' | b'<'),
            _ => true,
        };
        Some(token)
    }
}

#[cfg(test)]
mod tests {
    use super::Token::*;
    use super::*;

    #[test]
    fn brackets_in_strings_comments_and_regexes_are_not_signs() {
        let tokens: Vec<_> = Lexer::new("a('{\\'', /[/}]/) /* ( */ / 2.5 // )\n`é]`").collect();
        let expected =
            [Word("a"), Sign(b'('), Text("{\\'"), Sign(b','), Regex, Sign(b')'), Sign(b'/'), Number("2.5"), Text("é]")];
        assert_eq!(tokens, expected);
    }

    #[test]
    fn code_cut_anywhere_is_read_to_its_end() {
        let code = "x = 'é\\é' + /é\\/[é]/ /* é */ `\\";
        for (end, _) in code.char_indices() {
            let mut lexer = Lexer::new(&code[..end]);
            lexer.by_ref().for_each(drop);
            assert_eq!(lexer.at, end);
        }
    }
}
