//! Tells which scripts hold a framework's state, and in what format.

use memchr::memmem;

use crate::page::script::lexer::{Lexer, Token};

pub(super) const NUXT: &str = "__NUXT__";
const ROUTER_NAMES: [&str; 3] = ["__remix", "__reactRouter", "__staticRouterHydrationData"];

/// A `script` element.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Script<'a> {
    pub code: &'a str,
    pub is_json: bool,
    pub id: &'a str,
    /// The address that it holds the answer from.
    pub url: &'a str,
    /// Whether an attribute says that it is Nuxt's payload, or a response that SvelteKit fetched.
    pub is_payload: bool,
    pub is_fetched: bool,
}

impl<'a> Script<'a> {
    pub fn new(code: &'a str, attributes: impl Iterator<Item = (&'a str, &'a str)>) -> Self {
        let mut script = Self { code, ..Self::default() };
        for (name, value) in attributes {
            match name {
                "id" => script.id = value,
                "type" => script.is_json = value.to_ascii_lowercase().contains("json"),
                "data-url" => script.url = value,
                "data-nuxt-data" => script.is_payload = true,
                "data-sveltekit-fetched" => script.is_fetched = true,
                _ => {}
            }
        }
        script
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Flight,
    NextData,
    NuxtData,
    /// A state that a function returns, as in Nuxt 2.
    Function,
    SvelteKit,
    Fetched,
    Router,
    /// Angular's.
    Transfer,
}

pub(super) fn format(script: &Script<'_>) -> Option<Format> {
    match script {
        Script { id: "__NEXT_DATA__", is_json: true, .. } => Some(Format::NextData),
        Script { id: "__NUXT_DATA__", .. } | Script { is_payload: true, .. } => Some(Format::NuxtData),
        Script { is_fetched: true, .. } => Some(Format::Fetched),
        Script { is_json: true, id, code, .. } => {
            (id.ends_with("-state") && code.trim_start().starts_with('{')).then_some(Format::Transfer)
        }
        Script { code, .. } => format_of_code(code),
    }
}

fn format_of_code(code: &str) -> Option<Format> {
    let is_prefix = |token: &Token<'_>| {
        matches!(token, Token::Word("window" | "self" | "globalThis" | "var") | Token::Sign(b'.' | b'(' | b';' | b'['))
    };
    let mut tokens = Lexer::new(code).skip_while(is_prefix);
    match tokens.next() {
        Some(Token::Word("__next_f") | Token::Text("__next_f")) => return Some(Format::Flight),
        Some(Token::Word(NUXT) | Token::Text(NUXT)) => return Some(Format::Function),
        Some(Token::Word(name)) if names_state(name) && is_uneval(tokens) => return Some(Format::Function),
        _ => {}
    }
    // These two open with imports or blocks. Another script may ask for their names, but sets none of them.
    memmem::find_iter(code.as_bytes(), b"__").find_map(|at| {
        let format = match &code[at..] {
            rest if rest.starts_with("__sveltekit_") => Format::SvelteKit,
            rest if ROUTER_NAMES.iter().any(|name| rest.starts_with(name)) => Format::Router,
            _ => return None,
        };
        let is_set = || Lexer::new(&code[at..code.floor_char_boundary(at + 80)]).nth(1) == Some(Token::Sign(b'='));
        (at < 40 || is_set()).then_some(format)
    })
}

/// Whether a name is assigned a function that opens as an encoder's does, with a value and not with work.
fn is_uneval<'a>(mut tokens: impl Iterator<Item = Token<'a>>) -> bool {
    let opening = [Token::Sign(b'='), Token::Sign(b'('), Token::Word("function"), Token::Sign(b'(')];
    if !tokens.by_ref().take(4).eq(opening) {
        return false;
    }
    let mut body = tokens.skip_while(|token| *token != Token::Sign(b'{')).skip(1);
    match [body.next(), body.next()] {
        [Some(Token::Word("return")), Some(Token::Sign(b'{' | b'['))] => true,
        [Some(Token::Word("let")), Some(Token::Word(name))]
        | [Some(Token::Word(name)), Some(Token::Sign(b'.' | b'['))] => name.len() <= 2,
        _ => false,
    }
}

/// Whether a script is decoded here, and so need not be run.
pub(in crate::page::script) fn is_encoded(code: &str) -> bool {
    format_of_code(code).is_some()
}

/// Whether a script's literal is called as the state of a whole application is, like `__PRELOADED_STATE__`.
pub(crate) fn names_state(name: &str) -> bool {
    let plain = name.trim_matches('_').as_bytes();
    let ends = |end: &str| {
        name.len() > end.len()
            && plain.len() >= end.len()
            && plain[plain.len() - end.len()..].eq_ignore_ascii_case(end.as_bytes())
    };
    // Inertia's is the attribute `data-page`.
    ends("state")
        || (name.starts_with("__") && ["data", "props", "store", "cache"].into_iter().any(ends))
        || name == "data-page"
}
