//! Each layer of `src/` imports only from those before it.

use std::path::Path;

/// In order. The first three are files that every layer shares.
const LAYERS: &str = "error options progress distance source page value wrapper text learn repair output crawl job cli";
/// What a part must not know, though that stands before it.
const UNKNOWN_TO: [(&str, &str); 3] = [("learn", "source"), ("repair", "source"), ("learn/decide", "page")];

/// The first names of the paths in `code` that start at the crate's root, from a module that is `depth` below it.
fn roots(code: &str, depth: usize) -> Vec<String> {
    let code: String =
        code.lines().map(|line| line.split("//").next().unwrap_or_default()).collect::<Vec<_>>().join(" ");
    let climb = "super::".repeat(depth);
    let paths = ["crate::", "unrender::", &climb].map(|opening| code.split(opening).skip(1).collect::<Vec<_>>());
    let name = |path: &str| path.chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    paths.into_iter().flatten().map(name).collect()
}

/// `module` is a file's path below `src/`, without its ending.
fn faults(module: &str, code: &str) -> Vec<String> {
    let place = |name: &str| LAYERS.split(' ').position(|layer| layer == name);
    let Some(own) = place(module.split('/').next().unwrap_or_default()) else {
        return vec![format!("{module} is in no layer")];
    };
    // Anything that is no layer is a group in braces or a public name of the root, which only the command line may use.
    let is_wrong = |root: &String| {
        place(root).map_or(!module.starts_with("cli"), |other| other > own)
            || UNKNOWN_TO.iter().any(|(part, unknown)| module.starts_with(part) && root == unknown)
    };
    let depth = module.trim_end_matches("/mod").split('/').count();
    let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap_or_default();
    roots(code, depth).into_iter().filter(is_wrong).map(|root| format!("{module} imports {root}")).collect()
}

#[test]
fn no_import_goes_the_wrong_way() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut found, mut files) = (Vec::new(), 0);
    for path in walkdir::WalkDir::new(&source).into_iter().map(|entry| entry.unwrap().into_path()) {
        let name = path.strip_prefix(&source).unwrap().to_string_lossy().replace('\\', "/");
        let Some(module) = name.strip_suffix(".rs") else { continue };
        if !["lib", "main"].contains(&module) && !module.contains("/test") {
            found.extend(faults(module, &std::fs::read_to_string(&path).unwrap()));
            files += 1;
        }
    }
    assert!(files > 100 && found.is_empty(), "{found:#?}");
}

#[test]
fn a_wrong_import_is_found_in_any_spelling() {
    for code in [
        "use crate::text::words;",
        "super::super::job::run()",
        "use crate::{page, learn};",
        "crate::Wrappers",
        "unrender::run",
    ] {
        assert_eq!(faults("wrapper/matching", code).len(), 1, "{code}");
    }
    assert_eq!(faults("learn/decide/list", "use crate::page::Page;").len(), 1);
    assert_eq!(faults("wrapper/matching", "use crate::page::Page; use super::rows; // crate::job"), [""; 0]);
}
