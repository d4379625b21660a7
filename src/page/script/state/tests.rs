use super::*;

fn spell(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match value {
        Value::Unknown => "?".into(),
        Value::Scalar(text) => text.clone(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(spell).collect())),
        Value::Object(entries) => {
            format!("{{{}}}", joined(entries.iter().map(|(key, value)| format!("{key}:{}", spell(value))).collect()))
        }
    }
}

/// What an expression reads as.
pub(super) fn read(code: &str) -> String {
    let mut graph = Graph::default();
    let root = Root { name: String::new(), value: reader::read_json(&mut graph, code), is_state: false };
    spell(&unfold::unfold(&graph, &[root]).unwrap()[0].1)
}
