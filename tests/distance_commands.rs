//! `unrender distance` and `unrender bench` on files of trees.

use std::process::Command;

/// Runs the program with `content` in the file `in.txt`, and returns the status, the output and the errors.
fn run(arguments: &str, content: impl AsRef<[u8]>) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("in.txt"), content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_unrender"));
    let output = command.args(arguments.split(' ')).current_dir(folder.path()).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

fn output(arguments: &str, content: impl AsRef<[u8]>) -> String {
    let (status, output, errors) = run(arguments, content);
    assert_eq!(status, 0, "{errors}");
    output
}

fn assert_fails(arguments: &str, content: impl AsRef<[u8]>, message: &str) -> String {
    let (status, output, errors) = run(arguments, content);
    assert_eq!((status, output.as_str()), (1, ""), "{errors}");
    assert!(errors.contains(message), "{errors}");
    errors
}

fn chain(labels: impl Iterator<Item = usize> + Clone) -> String {
    labels.clone().map(|label| format!("{{{label}")).chain(labels.map(|_| "}".into())).collect()
}

#[test]
fn pairs_allow_a_byte_order_mark_crlf_blank_lines_and_further_columns() {
    let file = "\u{feff}{a{b}}\t{a}\tnote\r\n\r\n{a\\{}\t{a\\{}\r\n  \n{a}\t{b{c}}";
    assert_eq!(output("distance --pairs in.txt", file), "1\n0\n2\n");
    let utf16: Vec<u8> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(output("distance --pairs in.txt", utf16), "1\n0\n2\n");
    assert_eq!(output("distance --pairs in.txt", ""), "");
}

#[test]
fn pairs_keep_their_order_on_any_number_of_threads() {
    let file: String = (0..600).map(|line| format!("{{0}}\t{}\n", chain(0..1 + line % 37))).collect();
    let expected: String = (0..600).map(|line| format!("{}\n", line % 37)).collect();
    for threads in [1, 2, 5] {
        assert_eq!(output(&format!("distance --pairs in.txt --threads {threads}"), &file), expected);
    }
}

#[test]
fn the_kernel_and_the_weights_can_be_chosen() {
    let file = "{a{b:3{c}{d}}}\t{a{c}{d}}";
    for (kernel, expected) in [("textbook", "1\n"), ("portable", "1\n"), ("vector", "1\n"), ("top-down", "4\n")] {
        assert_eq!(output(&format!("distance --pairs in.txt --kernel {kernel}"), file), expected);
    }
    assert_eq!(output("distance --pairs in.txt --weighted", file), "3\n");
}

#[test]
fn a_join_counts_trees_from_zero() {
    let file = "{a{b}}\n{x{y}{z}{w}}\n\n{a}\n{a{b}}\n";
    assert_eq!(output("distance --join in.txt --within 1", file), "0\t2\t1\n0\t3\t0\n2\t3\t1\n");
}

#[test]
fn the_first_fault_is_reported_with_file_line_and_column() {
    let pairs = "distance --pairs in.txt";
    assert_fails(pairs, "{a}\t{a}\n\n{é}\t{a}}\n{\n", "in.txt: line 3, column 8: this '}' closes nothing");
    assert_fails(pairs, "{a} {b}\n", "in.txt: line 1, column 8: expected a tab and a second tree");
    assert_fails(pairs, b"{a}\t{a}\n{\xff}\t{a}", "in.txt: line 2, column 2: not valid UTF-8");
    assert_fails("distance --join in.txt --within 1", "{a}\n{a", "in.txt: line 2, column 3: the tree ends");
    assert_fails("distance --pairs absent.txt", "", "cannot read absent.txt");
}

#[test]
fn the_first_of_many_faults_is_reported_on_any_number_of_threads() {
    let file = "{a{b}}\t{a}\n".repeat(20_000) + &"{a}\t{a\n".repeat(50);
    for threads in [1, 2, 5] {
        assert_fails(&format!("distance --pairs in.txt --threads {threads}"), &file, "line 20001, column 7");
    }
}

#[test]
fn a_pair_past_the_memory_limit_is_refused_with_the_flag_that_admits_it() {
    let (a, b) = (chain(0..900), chain((0..900).rev()));
    let errors = assert_fails("distance --pairs in.txt --memory-limit 1", format!("{a}\t{b}"), "in.txt: line 1: trees");
    let flag = errors.split_once("raise it with ").unwrap().1.trim();
    assert_eq!(output(&format!("distance --pairs in.txt {flag}"), format!("{a}\t{b}")), "900\n");
    let join = "distance --join in.txt --within 5000 --memory-limit 1";
    assert_fails(join, format!("\n{a}\n{b}"), "in.txt: line 2 and line 3: trees of 900 and 900 nodes");
}

#[test]
fn a_wrong_call_has_status_2() {
    for arguments in ["distance", "distance --join in.txt", "distance --pairs in.txt --within 1", "bench"] {
        assert_eq!(run(arguments, "").0, 2, "{arguments}");
    }
}

#[test]
fn bench_races_the_kernels_and_checks_them() {
    let report = output("bench --trees in.txt", "{a{b}{c}}\n{a{c{d}}}\n{b{a}{a}}\n");
    for part in ["pairs: 3,", "pairs/s", "cells/s", "textbook", "portable", "vector", "top-down", "kernels agree"] {
        assert!(report.contains(part), "{report}");
    }
    assert_fails("bench --trees in.txt", "{a}", "no pair to race on");
}
