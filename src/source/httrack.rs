//! HTTrack's mirrors. It rewrites the links in the files that it saves, so a page is taken from
//! its cache, which has it as the server sent it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use memchr::memmem;
use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use url::Url;

use super::headers::Headers;
use super::stream::Stream;
use super::{Flow, Outlet, PageFile, zip};
use crate::error::Skip;

const CACHE: &str = "hts-cache";
const COMMENT_SEARCH_BYTES: usize = 4096;

pub(super) enum Saved {
    /// It was handed on from the cache.
    Done,
    /// The file is all there is, and had this address.
    From(String),
}

pub(super) fn is_mirror(folder: &Path) -> bool {
    folder.join(CACHE).is_dir()
}

pub(super) fn is_cache_file(id: &str) -> bool {
    id.rsplit('/').nth(1) == Some(CACHE)
}

pub(super) fn is_own_index(head: &[u8]) -> bool {
    let titles = ["<title>Local index - HTTrack", "<title>List of available projects - HTTrack"];
    titles.iter().any(|title| memmem::find(&head[..head.len().min(COMMENT_SEARCH_BYTES)], title.as_bytes()).is_some())
}

/// Hands on the cached pages whose files are still in the mirror, and notes what it knows of each file.
pub(super) fn read(
    mirror: &Path,
    id_of: impl Fn(&Path, &Outlet<'_>) -> String,
    saved: &mut FxHashMap<PathBuf, Saved>,
    outlet: &mut Outlet<'_>,
) -> Flow {
    let log = fs::read(mirror.join(CACHE).join("new.txt")).unwrap_or_default();
    saved.extend(String::from_utf8_lossy(&log).lines().filter_map(|line| logged(mirror, line)));
    let cache = mirror.join(CACHE).join("new.zip");
    let Ok(file) = File::open(&cache) else { return Ok(()) };
    zip::each_member(&mut Stream::new(file), &id_of(&cache, outlet), outlet, |member, body, outlet| {
        let headers = Headers::new(&member.extra);
        let Some(path) = headers.get("x-save").map(|name| mirror.join(name)).filter(|path| path.is_file()) else {
            return Ok(());
        };
        let mut file = PageFile::skipped(id_of(&path, outlet), Skip::Empty).at(&String::from_utf8_lossy(&member.name));
        let charset = headers.get("x-charset").map(|label| format!("; charset={label}")).unwrap_or_default();
        let verdict = file.served(headers.status().unwrap_or(200), &format!("{}{charset}", headers.media_type()));
        let file = match (verdict, body) {
            (Err(reason), _) => Some(file.without(reason)),
            (Ok(()), Ok(body)) if headers.get("x-in-cache") == Some("1") => file.filled_from(body, outlet.reading).ok(),
            _ => None,
        };
        let Some(file) = file else { return Ok(()) };
        saved.insert(path, Saved::Done);
        outlet.send(file)
    })
}

/// The log names a file by the place where the mirror was made, and that may have moved.
fn logged(mirror: &Path, line: &str) -> Option<(PathBuf, Saved)> {
    let mut columns = line.split('\t').skip(7);
    let (url, name) = (columns.next()?, percent_decode_str(columns.next()?).decode_utf8_lossy().replace('\\', "/"));
    let endings = std::iter::successors(Some(name.trim_start_matches('/')), |name| Some(name.split_once('/')?.1));
    let path = endings.map(|ending| mirror.join(ending)).find(|path| path.is_file())?;
    Some((path, Saved::From(with_scheme(url))))
}

fn with_scheme(address: &str) -> String {
    let has_scheme = address.starts_with("http://") || address.starts_with("https://");
    if has_scheme { address.to_owned() } else { format!("http://{address}") }
}

/// The address in the comment that HTTrack puts near the top of each page.
pub(crate) fn mirrored_from(html: &str) -> Option<Url> {
    let head = &html[..html.floor_char_boundary(COMMENT_SEARCH_BYTES)];
    let (address, _) = head.split_once("<!-- Mirrored from ")?.1.split_once(" by HTTrack")?;
    Url::parse(&with_scheme(address)).ok()
}
