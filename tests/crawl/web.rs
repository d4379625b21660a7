//! A web server on loopback that notes every request, and the calls that crawl it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Command, Output};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

pub struct Reply {
    pub status: u16,
    pub headers: Vec<String>,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, media: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: vec![format!("Content-Type: {media}")], body: body.into() }
    }

    pub fn with(mut self, header: impl Into<String>) -> Self {
        self.headers.push(header.into());
        self
    }
}

pub fn status(status: u16) -> Reply {
    Reply::new(status, "text/plain", "no")
}

pub fn redirect(target: &str) -> Reply {
    status(302).with(format!("Location: {target}"))
}

pub fn page<T: AsRef<str>>(text: &str, links: impl IntoIterator<Item = T>) -> Reply {
    let links: String = links.into_iter().map(|link| format!("<li><a href=\"{}\">more</a>", link.as_ref())).collect();
    Reply::new(200, "text/html; charset=utf-8", format!("<!doctype html><title>Page</title><p>{text}<ul>{links}</ul>"))
}

pub fn leaf(text: &str) -> Reply {
    page(text, [""; 0])
}

/// Page `/n` links to `/2n+1` and `/2n+2`.
pub fn tree(path: &str, pages: usize) -> Reply {
    let Ok(number) = path[1..].parse::<usize>() else { return status(404) };
    let children = [2 * number + 1, 2 * number + 2].into_iter().filter(|&child| child < pages);
    page(&format!("Page {number}"), children.map(|child| format!("/{child}")))
}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub head: String,
    pub at: Instant,
}

#[derive(Clone)]
pub struct Site {
    pub port: u16,
    log: Arc<Mutex<Vec<Request>>>,
}

impl Site {
    /// `answer` gets the path, and how often it was asked for before.
    pub fn new(answer: impl Fn(&str, usize) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), log: Arc::default() };
        let (server, answer) = (site.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (server, answer) = (server.clone(), answer.clone());
                thread::spawn(move || while server.serve(&stream, &*answer).is_some() {});
            }
        });
        site
    }

    fn serve(&self, mut stream: &TcpStream, answer: &dyn Fn(&str, usize) -> Reply) -> Option<()> {
        let lines = BufReader::new(stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let head = lines.collect::<Vec<_>>().join("\n");
        let path = head.split(' ').nth(1)?.to_owned();
        let before = self.count(&path);
        self.log.lock().unwrap().push(Request { path: path.clone(), head, at: Instant::now() });
        let Reply { status, headers, body } = answer(&path, before);
        let head =
            format!("HTTP/1.1 {status} Test\r\n{}\r\nContent-Length: {}\r\n\r\n", headers.join("\r\n"), body.len());
        stream.write_all(&[head.as_bytes(), &body].concat()).ok()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn count(&self, path: &str) -> usize {
        self.log.lock().unwrap().iter().filter(|request| request.path == path).count()
    }

    /// In order, without robots.txt and the sitemap that is looked for.
    pub fn paths(&self) -> Vec<String> {
        let paths = self.requests().into_iter().map(|request| request.path);
        paths.filter(|path| path != "/robots.txt" && path != "/sitemap.xml").collect()
    }

    pub fn sorted_paths(&self) -> Vec<String> {
        let mut paths = self.paths();
        paths.sort();
        paths
    }

    pub fn least_gap(&self) -> Duration {
        self.requests().windows(2).map(|pair| pair[1].at - pair[0].at).min().unwrap()
    }

    pub fn wait_for(&self, pages: usize) {
        let start = Instant::now();
        while self.paths().len() < pages {
            assert!(start.elapsed() < Duration::from_secs(60), "the crawl stalled");
            thread::sleep(Duration::from_millis(2));
        }
    }
}

/// Without a delay, unless `flags` set one.
pub fn command(seed: &str, archive: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unrender"));
    command.args(["crawl", seed, "-o"]).arg(archive).args(flags);
    if !flags.contains(&"--delay") {
        command.args(["--delay", "0"]);
    }
    command
}

/// Checks the exit status, and returns standard error.
#[track_caller]
pub fn ended(output: Output, status: i32) -> String {
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{message}");
    message
}

#[track_caller]
pub fn crawl_to(seed: &str, archive: &Path, flags: &[&str], status: i32) -> String {
    ended(command(seed, archive, flags).output().unwrap(), status)
}

#[track_caller]
pub fn crawl(seed: &str, flags: &[&str], status: i32) -> String {
    crawl_to(seed, &tempfile::tempdir().unwrap().path().join("site.warc.gz"), flags, status)
}

/// The addresses of an archive's records. It must be whole.
pub fn archived(archive: &Path) -> Vec<String> {
    let mut bytes = Vec::new();
    flate2::read::MultiGzDecoder::new(fs::File::open(archive).unwrap()).read_to_end(&mut bytes).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    text.lines().filter_map(|line| line.strip_prefix("WARC-Target-URI: ")).map(str::to_owned).collect()
}
