//! Reads a main text back into paragraphs and tables. It has a line for each row, with tabs between the cells.

use serde::Serialize;

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub(super) enum Block<'a> {
    Paragraph(&'a str),
    /// It has a row at least, and all are equally long.
    Table {
        head: Option<Vec<&'a str>>,
        rows: Vec<Vec<&'a str>>,
    },
}

pub(super) fn of(text: &str) -> Vec<Block<'_>> {
    // A tab that only indents makes no row.
    let is_row = |line: &str| line.trim().contains('\t');
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let runs = lines.chunk_by(|a, b| is_row(a) && is_row(b));
    runs.map(|lines| if is_row(lines[0]) { table(lines) } else { Block::Paragraph(lines[0]) }).collect()
}

fn table<'a>(lines: &[&'a str]) -> Block<'a> {
    let mut rows: Vec<Vec<_>> = lines.iter().map(|line| line.split('\t').collect()).collect();
    let width = rows.iter().map(Vec::len).max().unwrap_or_default();
    rows.iter_mut().for_each(|row| row.resize(width, ""));
    // The text does not say which row was the head. Two columns of words are more often captions with their values.
    let has_digit = |text: &&str| text.contains(char::is_numeric);
    let is_worded = rows[0].iter().all(|text| text.is_empty() || text.contains(char::is_alphabetic));
    let tops_numbers = |at: usize| !has_digit(&rows[0][at]) && rows[1..].iter().all(|row| has_digit(&row[at]));
    let has_head =
        rows.len() > 1 && ((0..width).any(tops_numbers) || (width > 2 && is_worded && !rows[0].iter().any(has_digit)));
    Block::Table { head: has_head.then(|| rows.remove(0)), rows }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_told_from_a_first_row() {
        let lows = Block::Table { head: Some(vec!["Bed", "Low"]), rows: vec![vec!["North", "-4"]] };
        let facts = Block::Table { head: None, rows: vec![vec!["Soil", "clay"], vec!["Light", "shade"]] };
        assert_eq!(of("Bed\tLow\nNorth\t-4\nAnd:\nSoil\tclay\nLight\tshade"), [lows, Block::Paragraph("And:"), facts]);
    }
}
