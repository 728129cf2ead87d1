//! A file's habits: how it indents code and directives, and whether it labels `#endif`.

use std::cell::OnceCell;

use bstr::ByteSlice;

use crate::change::edit::Guard;
use crate::parse::{Directive, DirectiveKind};
use crate::project::{File, simple_condition};
use crate::text::{self, Span};

/// How many places decide what the style of a file is.
const MAX_VOTES: usize = 64;
/// In how many lines those votes are sought.
const SAMPLE_LINES: usize = 2000;

/// The blanks before and after the `#` of a directive.
#[derive(Clone, Default, PartialEq)]
pub struct Margin(Vec<u8>, Vec<u8>);

impl Margin {
    pub fn directive(&self, rest: impl AsRef<[u8]>) -> Vec<u8> {
        [&self.0, &b"#"[..], &self.1, rest.as_ref()].concat()
    }

    pub fn plus(&self, step: &Margin) -> Margin {
        Margin([&self.0[..], &step.0].concat(), [&self.1[..], &step.1].concat())
    }

    pub fn parts(&self) -> [&[u8]; 2] {
        [&self.0, &self.1]
    }
}

pub struct Style<'a> {
    pub file: &'a File,
    step: OnceCell<Margin>,
    label: OnceCell<Labels>,
    unit: OnceCell<Vec<u8>>,
}

struct Labels {
    /// Whether most groups have a label; `None` if the file has no group but its include guard.
    is_usual: Option<bool>,
    /// What stands before and after the label.
    frame: (String, &'static str),
}

impl<'a> Style<'a> {
    pub fn new(file: &'a File) -> Self {
        Self { file, step: OnceCell::new(), label: OnceCell::new(), unit: OnceCell::new() }
    }

    pub fn margin_of(&self, directive: &Directive) -> Margin {
        let bytes = &self.file.bytes;
        let after = directive.span.start + 1;
        let before = text::indentation(bytes, directive.span.start);
        Margin(before.replace("\x0c", ""), bytes[after..text::skip_blanks(bytes, after)].to_vec())
    }

    /// The branch that a directive stands in, which for a conditional is not the one it opens.
    fn home(&self, directive: &Directive) -> Option<usize> {
        let opened = directive.branch.filter(|_| directive.kind.opens_group() || directive.kind.continues_group());
        opened.map_or(directive.branch, |opened| self.file.outline.branches[opened].parent)
    }

    /// What a level of nesting adds, by majority.
    pub fn step(&self) -> &Margin {
        self.step.get_or_init(|| {
            let outline = &self.file.outline;
            let nested =
                outline.directives.iter().filter(|line| line.kind != DirectiveKind::Pragma).filter_map(|line| {
                    let branch = &outline.branches[self.home(line)?];
                    let (inner, outer) = (self.margin_of(line), self.margin_of(&outline.directives[branch.opener]));
                    let added = Margin(
                        inner.0.strip_prefix(&outer.0[..])?.to_vec(),
                        inner.1.strip_prefix(&outer.1[..])?.to_vec(),
                    );
                    (!branch.include_guard).then_some(added)
                });
            let steps: Vec<Margin> = nested.take(MAX_VOTES).collect();
            let votes = |step: &&Margin| (steps.iter().filter(|other| other == step).count(), step.0.is_empty());
            steps.iter().max_by_key(votes).cloned().unwrap_or_default()
        })
    }

    /// The margin of a new `#if` at this offset.
    pub fn margin_at(&self, offset: usize) -> Margin {
        let outline = &self.file.outline;
        if let Some(index) = outline.directive_at(offset) {
            return self.margin_of(&outline.directives[index]);
        }
        match outline.branch_at(offset).map(|branch| &outline.branches[branch]).filter(|branch| !branch.include_guard) {
            Some(branch) => {
                let around = self.margin_of(&outline.directives[branch.opener]);
                around.plus(&Margin(Vec::new(), self.step().1.clone()))
            }
            None => Margin::default(),
        }
    }

    /// The margin of a new directive at the start of a line: that of the nearest include in its branch, if there is one.
    pub fn margin_among(&self, at: usize) -> Margin {
        let outline = &self.file.outline;
        let branch = outline.branch_at(at.saturating_sub(1)).filter(|_| at > 0);
        let includes =
            outline.directives.iter().filter(|line| line.kind == DirectiveKind::Include && line.branch == branch);
        let around = branch.map(|branch| &outline.branches[branch]).filter(|branch| !branch.include_guard);
        match (includes.min_by_key(|line| line.span.start.abs_diff(at)), around) {
            (Some(nearest), _) => self.margin_of(nearest),
            (None, Some(around)) => self.margin_of(&outline.directives[around.opener]).plus(self.step()),
            (None, None) => Margin::default(),
        }
    }

    /// `include ` as the file's first include spaces it.
    pub fn include_keyword(&self) -> &[u8] {
        let bytes = &self.file.bytes;
        let first = self.file.outline.directives.iter().find(|line| line.include(bytes).is_some());
        let written = first.map(|line| &bytes[line.keyword.start..line.operand(bytes).start]);
        written.filter(|written| written.trim_end() == b"include").unwrap_or(b"include ")
    }

    /// Without its `#`, as `closing` is.
    pub fn opening(&self, guard: &Guard) -> String {
        match simple_condition(&guard.condition).filter(|test| test.is_defined) {
            Some(test) => format!("{} {}", if test.is_negated { "ifndef" } else { "ifdef" }, test.name),
            None => format!("if {}", guard.condition),
        }
    }

    pub fn closing(&self, guard: &Guard) -> String {
        let Labels { is_usual, frame: (before, after) } = self.label.get_or_init(|| self.labels());
        let label = simple_condition(&guard.condition).map_or(guard.condition.as_str(), |test| test.name);
        if is_usual.unwrap_or(guard.labelled) { format!("endif{before}{label}{after}") } else { "endif".to_owned() }
    }

    fn labels(&self) -> Labels {
        let (bytes, outline) = (&self.file.bytes, &self.file.outline);
        let ends = outline.branches.iter().filter_map(|branch| {
            let closer = &outline.directives[branch.closer?];
            let rest = Span::new(closer.keyword.end, closer.span.end).of(bytes);
            (closer.kind == DirectiveKind::Endif).then_some((branch.include_guard, rest))
        });
        let (mut groups, mut labelled, mut frame) = (0, 0, None);
        for (is_guard, rest) in ends {
            let comment = rest.find_byte(b'/');
            if let Some(at) = comment.filter(|_| frame.is_none() || !is_guard) {
                let (opener, closer) = if rest[at..].starts_with(b"/*") { ("/* ", " */") } else { ("// ", "") };
                frame = Some((format!("{}{opener}", " ".repeat(at.clamp(1, 2))), closer));
            }
            groups += usize::from(!is_guard);
            labelled += usize::from(!is_guard && comment.is_some());
        }
        Labels {
            is_usual: (groups > 0).then_some(2 * labelled > groups),
            frame: frame.unwrap_or(("  // ".to_owned(), "")),
        }
    }

    /// One level of the code's indentation: what most often follows a line that ends in `{`.
    pub fn unit(&self) -> &[u8] {
        self.unit.get_or_init(|| {
            let lines: Vec<&[u8]> =
                text::split_lines(&self.file.bytes).filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).collect();
            let steps: Vec<&[u8]> = (lines.windows(2).filter(|pair| pair[0].trim_end().ends_with(b"{")))
                .filter_map(|pair| text::indentation(pair[1], 0).strip_prefix(text::indentation(pair[0], 0)))
                .filter(|step| step.len() > 1 || step == b"\t")
                .take(MAX_VOTES)
                .collect();
            let usual = steps.iter().max_by_key(|step| steps.iter().filter(|other| other == step).count());
            usual.map_or(b"  ".to_vec(), |step| step.to_vec())
        })
    }
}
