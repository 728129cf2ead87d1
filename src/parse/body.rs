//! The statements and local names of one declaration, read when somebody asks.

use super::code::{Code, Tok, Toks};
use super::decl::{Decl, DeclKind};
use super::declarator::Level;
use super::lexer::name_hash;
use super::statements::Reader;
use super::token::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatementKind {
    Block,
    /// The body of a lambda, or of a member function of a local class.
    Closure,
    /// `if` or `switch`, with its branches.
    Choice,
    Loop,
    Try,
    Label,
    Declaration,
    /// `return`, `throw`, `break`, `continue` or `goto`.
    Jump,
    Expression,
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub tokens: Toks,
    pub parent: Option<usize>,
}

impl Statement {
    /// Whether its statements run one after the other.
    pub fn is_sequence(&self) -> bool {
        matches!(self.kind, StatementKind::Block | StatementKind::Closure)
    }
}

#[derive(Clone, Debug)]
pub struct Local {
    pub decl: Decl,
    /// Where the name can be used.
    pub scope: Toks,
}

#[derive(Debug, Default)]
pub struct Body {
    /// Each before those inside it.
    pub statements: Vec<Statement>,
    pub locals: Vec<Local>,
    /// The classes that it defines, with a name or without. Each comes before those inside it.
    pub classes: Vec<Decl>,
    /// The hash of each local's name with its position, in order.
    pub(super) by_name: Vec<(u64, usize)>,
}

impl Body {
    pub fn read(code: &Code, decl: &Decl) -> Self {
        let mut reader = Reader::new(code);
        reader.declared(decl, StatementKind::Block);
        reader.requirements(if decl.kind == DeclKind::Function || !decl.has_body() {
            decl.tokens()
        } else {
            decl.first..decl.body
        });
        reader.finish()
    }

    /// Reads a text that consists of statements, such as the expansion of a macro in a function.
    pub fn read_all(code: &Code) -> Self {
        let mut reader = Reader::new(code);
        reader.statements(code.all(), Level::Block);
        reader.requirements(code.all());
        reader.finish()
    }

    fn named(&self, name: &[u8]) -> impl Iterator<Item = &Local> + use<'_> {
        let key = name_hash(name);
        let rest = &self.by_name[self.by_name.partition_point(|(hash, _)| *hash < key)..];
        rest.iter().take_while(move |(hash, _)| *hash == key).map(|(_, index)| &self.locals[*index])
    }

    /// The innermost local of this name that is in scope at `at`.
    pub fn local(&self, name: &[u8], at: Tok) -> Option<&Local> {
        self.named(name).filter(|local| local.scope.contains(&at)).max_by_key(|local| local.scope.start)
    }

    /// The same with those beside it in its block, which other arms of an `#if` declare.
    pub fn locals_at(&self, name: &[u8], at: Tok) -> impl Iterator<Item = &Local> + use<'_> {
        let end = self.local(name, at).map(|innermost| innermost.scope.end);
        self.named(name).filter(move |local| local.scope.contains(&at) && Some(local.scope.end) == end)
    }

    /// Whether the token is the name in the declaration of a local.
    pub fn declares(&self, name: &[u8], at: Tok) -> bool {
        self.named(name).any(|local| local.decl.name == at)
    }

    /// The macro calls and using-directives that may have brought further names into scope at `at`.
    pub fn unnamed(&self, at: Tok) -> impl Iterator<Item = &Decl> {
        self.named(b"").filter(move |local| local.scope.contains(&at)).map(|local| &local.decl)
    }

    /// The statements that hold a token, innermost first, each with its number.
    pub fn around(&self, at: Tok) -> impl Iterator<Item = (usize, &Statement)> {
        let latest = self.statements.partition_point(|statement| statement.tokens.start <= at).checked_sub(1);
        std::iter::successors(latest, |&index| self.statements[index].parent)
            .map(|index| (index, &self.statements[index]))
            .filter(move |(_, statement)| statement.tokens.contains(&at))
    }

    /// Whether a statement stands in the parentheses of an `if`, a `switch` or a loop.
    pub fn is_in_head(&self, code: &Code, statement: &Statement) -> bool {
        statement.parent.map(|parent| &self.statements[parent]).is_some_and(|parent| {
            !parent.is_sequence() && code.enclosing(statement.tokens.start, parent.tokens.start).is_some()
        })
    }

    /// Whether another must take its place if it goes: it is a branch without braces, or all that follows a label.
    pub fn needs_stand_in(&self, code: &Code, statement: &Statement) -> bool {
        code.kind(statement.tokens.start - 1) == Kind::Colon && code.kind(statement.tokens.end) == Kind::RBrace
            || statement.parent.is_some_and(|parent| !self.statements[parent].is_sequence())
    }

    pub fn children(&self, parent: usize) -> impl Iterator<Item = &Statement> {
        let end = self.statements[parent].tokens.end;
        let inside = self.statements[parent + 1..].iter().take_while(move |statement| statement.tokens.start < end);
        inside.filter(move |statement| statement.parent == Some(parent))
    }
}
