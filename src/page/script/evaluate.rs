//! Runs the scripts whose output cannot be read off their text, each in a child process.
//!
//! The engine has no network, files or clock. Its own limits do not cover memory or its parser's
//! stack, so the process has caps from the operating system as well.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::io::{Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex};

use memchr::memmem;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_128_with_seed;

use super::lexer::{Lexer, Token};

const MAX_CODE_BYTES: usize = 1 << 20;
const MAX_OUTPUT_BYTES: u64 = 4 << 20;
const MAX_SCRIPTS_A_PAGE: usize = 1000;
/// Each script that passes a cap takes seconds, so a page may have only a few.
const MAX_KILLS_A_PAGE: usize = 4;
const CACHE_BYTES: usize = 16 << 20;

/// A script that asks about the browser or the time writes nothing that belongs to the page.
const BROWSER_WORDS: [&str; 10] =
    ["navigator", "location", "screen", "cookie", "referrer", "Date", "random", "getElementById", "createElement", "$"];
/// Nor does one that loads something else.
const LOADERS: [&str; 9] = ["<scr", "<SCR", "3Cscr", "<iframe", "<IFRAME", "<object", "<embed", "<link", "<style"];

/// The HTML that a script wrote, or `None` if it was killed.
type Outcome = Option<Arc<str>>;

/// Pages of one site share most of their scripts, also across calls. The number is the bytes that are kept.
static CACHE: LazyLock<Mutex<(FxHashMap<u128, Outcome>, usize)>> = LazyLock::new(Mutex::default);

fn has(code: &str, text: &str) -> bool {
    memmem::find(code.as_bytes(), text.as_bytes()).is_some()
}

fn is_self_contained(code: &str) -> bool {
    code.len() <= MAX_CODE_BYTES
        && Lexer::new(code).all(|token| match token {
            Token::Word(word) => !BROWSER_WORDS.contains(&word) || (word == "$" && computes_data(code)),
            Token::Text(text) => !LOADERS.iter().any(|loader| text.contains(loader)),
            _ => true,
        })
}

/// Whether it opens by assigning something decoded, or the result of a function that it calls at once.
fn computes_data(code: &str) -> bool {
    let mut tokens = Lexer::new(code).take(14).skip_while(|token| *token != Token::Sign(b'=')).skip(1);
    match [tokens.next(), tokens.next(), tokens.next(), tokens.next(), tokens.next()] {
        [Some(Token::Sign(b'(')), Some(Token::Word("function")), ..] => code.trim_start().starts_with("window."),
        [Some(Token::Word("JSON")), .., Some(Token::Word(_))] => true,
        [Some(Token::Word("atob" | "decodeURIComponent" | "unescape")), ..] => true,
        _ => false,
    }
}

fn declared_names(code: &str) -> impl Iterator<Item = &str> {
    Lexer::new(code).zip(Lexer::new(code).skip(1)).filter_map(|pair| match pair {
        (Token::Word("function" | "var" | "let" | "const"), Token::Word(name)) => Some(name),
        _ => None,
    })
}

/// The HTML that stands in place of some of a page's scripts, by their places in `scripts`.
/// What a script computed comes back as a script of literals. If the page model `decodes_state`, no state is run.
/// With them comes the cap that kept other scripts from running.
pub(crate) fn outputs(
    command: &[OsString],
    scripts: &[&str],
    decodes_state: bool,
) -> (Vec<(usize, Arc<str>)>, Option<String>) {
    let is_wanted = |code: &str| {
        (has(code, "document.write") || computes_data(code))
            && !(decodes_state && super::state::is_encoded(code))
            && is_self_contained(code)
    };
    let wanted = (0..scripts.len()).filter(|&place| !command.is_empty() && is_wanted(scripts[place]));
    let (mut outputs, mut kills) = (Vec::new(), 0);
    for (count, place) in wanted.enumerate() {
        if count == MAX_SCRIPTS_A_PAGE {
            return (outputs, Some(format!("only its first {MAX_SCRIPTS_A_PAGE} scripts that write data were run")));
        }
        if kills == MAX_KILLS_A_PAGE {
            return (
                outputs,
                Some(format!("{MAX_KILLS_A_PAGE} of its scripts passed their limits, so the later ones were not run")),
            );
        }
        match cached(command, &with_helpers(&scripts[..place], scripts[place])) {
            Some(html) if html.is_empty() => {}
            Some(html) => outputs.push((place, html)),
            None => kills += 1,
        }
    }
    (outputs, None)
}

fn cached(command: &[OsString], scripts: &[&str]) -> Outcome {
    let input = serde_json::to_vec(scripts).expect("texts are valid JSON");
    let key = xxh3_128_with_seed(&input, FxBuildHasher.hash_one(command));
    let lock = || CACHE.lock().expect("nothing panics under this lock");
    if let Some(known) = lock().0.get(&key) {
        return known.clone();
    }
    let outcome = run(command, &input);
    let (known, bytes) = &mut *lock();
    *bytes += 64 + outcome.as_ref().map_or(0, |html| html.len());
    if *bytes > CACHE_BYTES {
        (*known, *bytes) = Default::default();
    }
    known.insert(key, outcome.clone());
    outcome
}

fn run(command: &[OsString], input: &[u8]) -> Outcome {
    let mut process = Command::new(&command[0]);
    process.args(&command[1..]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut child, mut html) = (process.spawn().ok()?, String::new());
    // The child reads all its input before it writes, so neither side can wait for the other.
    let sent = child.stdin.take()?.write_all(input);
    let received = child.stdout.take()?.take(MAX_OUTPUT_BYTES).read_to_string(&mut html);
    (child.wait().is_ok_and(|status| status.success()) && sent.is_ok() && received.is_ok()).then(|| html.into())
}

/// `code`, after the earlier scripts that declare a name which it uses and does not declare.
fn with_helpers<'a>(earlier: &[&'a str], code: &'a str) -> Vec<&'a str> {
    const SEARCHED: usize = 30;
    let own: FxHashSet<&str> = declared_names(code).collect();
    let words = Lexer::new(code).filter_map(|token| if let Token::Word(word) = token { Some(word) } else { None });
    let used: FxHashSet<&str> =
        words.filter(|word| !own.contains(word) && !["document", "write", "writeln"].contains(word)).collect();
    let helps = |helper: &&&str| {
        !used.is_empty()
            && helper.len() < 16 << 10
            && declared_names(helper).any(|name| used.contains(name))
            && is_self_contained(helper)
    };
    // Helpers stand in the head, or just before their use.
    let near = earlier.iter().enumerate().filter(|(place, _)| *place < SEARCHED || place + SEARCHED >= earlier.len());
    near.map(|(_, helper)| helper).filter(helps).copied().chain([code]).collect()
}
