//! React's flight data, as Next.js streams it: numbered rows, cut anywhere into the arguments of `push`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::escapes::{from_base64, unescape};
use super::graph::{Graph, Id, Item, NOTHING};
use super::reader::read_json;
use crate::page::script::lexer::{Lexer, Token};

/// The tags of rows that give their length in bytes and end in no line break: a text, or binary data.
const COUNTED: &[u8] = b"TAOobUSsLlGgMmV";
/// A path may lead through references that have paths themselves.
const MAX_ROUNDS: usize = 16;

#[derive(Default)]
pub(super) struct Flight {
    /// All rows, the root first, and those that no other refers to.
    pub rows: Vec<Id>,
    pub roots: Vec<Id>,
    /// The names that client components are exported under.
    pub exports: FxHashMap<Id, String>,
}

pub(super) fn decode(graph: &mut Graph, scripts: &[&str]) -> Flight {
    let (stream, start) = (join(scripts), graph.end());
    let (mut flight, mut rows, mut rest) = (Flight::default(), FxHashMap::default(), &stream[..]);
    let mut texts = Vec::new();
    while let Some((number, tag, body)) = next_row(&mut rest) {
        let Some(number) = number else { continue };
        let body = String::from_utf8_lossy(body);
        let row = match tag {
            // These are added last, since a dollar sign in them is no reference.
            Some(b'T') => {
                texts.push((graph.add(Item::Nothing), body));
                texts[texts.len() - 1].0
            }
            Some(b'I') => {
                let (module, row) = (read_json(graph, &body), graph.add(Item::Nothing));
                let name = graph.array(module).get(2).copied().unwrap_or_else(|| graph.get(module, "name"));
                flight.exports.insert(row, graph.text(name).unwrap_or_default().to_owned());
                row
            }
            None | Some(b'J') => read_json(graph, &body),
            Some(_) => continue,
        };
        rows.insert(number, row);
        flight.rows.push(row);
    }
    let references = mark(graph, start);
    for (row, text) in texts {
        let text = Item::Text(graph.store(&text));
        graph.replace(row, text);
    }
    let used: FxHashSet<Id> = references.iter().filter_map(|reference| rows.get(&reference.row).copied()).collect();
    // A path may lead into the root from within it.
    let is_root = |row: &Id| rows.get(&0) == Some(row) || !used.contains(row);
    flight.rows.sort_by_key(|row| (rows.get(&0) != Some(row), !is_root(row)));
    flight.roots = flight.rows.iter().copied().filter(is_root).collect();
    link(graph, &rows, references);
    flight
}

fn join(scripts: &[&str]) -> Vec<u8> {
    // Escapes are read after joining, because a cut may part the two halves of an emoji.
    let (mut stream, mut escaped) = (Vec::new(), String::new());
    for code in scripts {
        let mut last = [Token::Regex; 3];
        for token in Lexer::new(code) {
            match (last, token) {
                ([Token::Sign(b'['), Token::Number("1"), _], Token::Text(text)) => escaped.push_str(text),
                ([Token::Sign(b'['), Token::Number("3"), _], Token::Text(base64)) => {
                    stream.extend(unescape(&std::mem::take(&mut escaped)).as_bytes());
                    stream.extend(from_base64(&unescape(base64)).unwrap_or_default());
                }
                _ => {}
            }
            last = [last[1], last[2], token];
        }
    }
    stream.extend(unescape(&escaped).as_bytes());
    stream
}

fn hex(digits: &[u8]) -> Option<usize> {
    let digits = str::from_utf8(digits).ok().filter(|digits| !digits.starts_with('+'))?;
    usize::from_str_radix(digits, 16).ok()
}

/// A row's number, tag and body. Hints have no number, and neither has a line that is no row.
fn next_row<'a>(rest: &mut &'a [u8]) -> Option<(Option<usize>, Option<u8>, &'a [u8])> {
    let colon = memchr::memchr2(b':', b'\n', rest)?;
    let (number, after) = (hex(&rest[..colon]), &rest[colon + 1..]);
    if rest[colon] == b'\n' {
        *rest = after;
        return Some((None, None, &[]));
    }
    let tag = after.first().copied().filter(|tag| tag.is_ascii_alphabetic() && !b"tfn".contains(tag));
    let body = &after[usize::from(tag.is_some())..];
    let comma =
        body.iter().take(9).position(|&byte| byte == b',').filter(|_| tag.is_some_and(|t| COUNTED.contains(&t)));
    if let Some((comma, length)) = comma.and_then(|comma| Some((comma, hex(&body[..comma])?))) {
        let (counted, after) = body[comma + 1..].split_at_checked(length)?;
        *rest = after;
        return Some((number, tag, counted));
    }
    let end = memchr::memchr(b'\n', body).unwrap_or(body.len());
    *rest = body.get(end + 1..).unwrap_or_default();
    Some((number, tag, &body[..end]))
}

struct Reference {
    /// The text that spelt it.
    place: Id,
    row: usize,
    path: String,
    is_map: bool,
}

/// Reads the texts that open with a dollar sign, and the arrays that are elements.
fn mark(graph: &mut Graph, start: Id) -> Vec<Reference> {
    let mut references = Vec::new();
    // An array comes after its items, and needs its first as it was.
    for id in (start..graph.end()).rev() {
        if let &[first, kind, _, props, ..] = graph.array(id)
            && graph.text(first) == Some("$")
        {
            graph.replace(id, Item::Element { kind, props });
        }
        let Some(code) = graph.text(id).and_then(|text| text.strip_prefix('$')).map(str::to_owned) else { continue };
        let target = code.strip_prefix(['L', '@', 'Q', 'W', 'F', 'h', 'B', 'K', 'i']).unwrap_or(&code);
        let (row, path) = target.split_once(':').unwrap_or((target, ""));
        let item = match (code.as_bytes().first(), hex(row.as_bytes())) {
            (Some(b'$'), _) => Item::Text(graph.store(&code)),
            (Some(b'D' | b'n'), _) => Item::Text(graph.store(&code[1..])),
            (Some(b'F' | b'h' | b'B' | b'K'), Some(row)) => {
                // A server action or a file: its row is in use, and no data.
                references.push(Reference { place: NOTHING, row, path: String::new(), is_map: false });
                Item::Nothing
            }
            (_, Some(row)) => {
                references.push(Reference { place: id, row, path: path.to_owned(), is_map: code.starts_with('Q') });
                Item::Nothing
            }
            _ if code == "-0" => Item::Bare(graph.store("0")),
            // React would have doubled the sign of an amount, but what is no reference can only be text.
            (Some(b'0'..=b'9'), None) => continue,
            _ => Item::Nothing,
        };
        graph.replace(id, item);
    }
    references
}

fn link(graph: &mut Graph, rows: &FxHashMap<usize, Id>, mut references: Vec<Reference>) {
    references.reverse();
    let (mut open, mut maps): (FxHashSet<Id>, _) = (references.iter().map(|own| own.place).collect(), Vec::new());
    open.remove(&NOTHING);
    for _ in 0..MAX_ROUNDS {
        references.retain(|Reference { place, row, path, is_map }| {
            let mut target = rows.get(row).copied().unwrap_or(NOTHING);
            for key in path.split(':').filter(|_| !path.is_empty()) {
                if open.contains(&graph.resolve(target)) {
                    return true;
                }
                target = step(graph, target, key);
            }
            graph.replace(*place, Item::Alias(target));
            open.remove(place);
            maps.extend(is_map.then_some(target));
            false
        });
    }
    // A map's keys may be references too, so it is made last.
    for pairs in maps {
        if !graph.is_object(pairs) {
            graph.replace(pairs, graph.map_of_pairs(pairs));
        }
    }
}

fn step(graph: &Graph, from: Id, key: &str) -> Id {
    match (graph.item(from), key) {
        (Item::Element { props, .. }, "props" | "3") => *props,
        (Item::Element { kind, .. }, "type" | "1") => *kind,
        (Item::Array(items), _) => key.parse().ok().and_then(|at: usize| items.get(at).copied()).unwrap_or(NOTHING),
        _ => graph.get(from, key),
    }
}
