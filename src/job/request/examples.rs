//! Example rows, from CSV or JSON Lines as people save them.

use serde_json::{Map, Value};

type Rows = Vec<Map<String, Value>>;

const DELIMITERS: [u8; 3] = *b",;\t";

pub(super) fn parse(text: &str) -> Result<Rows, String> {
    let mut rows = if text.trim_start().starts_with(['{', '[']) { from_json(text) } else { from_csv(text) }?;
    rows.retain(|row| row.values().any(|cell| values(cell, "").map_or(true, |values| !values.is_empty())));
    if rows.is_empty() {
        Err("no example in it; it needs a line of names, and a row of values".to_owned())
    } else {
        Ok(rows)
    }
}

fn from_json(text: &str) -> Result<Rows, String> {
    let mut rows = Vec::new();
    for value in serde_json::Deserializer::from_str(text).into_iter() {
        match value.map_err(|error| format!("not JSON Lines: {error}"))? {
            Value::Array(items) => rows.extend(items),
            row => rows.push(row),
        }
    }
    let object = |row| {
        if let Value::Object(row) = row { Ok(row) } else { Err(format!("{row} is no object of names and values")) }
    };
    rows.into_iter().map(object).collect()
}

fn from_csv(text: &str) -> Result<Rows, String> {
    let read = |delimiter: u8| {
        let mut reader = csv::ReaderBuilder::new();
        let records =
            reader.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes()).into_records();
        let mut lines: Vec<Vec<String>> = records.flatten().map(|line| line.iter().map(unspaced).collect()).collect();
        let is_empty = |cell: &String| cell.bytes().all(|byte| DELIMITERS.contains(&byte));
        lines.retain(|cells| !cells.iter().all(is_empty) && !cells[0].starts_with("sep="));
        // A title has one cell, and the header that follows has more.
        let title = lines.iter().position(|cells| width(cells) > 1).filter(|header| header + 1 < lines.len());
        lines.split_off(title.unwrap_or(0))
    };
    let fits = |lines: &Vec<Vec<String>>| {
        let header = lines.first().map_or(0, |header| width(header));
        (header > 1 && lines.iter().all(|cells| width(cells) <= header), header)
    };
    let lines = DELIMITERS.into_iter().rev().map(read).max_by_key(fits).unwrap_or_default();
    let Some((header, rows)) = lines.split_first() else { return Ok(Vec::new()) };
    let header = &header[..width(header)];
    if let Some(name) = header.iter().enumerate().find_map(|(at, name)| header[..at].contains(name).then_some(name)) {
        return Err(format!("\"{name}\" is asked for twice"));
    }
    let row = |(number, cells): (usize, &Vec<String>)| {
        if width(cells) > header.len() {
            return Err(format!(
                "example {number} has more cells than there are names; put a value with a comma in quotes"
            ));
        }
        let cell = |text: &String| match serde_json::from_str(text) {
            Ok(Value::Array(items)) if items.iter().all(Value::is_string) => items.into(),
            _ => Value::from(text.as_str()),
        };
        Ok(header.iter().cloned().zip(cells.iter().map(cell).chain(std::iter::repeat(Value::Null))).collect())
    };
    (1..).zip(rows).map(row).collect()
}

/// People type a space after the comma, and before the quote.
fn unspaced(cell: &str) -> String {
    let inner = cell.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"'));
    inner.unwrap_or(cell).trim().to_owned()
}

fn width(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
}

/// The texts in a cell. A null has none.
pub(super) fn values(cell: &Value, name: &str) -> Result<Vec<String>, String> {
    let text = |value: &Value| match value {
        Value::Null => Ok(String::new()),
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Array(_) | Value::Object(_) => Err(format!("\"{name}\" must be a text, a number or a list of those")),
        other => Ok(other.to_string()),
    };
    let texts = cell.as_array().map_or(std::slice::from_ref(cell), Vec::as_slice).iter().map(text);
    texts.filter(|text| text.as_ref().map_or(true, |text| !text.is_empty())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_save_a_row_gives_the_same_row() {
        let clean = parse("name,cost\nKale,\"2,50\"\n").unwrap();
        for text in [
            "name;cost\r\nKale;2,50\r\n;\r\n",
            "sep=;\nname;cost\nKale;2,50",
            "My examples,\n\nname,cost,\nKale,\"2,50\",\n",
            "name\tcost\rKale\t2,50\r",
            "{\"name\": \"Kale\", \"cost\": \"2,50\"}\n\n",
            "[{\"name\": \"Kale\",\n \"cost\": \"2,50\"}]",
        ] {
            assert_eq!(parse(text).unwrap(), clean, "{text}");
        }
    }

    #[test]
    fn what_is_unclear_is_refused_with_its_cause() {
        for (text, cause) in
            [("a,b\n1,2,3", "more cells"), ("a,a\n1,2", "twice"), ("a,b\n", "no example"), ("{\"a\":", "JSON")]
        {
            assert!(parse(text).unwrap_err().contains(cause), "{text}");
        }
    }
}
