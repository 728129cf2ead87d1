//! Asks the conditions of a clause of one candidate.

use super::model::{Clause, Finder, MATCH, Rule, TextTest, TreeShape};
use super::search::{Found, matches_near};
use super::vocabulary::Context;
use crate::change::Blocked;
use crate::parse::words;
use crate::project::{Answer, Entity, Site};
use crate::text;

pub struct Verdict {
    pub answer: Answer,
    /// Why the answer is unknown, if it is.
    pub cause: String,
}

/// A site in a macro passes a query if it does in any expansion. A code pattern rewrites the macro for all of them, so they
/// must agree, as they must on a type or on what a name means.
pub fn judge<'f>(context: &Context<'_, 'f>, clause: &Clause, found: &Found<'_, 'f>) -> Verdict {
    let mut judge = Judge { context, found, instance: found.site.clone(), cause: String::new() };
    let expands = clause.conditions.iter().any(|rule| rule.asks(|predicate| predicate.expands));
    let instances = if expands { context.sema.instances(&found.site) } else { vec![found.site.clone()] };
    let mut answers = instances.iter().cloned().map(|instance| {
        judge.instance = instance;
        let answer = judge.all(&clause.conditions);
        if answer == Answer::No
            || !clause.conditions.iter().any(|rule| rule.asks(|predicate| predicate.needs_plain_code))
        {
            return answer;
        }
        let Some(why) = judge.why_not_plain() else { return answer };
        judge.cause = format!("`{}` {why}", text::lossy(found.site.text()));
        Answer::Unknown
    });
    let is_pattern = matches!(clause.finder, Finder::Tree(TreeShape::Code(_)));
    let (is_agreed, answer) = if is_pattern {
        let first = answers.next().unwrap_or(Answer::No);
        (answers.all(|other| other == first), first)
    } else {
        let answer = Answer::any(answers);
        (!answer.is_yes() || instances.len() == 1 || !judge.is_ever_another_thing(clause, instances), answer)
    };
    match is_agreed {
        true => Verdict { answer, cause: judge.cause },
        false => Verdict { answer: Answer::Unknown, cause: "the uses of its macro do not agree".to_owned() },
    }
}

/// Adds the captures that stand for a variable in scope. The conditions on such a capture choose among several.
pub fn bind<'c, 'f>(context: &Context<'_, 'f>, clause: &'c Clause, found: &mut Found<'c, 'f>) -> Result<(), Blocked> {
    for (capture, types) in &clause.bindings {
        let with = |variable: &Entity<'f>| {
            let mut extended = found.clone();
            extended.captures.push((capture, Site::token(variable.loc())));
            extended
        };
        let mut variables = context.sema.variables_in_scope(found.site.first(), types);
        variables.retain(|variable| judge(context, clause, &with(variable)).answer.is_yes());
        let (types, place) = (types.join(" or "), context.facts.describe(found.site.place()));
        match &variables[..] {
            [only] => *found = with(only),
            [] => return Err(Blocked(format!("no variable of type `{types}` is in scope at {place}"))),
            several => {
                let names: Vec<String> = several.iter().map(|it| format!("`{}`", text::lossy(it.name()))).collect();
                return Err(Blocked(format!(
                    "several of type `{types}` are in scope at {place}: {}",
                    names.join(", ")
                )));
            }
        }
    }
    Ok(())
}

struct Judge<'a, 'f> {
    context: &'a Context<'a, 'f>,
    found: &'a Found<'a, 'f>,
    /// The match where it is compiled.
    instance: Site<'f>,
    cause: String,
}

impl<'a, 'f> Judge<'a, 'f> {
    fn all(&mut self, rules: &[Rule]) -> Answer {
        rules.iter().fold(Answer::Yes, |all, rule| all.and(|| self.ask(rule).unwrap_or(Answer::Yes)))
    }

    /// Whether in some instance the match surely has another type or meaning than the clause asks for.
    fn is_ever_another_thing(&mut self, clause: &Clause, instances: Vec<Site<'f>>) -> bool {
        let is_about_thing = |rule: &&Rule| matches!(rule, Rule::Fact { predicate, .. } if predicate.needs_agreement);
        instances.into_iter().any(|instance| {
            self.instance = instance;
            clause.conditions.iter().filter(is_about_thing).any(|rule| self.ask(rule) == Some(Answer::No))
        })
    }

    fn capture(&self, name: &str) -> Option<&'a Site<'f>> {
        self.found.captures.iter().find(|(captured, _)| *captured == name).map(|(_, site)| site)
    }

    /// Where a capture is in the expansion that the instance is in.
    fn in_instance(&self, written: &Site<'f>) -> Option<Site<'f>> {
        if self.instance.source.id == written.source.id {
            None
        } else if written.span == self.found.site.span {
            Some(self.instance.clone())
        } else {
            self.context.sema.instances(written).into_iter().find(|copy| copy.source.id == self.instance.source.id)
        }
    }

    /// `None` for a rule about an optional capture that is absent.
    fn ask(&mut self, rule: &Rule) -> Option<Answer> {
        Some(match rule {
            Rule::Captured(capture) => self.capture(capture).is_some().into(),
            Rule::All(rules) => self.all(rules),
            Rule::Any(rules) => Answer::any(rules.iter().filter_map(|rule| self.ask(rule))),
            Rule::Not(rule) => !self.ask(rule)?,
            Rule::Text { capture, test } => {
                let text = self.capture(capture)?.text();
                Answer::from(match test {
                    TextTest::OneOf(texts) => texts.iter().any(|wanted| wanted.as_bytes() == text),
                    TextTest::Matches(regex) => regex.is_match(text),
                    TextTest::MatchesFilled(regex) => {
                        let captured = |hole: &str| {
                            let mut all = self.found.captures.iter();
                            all.find(|(name, _)| name.trim_start_matches('$') == hole)
                                .map_or(&b""[..], |(_, site)| site.text())
                        };
                        let Some(regex) = regex.filled(captured) else {
                            "a capture is too large for a regex".clone_into(&mut self.cause);
                            return Some(Answer::Unknown);
                        };
                        regex.is_match(text)
                    }
                    TextTest::SameAs(other) => self.capture(other)?.text() == text,
                })
            }
            Rule::Fact { predicate, capture, arguments } => {
                let written = self.capture(capture)?;
                let copy = predicate.expands.then(|| self.in_instance(written)).flatten();
                let site = copy.as_ref().unwrap_or(written);
                let answer = (predicate.test)(self.context, site, arguments);
                if answer == Answer::Unknown {
                    let code = text::lossy(&site.code().spell(site.tokens.clone()));
                    let code = if code.is_empty() { text::lossy(site.text()) } else { code };
                    let why = predicate.why_unknown.map(|why| format!(": {why}")).unwrap_or_default();
                    self.cause = format!("`#{}?` is unknown for `{code}`{why}", predicate.name);
                }
                answer
            }
            Rule::Inside { capture, clause } => self.relates(self.capture(capture)?, clause, |site, other| {
                other.span != site.span && other.span.covers(site.span)
            }),
            Rule::Has { capture, clause } => {
                self.relates(self.capture(capture)?, clause, |site, other| site.span.covers(other.span))
            }
        })
    }

    /// Whether a match of another clause stands in some relation to a site. A capture that both have must be the same code.
    fn relates(&mut self, site: &Site<'f>, clause: &Clause, relation: fn(&Site, &Site) -> bool) -> Answer {
        let (candidates, is_complete) = matches_near(self.context, clause, site);
        let spelling = |site: &Site<'f>| words(&site.code().bytes, site.span).into_iter().map(|word| word.text);
        let agrees = |(name, inner): &(&str, Site<'f>)| {
            *name == MATCH || self.capture(name).is_none_or(|outer| spelling(outer).eq(spelling(inner)))
        };
        let related: Vec<Found> = candidates
            .into_iter()
            .filter(|inner| relation(site, &inner.site) && inner.captures.iter().all(agrees))
            .collect();
        let answer = Answer::any(related.into_iter().map(|mut inner| {
            inner.captures.extend(self.found.captures.iter().cloned());
            let verdict = judge(self.context, clause, &inner);
            self.cause = verdict.cause;
            verdict.answer
        }));
        if answer == Answer::No && !is_complete {
            "the code around it does not parse".clone_into(&mut self.cause);
            return Answer::Unknown;
        }
        answer
    }

    /// Why the rules of the language may not apply to the match where it is compiled.
    fn why_not_plain(&self) -> Option<&'static str> {
        let Context { facts, sema, .. } = self.context;
        if !sema.is_compiled_as_written(self.instance.first()).is_yes() {
            Some("is given to a macro from outside the project")
        } else if [&self.found.site, &self.instance].iter().any(|site| facts.is_for_other_compiler(site.place())) {
            Some("is in an #if arm for another compiler")
        } else {
            None
        }
    }
}
