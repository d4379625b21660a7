//! The outline of a script: its declarations, calls and control statements, nested as the code nests.
//! Values are left out, because they are what differs between pages of one template.

use super::lexer::{Lexer, Token};

/// Deeper and later code would get no weight, so it is not read.
const MAX_DEPTH: usize = 6;
const MAX_STEPS: usize = 200;

/// One construct, in document order.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Step {
    /// How many constructs enclose it.
    pub depth: usize,
    pub label: String,
}

pub(crate) fn outline(code: &str) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    // For each open bracket, whether it belongs to a step.
    let mut brackets: Vec<bool> = Vec::new();
    let mut depth = 0;
    // Whether the next bracket belongs to the step just read, as a body does to its `if (…)`.
    let mut owner_waits = false;
    let mut tokens = Lexer::new(code).peekable();
    while let Some(token) = tokens.next().filter(|_| steps.len() < MAX_STEPS) {
        let label = match (token, tokens.peek()) {
            (Token::Word("function"), Some(&Token::Word(name))) => {
                tokens.next();
                format!("function {name}")
            }
            (Token::Word(keyword), _) if is_control(keyword) => keyword.to_owned(),
            (Token::Word(name), Some(Token::Sign(b'('))) => format!("{name}()"),
            (Token::Word(name), Some(Token::Sign(b'='))) => format!("{name}="),
            (Token::Word(key) | Token::Text(key), Some(Token::Sign(b':'))) if key.len() < 40 => format!("{key}:"),
            (Token::Sign(b'(' | b'[' | b'{'), _) => {
                depth += usize::from(owner_waits);
                brackets.push(std::mem::take(&mut owner_waits));
                continue;
            }
            (Token::Sign(closing @ (b')' | b']' | b'}')), next) => {
                let owned = brackets.pop().unwrap_or(false);
                depth -= usize::from(owned);
                owner_waits = owned && closing == b')' && next == Some(&Token::Sign(b'{'));
                continue;
            }
            (Token::Sign(b';' | b','), _) => {
                owner_waits = false;
                continue;
            }
            _ => continue,
        };
        owner_waits = true;
        if depth < MAX_DEPTH {
            steps.push(Step { depth, label });
        }
    }
    steps
}

fn is_control(word: &str) -> bool {
    matches!(word, "function" | "if" | "else" | "for" | "while" | "do" | "switch" | "try" | "catch" | "class")
}

#[cfg(test)]
mod tests {
    use super::outline;

    #[test]
    fn code_nests_and_values_are_left_out() {
        let steps = outline("var id = 17; function show(a) { if (a) { track({page: 'x}'}); } } show(id)");
        let spelt: Vec<_> = steps.iter().map(|step| format!("{}{}", " ".repeat(step.depth), step.label)).collect();
        assert_eq!(spelt, ["id=", "function show", " if", "  track()", "   page:", "show()"]);
    }

    #[test]
    fn endless_nesting_gives_a_bounded_outline() {
        assert_eq!(outline(&"f(".repeat(200_000)).len(), super::MAX_DEPTH);
    }
}
