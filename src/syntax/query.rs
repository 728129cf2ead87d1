//! Tree-sitter queries and code patterns, with results in terms of the source.

use std::ops::ControlFlow;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::{QueryCursor, QueryCursorOptions, QueryErrorKind, QueryPredicateArg, StreamingIterator, Tree};

use super::{Node, OverBudget, Pattern, Slice};
use crate::text::did_you_mean;

const SEARCH_BUDGET: usize = 200_000;

pub struct Query {
    form: Form,
    /// Whether it has a `(masked)` pattern, and so needs a view with the masked words.
    pub wants_masked: bool,
}

enum Form {
    /// With the text that was compiled, which has the lines of the author's.
    Nodes(tree_sitter::Query, String),
    Code(Pattern),
}

#[derive(Debug)]
pub struct QueryError {
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Capture(usize),
    Text(String),
}

/// A predicate that tree-sitter does not evaluate itself.
pub struct Call<'q> {
    pub operator: &'q str,
    pub arguments: Vec<Argument>,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub struct Capture {
    pub index: usize,
    pub node: Node,
}

#[derive(Clone, Debug)]
pub struct Match {
    pub pattern: usize,
    pub captures: Vec<Capture>,
}

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("the regex is valid")
}

static MASKED: LazyLock<Regex> = LazyLock::new(|| regex(r"\(masked\)"));
static COMMENT_OR_STRING: LazyLock<Regex> = LazyLock::new(|| regex(r#"("(?:[^"\\\n]|\\.)*")|;.*"#));
static WITHOUT_QUESTION_MARK: LazyLock<Regex> = LazyLock::new(|| regex(r"\((#[a-z-]+)\s+@"));
/// Nodes of the grammar that no slice has.
static NEVER_SHOWN: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"\((?:comment\)\s*@match\b|preproc_(?:def|function_def|if|ifdef|else|elif|elifdef|call|arg)\b)")
});

impl Query {
    /// Takes some milliseconds.
    pub fn new(source: &str) -> Result<Self, QueryError> {
        let source = COMMENT_OR_STRING.replace_all(source, "$1");
        if let Some(node) = NEVER_SHOWN.find(&source) {
            let message = "queries see no comments, and of the directives only #include and the body of a #define";
            return Err(QueryError { line: line_at(&source, node.start()), message: message.to_owned() });
        }
        if let Some(call) = WITHOUT_QUESTION_MARK.captures(&source) {
            let message = format!("unknown predicate `{0}`; did you mean `{0}?`?", &call[1]);
            return Err(QueryError { line: line_at(&source, call.get_match().start()), message });
        }
        let text = MASKED.replace_all(&source, "(comment)").into_owned();
        let query =
            tree_sitter::Query::new(&tree_sitter_cpp::LANGUAGE.into(), &text).map_err(|e| explain(&e, &text))?;
        for pattern in 0..query.pattern_count() {
            let line = line_at(&text, query.start_byte_for_pattern(pattern));
            let error = |message: &str| Err(QueryError { line, message: message.to_owned() });
            let captured =
                query.capture_index_for_name("match").map(|index| query.capture_quantifiers(pattern)[index as usize]);
            if captured.is_none_or(|quantifier| quantifier == tree_sitter::CaptureQuantifier::Zero) {
                let hint = did_you_mean("match", query.capture_names().iter().copied().filter(|name| *name != "match"));
                let hint = hint.split('`').nth(1).map_or_else(String::new, |name| format!("; rename `@{name}`?"));
                return error(&format!("each pattern must capture the place of its finding as `@match`{hint}"));
            }
            if !query.property_settings(pattern).is_empty() || !query.property_predicates(pattern).is_empty() {
                return error("`#set!`, `#is?` and `#is-not?` mean nothing to cxxmend");
            }
        }
        if query.pattern_count() == 0 {
            return Err(QueryError { line: 1, message: "the query has no pattern".to_owned() });
        }
        Ok(Self { wants_masked: MASKED.is_match(&source), form: Form::Nodes(query, text) })
    }

    pub fn of_pattern(pattern: Pattern) -> Self {
        Self { form: Form::Code(pattern), wants_masked: false }
    }

    pub fn capture_name(&self, index: usize) -> &str {
        match &self.form {
            Form::Nodes(query, _) => query.capture_names()[index],
            Form::Code(pattern) => &pattern.names[index],
        }
    }

    pub fn capture_names(&self) -> Vec<&str> {
        match &self.form {
            Form::Nodes(query, _) => query.capture_names().to_vec(),
            Form::Code(pattern) => pattern.names.iter().map(String::as_str).collect(),
        }
    }

    /// Those of each pattern.
    pub fn calls(&self) -> Vec<Vec<Call<'_>>> {
        let Form::Nodes(query, text) = &self.form else { return vec![Vec::new()] };
        let of_pattern = |pattern: usize| {
            let mut from = query.start_byte_for_pattern(pattern);
            let calls = query.general_predicates(pattern).iter().map(|predicate| {
                let arguments = predicate.args.iter().map(|argument| match argument {
                    QueryPredicateArg::Capture(index) => Argument::Capture(*index as usize),
                    QueryPredicateArg::String(text) => Argument::Text(text.to_string()),
                });
                from += text[from..].find(&format!("#{}", predicate.operator)).map_or(0, |found| found + 1);
                Call { operator: &predicate.operator, arguments: arguments.collect(), line: line_at(text, from) }
            });
            calls.collect()
        };
        (0..query.pattern_count()).map(of_pattern).collect()
    }

    /// The matches in a slice of `source`, and whether the slice has parse errors.
    pub fn search(&self, slice: &Slice, source: &[u8]) -> Result<(Vec<Match>, bool), OverBudget> {
        let tree = slice.parse()?;
        let found = match &self.form {
            Form::Nodes(query, _) => run(query, &tree, slice, source)?,
            Form::Code(pattern) => pattern.search(&tree, slice, source)?,
        };
        Ok((found, tree.root_node().has_error()))
    }
}

fn run(query: &tree_sitter::Query, tree: &Tree, slice: &Slice, source: &[u8]) -> Result<Vec<Match>, OverBudget> {
    let text = |node: tree_sitter::Node| slice.locate(node).map(|node| node.span.of(source)).into_iter();
    let mut spent = 0;
    let mut count = |_: &tree_sitter::QueryCursorState| {
        spent += 1;
        if spent > SEARCH_BUDGET { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let mut found = Vec::new();
    let mut cursor = QueryCursor::new();
    let options = QueryCursorOptions::new().progress_callback(&mut count);
    let mut matches = cursor.matches_with_options(query, tree.root_node(), text, options);
    while let Some(next) = matches.next() {
        let located = (next.captures().iter())
            .filter_map(|capture| Some(Capture { index: capture.index as usize, node: slice.locate(capture.node)? }));
        found.push(Match { pattern: next.pattern_index, captures: located.collect() });
    }
    drop(matches);
    if spent > SEARCH_BUDGET { Err(OverBudget) } else { Ok(found) }
}

fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn explain(error: &tree_sitter::QueryError, text: &str) -> QueryError {
    let language = tree_sitter::Language::from(tree_sitter_cpp::LANGUAGE);
    let name = error.message.trim_matches('"');
    let rest = text.get(error.offset..).unwrap_or_default().lines().next().unwrap_or_default().trim();
    let mut line = error.row + 1;
    let message = match error.kind {
        QueryErrorKind::NodeType => {
            let is_token = text[..error.offset.min(text.len())].ends_with('"');
            let ids = (0..=u16::MAX).take(language.node_kind_count());
            let ids =
                ids.filter(|&id| language.node_kind_is_visible(id) && language.node_kind_is_named(id) != is_token);
            let kinds = ids.filter_map(|id| language.node_kind_for_id(id)).chain(["masked"]);
            format!("unknown {} `{name}`{}", if is_token { "token" } else { "node" }, did_you_mean(name, kinds))
        }
        QueryErrorKind::Field => {
            let fields = (1..=u16::MAX).take(language.field_count()).filter_map(|id| language.field_name_for_id(id));
            format!("unknown field `{name}`{}", did_you_mean(name, fields))
        }
        QueryErrorKind::Capture => {
            let earlier = text[..error.offset.min(text.len())].split('@').skip(1);
            let names = earlier.filter_map(|rest| rest.split(|c: char| c.is_whitespace() || "()[]".contains(c)).next());
            format!("unbound capture `@{name}`{}", did_you_mean(name, names))
        }
        QueryErrorKind::Structure => {
            format!("the grammar has no such node at `{rest}`; `cxxmend tree FILE:LINE` shows what it has")
        }
        QueryErrorKind::Syntax if text.get(error.offset..).is_none_or(|rest| rest.trim().is_empty()) => {
            line = line_at(text, text.trim_end().len());
            "syntax error: the query ends too early; is a `)` missing?".to_owned()
        }
        QueryErrorKind::Syntax => format!("syntax error at `{rest}`"),
        _ => error.message.clone(),
    };
    QueryError { line, message }
}
