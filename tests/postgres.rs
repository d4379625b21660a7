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

fn lots(night: usize, numbers: std::ops::Range<usize>) -> Pages<'static> {
    Pages::new(numbers.enumerate().map(move |(place, number)| {
        let html = format!("<h1>Lot {number} on night {night}</h1><p class=seller>Farm {number}</p>");
        Page::from_text(format!("https://sale.example/{number}"), html).with_id(format!("crawl#{place}"))
    }))
}

#[test]
fn what_users_built_on_a_load_outlives_the_next() {
    let (server, out) = (Server::start(), tempfile::tempdir().unwrap());
    unrender::run(&SHOP, &out, &options(&server)).unwrap();
    let own = "CREATE ROLE reader; GRANT SELECT ON product TO reader; CREATE INDEX by_species ON product (species);
        CREATE VIEW species AS SELECT species FROM product; ALTER TABLE product ADD note text; UPDATE product SET note = 'mine';
        CREATE TABLE orders (product text REFERENCES product ON DELETE CASCADE); INSERT INTO orders SELECT _page FROM product;
        ALTER TABLE guide RENAME TO guide_backup; DELETE FROM category_products";
    server.client().batch_execute(own).unwrap();
    let counts =
        |tables: [&str; 5]| tables.map(|from| texts(&server, &format!("SELECT count(*)::text FROM {from}")).concat());
    let guides = texts(&server, "SELECT count(*)::text FROM guide_backup").concat();

    unrender::run(&SHOP, &out, &options(&server)).unwrap();
    let kept =
        ["species", "orders", "product WHERE note = 'mine'", "pg_indexes WHERE indexname = 'by_species'", "guide"];
    assert_eq!(counts(kept), ["18", "18", "18", "1", &guides]);
    assert_eq!(texts(&server, "SELECT has_table_privilege('reader', 'product', 'SELECT')::text"), ["true"]);

    let notes = unrender::run(lots(1, 0..4), &out, &options(&server)).unwrap().notes;
    assert_eq!(
        counts(["species", "guide", "category_products", "pages", "guide_backup"]),
        ["0", "0", "0", "4", &guides]
    );
    assert!(notes.iter().any(|note| note.contains("emptied")), "{notes:?}");
}

#[test]
fn tables_of_the_first_release_are_known_unless_they_were_renamed() {
    let (server, out) = (Server::start(), tempfile::tempdir().unwrap());
    unrender::run(&SHOP, &out, &options(&server)).unwrap();
    for table in texts(&server, "SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'") {
        server.client().batch_execute(&format!("COMMENT ON TABLE {table} IS 'Written by unrender, layout 1'")).unwrap();
    }
    server.client().batch_execute("ALTER TABLE product RENAME TO product_backup").unwrap();
    unrender::run(&SHOP, &out, &options(&server)).unwrap();
    assert_eq!(texts(&server, "SELECT count(*)::text FROM product JOIN product_backup USING (_page)"), ["18"]);
}

#[test]
fn an_appended_page_replaces_the_rows_of_its_address() {
    let (server, out) = (Server::start(), tempfile::tempdir().unwrap());
    let (mut options, wrappers) = (options(&server), unrender::learn(lots(1, 0..6), &Options::default()).unwrap());
    options.postgres_append = true;
    let table = wrappers.apply(lots(1, 0..4), &out, &options).unwrap().templates[0].tables[0].name.clone();
    for _ in 0..2 {
        wrappers.apply(lots(2, 2..6), &out, &options).unwrap();
    }
    let failed =
        [Page::from_text("https://sale.example/0", ""), Page::from_text("https://sale.example/9", "<h1>Other")];
    wrappers.apply(Pages::new(failed), &out, &options).unwrap();
    let query = format!(
        "SELECT right(url, 1) || ' ' || title FROM {table} JOIN pages ON pages.page = _page WHERE url < 'https://sale.example/9' ORDER BY url"
    );
    let expected =
        [1, 1, 2, 2, 2, 2].into_iter().enumerate().map(|(lot, night)| format!("{lot} Lot {lot} on night {night}"));
    assert_eq!(texts(&server, &query), Vec::from_iter(expected));
}

#[test]
fn more_tables_than_a_transaction_can_make_load_whole_or_not_at_all() {
    // A tenth of the usual locks, and so of the tables that use them up.
    let server = Server::start_with("-c max_locks_per_transaction=16 -c max_connections=40");
    let (scratch, mut options) = (tempfile::tempdir().unwrap(), options(&server));
    let learnt = unrender::learn(lots(1, 0..4), &Options::default()).unwrap();
    let mut wrappers: Value = serde_json::from_str(&learnt.to_json()).unwrap();
    let named = |number: usize| {
        let mut template = wrappers["templates"][0].clone();
        (template["name"], template["tables"][0]["name"]) = (format!("t{number}").into(), format!("t{number}").into());
        template
    };
    wrappers["templates"] = (0..400).map(named).collect();
    let wrappers = Wrappers::from_json(&wrappers.to_string()).unwrap();
    options.repair = false;
    let load = |night| wrappers.apply(lots(night, 0..4), scratch.path().join("out"), &options);
    let state =
        || texts(&server, "SELECT min(title) || (SELECT count(*) FROM pg_constraint WHERE contype = 'f') FROM t0");
    load(1).unwrap();
    load(2).unwrap();
    assert_eq!(state(), ["Lot 0 on night 2400"]);
    server.client().batch_execute("ALTER TABLE t0 ADD CHECK (title NOT LIKE '%3' OR title LIKE '%2')").unwrap();
    assert!(load(3).unwrap_err().to_string().contains("check constraint"));
    assert_eq!(state(), ["Lot 0 on night 2400"]);
}

#[test]
fn each_sslmode_means_what_libpq_says() {
    let folder = tempfile::tempdir_in("/tmp").unwrap();
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    for (name, more) in
        [("root", ""), ("other", ""), ("server", "-CA root.crt -CAkey root.key -addext basicConstraints=CA:FALSE")]
    {
        let request = format!(
            "req -x509 -newkey rsa:2048 -nodes -subj /CN={name} -keyout {name}.key -out {name}.crt \
             -addext subjectAltName=DNS:localhost {more}"
        );
        let made = Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output().unwrap();
        assert!(made.status.success());
    }
    // Only root can do this, and only under root is the server another user.
    let _ = chown(folder.path().join("server.key"), Some(65534), None);
    let (path, port) =
        (folder.path().display(), TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port());
    fs::write(format!("{path}/hba"), "hostssl postgres all all trust\nhostnossl template1 all all trust").unwrap();
    let _server = Server::start_with(&format!(
        "-h 127.0.0.1 -p {port} -c ssl=on -c ssl_cert_file={path}/server.crt -c ssl_key_file={path}/server.key -c hba_file={path}/hba"
    ));
    let page = format!("{}/product/feather-dill.html", SHOP[0]);
    for (host, database, settings, is_open) in [
        ("127.0.0.1", "postgres", "", true),
        ("127.0.0.1", "template1", "sslmode=prefer", true),
        ("127.0.0.1", "postgres", "sslmode=allow", true),
        ("127.0.0.1", "postgres", "sslmode=disable", false),
        ("127.0.0.1", "postgres", "sslmode=require", true),
        ("127.0.0.1", "template1", "sslmode=require", false),
        ("127.0.0.1", "postgres", "sslmode=require&sslrootcert=other.crt", false),
        ("127.0.0.1", "postgres", "sslmode=verify-ca&sslrootcert=root.crt", true),
        ("localhost", "postgres", "sslmode=verify-ca&sslrootcert=other.crt", false),
        ("127.0.0.1", "postgres", "sslmode=verify-full&sslrootcert=root.crt", false),
        ("localhost", "postgres", "sslmode=verify-full", true),
        ("127.0.0.1", "postgres", "sslmode=verify-ca", false),
    ] {
        let url = format!(
            "postgresql://tester@{host}:{port}/{database}?{}",
            settings.replace("cert=", &format!("cert={path}/"))
        );
        let mut command = Command::new(env!("CARGO_BIN_EXE_unrender"));
        command.args(["run", &page, "--postgres", &url, "-o", &format!("{path}/out")]);
        let done =
            command.env("HOME", folder.path()).env("SSL_CERT_FILE", format!("{path}/root.crt")).output().unwrap();
        assert_eq!(done.status.success(), is_open, "{url}: {}", String::from_utf8_lossy(&done.stderr));
    }
}
