//! Evaluates the operand of an `#if` for all configurations at once.

use bstr::ByteSlice;

use super::set::{Set, Truth, Variables};
use crate::parse::{Kind, Word, words};
use crate::text::Span;

const MAX_DEPTH: usize = 200;
const MAX_CASES: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Number(i64),
    /// The value of the macro that is this variable.
    Variable(usize),
    Unknown,
}

/// What an expression may be, each with the configurations in which it may.
#[derive(Clone, Debug, Default)]
pub struct Value(pub Vec<(Set, Term)>);

impl Value {
    pub fn of(term: Term) -> Self {
        Self(vec![(Set::All, term)])
    }

    pub fn of_truth(truth: Truth) -> Self {
        Self(vec![(truth.yes, Term::Number(1)), (truth.no, Term::Number(0))])
    }

    pub fn add(&mut self, set: Set, term: Term) {
        let term = if self.0.len() < MAX_CASES { term } else { Term::Unknown };
        match self.0.iter_mut().find(|(_, known)| *known == term) {
            Some((known, _)) => *known = known.or(&set),
            None => self.0.extend((!set.is_empty()).then_some((set, term))),
        }
    }

    pub fn truth(&self, variables: &Variables) -> Truth {
        self.0.iter().fold(Truth { yes: Set::Empty, no: Set::Empty }, |all, (set, term)| {
            let truth = match *term {
                Term::Number(number) => Truth::exactly(Set::when(number != 0)),
                Term::Variable(index) => Truth::exactly(variables.at_least(index, 1)),
                Term::Unknown => Truth::EITHER,
            };
            Truth { yes: all.yes.or(&set.and(&truth.yes)), no: all.no.or(&set.and(&truth.no)) }
        })
    }
}

pub trait Environment {
    fn variables(&self) -> &Variables;
    fn defined(&mut self, name: &[u8]) -> Truth;
    fn value(&mut self, name: &[u8]) -> Value;
    fn has_header(&mut self, header: &[u8]) -> Truth;
    /// The weight of each argument, for a macro that makes one number of a version.
    fn weights(&self, _name: &[u8]) -> Option<&[i64]> {
        None
    }
    /// The variable that stands for an expression that cannot be calculated.
    fn variable(&self, spelled: &[u8]) -> Option<usize>;
}

/// `None` if it is no valid expression.
pub fn evaluate(words: &[Word], environment: &mut dyn Environment) -> Option<Value> {
    Parser::new(words, environment).whole()
}

struct Anything(Variables);

impl Environment for Anything {
    fn variables(&self) -> &Variables {
        &self.0
    }

    fn defined(&mut self, _: &[u8]) -> Truth {
        Truth::EITHER
    }

    fn value(&mut self, _: &[u8]) -> Value {
        Value::of(Term::Variable(0))
    }

    fn has_header(&mut self, _: &[u8]) -> Truth {
        Truth::EITHER
    }

    fn variable(&self, _: &[u8]) -> Option<usize> {
        None
    }
}

pub fn is_valid(condition: &[u8]) -> bool {
    evaluate(&words(condition, Span::new(0, condition.len())), &mut Anything(Variables::new(1))).is_some()
}

/// The value of a constant expression, such as `true` or `(0x1)`.
pub fn number_in(expression: &str) -> Option<i64> {
    let all = words(expression.as_bytes(), Span::new(0, expression.len()));
    match evaluate(&all, &mut Anything(Variables::new(1)))?.0[..] {
        [(_, Term::Number(number))] => Some(number),
        _ => None,
    }
}

/// The macros that a condition tests, each once and in order.
pub fn macros_in(condition: &[u8]) -> Vec<&[u8]> {
    let all = words(condition, Span::new(0, condition.len()));
    let (mut names, mut seen, mut in_header) = (Vec::new(), rustc_hash::FxHashSet::default(), false);
    for word in &all {
        in_header = word.text.starts_with(b"__has_") || in_header && word.kind != Kind::RParen;
        let name = word.span.of(condition);
        if word.kind == Kind::Ident && name != b"defined" && !in_header && seen.insert(name) {
            names.push(name);
        }
    }
    names
}

/// What decides a condition: its macros, the headers that it looks for, and the parts that cannot be calculated.
pub fn variables_in(condition: &[u8]) -> Vec<Vec<u8>> {
    let tests = condition.split_str("__has_include").skip(1);
    let headers = tests.filter_map(|test| test.split(|byte| b"<>\"".contains(byte)).nth(1));
    let (words, mut anything) = (words(condition, Span::new(0, condition.len())), Anything(Variables::new(1)));
    let mut parser = Parser::new(&words, &mut anything);
    parser.whole();
    let named = macros_in(condition).into_iter().chain(headers).map(<[u8]>::to_vec);
    named.chain(parser.opaque.into_iter().map(|(_, spelled)| spelled)).collect()
}

struct Parser<'a> {
    words: &'a [Word<'a>],
    at: usize,
    depth: usize,
    environment: &'a mut dyn Environment,
    /// The outermost expressions that could not be calculated, each with its first word.
    opaque: Vec<(usize, Vec<u8>)>,
}

impl<'a> Parser<'a> {
    fn new(words: &'a [Word<'a>], environment: &'a mut dyn Environment) -> Self {
        Self { words, at: 0, depth: 0, environment, opaque: Vec::new() }
    }

    fn whole(&mut self) -> Option<Value> {
        self.conditional().filter(|_| self.at == self.words.len())
    }

    /// What was just read from `start`. If it cannot be calculated, it is still equal to all that is spelled like it.
    fn by_spelling(&mut self, value: Value, start: usize, operator: Option<usize>) -> Value {
        if value.0.iter().all(|(_, term)| *term != Term::Unknown) {
            return value;
        }
        let opposite = operator.and_then(|at| match &*self.words[at].text {
            b"!=" => Some(&b"=="[..]),
            b"<" => Some(b">="),
            b"<=" => Some(b">"),
            _ => None,
        });
        let spell = |at: usize| opposite.filter(|_| Some(at) == operator).unwrap_or(&self.words[at].text);
        let spelled = bstr::join(" ", (start..self.at).map(spell));
        let variable = self.environment.variable(&spelled).map(|index| Value::of(Term::Variable(index)));
        self.opaque.truncate(self.opaque.partition_point(|(first, _)| *first < start));
        self.opaque.push((start, spelled));
        match variable {
            Some(known) if opposite.is_some() => Value::of_truth(known.truth(self.environment.variables()).negated()),
            known => known.unwrap_or(value),
        }
    }

    fn take(&mut self, kind: Kind) -> bool {
        let is_there = self.words.get(self.at).is_some_and(|word| word.kind == kind);
        self.at += usize::from(is_there);
        is_there
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Value>) -> Option<Value> {
        self.depth += 1;
        let value = if self.depth > MAX_DEPTH { None } else { read(self) };
        self.depth -= 1;
        value
    }

    fn conditional(&mut self) -> Option<Value> {
        let test = self.binary(0)?;
        if !self.take(Kind::Question) {
            return Some(test);
        }
        let test = test.truth(self.environment.variables());
        let chosen = self.nested(Self::conditional)?;
        let other = self.take(Kind::Colon).then(|| self.nested(Self::conditional))??;
        let mut value = Value::default();
        for (arm, set) in [(chosen, test.yes), (other, test.no)] {
            arm.0.into_iter().for_each(|(own, term)| value.add(own.and(&set), term));
        }
        Some(value)
    }

    /// The next binary operator with its precedence and its number of words.
    fn operator(&self) -> Option<(&'static str, usize, usize)> {
        const LEVELS: [&[&str]; 10] = [
            &["||", "or"],
            &["&&", "and"],
            &["|"],
            &["^"],
            &["&"],
            &["==", "!="],
            &["<", ">", "<=", ">="],
            &["<<", ">>"],
            &["+", "-"],
            &["*", "/", "%"],
        ];
        let word = self.words.get(self.at)?;
        let joined =
            self.words.get(self.at + 1).filter(|next| word.kind == Kind::Greater && next.kind == Kind::Greater);
        let (spelled, length): (&[u8], _) = if joined.is_some() { (b">>", 2) } else { (&word.text, 1) };
        LEVELS.iter().enumerate().find_map(|(level, operators)| {
            operators.iter().find(|operator| operator.as_bytes() == spelled).map(|operator| (*operator, level, length))
        })
    }

    fn binary(&mut self, lowest: usize) -> Option<Value> {
        let start = self.at;
        let mut left = self.nested(Self::unary)?;
        while let Some((operator, level, length)) = self.operator().filter(|(_, level, _)| *level >= lowest) {
            let position = self.at;
            self.at += length;
            let right = self.binary(level + 1)?;
            let variables = self.environment.variables();
            left = match level {
                0 => Value::of_truth(left.truth(variables).or(&right.truth(variables))),
                1 => Value::of_truth(left.truth(variables).and(&right.truth(variables))),
                _ => combine(&left, operator, &right, variables),
            };
            if level > 1 && self.operator().is_none_or(|(_, next, _)| next < lowest.max(2)) {
                left = self.by_spelling(left, start, Some(position));
            }
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Value> {
        let (start, word) = (self.at, self.words.get(self.at)?);
        self.at += 1;
        Some(match (word.kind, &*word.text) {
            (_, b"!" | b"not") => {
                Value::of_truth(self.nested(Self::unary)?.truth(self.environment.variables()).negated())
            }
            (_, sign @ (b"-" | b"+" | b"~")) => {
                let (zero, operator) = if sign == b"~" { (-1, "-") } else { (0, if sign == b"-" { "-" } else { "+" }) };
                let operand = self.nested(Self::unary)?;
                let value = combine(&Value::of(Term::Number(zero)), operator, &operand, self.environment.variables());
                self.by_spelling(value, start, None)
            }
            (Kind::LParen, _) => self.conditional().filter(|_| self.take(Kind::RParen))?,
            (Kind::Number, digits) => Value::of(number(digits).map_or(Term::Unknown, Term::Number)),
            (Kind::Char, _) => Value::of(Term::Unknown),
            (Kind::Literal, name) => Value::of(Term::Number(i64::from(name == b"true"))),
            (_, b"defined") => {
                let is_open = self.take(Kind::LParen);
                let name = self.words.get(self.at).filter(|name| name.kind == Kind::Ident || name.kind.is_keyword())?;
                self.at += 1;
                (!is_open || self.take(Kind::RParen)).then(|| Value::of_truth(self.environment.defined(&name.text)))?
            }
            (Kind::Ident, name) if self.take(Kind::LParen) => {
                let value = self.call(name)?;
                self.by_spelling(value, start, None)
            }
            (Kind::Ident, name) => self.environment.value(name),
            _ => return None,
        })
    }

    fn call(&mut self, name: &[u8]) -> Option<Value> {
        let mut open = 1;
        let length = self.words[self.at..].iter().position(|word| {
            open += i32::from(word.kind == Kind::LParen) - i32::from(word.kind == Kind::RParen);
            open == 0
        })?;
        let arguments: Vec<u8> = self.words[self.at..][..length].iter().flat_map(|word| word.text.to_vec()).collect();
        // `WORKAROUND(COMPILER, < 1300)` compares a version, and is false where nothing defines it.
        let version = match &self.words[self.at..][..length] {
            [first, comma, _, ..] if first.kind == Kind::Ident && comma.kind == Kind::Comma => Some(&*first.text),
            _ => None,
        };
        self.at += length + 1;
        let encoded = self.environment.weights(name).and_then(|weights| {
            let mut parts = arguments.split_str(",").zip(weights);
            parts.try_fold(0i64, |sum, (part, weight)| sum.checked_add(number(part)?.checked_mul(*weight)?))
        });
        if let Some(encoded) = encoded {
            return Some(Value::of(Term::Number(encoded)));
        }
        Some(match (name, &arguments[..]) {
            _ if version.is_some_and(|name| self.environment.defined(name).yes.is_empty()) => {
                Value::of(Term::Number(0))
            }
            (b"__has_include", [_, header @ .., _]) => Value::of_truth(self.environment.has_header(header)),
            (_, []) => self.environment.value(name),
            _ => Value::of(Term::Unknown),
        })
    }
}

fn number(spelled: &[u8]) -> Option<i64> {
    let digits = std::str::from_utf8(spelled).ok()?.to_ascii_lowercase().replace('\'', "");
    let digits = digits.trim_end_matches(['u', 'l', 'z']);
    let prefixed =
        [("0x", 16), ("0b", 2)].into_iter().find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((digits, if digits.starts_with('0') { 8 } else { 10 }));
    i64::from_str_radix(digits, radix).ok()
}

fn combine(left: &Value, operator: &str, right: &Value, variables: &Variables) -> Value {
    let mut result = Value::default();
    for ((left_set, a), (right_set, b)) in left.0.iter().flat_map(|a| right.0.iter().map(move |b| (a, b))) {
        let set = left_set.and(right_set);
        let compared = match (*a, *b) {
            (Term::Variable(index), Term::Number(bound)) => compare(variables, index, operator, bound),
            (Term::Number(bound), Term::Variable(index)) => {
                let mirrored = [("<", ">"), (">", "<"), ("<=", ">="), (">=", "<=")]
                    .into_iter()
                    .find(|(from, _)| *from == operator);
                compare(variables, index, mirrored.map_or(operator, |(_, to)| to), bound)
            }
            _ => None,
        };
        match (compared, *a, *b) {
            (Some(holds), ..) => {
                result.add(set.and(&holds.complement()), Term::Number(0));
                result.add(set.and(&holds), Term::Number(1));
            }
            (_, Term::Number(a), Term::Number(b)) => {
                result.add(set, calculate(a, operator, b).map_or(Term::Unknown, Term::Number))
            }
            (_, term, Term::Number(0)) if matches!(operator, "+" | "-") => result.add(set, term),
            _ => result.add(set, Term::Unknown),
        }
    }
    result
}

fn compare(variables: &Variables, index: usize, operator: &str, bound: i64) -> Option<Set> {
    Some(match operator {
        ">=" => variables.at_least(index, bound),
        ">" => variables.at_least(index, bound.checked_add(1)?),
        "<" => variables.at_least(index, bound).complement(),
        "<=" => variables.at_least(index, bound.checked_add(1)?).complement(),
        "==" => variables.equal(index, bound),
        "!=" => variables.equal(index, bound).complement(),
        _ => return None,
    })
}

fn calculate(a: i64, operator: &str, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "<<" => a.checked_shl(b.try_into().ok()?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "&" => Some(a & b),
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        "==" => Some((a == b).into()),
        "!=" => Some((a != b).into()),
        "<" => Some((a < b).into()),
        ">" => Some((a > b).into()),
        "<=" => Some((a <= b).into()),
        _ => Some((a >= b).into()),
    }
}
