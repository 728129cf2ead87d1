//! The items of lists that go: parameters, arguments, member initialisers and the elements of aggregates.

use super::{Hiding, Outcome};
use crate::change::{Blocked, Edit, EditKind, List};
use crate::parse::{Kind, Toks};
use crate::project::{Entity, Loc};
use crate::rule::extent;
use crate::text;

pub(super) struct Item<'f> {
    /// The bracket, or the colon before member initialisers.
    pub open: Loc<'f>,
    pub tokens: Toks,
}

fn items_of(open: Loc) -> Vec<Toks> {
    let code = open.code();
    let initialisers = open
        .declaration()
        .filter(|_| open.kind() == Kind::Colon)
        .map(|constructor| constructor.decl.initial_value(code));
    code.items(initialisers.unwrap_or_else(|| code.inside(open.at))).collect()
}

impl<'f> Hiding<'_, 'f> {
    pub(super) fn drop_item(&mut self, open: Loc<'f>, position: usize) {
        let item = items_of(open).into_iter().nth(position).filter(|item| self.is_live(open.to(item.start)));
        self.items.extend(item.map(|tokens| Item { open, tokens }));
    }

    /// Commas tell the position of an item only if no macro before it stands for several items, or for none.
    fn need_plain_items(&mut self, open: Loc<'f>, position: usize) -> Outcome {
        let code = open.code();
        let calls = items_of(open).into_iter().take(position + 1).flat_map(|item| code.top_level(item));
        let is_several = |call: &Loc<'f>| {
            let is_whole_item = || {
                matches!(call.before(), Kind::Comma | Kind::LParen | Kind::LBrace)
                    && (code.kind(call.macro_call().end) == Kind::Comma
                        || call.macro_call().end + 1 == code.skip(open.at))
            };
            self.features.facts.expansion(*call).is_some_and(|made| {
                made.code.find(made.code.all(), Kind::Comma).is_some() || made.code.all().is_empty() && is_whole_item()
            })
        };
        match calls.map(|at| open.to(at)).find(is_several) {
            Some(call) => self.need(call, "is a macro for several items of a list that would lose one"),
            None => Ok(()),
        }
    }

    pub(super) fn drop_argument(&mut self, open: Loc<'f>, position: usize) -> Outcome {
        self.need_plain_items(open, position)?;
        let Some(item) = items_of(open).into_iter().nth(position).filter(|item| self.is_live(open.to(item.start)))
        else {
            return Ok(());
        };
        if let Some(effect) = self.features.sema.side_effect_in(open, item.clone()) {
            return self.need_because(effect, effect);
        }
        if open.code().kind(item.end - 1) == Kind::Ellipsis {
            return self.need(open.to(item.start), "is a pack of arguments");
        }
        self.drop_item(open, position);
        self.absorb(open, item)
    }

    /// The element of a field in each initialiser of its aggregate. Left alone, it would slide into the next field.
    pub(super) fn drop_elements(&mut self, class: &Entity<'f>, field: &Entity<'f>) -> Outcome {
        let features = self.features;
        for binding in
            features.sema.bindings_of(class).into_iter().filter(|binding| self.is_live(*binding)).collect::<Vec<_>>()
        {
            self.need(binding.to(binding.at + 1), &format!("takes `{}` apart by position", text::lossy(class.name())))?;
        }
        self.hide_layout_checks(class)?;
        let is_provided =
            |constructor: &Entity| constructor.code().kind(constructor.decl.initializer + 1) != Kind::Default;
        let fields = features.sema.fields(class);
        let index = fields.iter().position(|other| other == field);
        let Some(index) = index.filter(|_| !features.sema.constructors(class).iter().any(is_provided)) else {
            return Ok(());
        };
        let bases = features.sema.bases(class, true).len();
        for made in features.sema.constructions(&|place| features.is_exposed(self.optional, place), class) {
            let (open, code, items) = (made.open, made.open.code(), made.arguments());
            if made.is_unwritten() {
                self.need_written(open, class)?;
                continue;
            }
            let is_designated = code.kind(open.at + 1) == Kind::Dot;
            let names_it =
                |item: &Toks| code.kind(item.start) == Kind::Dot && code.text(item.start + 1) == field.name();
            let position = if is_designated { items.iter().position(names_it) } else { Some(bases + index) };
            if made.is_certain() && !is_designated {
                self.need_plain_items(open, made.skipped + bases + index)?;
            }
            let Some(position) = position.filter(|&position| position < items.len()) else { continue };
            match made.is_certain() {
                // `{0}` is how C zeroes any struct, and its braces must not be empty.
                _ if code.spell(code.inside(open.at)) == b"0" && fields.len() > 1 => {}
                true if is_designated || !self.is_copy(open, &items, class) => {
                    self.drop_argument(open, made.skipped + position)?;
                }
                false
                    if is_designated
                        || items.len() <= bases + fields.len() && self.may_be_handle(open, items[position].clone()) =>
                {
                    self.need(open, &format!("may or may not initialise a `{}`", text::lossy(class.name())))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn need_written(&mut self, open: Loc<'f>, class: &Entity<'f>) -> Outcome {
        self.need(open, &format!("initialises a `{}` without a list of its own", text::lossy(class.name())))
    }

    /// A `static_assert` on the size of a class or the offsets in it holds for only one of its layouts.
    fn hide_layout_checks(&mut self, class: &Entity<'f>) -> Outcome {
        let is_measured = |name: &Loc| {
            name.before() == Kind::LParen && matches!(name.code().text(name.at - 2), b"sizeof" | b"offsetof")
        };
        for name in self.features.facts.occurrences(class.name()).filter(is_measured) {
            let check = name.declaration().filter(|check| name.code().kind(check.decl.first) == Kind::StaticAssert);
            if let Some(check) = check.filter(|_| self.features.sema.refers_to(name, &[*class]).is_yes()) {
                self.hide(check)?;
            }
        }
        Ok(())
    }

    /// Whether the commas of a list can be right in every build: it goes whole, or one of its items always stays.
    fn has_place_for_commas(&self, item: &Item<'f>, live: &[Toks], is_dropped: impl Fn(&Toks) -> bool) -> bool {
        let (open, features) = (item.open, self.features);
        let branch = |at| features.facts.file(open.source.file).outline.branch_at(open.to(at).place().offset);
        let needs_other_feature = |tokens: &Toks| {
            let mut others = features.optionals().iter().filter(|other| other.condition != self.optional.condition);
            others.any(|other| Hiding::new(features, other, self.scope).may_go(open, tokens.clone()))
        };
        let mut kept = live.iter().filter(|tokens| !is_dropped(tokens)).peekable();
        let has_own_comma = [item.tokens.start - 1, item.tokens.end]
            .into_iter()
            .any(|at| open.code().kind(at) == Kind::Comma && branch(at) == branch(item.tokens.start));
        kept.peek().is_none() || has_own_comma && kept.any(|tokens| !needs_other_feature(tokens))
    }

    /// Whether an item is a parameter or an initialiser that this feature's guard may take.
    fn may_go(&self, open: Loc<'f>, tokens: Toks) -> bool {
        let first = open.to(tokens.start);
        match open.kind() {
            Kind::Colon => self.features.sema.referents(first).first().is_some_and(|field| self.needs_library(field)),
            _ => {
                !self.features.sema.is_in_body(first)
                    && self.features.leaks_in(self.optional, open, tokens).next().is_some()
            }
        }
    }

    pub(super) fn item_edits(&self) -> Result<Vec<Edit>, Blocked> {
        let edit = |item: &Item<'f>| {
            let guard = self.features.guard(self.optional, item.open.source.file);
            let (open, code) = (item.open, item.open.code());
            let live: Vec<Toks> = items_of(open).into_iter().filter(|item| self.is_live(open.to(item.start))).collect();
            let is_dropped = |tokens: &Toks| {
                self.items.iter().any(|other| other.open.key() == open.key() && other.tokens == *tokens)
            };
            if open.kind() != Kind::LBrace && !self.has_place_for_commas(item, &live, is_dropped) {
                return Err(
                    self.blocked(open.to(item.tokens.start), "is in a list whose other items are all conditional")
                );
            }
            // `Box box();` would declare a function.
            if open.kind() == Kind::LParen
                && live.iter().all(is_dropped)
                && self.features.sema.initialised_at(open).is_some()
            {
                return Ok(Edit::wrap(
                    open.source.file,
                    extent(self.features.sema, open, open.at..code.skip(open.at))?,
                    &guard,
                    Vec::new(),
                ));
            }
            let all = items_of(open).into_iter().map(|item| open.to(item.end));
            let commas = all
                .filter(|comma| comma.kind() == Kind::Comma && self.is_live(*comma))
                .map(|comma| comma.place().offset)
                .collect();
            let items = live.iter().map(|tokens| {
                if is_dropped(tokens) {
                    extent(self.features.sema, open, tokens.clone())
                } else {
                    Ok(code.span_of(tokens.clone()))
                }
            });
            let list = List {
                items: items.collect::<Result<_, _>>()?,
                commas,
                colon: (open.kind() == Kind::Colon).then(|| open.place().offset),
            };
            let index = live.iter().position(|tokens| *tokens == item.tokens).unwrap_or_default();
            Ok(Edit { file: open.source.file, kind: EditKind::WrapItem { list, index, guard } })
        };
        self.items.iter().map(edit).collect()
    }
}
