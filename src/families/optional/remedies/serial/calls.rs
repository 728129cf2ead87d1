//! The statements that stand for a call of the library in a build without it.

use super::is_shadowed;
use super::plan::{Planner, Wrap};
use crate::config::Meaning;
use crate::parse::{Kind, Statement, StatementKind, Tok, Toks, is_macro_case, words};
use crate::text::Span;

/// A call that has a serial meaning.
pub(super) struct Call<'f> {
    pub tokens: Toks,
    pub meaning: &'f Meaning,
    arguments: Vec<Toks>,
}

impl Call<'_> {
    pub fn argument(&self, parameter: &str) -> Option<Toks> {
        let position = self.meaning.parameters.as_ref()?.iter().position(|own| own == parameter)?;
        self.arguments.get(position).cloned()
    }

    /// The arguments that it writes through.
    pub fn targets(&self) -> impl Iterator<Item = Toks> {
        let copied = self.meaning.copy.then_some("to");
        self.meaning.store.keys().map(String::as_str).chain(copied).filter_map(|parameter| self.argument(parameter))
    }

    pub fn result(&self) -> &str {
        self.meaning.value.as_deref().unwrap_or("0")
    }
}

/// A text with each name that `value` knows replaced.
pub(super) fn substituted(text: &str, mut value: impl FnMut(&str) -> Option<String>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for word in words(text.as_bytes(), Span::new(0, text.len())).iter().filter(|word| word.kind.is_name()) {
        if let Some(new) = value(&text[word.span.range()]) {
            result += &(text[done..word.span.start].to_owned() + &new);
            done = word.span.end;
        }
    }
    result + &text[done..]
}

impl<'f> Planner<'_, 'f> {
    pub fn call_at(&self, name: Tok) -> Option<Call<'f>> {
        let (loc, code) = (self.loc(name), self.code);
        let meaning = self.features.feature(self.optional).meaning(loc.text())?;
        let arguments: Vec<Toks> = code.items(code.inside(name + 1)).collect();
        let fits =
            loc.after() == Kind::LParen && meaning.parameters.as_ref().is_some_and(|all| all.len() == arguments.len());
        let call = Call { tokens: loc.name_start()..code.skip(name + 1), meaning, arguments };
        let applies = meaning
            .when
            .iter()
            .all(|(parameter, names)| call.argument(parameter).is_some_and(|it| names.contains(&self.text(it))));
        let is_library = self.features.leak_at(self.optional, loc).is_some_and(|leak| leak.is_direct);
        (fits && applies && is_library && !is_shadowed(self.features, meaning, loc)).then_some(call)
    }

    /// What takes the place of a plain statement. `None` if it has no meaning without the feature.
    pub fn serial_form(&self, statement: &Statement) -> Option<Wrap> {
        let Toks { start, end } = statement.tokens.clone();
        let tokens = start..end - Tok::from(self.code.kind(end - 1) == Kind::Semi);
        let needs = self.needs_in(&tokens);
        let Some(call) = needs.iter().find_map(|&at| self.call_at(at)) else {
            return self.only_concerns_feature(statement, tokens).then(Wrap::default);
        };
        if self.code.operators_deciding(call.tokens.start, start).next().is_some() {
            return None;
        }
        let mut form = Wrap::default();
        self.add_effects(&call, &mut form)?;
        let (before, after) = (start..call.tokens.start, call.tokens.end..tokens.end);
        let is_kept_by_feature = after.is_empty()
            && self.code.kind(before.end - 1) == Kind::Assign
            && self.is_gone_target(statement, start..before.end - 1);
        let is_unused = statement.kind == StatementKind::Expression
            && (self.is_checked(before.clone(), after.clone())
                || matches!(&*self.text(before.clone()), "" | "(void)") && after.is_empty());
        if !is_unused && !is_kept_by_feature {
            if needs.iter().any(|at| !call.tokens.contains(at)) {
                return None;
            }
            let written = |span: Span| crate::text::lossy(span.of(&self.code.bytes));
            let (whole, own) = (self.code.span_of(start..end), self.code.span_of(call.tokens.clone()));
            let result = self.filled(&call, call.result(), &mut form)?;
            let mut result = if result.contains(' ') { format!("({result})") } else { result };
            // What comes before the call, or a C89 declaration, keeps its effects from moving out of the statement.
            let is_first = self.effects_in(before.clone()).all(|at| at + 1 == before.end)
                && self.code.find(before.clone(), Kind::Comma).is_none();
            let is_old_c = statement.kind == StatementKind::Declaration && self.opens_block_in_c(statement);
            if !form.otherwise.is_empty()
                && (!is_first || is_old_c || self.code.enclosing(call.tokens.start, start).is_some())
            {
                let steps: String =
                    form.otherwise.drain(..).map(|line| format!("{}, ", line.trim_end_matches(';'))).collect();
                result = format!("({steps}{result})");
            }
            form.otherwise
                .push(written(Span::new(whole.start, own.start)) + &result + &written(Span::new(own.end, whole.end)));
        }
        Some(form)
    }

    fn opens_block_in_c(&self, statement: &Statement) -> bool {
        let mut earlier = statement
            .parent
            .into_iter()
            .flat_map(|parent| self.body.children(parent))
            .take_while(|it| it.tokens != statement.tokens);
        self.features.sema.needs_c_syntax(self.function.source.file)
            && earlier.all(|it| it.kind == StatementKind::Declaration)
    }

    /// `CHECK(call)` or `check(call, "text", __LINE__)`, which has nothing to do after a success.
    fn is_checked(&self, before: Toks, after: Toks) -> bool {
        let name = self.loc(before.start);
        let lower = name.text().to_ascii_lowercase();
        let is_named_so = ["check", "chk", "err", "assert", "call", "safe", "verify", "try"]
            .iter()
            .any(|word| bstr::ByteSlice::contains_str(&lower[..], word));
        let is_constant = |at: Tok| {
            self.code.kind(at).is_literal()
                || self.code.text(at).starts_with(b"__")
                || matches!(self.code.kind(at), Kind::Comma | Kind::RParen)
        };
        // A function that every build has can be told of the success.
        let is_gone_or_macro = self.needs.contains(&name.at) || name.is_macro() || is_macro_case(name.text());
        is_gone_or_macro
            && before.len() == 2
            && name.after() == Kind::LParen
            && is_named_so
            && after.into_iter().all(is_constant)
    }

    /// Adds the statements that do what a call does. `None` if an argument that they need is gone.
    pub fn add_effects(&self, call: &Call<'f>, form: &mut Wrap) -> Option<()> {
        let meaning = call.meaning;
        let mut lines = Vec::new();
        for (parameter, value) in &meaning.store {
            let target = call.argument(parameter)?;
            if !self.is_gone_pointer(&target) {
                lines.push(format!("{} = {};", self.pointee(self.usable(target)?), self.filled(call, value, form)?));
            }
        }
        if meaning.copy {
            lines.extend(self.copy(call, form)?);
        }
        if let Some(run) = &meaning.run {
            lines.push(self.filled(call, run, form)? + ";");
        }
        // Each argument with an effect is still evaluated, once.
        for (parameter, argument) in meaning.parameters.iter().flatten().zip(&call.arguments) {
            match meaning.uses_of(parameter) {
                _ if self.effects_in(argument.clone()).next().is_none() => {}
                0 => form.otherwise.push(format!("(void)({});", self.text(self.usable(argument.clone())?))),
                1 if lines.len()
                    == meaning.store.len() + usize::from(meaning.copy) + usize::from(meaning.run.is_some()) => {}
                _ => return None,
            }
        }
        form.otherwise.extend(lines);
        Some(())
    }

    fn copy(&self, call: &Call<'f>, form: &mut Wrap) -> Option<Option<String>> {
        let meaning_of = |tokens: &Toks| self.features.feature(self.optional).meaning(&self.code.spell(tokens.clone()));
        let [from, to, count] = ["from", "to", "count"].map(|parameter| call.argument(parameter));
        let (from, to) = (from?, to?);
        if [&from, &to].into_iter().any(|it| meaning_of(it).is_some_and(|it| it.in_place)) || self.is_gone_pointer(&to)
        {
            return Some(None);
        }
        let (from, to, count) = (self.usable(from)?, self.usable(to)?, self.usable(count?)?);
        let item = match call.argument("type") {
            Some(given) => meaning_of(&given)?.datatype.as_deref()?,
            None => "char",
        };
        let is_one_object = |tokens: &Toks| {
            let object = self.features.sema.guessing().expression(self.function.source, tokens.start + 1..tokens.end);
            self.is_address(tokens)
                && object.layers.is_empty()
                && object.fundamental.is_some_and(|own| own == item.as_bytes())
        };
        if self.text(count.clone()) == "1" && is_one_object(&from) && is_one_object(&to) {
            return Some(Some(format!("{} = {};", self.pointee(to), self.pointee(from))));
        }
        form.headers.push("<string.h>".to_owned());
        let size = match &*self.operand(count) {
            count if item == "char" => count.to_owned(),
            "1" => format!("sizeof({item})"),
            count => format!("{count} * sizeof({item})"),
        };
        Some(Some(format!("memcpy({}, {}, {size});", self.text(to), self.text(from))))
    }

    /// A value of a meaning, with the arguments for its parameters.
    fn filled(&self, call: &Call<'f>, value: &str, form: &mut Wrap) -> Option<String> {
        let mut is_usable = true;
        let filled = substituted(value, |name| {
            let argument = call.argument(name)?;
            is_usable &= self.needs_in(&argument).is_empty();
            Some(if value == name { self.text(argument) } else { self.operand(argument) })
        });
        form.headers.extend(call.meaning.include.clone());
        is_usable.then_some(filled)
    }

    fn usable(&self, tokens: Toks) -> Option<Toks> {
        self.needs_in(&tokens).is_empty().then_some(tokens)
    }

    pub fn is_address(&self, tokens: &Toks) -> bool {
        self.code.kind(tokens.start) == Kind::Amp && self.code.is_postfix(tokens.start + 1..tokens.end)
    }

    fn is_gone_pointer(&self, tokens: &Toks) -> bool {
        self.is_gone_object(tokens.start + Tok::from(self.is_address(tokens))..tokens.end)
    }

    fn pointee(&self, pointer: Toks) -> String {
        if self.is_address(&pointer) {
            self.text(pointer.start + 1..pointer.end)
        } else {
            format!("*{}", self.operand(pointer))
        }
    }

    fn operand(&self, tokens: Toks) -> String {
        if tokens.len() == 1 || self.code.is_postfix(tokens.clone()) {
            self.text(tokens)
        } else {
            format!("({})", self.text(tokens))
        }
    }
}
