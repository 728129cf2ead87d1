//! The type in which a function for numbers, such as `min`, computes with its arguments.

use bstr::ByteSlice;

use crate::parse::{DeclKind, Kind, Operand, Toks};
use crate::project::{Entity, Loc};
use crate::rule::Context;
use crate::sema::{Space, Type};

/// Macros and parentheses are followed this deep.
const MAX_DEPTH: usize = 8;
const KINDS: [&str; 5] = ["integer", "mixed-integer", "floating", "mixed-floating", "unknown"];

/// In the order of the usual arithmetic conversions. `Narrow` is promoted to `int`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Number {
    Narrow,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    Size,
    LongLong,
    UnsignedLongLong,
    Float,
    Double,
}

impl Number {
    fn named(spelled: &[u8]) -> Option<Self> {
        let has = |word: &str| spelled.fields().any(|own| own == word.as_bytes());
        let longs = spelled.fields().filter(|word| word == b"long").count();
        Some(match (spelled, has("unsigned"), longs) {
            (b"size_t", ..) => Self::Size,
            (b"int32_t", ..) => Self::Int,
            (b"uint32_t" | b"uint", ..) => Self::Unsigned,
            (b"float", ..) => Self::Float,
            (b"double", ..) => Self::Double,
            _ if has("double") => return None,
            _ if has("char") || has("short") || has("bool") => Self::Narrow,
            (_, false, 1) => Self::Long,
            (_, true, 1) => Self::UnsignedLong,
            (_, false, 2) => Self::LongLong,
            (_, true, 2) => Self::UnsignedLongLong,
            (_, true, _) => Self::Unsigned,
            _ if has("int") || has("signed") => Self::Int,
            _ => return None,
        })
    }

    fn of_literal(digits: &[u8]) -> Option<Self> {
        let digits = digits.to_ascii_lowercase();
        let is_hex = digits.starts_with(b"0x");
        if !is_hex && digits.find_byteset(".e").is_some() {
            return (!digits.ends_with(b"l")).then_some(if digits.ends_with(b"f") {
                Self::Float
            } else {
                Self::Double
            });
        }
        let (longs, is_unsigned) = (digits.iter().filter(|&&byte| byte == b'l').count(), digits.contains(&b'u'));
        // A longer one may need a wider type than its suffix says.
        let fits = digits.len() - longs - usize::from(is_unsigned) < 10;
        let spelled = [if is_unsigned { "unsigned " } else { "" }, &"long ".repeat(longs), "int"].concat();
        Self::named(spelled.as_bytes()).filter(|_| fits)
    }

    fn of_type(given: &Type) -> Option<Self> {
        Self::named(given.name().filter(|_| !given.is_guess && given.layers.is_empty() && given.classes.is_empty())?)
    }

    fn spelling(self) -> &'static str {
        match self {
            Self::Narrow | Self::Int => "int",
            Self::Unsigned => "unsigned",
            Self::Long => "long",
            Self::UnsignedLong => "unsigned long",
            Self::Size => "size_t",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Float => "float",
            Self::Double => "double",
        }
    }
}

/// The type of an expression that is made of arithmetic alone.
fn number<'f>(context: &Context<'_, 'f>, from: Loc<'f>, tokens: Toks, depth: usize) -> Option<Number> {
    let code = from.code();
    let is_arithmetic = |&at: &u32| matches!(code.text(at), b"+" | b"-" | b"*" | b"/" | b"%");
    let is_binary = |&at: &u32| {
        at > tokens.start
            && code.kind(at - 1).may_end_operand()
            && !code.partner(at - 1).is_some_and(|open| code.is_cast_at(open))
    };
    let operand = |tokens: Toks| number(context, from, tokens, depth + 1);
    let is_other_operator = |at: u32| {
        !is_arithmetic(&at)
            && matches!(code.kind(at), Kind::Punct | Kind::Question | Kind::Greater | Kind::AmpAmp | Kind::Amp)
    };
    if depth > MAX_DEPTH || tokens.is_empty() || code.top_level(tokens.clone()).any(is_other_operator) {
        return None;
    } else if let Some(operator) = code.top_level(tokens.clone()).filter(is_arithmetic).find(is_binary) {
        return Some(operand(tokens.start..operator)?.max(operand(operator + 1..tokens.end)?).max(Number::Int));
    }
    let first = from.to(tokens.start);
    match first.kind() {
        _ if matches!(first.text(), b"-" | b"+") => Some(operand(tokens.start + 1..tokens.end)?.max(Number::Int)),
        Kind::Number if tokens.len() == 1 => Number::of_literal(first.text()),
        Kind::Sizeof => Some(Number::Size),
        Kind::LParen if code.skip(first.at) == tokens.end => operand(code.inside(first.at)),
        Kind::LParen if code.is_cast_at(first.at) => {
            Number::of_type(&context.sema.guessing().type_of(from.source, code.inside(first.at)))
        }
        _ if first.is_macro() && first.macro_call() == tokens => {
            let is_plain = context.facts.definitions_at(first.text(), first.place()).len() == 1;
            let made = context.facts.expansion(first).filter(|_| is_plain)?;
            number(context, made.at(1), made.code.all(), depth + 1)
        }
        _ if matches!(code.operand_ending(tokens.end - 1), Operand::Other | Operand::Lambda) => None,
        _ => Number::of_type(&context.sema.guessing().expression(from.source, tokens)),
    }
}

fn arguments<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> Option<Vec<Number>> {
    let code = name.code();
    code.items(code.inside(name.call_arguments()?.at)).map(|item| number(context, name, item, 0)).collect()
}

pub fn check_kind(kind: &str) -> Result<(), String> {
    if KINDS.contains(&kind) { Ok(()) } else { Err(format!("it is one of: {}", KINDS.join(", "))) }
}

/// Whether a call that no macro or function of the project takes has arguments of one of some `KINDS`.
pub fn computes_in<'f>(context: &Context<'_, 'f>, name: Loc<'f>, kinds: &[String]) -> bool {
    let sema = context.sema;
    let takes_class = |function: &Entity<'f>| {
        let first = function.code().parameters(function.decl.parameters).next();
        let first = first.map(|it| sema.guessing().entity_type(&function.with(it)));
        function.kind() == DeclKind::Function
            && !function.is_template()
            && first.is_some_and(|it| Number::of_type(&it).is_none())
    };
    let mut own = sema.lookup(name).entities;
    own.retain(|it| it.kind() != DeclKind::Using && sema.space_of(it) != Space::Device);
    if name.after() != Kind::LParen
        || name.is_macro()
        || name.argument_count() != Some(2)
        || !own.iter().all(takes_class)
    {
        return false;
    }
    // In a `#define` the types may differ from use to use.
    let kind = match arguments(context, name).filter(|_| name.source.is_file()).as_deref() {
        Some(&[a, b]) if a == b && a >= Number::Float => "floating",
        Some(&[a, b]) if a.min(b) >= Number::Float => "mixed-floating",
        Some(&[a, b]) if a == b && a != Number::Narrow => "integer",
        Some(&[a, b]) if a.max(b) < Number::Float => "mixed-integer",
        _ if own.is_empty() => "unknown",
        _ => return false,
    };
    kinds.iter().any(|wanted| wanted == kind)
}

pub fn common_type<'f>(context: &Context<'_, 'f>, name: Loc<'f>) -> Option<&'static str> {
    arguments(context, name)?.into_iter().max().map(Number::spelling)
}
