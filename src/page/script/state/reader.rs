//! Reads JSON, and the JavaScript that encoders write for what JSON cannot say: shared values as the
//! parameters or variables of a function that is called at once, assignments into them, dates, maps and sets.
//!
//! Nothing is run. Every statement is read once, whatever branch or function it stands in, and an expression
//! that is none of the above is nothing. Calls are noted, since that is how frameworks hand over streamed parts.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::escapes::unescape;
use super::graph::{Graph, Id, Item, NOTHING};
use crate::page::script::lexer::{Lexer, Token};

/// React's elements take three levels each.
const MAX_DEPTH: usize = 600;
/// A function's body is passed over once for each function around it.
const MAX_NESTED_FUNCTIONS: usize = 12;

pub(super) struct Call<'a> {
    /// The last name before the bracket.
    pub name: &'a str,
    pub arguments: Vec<Id>,
    /// It is nothing, until a decoder that knows the function replaces it.
    pub result: Id,
}

#[derive(Default)]
pub(super) struct Effects<'a> {
    /// What was assigned outside any function.
    pub globals: Vec<(Cow<'a, str>, Id)>,
    pub calls: Vec<Call<'a>>,
}

pub(super) fn read_json(graph: &mut Graph, json: &str) -> Id {
    Reader::new(graph, json).expression()
}

pub(super) fn read_script<'a>(graph: &mut Graph, code: &'a str) -> Effects<'a> {
    let mut reader = Reader::new(graph, code);
    while reader.next.is_some() {
        reader.block();
    }
    reader.effects
}

/// An operand, before it is known whether it is read, called or assigned to.
enum Place<'a> {
    Value(Id),
    Variable(Cow<'a, str>),
    Member(Id, Cow<'a, str>),
}

struct Reader<'a, 'g> {
    graph: &'g mut Graph,
    lexer: Lexer<'a>,
    next: Option<Token<'a>>,
    variables: FxHashMap<Cow<'a, str>, Id>,
    effects: Effects<'a>,
    depth: usize,
    functions: usize,
}

impl<'a, 'g> Reader<'a, 'g> {
    fn new(graph: &'g mut Graph, code: &'a str) -> Self {
        let (mut lexer, variables) = (Lexer::new(code), FxHashMap::default());
        Self { graph, next: lexer.next(), lexer, variables, effects: Effects::default(), depth: 0, functions: 0 }
    }

    fn take(&mut self) -> Option<Token<'a>> {
        let following = if self.graph.has_overflowed() { None } else { self.lexer.next() };
        std::mem::replace(&mut self.next, following)
    }

    fn eat(&mut self, sign: u8) -> bool {
        self.next == Some(Token::Sign(sign)) && self.take().is_some()
    }

    fn eat_arrow(&mut self) -> bool {
        let is_arrow = self.next == Some(Token::Sign(b'=')) && self.lexer.clone().next() == Some(Token::Sign(b'>'));
        is_arrow && self.eat(b'=') && self.eat(b'>')
    }

    /// Takes a bracket that closes, of whatever kind, so that broken code cannot hold the reader up.
    fn closes(&mut self) -> bool {
        self.next.is_none() || self.eat(b'}') || self.eat(b']') || self.eat(b')')
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Id) -> Id {
        if self.depth == MAX_DEPTH {
            self.graph.overflow();
            self.next = None;
            return NOTHING;
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// The statements up to a closing bracket, and what they return.
    fn block(&mut self) -> Id {
        let mut returned = NOTHING;
        while !self.closes() {
            match self.next {
                Some(Token::Sign(b';' | b',') | Token::Word("var" | "let" | "const")) => drop(self.take()),
                Some(Token::Sign(b'{')) => {
                    self.take();
                    self.nested(Self::block);
                }
                Some(Token::Word("return")) => {
                    self.take();
                    returned = self.expression();
                }
                _ => drop(self.expression()),
            }
        }
        returned
    }

    /// It takes a token at least, unless the next one ends an expression.
    fn expression(&mut self) -> Id {
        self.nested(|reader| {
            let place = reader.operand();
            if reader.eat_arrow() {
                return reader.function(&[], false);
            }
            let is_assignment =
                reader.next == Some(Token::Sign(b'=')) && reader.lexer.clone().next() != Some(Token::Sign(b'='));
            if is_assignment && reader.eat(b'=') {
                let value = reader.expression();
                reader.assign(place, value);
                return value;
            }
            let mut value = reader.value(place);
            while let Some(Token::Sign(sign)) = reader.next.filter(|&token| is_operator(token)) {
                while reader.next.is_some_and(is_operator) {
                    reader.take();
                }
                let right = reader.operand();
                value = match sign {
                    b'|' if value == NOTHING => reader.value(right),
                    b'|' => value,
                    _ => NOTHING,
                };
            }
            value
        })
    }

    fn value(&mut self, place: Place<'a>) -> Id {
        match place {
            Place::Value(value) => value,
            Place::Variable(name) => self.variables.get(&name).copied().unwrap_or(NOTHING),
            Place::Member(owner, key) => self.graph.get(owner, &key),
        }
    }

    fn assign(&mut self, place: Place<'a>, value: Id) {
        match place {
            Place::Value(_) => {}
            Place::Variable(name) => {
                self.effects.globals.extend((self.functions == 0).then(|| (name.clone(), value)));
                self.variables.insert(name, value);
            }
            Place::Member(owner, key) => {
                let key = self.graph.store(&key);
                self.graph.push(owner, key, value);
            }
        }
    }

    fn operand(&mut self) -> Place<'a> {
        let mut place = self.primary();
        loop {
            let key: Cow<'a, str> = if self.eat(b'.') {
                let Some(Token::Word(key)) = self.next else { return Place::Value(NOTHING) };
                self.take();
                key.into()
            } else if self.eat(b'[') {
                let key = self.list().first().and_then(|&key| self.graph.scalar(key));
                key.unwrap_or_default().to_owned().into()
            } else if self.eat(b'(') {
                place = Place::Value(self.call(place));
                continue;
            } else {
                return place;
            };
            place = match place {
                Place::Variable(name) if matches!(&*name, "window" | "self" | "globalThis") => Place::Variable(key),
                owner => Place::Member(self.value(owner), key),
            };
        }
    }

    fn primary(&mut self) -> Place<'a> {
        if matches!(self.next, Some(Token::Sign(b',' | b';' | b')' | b']' | b'}'))) {
            return Place::Value(NOTHING);
        }
        Place::Value(match self.take() {
            Some(Token::Text(text)) => self.graph.add_text(&unescape(text)),
            Some(Token::Number(digits)) => self.number("", digits),
            Some(Token::Sign(b'{')) => self.object(),
            Some(Token::Sign(b'[')) => {
                let items = self.list();
                self.graph.add(Item::Array(items))
            }
            Some(Token::Sign(b'(')) => self.bracketed(),
            Some(Token::Sign(sign @ (b'-' | b'.' | b'!'))) => self.signed(sign),
            Some(Token::Word(word @ ("true" | "false"))) => self.graph.add_bare(word),
            Some(Token::Word("void")) => {
                self.expression();
                NOTHING
            }
            Some(Token::Word("function")) => {
                let names = self.parameters();
                self.function(&names, false)
            }
            Some(Token::Word("new")) => match self.take() {
                Some(Token::Word(name)) if self.eat(b'(') => self.call(Place::Variable(name.into())),
                Some(Token::Word(name)) => self.known_call(NOTHING, name, &[]).unwrap_or(NOTHING),
                _ => NOTHING,
            },
            Some(Token::Word(name)) => return Place::Variable(name.into()),
            _ => NOTHING,
        })
    }

    /// Minifiers write `-.5` and `!0`.
    fn signed(&mut self, sign: u8) -> Id {
        let opening = match sign {
            b'-' if self.eat(b'.') => "-0.",
            b'-' => "-",
            _ => "0.",
        };
        let Some(Token::Number(digits)) = self.next else {
            self.expression();
            return NOTHING;
        };
        self.take();
        if sign == b'!' { self.graph.add_bare(&(digits == "0").to_string()) } else { self.number(opening, digits) }
    }

    fn number(&mut self, opening: &str, digits: &str) -> Id {
        let digits = digits.trim_end_matches('n');
        let sign = [b'-', b'+'].into_iter().find(|&sign| digits.ends_with(['e', 'E']) && self.eat(sign));
        match sign.map(|sign| (char::from(sign), self.take())) {
            Some((sign, Some(Token::Number(power)))) => self.graph.add_bare(&format!("{opening}{digits}{sign}{power}")),
            Some(_) => NOTHING,
            None if opening.is_empty() => self.graph.add_bare(digits),
            None => self.graph.add_bare(&format!("{opening}{digits}")),
        }
    }

    /// The expressions up to a closing bracket.
    fn list(&mut self) -> Vec<Id> {
        let mut items = Vec::new();
        while !self.closes() {
            items.push(self.expression());
            let _ = self.eat(b',') || self.eat(b';');
        }
        items
    }

    fn object(&mut self) -> Id {
        let mut entries = Vec::new();
        while !self.closes() {
            let key = match self.next {
                Some(Token::Word(key) | Token::Text(key) | Token::Number(key)) => self.take().map(|_| unescape(key)),
                _ => None,
            };
            match key {
                Some(key) if self.eat(b':') => entries.push((self.graph.store(&key), self.expression())),
                Some(key) => entries.push((self.graph.store(&key), self.value(Place::Variable(key)))),
                None => drop(self.expression()),
            }
            let _ = self.eat(b',') || self.eat(b';');
        }
        self.graph.add(Item::Object(entries))
    }

    /// After an opening bracket, which may be around a function that is called behind the closing one.
    fn bracketed(&mut self) -> Id {
        if self.next == Some(Token::Word("function")) {
            self.take();
        } else if !self.opens_arrow_function() {
            return self.list().pop().unwrap_or(NOTHING);
        }
        let names = self.parameters();
        self.eat_arrow();
        self.function(&names, true)
    }

    fn opens_arrow_function(&self) -> bool {
        let is_parameter = |token: &Token<'_>| matches!(token, Token::Word(_) | Token::Sign(b','));
        self.next == Some(Token::Sign(b'('))
            && self.lexer.clone().skip_while(is_parameter).take(3).eq(b")=>".map(Token::Sign))
    }

    fn parameters(&mut self) -> Vec<&'a str> {
        if matches!(self.next, Some(Token::Word(_))) {
            self.take();
        }
        let mut names = Vec::new();
        while self.next.is_some() && !self.eat(b')') {
            if let Some(Token::Word(name)) = self.take() {
                names.push(name);
            }
        }
        names
    }

    /// What a function returns. The arguments stand behind its body, so they are read first.
    fn function(&mut self, names: &[&'a str], is_bracketed: bool) -> Id {
        let (body, has_block) = ((self.lexer.clone(), self.next), self.next == Some(Token::Sign(b'{')));
        self.pass_body(has_block);
        let is_open = is_bracketed && !self.eat(b')');
        let arguments = if self.eat(b'(') { self.list() } else { Vec::new() };
        if is_open {
            self.list();
        }
        if self.functions == MAX_NESTED_FUNCTIONS {
            return NOTHING;
        }
        let after = (self.lexer.clone(), self.next);
        (self.lexer, self.next) = body;
        let given = names.iter().zip(arguments.into_iter().chain(std::iter::repeat(NOTHING)));
        let hidden: Vec<_> = given.map(|(&name, value)| (name, self.variables.insert(name.into(), value))).collect();
        self.functions += 1;
        let returned = if self.eat(b'{') { self.nested(Self::block) } else { self.expression() };
        self.functions -= 1;
        self.variables.extend(hidden.into_iter().map(|(name, value)| (name.into(), value.unwrap_or(NOTHING))));
        (self.lexer, self.next) = after;
        returned
    }

    fn pass_body(&mut self, has_block: bool) {
        let mut open = 0usize;
        while let Some(token) = self.next {
            match token {
                Token::Sign(b',' | b';' | b')' | b']' | b'}') if open == 0 => return,
                Token::Sign(b'(' | b'[' | b'{') => open += 1,
                Token::Sign(b')' | b']' | b'}') => open -= 1,
                _ => {}
            }
            self.take();
            if has_block && open == 0 {
                return;
            }
        }
    }

    fn call(&mut self, callee: Place<'a>) -> Id {
        let arguments = self.list();
        let (owner, name) = match callee {
            Place::Variable(Cow::Borrowed(name)) => (NOTHING, name),
            Place::Member(owner, Cow::Borrowed(name)) => (owner, name),
            _ => return NOTHING,
        };
        self.known_call(owner, name, &arguments).unwrap_or_else(|| {
            let result = self.graph.add(Item::Nothing);
            self.effects.calls.push(Call { name, arguments, result });
            result
        })
    }

    fn known_call(&mut self, owner: Id, name: &str, arguments: &[Id]) -> Option<Id> {
        let (graph, first) = (&mut *self.graph, arguments.first().copied().unwrap_or(NOTHING));
        Some(match (name, arguments) {
            ("Date", [_]) => graph.add_time(first),
            ("Map", _) => graph.add(graph.map_of_pairs(first)),
            ("Set", [_]) | ("Object" | "URL" | "BigInt" | "freeze" | "from", _) => first,
            ("Array" | "Set", _) => graph.add(Item::Array(Vec::new())),
            ("create", _) => graph.add(Item::Object(Vec::new())),
            ("parse", _) => {
                let json = graph.text(first)?.to_owned();
                Reader { depth: self.depth, functions: self.functions, ..Reader::new(graph, &json) }.expression()
            }
            ("add", [value]) | ("set", [_, value]) => {
                graph.push(owner, graph.span(first).unwrap_or_default(), *value);
                owner
            }
            // Only into what is empty, so that repeated calls cannot double a value.
            ("assign", [_, source]) if graph.is_collection(first) && graph.children(first).next().is_none() => {
                let items = Item::Array(graph.children(*source).collect());
                if graph.is_object(first) { *source } else { graph.add(items) }
            }
            _ => return None,
        })
    }
}

fn is_operator(token: Token<'_>) -> bool {
    matches!(token, Token::Sign(sign) if b"+-*/%<>=!&|^?:".contains(&sign))
}

#[cfg(test)]
mod tests {
    use crate::page::script::state::tests::read;

    #[test]
    fn a_function_gives_its_arguments_to_its_body() {
        for code in [
            "(function(a,b){b.x=a;return {k:[a,b]}}('é',{}))",
            "(function(a,b){b.x=a;return {k:[a,b]}})('é',{})",
            "(function(){let a='é';let b=Object.create(null);b['x']=a;return {k:[a,b]}}())",
            "((a,b)=>({k:[a,{x:a}]}))('é')",
        ] {
            assert_eq!(read(code), "{k:[é,{x:é}]}", "{code}");
        }
    }

    #[test]
    fn numbers_are_read_in_every_spelling() {
        assert_eq!(read("[.5,-.5,-2,1e-7,12n,!0,void 0,NaN,-Infinity,,3]"), "[0.5,-0.5,-2,1e-7,12,true,3]");
    }

    #[test]
    fn dates_maps_and_sets_are_plain_values() {
        let code = "(function(a,b){a.add(1).add(2);b.set('k',3);return [new Date(864e5),a,b]}(new Set,new Map))";
        assert_eq!(read(code), "[1970-01-02T00:00:00.000Z,[1,2],{k:3}]");
    }

    #[test]
    fn code_costs_only_its_own_value() {
        assert_eq!(read("{a:1+n,b:x?y:z,c:f(1)(2),d:/[}]/g,e:JSON.parse('[4]')}"), "{e:[4]}");
    }
}
