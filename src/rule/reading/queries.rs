//! Turns the patterns of `query.scm` into clauses.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::sexp::{Item, Mistake, Syntax, read_items};
use crate::config::Document;
use crate::error::{Error, Result};
use crate::parse::words;
use crate::rule::model::{Clause, Finder, MATCH, TreeShape, WordKinds};
use crate::rule::search::Literals;
use crate::rule::vocabulary::Vocabulary;
use crate::syntax::Query;
use crate::text::{self, Span, did_you_mean};

/// What `(name)` stands for in a tree. The grammar has a node for each use of a name.
const NAME_NODES: &str = "[(identifier) (field_identifier) (type_identifier) (namespace_identifier) (primitive_type)]";
/// Tokens that a tree may have where the source has another spelling.
const RESPELLED: [&str; 3] = ["template", "typename", "requires"];

/// Reads the queries of any number of codemods. The patterns that need a tree become one tree-sitter query.
pub struct Queries {
    pub vocabulary: Vocabulary,
    text: String,
    /// For each of those patterns: its first line in `text`, its file, and its first line there.
    origins: Vec<(usize, PathBuf, usize)>,
    compiled: Arc<OnceLock<Query>>,
}

/// What the nodes of one pattern hold.
#[derive(Default)]
struct Contents<'i> {
    predicates: Vec<&'i Item>,
    captures: Vec<String>,
    required: Vec<String>,
    /// The keywords that every match has.
    keywords: Vec<Vec<u8>>,
    /// Text for tree-sitter in the place of what only cxxmend knows.
    respellings: Vec<(Span, &'static str)>,
    shows_masked: bool,
}

impl Queries {
    pub fn new(vocabulary: Vocabulary) -> Self {
        Self { vocabulary, text: String::new(), origins: Vec::new(), compiled: Arc::default() }
    }

    pub fn read(&mut self, document: &Document) -> Result<Vec<Clause>> {
        let clauses = read_items(&document.text)
            .and_then(|items| items.iter().map(|item| self.clause(document, item, None)).collect());
        match clauses {
            Ok(clauses) if Vec::is_empty(&clauses) => Err(document.error(0, "the query has no pattern")),
            read => read.map_err(|(offset, cause)| document.error(offset, cause)),
        }
    }

    /// No clause that needs a tree matches anything before this.
    pub fn compile(self) -> Result<()> {
        if self.origins.is_empty() {
            return Ok(());
        }
        let query = Query::new(&self.text).map_err(|error| {
            let (first, path, own) =
                &self.origins[self.origins.partition_point(|origin| origin.0 <= error.line).max(1) - 1];
            Error::at_line(path, own + error.line.saturating_sub(*first), error.message)
        })?;
        self.compiled.get_or_init(|| query);
        Ok(())
    }

    /// A pattern in `inside` or `has` sees the `outer` captures, and need not capture its match.
    pub(super) fn clause(
        &mut self,
        document: &Document,
        item: &Item,
        outer: Option<&[String]>,
    ) -> std::result::Result<Clause, Mistake> {
        let mut contents = Contents::default();
        contents.gather(item, true)?;
        let lacks_match = !contents.captures.iter().any(|name| name == MATCH);
        if lacks_match && outer.is_none() {
            let hint = did_you_mean(MATCH, contents.captures.iter().map(String::as_str));
            let hint = hint.split('`').nth(1).map_or_else(String::new, |name| format!("; rename `@{name}`?"));
            return Err((
                item.span.start,
                format!("each pattern must capture the place of its finding as `@match`{hint}"),
            ));
        }
        if lacks_match {
            contents.captures.push(MATCH.to_owned());
        }
        let mut bindings = Vec::new();
        contents.predicates.retain(|call| {
            let binding = binding(call).filter(|(capture, _)| !contents.captures.contains(capture));
            contents.respellings.extend(binding.as_ref().map(|_| (call.span, "")));
            bindings.extend(binding.clone());
            binding.is_none()
        });
        let words = word_kinds(item).map(|kinds| WordKinds { captures: contents.captures.clone(), ..kinds });
        contents.captures.extend(bindings.iter().map(|(capture, _)| capture.clone()));
        let visible = [&contents.captures, outer.unwrap_or_default()].concat();
        let (mut conditions, mut of_text) = (Vec::new(), Vec::new());
        for &call in &contents.predicates {
            // tree-sitter tests each node of a repeated capture, so it keeps the tests of text where it can.
            let is_native = words.is_none() && outer.is_none() && is_native_test(call);
            match self.condition(document, call, &visible) {
                Ok(rule) if is_native => of_text.push(rule),
                Ok(rule) => conditions.push(rule),
                Err((_, cause)) if is_native && !cause.starts_with("unbound") => {}
                Err(mistake) => return Err(mistake),
            }
            if !is_native {
                contents.respellings.push((call.span, ""));
            }
        }
        let finder = match words {
            Some(words) => Finder::Words(words),
            None => Finder::Tree(self.add_pattern(document, item, &mut contents, lacks_match)),
        };
        let own_tests = of_text.len();
        conditions.splice(..0, of_text);
        let literals = Literals::new(contents.keywords, &conditions, &contents.required);
        conditions.drain(..own_tests);
        Ok(Clause { finder, conditions, literals, required: contents.required, captures: contents.captures, bindings })
    }

    fn add_pattern(
        &mut self,
        document: &Document,
        item: &Item,
        contents: &mut Contents,
        lacks_match: bool,
    ) -> TreeShape {
        let line_after = |text: &str| text.matches('\n').count() + 1;
        self.origins.push((
            line_after(&self.text),
            document.path.clone(),
            line_after(&document.text[..item.span.start]),
        ));
        contents.respellings.sort();
        let mut done = item.span.start;
        for (span, new) in &contents.respellings {
            // The lines stay, so that an error of tree-sitter can be traced back.
            self.text +=
                &[&document.text[done..span.start], new, &"\n".repeat(line_after(&document.text[span.range()]) - 1)]
                    .concat();
            done = span.end;
        }
        self.text += &document.text[done..item.span.end];
        self.text += if lacks_match { " @match\n" } else { "\n" };
        TreeShape::Nodes {
            query: self.compiled.clone(),
            pattern: self.origins.len() - 1,
            shows_masked: contents.shows_masked,
        }
    }
}

impl<'i> Contents<'i> {
    fn gather(&mut self, item: &'i Item, is_required: bool) -> std::result::Result<(), Mistake> {
        if item.is_predicate() {
            self.predicates.push(item);
            return Ok(());
        }
        let is_required = is_required && !item.is_optional;
        self.captures.extend(item.captures.iter().cloned());
        if is_required {
            self.required.extend(item.captures.iter().cloned());
        }
        let symbol = || item.children()[0].span;
        match (item.head(), &item.syntax) {
            (Some((kind, _)), _) if is_never_shown(kind, item) => {
                let cause = "queries see no comments, and of the directives only #include and the body of a #define";
                return Err((item.span.start, cause.to_owned()));
            }
            (Some(("masked", _)), _) => {
                self.respellings.push((symbol(), "comment"));
                self.shows_masked = true;
            }
            (Some(("name", [])), _) => {
                self.respellings.push((Span::new(symbol().start - 1, symbol().end + 1), NAME_NODES))
            }
            (_, Syntax::Text(token))
                if is_required
                    && token.bytes().all(|byte| byte.is_ascii_lowercase())
                    && !RESPELLED.contains(&&**token) =>
            {
                self.keywords.push(token.clone().into_bytes());
            }
            _ => {}
        }
        let is_choice = matches!(item.syntax, Syntax::Alternatives(_));
        item.children().iter().try_for_each(|child| self.gather(child, is_required && !is_choice))
    }
}

/// The capture and the types of `(#in-scope? @capture "TYPE" ...)`.
fn binding(call: &Item) -> Option<(String, Vec<String>)> {
    let ("#in-scope?", [first, types @ ..]) = call.head()? else { return None };
    let Syntax::Symbol(capture) = &first.syntax else { return None };
    let text = |item: &Item| if let Syntax::Text(text) = &item.syntax { Some(text.clone()) } else { None };
    Some((
        capture.strip_prefix('@')?.to_owned(),
        types.iter().map(text).collect::<Option<_>>().filter(|_| !types.is_empty())?,
    ))
}

fn is_never_shown(kind: &str, item: &Item) -> bool {
    let directives = ["def", "function_def", "if", "ifdef", "else", "elif", "elifdef", "call", "arg"];
    kind == "comment" && item.captures.iter().any(|name| name == MATCH)
        || kind.strip_prefix("preproc_").is_some_and(|rest| directives.contains(&rest))
}

fn is_native_test(call: &Item) -> bool {
    let name = call.head().map_or("", |(name, _)| name);
    let plain = name.trim_start_matches("#any-not-").trim_start_matches("#not-").trim_start_matches('#');
    matches!(plain, "eq?" | "match?" | "any-of?" | "any-eq?" | "any-match?")
}

/// The words that a pattern asks for, if it asks for nothing more.
fn word_kinds(item: &Item) -> Option<WordKinds> {
    let nodes: Vec<&Item> = item.children().iter().filter(|child| !child.is_predicate()).collect();
    let alternatives = match (&item.syntax, item.head(), &nodes[..]) {
        _ if item.is_optional => return None,
        (Syntax::List(_), None, [only]) => return word_kinds(only),
        (Syntax::Alternatives(_), ..) if nodes.iter().all(|node| node.captures.is_empty()) => nodes,
        _ => vec![item],
    };
    let mut kinds = WordKinds::default();
    for node in alternatives {
        match (node.head(), &node.syntax) {
            (Some(("name", [])), _) => kinds.names = true,
            (Some(("masked", [])), _) => kinds.masked = true,
            (Some(("preproc_include", [])), _) => kinds.includes = true,
            (Some(("preproc_error", [])), _) => kinds.errors = true,
            (Some(("tested", [])), _) => kinds.tested = true,
            (_, Syntax::Text(token)) if let [word] = &words(token.as_bytes(), Span::new(0, token.len()))[..] => {
                kinds.tokens.push((word.kind, text::lossy(&word.text)));
            }
            _ => return None,
        }
    }
    // Without `(name)`, a token in quotes is the grammar's.
    (kinds.names || kinds.tokens.is_empty()).then_some(kinds)
}
