//! An item as a Markdown file with YAML front matter. What the page said stays text.

use serde_json::json;

use super::addresses::Former;
use super::blocks::{self, Block};
use super::items::{Item, Record, columns, is_address, named};
use super::rows::Cell;

/// One line, in which nothing is markup.
fn escaped(text: &str) -> String {
    let (mut line, mut may_open_block) = (String::new(), true);
    let mut chars = text.trim().chars().peekable();
    while let Some(c) = chars.next() {
        // A decimal point opens no list.
        may_open_block &= !(c == '.' && chars.peek().is_some_and(char::is_ascii_digit));
        if "\\`*_[]<>&|~#${".contains(c) || (may_open_block && "-+=.)".contains(c)) {
            line.push('\\');
        }
        line.push(if c.is_control() { ' ' } else { c });
        may_open_block &= c.is_ascii_digit();
    }
    line
}

fn value(text: &str) -> String {
    if is_address(text) && !text.contains(['<', '>', '|']) { format!("<{text}>") } else { escaped(text) }
}

fn cell(cell: &Cell) -> String {
    cell.iter().map(|text| value(text)).collect::<Vec<_>>().join(", ")
}

fn table(header: Vec<String>, rows: impl Iterator<Item = Vec<String>>) -> String {
    let rule = vec!["---".to_owned(); header.len()];
    [header, rule].into_iter().chain(rows).map(|row| format!("| {} |", row.join(" | "))).collect::<Vec<_>>().join("\n")
}

pub(super) fn write(item: &Item, topics: &[&str]) -> String {
    // JSON is YAML. A reader that knows no front matter must find no tag or link in it.
    let quoted = |text: &str| json!(text).to_string().replace('<', "\\u003c").replace('[', "\\u005b");
    let list = |texts: Vec<&str>| format!("[{}]", texts.into_iter().map(quoted).collect::<Vec<_>>().join(", "));
    let (title, source) = (quoted(&item.title), quoted(&item.source));
    let template = item.template.as_deref().map_or("null".to_owned(), quoted);
    let (topics, copies) = (list(topics.to_vec()), list(item.copies.iter().map(String::as_str).collect()));
    let front =
        format!("---\ntitle: {title}\nsource: {source}\ntemplate: {template}\ntopics: {topics}\ncopies: {copies}\n---");
    let mut blocks = vec![front, format!("# {}", escaped(&item.title)), format!("Source: {}", value(&item.source))];
    blocks.extend(blocks::of(item.body()).into_iter().map(|block| match block {
        Block::Paragraph(line) => escaped(line),
        Block::Table { head, rows } => {
            let row = |cells: &Vec<&str>| cells.iter().map(|text| escaped(text)).collect();
            // Markdown has no table without a head.
            table(head.as_ref().map_or_else(|| vec![String::new(); rows[0].len()], row), rows.iter().map(row))
        }
    }));
    let rows: Vec<_> = item.other_fields().map(|field| vec![escaped(&field.name), cell(&field.texts)]).collect();
    if !rows.is_empty() {
        blocks.push(table(vec!["field".to_owned(), "value".to_owned()], rows.into_iter()));
    }
    for list in &item.lists {
        blocks.push(format!("## {}", escaped(&list.name)));
        let columns = columns(list.records.iter().map(|record| &record.fields[..]));
        let row = |record: &Record| {
            let text = |name: &&str| named(&record.fields, name).map(|field| cell(&field.texts)).unwrap_or_default();
            columns.iter().map(text).collect()
        };
        blocks.push(table(columns.iter().map(|name| escaped(name)).collect(), list.records.iter().map(row)));
    }
    blocks.join("\n\n") + "\n"
}

/// What stands at the address of an item that is gone.
pub(super) fn write_gone(former: &Former) -> String {
    let source = former.entry.sources.first().map(|source| format!("\nSource: {}\n", value(source)));
    format!("This item is no longer in the library.\n{}", source.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::escaped;

    #[test]
    fn markup_is_escaped_and_prose_is_left_readable() {
        assert_eq!(escaped("  12. ![a](b) <i>|\nend."), r"12\. !\[a\](b) \<i\>\| end.");
        assert_eq!(escaped("4.75"), "4.75");
        assert_eq!(escaped("- well-kept (2.5 m)"), r"\- well-kept (2.5 m)");
    }
}
