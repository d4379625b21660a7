//! Media queries, on the two screens that a page is looked at on.

use cssparser::{ParseError, Parser, Token};

use super::declarations::pixels;

/// The widths of a desk's screen and of a phone's.
const WIDTHS: [f32; 2] = [1280.0, 375.0];

/// For each screen.
pub(super) type Holds = [bool; 2];

pub(super) fn both(a: Holds, b: Holds) -> Holds {
    [a[0] && b[0], a[1] && b[1]]
}

fn either(a: Holds, b: Holds) -> Holds {
    [a[0] || b[0], a[1] || b[1]]
}

/// A list of queries. An empty one always holds.
pub(super) fn holds(input: &mut Parser<'_>) -> Holds {
    let queries = input.parse_comma_separated_ignoring_errors(|input| Ok::<_, ParseError<()>>(condition(input)));
    queries.into_iter().fold([false; 2], either)
}

fn condition(input: &mut Parser<'_>) -> Holds {
    let (mut all, mut is_negated, mut is_choice) = ([true; 2], false, false);
    while let Ok(token) = input.next().cloned() {
        let term = match token {
            Token::Ident(word) => match &*word.to_ascii_lowercase() {
                "not" => {
                    is_negated = true;
                    continue;
                }
                word @ ("and" | "or" | "only") => {
                    is_choice = word == "or";
                    continue;
                }
                medium => [matches!(medium, "all" | "screen"); 2],
            },
            Token::ParenthesisBlock => {
                input.parse_nested_block(|input| Ok::<_, ParseError<()>>(feature(input))).unwrap_or_default()
            }
            _ => [false; 2],
        };
        all = if is_choice { either(all, term) } else { both(all, term) };
    }
    all.map(|holds| holds != is_negated)
}

/// `min-width: 40em`, `400px <= width < 700px`, or more conditions.
fn feature(input: &mut Parser<'_>) -> Holds {
    let start = input.state();
    let tokens: Vec<Token<'_>> = std::iter::from_fn(|| input.next().ok().cloned()).collect();
    if tokens.contains(&Token::ParenthesisBlock) {
        input.reset(&start);
        return condition(input);
    }
    let Some((at, name)) = tokens.iter().enumerate().find_map(|(at, token)| match token {
        Token::Ident(name) => Some((at, name.to_ascii_lowercase())),
        _ => None,
    }) else {
        return [false; 2];
    };
    let (before, after) = (&tokens[..at], &tokens[at + 1..]);
    let compares = |signs: &[Token<'_>], left: f32, right: f32| {
        let sign = if left < right { '<' } else { ['=', '>'][usize::from(left > right)] };
        signs.contains(&Token::Delim(sign))
    };
    let (low, high) = (before.first().and_then(pixels), after.last().and_then(pixels));
    WIDTHS.map(|width| match &*name.replace("device-", "") {
        "min-width" => high.is_some_and(|least| width >= least),
        "max-width" => high.is_some_and(|most| width <= most),
        "width" => {
            low.or(high).is_some()
                && low.is_none_or(|low| compares(before, low, width))
                && high.is_none_or(|high| compares(after, width, high))
        }
        "orientation" => after.contains(&Token::Ident("landscape".into())) == (width == WIDTHS[0]),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_hold_on_the_desk_on_the_phone_or_on_neither() {
        for (query, expected) in [
            ("", [true, true]),
            ("print", [false, false]),
            ("only screen and (max-width: 47.9em)", [false, true]),
            ("not all and (min-width: 640px)", [false, true]),
            ("(width >= 48rem)", [true, false]),
            ("(300px <= width < 700px)", [false, true]),
            ("print, ((min-width: 900px) or (hover: none))", [true, false]),
        ] {
            assert_eq!(holds(&mut Parser::new(query)), expected, "{query}");
        }
    }
}
