//! A program that was written against the first release, and uses each of its public items. Only add to it.

use std::error::Error as StdError;
use std::ffi::OsString;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::path::PathBuf;
use std::time::Duration;

use unrender::distance::{self, Kernel, Labels, Match, Measurement, Tree, TreeBuilder};
use unrender::{
    CrawlOptions, CrawlSummary, Error, Format, Options, Page, PageTree, Pages, PublishOptions, PublishSummary,
    Structure, Summary, TableSummary, TemplateSummary, Wrappers,
};

const SAMPLE: &str = "datasets/seed-shop";

macro_rules! implement {
    ($($kind:ty),*: $($bounds:tt)*) => {{
        fn check<T: Debug + Send + Sync + Unpin + 'static + $($bounds)*>() {}
        $(check::<$kind>();)*
    }};
}

const _: fn() = || {
    use std::panic::{RefUnwindSafe, UnwindSafe};
    implement!(Options, Wrappers, Summary, CrawlOptions, CrawlSummary, PublishOptions: Clone + Default + UnwindSafe + RefUnwindSafe);
    implement!(Labels, TreeBuilder, distance::Options: Clone + Default);
    implement!(Page, TableSummary, TemplateSummary, PublishSummary, distance::Error: Clone);
    implement!(Format, Structure, Kernel: Copy + Default + Eq);
    implement!(Measurement, Match: Copy + Eq);
    implement!(Tree, Kernel, Match: Clone + Hash + Eq);
    implement!(Match: Ord);
    implement!(distance::Options, distance::Error: Eq);
    implement!(Summary, CrawlSummary, PublishSummary, PageTree: Display);
    implement!(Error, distance::Error: StdError);
    let _: fn() -> std::io::Result<()> = unrender::serve_script;
    let _: fn(Vec<OsString>, Vec<OsString>) -> std::process::ExitCode = unrender::cli::main;
    let _ = [Format::Csv, Format::Jsonl, Format::Parquet, Format::Sqlite, Format::Xlsx];
    let _ = [Structure::Both, Structure::Dom, Structure::Scripts];
    let _ = |error: Error| -> (PathBuf, String) {
        match error {
            Error::Io { path, source, .. } => (path, source.kind().to_string()),
            Error::NoPages { inputs, detail, .. } => (inputs.into(), detail),
            Error::ForeignFile { folder, file, .. } => (folder, file.display().to_string()),
            Error::BadWrappers { path, problem, .. } => (path, problem),
            Error::Crawl { place, problem, .. } => (place.into(), problem),
            Error::BadOption(text) | Error::Postgres(text) => (PathBuf::new(), text),
            _ => Default::default(),
        }
    };
    let _ = |error: distance::Error| -> (usize, u64, &'static str) {
        match error {
            distance::Error::Malformed { cause, .. } => (0, 0, cause),
            distance::Error::Syntax { column, cause, .. } => (column, 0, cause),
            distance::Error::TooLarge { nodes, places, needed, limit, .. } => {
                (places.unwrap_or(nodes).0, needed - limit, "")
            }
            _ => Default::default(),
        }
    };
};

fn options() -> Options {
    let mut o = Options::default();
    (o.format, o.structure) = ("jsonl".parse().unwrap(), Structure::Both);
    [o.postgres, o.postgres_schema, o.topic, o.encoding] = [const { None::<String> }; 4];
    [o.all_columns, o.reposts, o.drop_duplicates, o.raw_csv, o.progress, o.learn_new, o.add_fields] = [false; 7];
    o.postgres_append = false;
    [o.text, o.repair, o.zipf_weights] = [true; 3];
    [o.threads, o.max_depth, o.max_attributes, o.max_extra_nodes] = [2usize, 512, 256, 1000];
    (o.max_page_bytes, o.script_command) = (1u64 << 20, Vec::<OsString>::new());
    o
}

#[test]
fn tables_are_learnt_applied_and_published() -> Result<(), Box<dyn StdError>> {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("out");
    let Summary {
        pages, skipped, unmatched, duplicates, off_topic, repaired, lost, new_fields, notes, templates, ..
    } = unrender::run(&[SAMPLE], &out, &options())?;
    assert_eq!([pages, skipped, unmatched, duplicates, off_topic, repaired], [27usize, 0, 0, 0, 0, 0]);
    assert_eq!([lost, new_fields, notes].concat(), Vec::<String>::new());
    let (TemplateSummary { name, pages, .. }, TableSummary { name: table, rows, fields, .. }) =
        (&templates[0], &templates[0].tables[0]);
    assert_eq!((name, *pages, *rows, fields.contains(&"price".to_owned())), (table, 18usize, 18usize, true));

    let wrappers = Wrappers::load(out.join("wrappers.json"))?;
    let learnt = Wrappers::from_json(&unrender::learn(&vec![PathBuf::from(SAMPLE)], &options())?.to_json())?;
    assert_eq!(wrappers.diff(&learnt), Vec::<String>::new());
    let mut publishing = PublishOptions::default();
    (publishing.title, publishing.topics) = (Some("Seeds".to_owned()), vec!["tomato".to_owned()]);
    let PublishSummary { items, copies, left_out, has_text, .. } =
        unrender::publish(&out, folder.path().join("site"), &publishing)?;
    assert_eq!((items + copies + left_out, has_text), (27usize, true));

    let mut held = Vec::new();
    unrender::read_pages(&[SAMPLE][..], &options(), |id: &str, url: Option<&str>, html: Result<&str, &str>| {
        held.push(Page::from_bytes(url.unwrap_or_default(), html?).with_id(id));
        Ok::<_, String>(())
    })?;
    assert_eq!(wrappers.apply(Pages::new(held), &out, &options())?.templates[0].pages, 18);
    let stopped = Pages::try_new([Ok::<_, String>(Page::from_text("", "<p>Oak"))]).checked(|| Err("enough"));
    assert!(
        matches!(unrender::learn(stopped, &options()), Err(Error::Stopped(cause)) if cause.to_string() == "enough")
    );
    let trees: Vec<Result<PageTree, String>> = unrender::page_trees(&[SAMPLE], &options())?;
    assert!(
        trees
            .iter()
            .all(|tree| tree.as_ref().is_ok_and(|tree| tree.page().ends_with(".html") && tree.to_tree().len() > 1))
    );
    Ok(())
}

#[test]
fn a_crawl_without_connections_is_refused() {
    let mut o = CrawlOptions::default();
    [o.include, o.exclude] = [const { Vec::<String>::new() }; 2];
    [o.topic, o.frontier] = [const { None::<String> }; 2];
    [o.delay, o.timeout] = [Duration::from_secs(1); 2];
    (o.any_site, o.progress, o.max_pages, o.max_page_bytes) = (false, false, Some(1u64), 1000u64);
    (o.connections, o.threads) = (0usize, 1usize);
    let counts = |done: CrawlSummary| -> [u64; 4] { [done.pages, done.new_pages, done.queued, done.failed] };
    assert!(matches!(unrender::crawl(&[""; 0], "none.warc.gz", &o).map(counts), Err(Error::BadOption(_))));
}

#[test]
fn trees_have_their_distance() -> Result<(), distance::Error> {
    let (mut labels, mut builder) = (Labels::new(), TreeBuilder::new());
    builder.open(labels.intern("a"), 1u8);
    builder.close();
    let trees = [builder.finish()?, Tree::parse("{a{b}}", &mut labels)?];
    let ([a, b], limit) = (&trees, distance::Options::DEFAULT_MEMORY_LIMIT);
    assert_eq!((b.len(), b.weight(), Tree::parse_weighted("{", &mut labels).is_err()), (2usize, 2u64, true));
    assert_eq!(
        [distance::distance(a, b)?, distance::top_down_distance(a, b)?, distance::matrix(&trees)?[[0, 1]]],
        [1u64; 3]
    );
    assert_eq!((distance::bounded_distance(a, b, 0)?, distance::is_within(a, b, 1)?), (None, true));
    let Match { first, second, distance: found, .. } = distance::join(&trees, 1)?[0];
    assert_eq!((first, second, found), (0usize, 1usize, 1u64));
    for kernel in [Kernel::Textbook, Kernel::Portable, Kernel::Vector, Kernel::TopDown] {
        let options = distance::Options::new().kernel(kernel).memory_limit(limit);
        let Measurement { distance: measured, cells, .. } = options.measure(a, b)?;
        assert_eq!([measured, options.distance(a, b)?, options.matrix(&trees)?[[1, 0]]], [1; 3]);
        assert_eq!((options.bounded_distance(a, b, 1)?, options.is_within(a, b, 0)?), (Some(1), false));
        assert_eq!((options.mapping(a, b)?, options.join(&trees, 1)?.len()), (distance::mapping(a, b)?, 1));
        assert!(cells < 100u64 && (kernel == Kernel::Vector || !kernel.is_accelerated()));
    }
    Ok(())
}
