//! Seeded fuzzing of the parsers that this project wrote. Nothing may panic or hang.
//!
//! `UNRENDER_FUZZ_ROUNDS=100000 cargo test --profile quick --test fuzz` runs the long form.

use std::convert::Infallible;
use std::fs;
use std::io::Write;

use flate2::write::{DeflateEncoder, GzEncoder};
use flate2::{Compression, Crc};
use serde_json::{Value, json};
use unrender::distance::{Labels, Tree, distance};
use unrender::{Error, Options, Page, Pages, Wrappers};
use xxhash_rust::xxh3::xxh3_64;

const PAGE: &str = "<html><body><h1>Lot 7</h1><p>Seller: Long Farm</p></body></html>";
const TOKENS: [&[u8]; 16] = [
    b"\r\n",
    b"\r\n\r\n",
    b"\xff\xff\xff\xff",
    b"\0\0\0\0",
    b"18446744073709551615",
    b"-1",
    b"PK\x03\x04",
    b"PK\x07\x08",
    b"\x1f\x8b\x08",
    b"WARC/1.0\r\n",
    b"\\",
    b"\"",
    b"{",
    b"}",
    b"`${",
    "é/*".as_bytes(),
];

struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 += 1;
        xxh3_64(&self.0.to_le_bytes()) as usize % bound.max(1)
    }

    fn mutate(&mut self, seed: &[u8]) -> Vec<u8> {
        let mut bytes = seed.to_vec();
        for _ in 0..=self.below(4) {
            let start = self.below(bytes.len());
            let end = bytes.len().min(start + self.below(24));
            let (token, copied) = (TOKENS[self.below(TOKENS.len())], self.below(seed.len()));
            let (end, new) = match self.below(8) {
                0 => (bytes.len(), Vec::new()),
                1 => (end, Vec::new()),
                2 => (start, token.to_vec()),
                3 | 4 => (bytes.len().min(start + token.len()), token.to_vec()),
                5 => (end, seed[copied..].iter().copied().take(self.below(200)).collect()),
                _ => (bytes.len().min(start + 1), vec![self.below(256) as u8]),
            };
            bytes.splice(start..end, new);
        }
        bytes
    }
}

fn rounds() -> usize {
    std::env::var("UNRENDER_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn warc() -> Vec<u8> {
    let body = gzip(PAGE.as_bytes());
    let head =
        format!("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n\r\n{:x}\r\n", body.len());
    let block = [head.as_bytes(), &body, b"\r\n0\r\n\r\n"].concat();
    let fields =
        format!("WARC-Type: response\r\nWARC-Target-URI: <http://a.example/>\r\nContent-Length: {}", block.len());
    [b"WARC/1.0\r\n", fields.as_bytes(), b"\r\n\r\n", &block, b"\r\n\r\n"].concat()
}

fn zip_member(bytes: &[u8], method: u8, flags: u8) -> Vec<u8> {
    let (mut deflated, mut checksum) = (DeflateEncoder::new(Vec::new(), Compression::default()), Crc::new());
    deflated.write_all(bytes).unwrap();
    checksum.update(bytes);
    let packed = if method == 8 { deflated.finish().unwrap() } else { bytes.to_vec() };
    let sizes = [checksum.sum(), packed.len() as u32, bytes.len() as u32].map(u32::to_le_bytes).concat();
    let descriptor = if flags == 8 { [b"PK\x07\x08", &sizes[..]].concat() } else { Vec::new() };
    [b"PK\x03\x04\x14\0", &[flags, 0, method, 0, 0, 0, 0, 0][..], &sizes, b"\x01\0\0\0a", &packed, &descriptor].concat()
}

fn tar() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for name in ["a".to_owned(), "long".repeat(40)] {
        let mut header = tar::Header::new_gnu();
        header.set_size(PAGE.len() as u64);
        archive.append_data(&mut header, name, PAGE.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap()
}

/// Each holds two pages, except the last.
fn containers() -> Vec<Vec<u8>> {
    let entry = json!({ "request": { "url": "http://a.example/" }, "response": { "status": 200, "content": { "text": PAGE } } });
    let arc_record = format!("http://a.example/ 127.0.0.1 20080430204825 text/html {}\n{PAGE}\n", PAGE.len());
    let mime = "MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary=b\r\n\r\n--b\r\nContent-Type: text/html";
    vec![
        warc().repeat(2),
        gzip(&warc()).repeat(2),
        format!("filedesc://a 0.0.0.0 20080430204825 text/plain 2\n1\n\n{arc_record}{arc_record}").into(),
        [zip_member(PAGE.as_bytes(), 8, 0), zip_member(PAGE.as_bytes(), 8, 8), b"PK\x01\x02".into()].concat(),
        [zip_member(&gzip(&warc()), 0, 8), zip_member(PAGE.as_bytes(), 0, 0), b"PK\x01\x02".into()].concat(),
        tar(),
        gzip(&tar()),
        json!({ "log": { "entries": [entry, entry] } }).to_string().into(),
        format!("{}\n", json!({ "url": "http://a.example/", "html": PAGE })).repeat(2).into(),
        format!("{mime}\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n{PAGE}\r\n--b--\r\n").into(),
    ]
}

/// The id of each file, and whether it is a page.
fn read(files: impl Iterator<Item = Vec<u8>>) -> Vec<(String, bool)> {
    let (folder, mut found) = (tempfile::tempdir().unwrap(), Vec::new());
    for (number, bytes) in files.enumerate() {
        fs::write(folder.path().join(format!("{number:07}")), bytes).unwrap();
    }
    let note = |id: &str, _: Option<&str>, html: Result<&str, &str>| {
        found.push((id.to_owned(), html.is_ok()));
        Ok::<_, Infallible>(())
    };
    unrender::read_pages(&[folder.path()], &Options::default(), note).unwrap();
    found
}

#[test]
fn a_damaged_container_never_ends_the_job_or_repeats_an_id() {
    let (seeds, mut dice) = (containers(), Dice(0));
    let intact = read(seeds.iter().cloned());
    assert!(intact.len() == 2 * seeds.len() - 1 && intact.iter().all(|(_, is_page)| *is_page), "{intact:?}");
    for seed in seeds {
        let mut found = read((0..rounds()).map(|_| dice.mutate(&seed)).chain([PAGE.into()]));
        assert_eq!(found.last(), Some(&(format!("{:07}", rounds()), true)));
        found.sort();
        assert!(found.windows(2).all(|pair| pair[0].0 != pair[1].0));
    }
}

#[test]
fn a_damaged_page_is_read_or_skipped() {
    let code = r#"var a = {b: [1, -2e3, 'c\u00e9', `d${e}`], f: /[/]g/i}; /* h */ function i() { return a / 2 } // j"#;
    let page = fs::read_to_string("datasets/seed-shop/product/feather-dill.html").unwrap();
    let (mut dice, out) = (Dice(1 << 32), tempfile::tempdir().unwrap());
    let pages = (0..rounds()).map(|number| {
        let script = [b"<script>", &dice.mutate(code.as_bytes())[..], b"</script>"].concat();
        Page::from_bytes(format!("http://a.example/{number}"), [script, dice.mutate(page.as_bytes())].concat())
    });
    let mut options = Options::default();
    options.text = true;
    let summary = unrender::run(Pages::new(pages), &out, &options).unwrap();
    assert_eq!(summary.pages + summary.skipped, rounds());
    assert!(!summary.to_string().contains("a fault in unrender"), "{summary}");
}

#[test]
fn a_damaged_tree_is_refused_or_measured() {
    let (seed, mut dice, mut labels) = (r"{a:2{b\{:1{c:3}}{d:1}{é:9{f:1}}}", Dice(2 << 32), Labels::new());
    for _ in 0..10 * rounds() {
        let text = String::from_utf8_lossy(&dice.mutate(seed.as_bytes())).into_owned();
        for tree in [Tree::parse(&text, &mut labels), Tree::parse_weighted(&text, &mut labels)].into_iter().flatten() {
            assert_eq!(distance(&tree, &tree).unwrap(), 0, "{text}");
        }
    }
}

/// Changes values and not bytes, since few changed bytes leave JSON.
fn mutate_json(value: &mut Value, dice: &mut Dice) {
    let words = ["list", "prose", "captioned", "page", "records", "href", "", "../x", "_page", "product"];
    match value {
        Value::Array(items) if !items.is_empty() && dice.below(12) > 0 => {
            let place = dice.below(items.len());
            match dice.below(12) {
                0 => drop(items.remove(place)),
                1 => items.push(items[place].clone()),
                _ => mutate_json(&mut items[place], dice),
            }
        }
        Value::Object(entries) if !entries.is_empty() => {
            let key = entries.keys().nth(dice.below(entries.len())).unwrap().clone();
            match dice.below(12) {
                0 => drop(entries.remove(&key)),
                _ => mutate_json(&mut entries[&key], dice),
            }
        }
        Value::Array(items) => items.clear(),
        Value::String(_) => *value = words[dice.below(words.len())].into(),
        Value::Bool(truth) => *truth = !*truth,
        _ => *value = [json!(0), json!(dice.below(40)), json!(-1), json!(1e39), json!(u64::MAX)][dice.below(5)].take(),
    }
}

#[test]
fn a_damaged_wrapper_file_is_refused_or_applied() {
    let learnt = unrender::learn(&["datasets/seed-shop"], &Options::default()).unwrap();
    let (seed, mut dice): (Value, _) = (serde_json::from_str(&learnt.to_json()).unwrap(), Dice(3 << 32));
    let pages = ["category/herbs", "product/feather-dill", "guide/saving-your-own-seed"]
        .map(|page| format!("datasets/seed-shop/{page}.html"));
    let out = tempfile::tempdir().unwrap();
    for _ in 0..rounds() {
        let mut changed = seed.clone();
        (0..=dice.below(3)).for_each(|_| mutate_json(&mut changed["templates"], &mut dice));
        match Wrappers::from_json(&changed.to_string()) {
            Ok(wrappers) => assert_eq!(wrappers.apply(&pages, &out, &Options::default()).unwrap().pages, 3),
            Err(error) => assert!(matches!(error, Error::BadWrappers { .. })),
        }
    }
}
