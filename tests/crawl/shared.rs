//! Several processes on one frontier in a real PostgreSQL.

use std::process::{Child, Stdio};
use std::time::Duration;

use crate::resume::assert_holds_each_page_once;
use crate::server::Server;
use crate::web::*;

fn finish(workers: impl IntoIterator<Item = Child>) {
    workers.into_iter().for_each(|worker| drop(ended(worker.wait_with_output().unwrap(), 0)));
}

#[test]
fn the_pages_of_a_killed_worker_go_to_the_others() {
    let site = Site::new(|path, _| {
        std::thread::sleep(Duration::from_millis(20));
        tree(path, 500)
    });
    let (database, folder) = (Server::start(), tempfile::tempdir().unwrap());
    let archives = ["a", "b", "c"].map(|name| folder.path().join(name));
    let flags = ["--frontier", &database.url(), "--threads", "3", "--connections", "9"];
    let start = |archive| command(&site.url("/0"), archive, &flags).stderr(Stdio::piped()).spawn().unwrap();
    let mut victim = start(&archives[0]);
    site.wait_for(10);
    let others = [start(&archives[1]), start(&archives[2])];
    site.wait_for(150);
    victim.kill().and_then(|()| victim.wait()).unwrap();
    let held = "SELECT url FROM unrender_crawl.urls WHERE state = 'held' AND archive = 1 FOR UPDATE";
    let held: Vec<String> = database.client().query(held, &[]).unwrap().iter().map(|row| row.get(0)).collect();
    finish(others);

    for path in (0..500).map(|number| format!("/{number}")) {
        let allowed = 1..=1 + usize::from(held.contains(&site.url(&path)));
        assert!(allowed.contains(&site.count(&path)), "{path}");
    }
    finish([start(&archives[0])]);
    assert!(archives.iter().all(|archive| !archived(archive).is_empty()));
    assert_holds_each_page_once(&site, &archives, 500);
    assert_eq!(site.count("/robots.txt"), 1);
}

#[test]
fn workers_share_the_delay_and_the_page_limit() {
    let (site, database, folder) =
        (Site::new(|path, _| tree(path, 100)), Server::start(), tempfile::tempdir().unwrap());
    let flags = ["--frontier", &database.url(), "--delay", "0.1", "--connections", "1", "--max-pages", "15"];
    let archives = ["a", "b", "c"].map(|name| folder.path().join(name));
    finish(
        archives
            .each_ref()
            .map(|archive| command(&site.url("/0"), archive, &flags).stderr(Stdio::piped()).spawn().unwrap()),
    );
    assert!(site.least_gap() >= Duration::from_millis(100));
    assert_holds_each_page_once(&site, &archives, 15);
    assert!(crawl(&site.url("/1"), &flags, 1).contains("other settings"));
}

#[test]
fn a_failed_connection_keeps_the_password_secret() {
    let (site, folder) = (Site::new(|_, _| leaf("home")), tempfile::tempdir().unwrap());
    let nowhere = format!("postgres://me:secret@/crawl?host={}", folder.path().display());
    let message = crawl_to(&site.url("/"), &folder.path().join("a"), &["--frontier", &nowhere], 1);
    assert!(message.contains("PostgreSQL") && !message.contains("secret"), "{message}");
    assert!(!folder.path().join("a").exists());
}
