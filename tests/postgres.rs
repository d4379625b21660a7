//! `--postgres`, against a real server.
#![cfg(all(unix, feature = "postgres"))]

#[path = "support/postgres.rs"]
mod server;

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::process::Command;

use serde_json::{Value, json};
use server::Server;
use unrender::{Error, Format, Options, Page, Pages, Wrappers};

const SHOP: [&str; 1] = ["datasets/seed-shop"];

fn options(server: &Server) -> Options {
    let mut options = Options::default();
    (options.format, options.postgres) = (Format::Jsonl, Some(server.url()));
    options
}

fn texts(server: &Server, query: &str) -> Vec<String> {
    server.client().query(query, &[]).unwrap().iter().map(|row| row.get(0)).collect()
}

#[test]
fn a_second_load_replaces_the_first_with_the_same_typed_rows() {
    let (server, out) = (Server::start(), tempfile::tempdir().unwrap());
    for _ in 0..2 {
        unrender::run(&SHOP, &out, &options(&server)).unwrap();
    }
    let parse = |line: &str| serde_json::from_str::<Value>(line).unwrap();
    for table in ["product", "guide", "category_products"] {
        let loaded = texts(&server, &format!("SELECT to_json(t)::text FROM {table} t"));
        let written = fs::read_to_string(out.path().join(format!("tables/{table}.jsonl"))).unwrap();
        assert_eq!(
            loaded.iter().map(|row| parse(row)).collect::<Vec<_>>(),
            written.lines().map(parse).collect::<Vec<_>>()
        );
    }
    let types = texts(&server, "SELECT udt_name::text FROM information_schema.columns WHERE table_schema = 'public'");
    assert!(["_text", "date", "float8", "int8"].iter().all(|wanted| types.contains(&wanted.to_string())), "{types:?}");
    let keys = texts(&server, "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contype = 'f'");
    assert!(keys.contains(&"FOREIGN KEY (_url_page) REFERENCES product(_page)".to_owned()), "{keys:?}");
}

#[test]
fn a_request_is_loaded_in_its_types() {
    let (server, out) = (Server::start(), tempfile::tempdir().unwrap());
    let (mut options, weights) = (options(&server), json!({ "type": "array", "items": { "type": "integer" } }));
    options.schema = Some(json!({ "properties": { "in stock": { "type": "boolean" }, "weight": weights } }));
    unrender::run(&["datasets/tool-shed"], &out, &options).unwrap();
    let written = fs::read_to_string(out.path().join("tables/wanted.jsonl")).unwrap();
    assert_eq!(texts(&server, "SELECT to_json(t)::text FROM wanted t"), Vec::from_iter(written.lines()));
    assert!(!texts(&server, "SELECT _page FROM wanted WHERE \"in stock\" AND weight[1] > 100").is_empty());
}

#[test]
fn a_load_that_fails_changes_nothing() {
    let (server, scratch) = (Server::start(), tempfile::tempdir().unwrap());
    let (out, mut options) = (scratch.path().join("out"), options(&server));
    unrender::run(&["datasets/seed-shop/product"], scratch.path().join("first"), &options).unwrap();
    server.client().batch_execute("CREATE TABLE guide AS SELECT 'mine' AS owner").unwrap();

    let error = unrender::run(&SHOP, &out, &options).unwrap_err();
    assert!(matches!(&error, Error::Postgres(problem) if problem.starts_with("guide exists")), "{error}");
    assert_eq!(texts(&server, "SELECT owner || count(*) FROM guide, pages GROUP BY owner"), ["mine18"]);
    assert!(!out.exists());

    options.postgres_schema = Some("seed \"shop\"".to_owned());
    unrender::run(&SHOP, &out, &options).unwrap();
    assert_eq!(texts(&server, r#"SELECT count(*)::text FROM "seed ""shop""".pages"#), ["27"]);

    options.postgres = Some(server.url().replace("tester", "nobody:hunter2"));
    let refusal = unrender::run(&SHOP, &out, &options).unwrap_err().to_string();
    assert!(refusal.contains("\"nobody\" does not exist") && !refusal.contains("hunter2"), "{refusal}");
}

#[test]
fn odd_text_and_names_and_very_wide_tables_load_and_are_told() {
    let (server, scratch) = (Server::start(), tempfile::tempdir().unwrap());
    let name = |number| format!("'); DROP TABLE pages; -- \\N \\. \"{number}\"");
    let page = |number| Page::from_text(format!("lot\0{number}"), format!("<h1>{}</h1><p>For sale</p>", name(number)));
    let learnt = unrender::learn(Pages::new((0..5).map(page)), &Options::default()).unwrap();
    let mut wrappers: Value = serde_json::from_str(&learnt.to_json()).unwrap();
    let table = &mut wrappers["templates"][0]["tables"][0];
    let locators = table["fields"][0]["locators"].take();
    let long = |ending| "é".repeat(40) + ending;
    let names = ["xmin".to_owned(), "a\"; --".to_owned(), long("a"), long("b")]
        .into_iter()
        .chain((0..1700).map(|n| format!("c{n}")));
    table["fields"] =
        names.map(|name| json!({ "name": name, "multiple": name == "c0", "locators": locators })).collect();
    table["name"] = "select".into();
    let file = scratch.path().join("wrappers.json");
    fs::write(&file, wrappers.to_string()).unwrap();

    let summary = Wrappers::load(file).unwrap().apply(
        Pages::new((0..5).map(page)),
        scratch.path().join("out"),
        &options(&server),
    );
    let notes = summary.unwrap().notes.join("\n");
    assert!(
        ["site_xmin", "éb of select is called", "goes on in select_2", "NUL"].iter().all(|told| notes.contains(told)),
        "{notes}"
    );
    let query = r#"SELECT unnest(ARRAY[site_xmin, "a""; --", c0[1], c1699]) FROM "select" JOIN select_6 USING (_page)
        WHERE _page = U&'lot\FFFD3'"#;
    assert_eq!(texts(&server, query), vec![name(3); 4]);
}

#[test]
fn tls_checks_the_servers_certificate() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    for name in ["server", "other"] {
        let request = format!(
            "req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        );
        assert!(
            Command::new("openssl")
                .args(request.split_whitespace())
                .current_dir(&folder)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    // Only root can do this, and only under root is the server another user.
    let _ = chown(folder.path().join("server.key"), Some(65534), None);
    let (path, port) =
        (folder.path().display(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    let _server = Server::start_with(&format!(
        "-h 127.0.0.1 -p {port} -c ssl=on -c ssl_cert_file={path}/server.crt -c ssl_key_file={path}/server.key"
    ));
    let load = |trusted: &str| {
        let url = format!("postgresql://tester@127.0.0.1:{port}/postgres?sslmode=verify-full");
        let mut command = Command::new(env!("CARGO_BIN_EXE_unrender"));
        command.args(["run", SHOP[0], "--postgres", &url, "-o", &format!("{path}/out")]);
        command.env("SSL_CERT_FILE", format!("{path}/{trusted}.crt")).output().unwrap()
    };
    assert!(String::from_utf8_lossy(&load("other").stderr).contains("invalid peer certificate"));
    assert!(load("server").status.success());
}
