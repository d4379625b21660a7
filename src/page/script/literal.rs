//! Data that stands in a script as a literal: JSON, also sloppy, and JavaScript's objects and arrays.

use std::iter::Peekable;

use super::lexer::{Lexer, Token};

const MAX_DEPTH: usize = 32;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    /// Null, or code that would have to run.
    Unknown,
    Scalar(String),
    Array(Vec<Value>),
    Object(Vec<(String, Value)>),
}

type Tokens<'a> = Peekable<Lexer<'a>>;

/// The literals of a script, each with the name that it is assigned or passed to.
/// A script that is only data, such as JSON-LD, gives literals without a name.
pub(crate) fn literals(code: &str) -> Vec<(String, Value)> {
    let mut tokens = Lexer::new(code).peekable();
    let mut found = Vec::new();
    let (mut name, mut value_may_follow, mut assigned) = ("", true, false);
    while let Some(&token) = tokens.peek() {
        let opens_literal = match token {
            Token::Sign(b'{' | b'[') => value_may_follow,
            Token::Text(_) | Token::Number(_) | Token::Word("JSON") => assigned,
            _ => false,
        };
        if opens_literal {
            found.push((name.to_owned(), value(&mut tokens, 0)));
            (value_may_follow, assigned) = (name.is_empty(), false);
            continue;
        }
        tokens.next();
        if let Token::Word(word) | Token::Text(word) = token {
            name = word;
        }
        assigned = token == Token::Sign(b'=') && tokens.next_if_eq(&Token::Sign(b'=')).is_none();
        value_may_follow = assigned || matches!(token, Token::Sign(b'(' | b',' | b'|'));
    }
    found.retain(|(_, value)| *value != Value::Unknown);
    found
}

fn value(tokens: &mut Tokens<'_>, depth: usize) -> Value {
    let is_simple = |token: &Token<'_>| match token {
        Token::Sign(b'{' | b'[') => depth < MAX_DEPTH,
        Token::Sign(sign) => matches!(sign, b'-' | b'!'),
        _ => true,
    };
    let value = match tokens.next_if(is_simple) {
        Some(Token::Sign(b'{')) => return object(tokens, depth),
        Some(Token::Sign(b'[')) => return array(tokens, depth),
        Some(Token::Text(text)) => Value::Scalar(unescape(text)),
        Some(Token::Number(text) | Token::Word(text @ ("true" | "false"))) => Value::Scalar(text.to_owned()),
        Some(Token::Sign(sign)) => match (sign, tokens.next_if(|token| matches!(token, Token::Number(_)))) {
            (b'-', Some(Token::Number(number))) => Value::Scalar(format!("-{number}")),
            (b'!', Some(Token::Number(number))) => Value::Scalar((number == "0").to_string()),
            _ => Value::Unknown,
        },
        Some(Token::Word("JSON")) if depth == 0 => return parsed_json(tokens),
        _ => Value::Unknown,
    };
    // An operator makes the literal a part of an expression, whose value is not known.
    let ends = !matches!(tokens.peek(), Some(Token::Sign(sign)) if !b",;]})".contains(sign));
    if ends { value } else { Value::Unknown }
}

/// The value of `JSON.parse("…")`, after its first word.
fn parsed_json(tokens: &mut Tokens<'_>) -> Value {
    let is_call = [Token::Sign(b'.'), Token::Word("parse"), Token::Sign(b'(')]
        .iter()
        .all(|part| tokens.next_if_eq(part).is_some());
    match tokens.next_if(|token| is_call && matches!(token, Token::Text(_))) {
        Some(Token::Text(text)) => value(&mut Lexer::new(&unescape(text)).peekable(), 1),
        _ => Value::Unknown,
    }
}

/// Skips what is left of an item, and its comma. Returns whether the collection goes on.
fn next_item(tokens: &mut Tokens<'_>) -> bool {
    let mut open = 0usize;
    for token in tokens {
        match token {
            Token::Sign(b',') if open == 0 => return true,
            Token::Sign(b'{' | b'[' | b'(') => open += 1,
            Token::Sign(b'}' | b']' | b')') if open == 0 => return false,
            Token::Sign(b'}' | b']' | b')') => open -= 1,
            _ => {}
        }
    }
    false
}

fn array(tokens: &mut Tokens<'_>, depth: usize) -> Value {
    let mut items = vec![value(tokens, depth + 1)];
    while next_item(tokens) {
        items.push(value(tokens, depth + 1));
    }
    items.retain(|item| *item != Value::Unknown);
    Value::Array(items)
}

fn object(tokens: &mut Tokens<'_>, depth: usize) -> Value {
    let mut entries = Vec::new();
    loop {
        let key = tokens.next_if(|token| !matches!(token, Token::Sign(_)));
        if let Some(Token::Word(key) | Token::Text(key) | Token::Number(key)) = key
            && tokens.next_if_eq(&Token::Sign(b':')).is_some()
        {
            entries.push((unescape(key), value(tokens, depth + 1)));
        }
        if !next_item(tokens) {
            entries.retain(|(_, value)| *value != Value::Unknown);
            return Value::Object(entries);
        }
    }
}

fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
    // Escapes spell UTF-16, with a pair of them for one emoji.
    let mut units: Vec<u16> = Vec::with_capacity(text.len());
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next() } else { None };
        let c = match escaped {
            Some(kind @ ('u' | 'x')) => {
                let digits: String = chars.by_ref().take(if kind == 'u' { 4 } else { 2 }).collect();
                units.push(u16::from_str_radix(&digits, 16).unwrap_or(0xfffd));
                continue;
            }
            Some('\n') => continue,
            Some('n' | 'r') => '\n',
            Some('t' | 'b' | 'f' | 'v' | '0') => ' ',
            other => other.unwrap_or(c),
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spell(value: &Value) -> String {
        match value {
            Value::Unknown => "?".into(),
            Value::Scalar(text) => text.clone(),
            Value::Array(items) => format!("[{}]", items.iter().map(spell).collect::<Vec<_>>().join(",")),
            Value::Object(entries) => {
                format!(
                    "{{{}}}",
                    entries.iter().map(|(k, v)| format!("{k}:{}", spell(v))).collect::<Vec<_>>().join(",")
                )
            }
        }
    }

    fn read(code: &str) -> Vec<String> {
        literals(code).iter().map(|(name, value)| format!("{name}={}", spell(value))).collect()
    }

    #[test]
    fn sloppy_json_is_read() {
        assert_eq!(
            read("// note\n{\"a\":\"x\ny\",\"b\":[1,-2,],\"c\":\"\\ud83d\\ude00\",};"),
            ["={a:x\ny,b:[1,-2],c:😀}"]
        );
    }

    #[test]
    fn code_among_the_data_costs_only_its_own_value() {
        let code = "window.state = {user: void 0, f: function(a, b) { g(1, 2) }, sum: 1 + n, sale: !1, id: 'k'}";
        assert_eq!(read(code), ["state={sale:false,id:k}"]);
    }

    #[test]
    fn assignments_arguments_and_parsed_strings_are_found() {
        let code = r#"var sku = "A1"; if (x == 3) { show({n: 2}) } d = JSON.parse('{\"k\":[true]}')"#;
        assert_eq!(read(code), ["sku=A1", "show={n:2}", "d={k:[true]}"]);
    }

    #[test]
    fn endless_nesting_is_cut_off() {
        let spelt = read(&"[".repeat(500_000));
        assert_eq!(spelt[0].matches('[').count(), MAX_DEPTH);
    }
}
