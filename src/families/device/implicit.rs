//! The users of functions that are called without their name: operators, constructors, `begin` and the like.

use rustc_hash::FxHashSet;

use super::spread::{Spreader, unit};
use crate::parse::{DeclKind, Kind, Tok};
use crate::project::{Entity, Loc};
use crate::sema::{Dependence, Space, signature};

impl<'f> Spreader<'_, 'f> {
    pub fn is_unnamed_in_use(&self, function: &Entity<'f>) -> bool {
        matches!(function.loc().kind(), Kind::Operator | Kind::Tilde) || self.device.sema.is_constructor(function)
    }

    /// Only code that has an object of the function's class can call it, and host code cannot call a device function.
    pub fn follow_unnamed(&mut self, function: &Entity<'f>) {
        let (device, cause) = (self.device, unit(function));
        let is_for_device = device.sema.space_of(function) == Space::Device;
        let mut seen = FxHashSet::default();
        for class in self.classes_served_by(function) {
            let handles = self.handles(&class);
            for handle in
                handles.iter().filter(|handle| handle.is_on_device || !is_for_device).map(|handle| handle.name)
            {
                let Some(user) = handle.declaration().filter(|user| user != function) else { continue };
                let used = match function.loc().kind() {
                    _ if user.decl.is_qualified(user.code()) && defines(&user, function) => Some(user.loc()),
                    Kind::Operator if is_conversion(function) => Some(handle).filter(|_| is_converted(handle, &user)),
                    Kind::Operator if seen.insert((user.key(), class.key())) => self.applies(function, &user, &class),
                    Kind::Ident if !device.sema.is_constructor(function) => self.loops_over(&user, &class),
                    Kind::Ident => Some(handle).filter(|_| self.constructs(handle, &user, function)),
                    _ => None,
                };
                if let Some(loc) = used {
                    self.take_use(cause, loc);
                }
            }
        }
    }

    /// A plain device function that has an object of the class may hand it to a template, which then needs the member.
    pub fn follow_into_templates(&mut self, member: &Entity<'f>) {
        let device = self.device;
        let Some(class) = device.sema.class_of(member) else { return };
        let mut seen = FxHashSet::default();
        let users = self.handles(&class);
        for user in users.iter().filter(|handle| handle.is_on_device).filter_map(|handle| handle.name.declaration()) {
            if !user.decl.has_body() || !seen.insert(user.key()) || device.sema.is_templated(&user) {
                continue;
            }
            let is_template =
                |callee: &Entity<'f>| callee.kind() == DeclKind::Function && device.sema.is_templated(callee);
            let calls_template = |loc: &Loc<'f>| {
                loc.kind() == Kind::Ident
                    && loc.call_arguments().is_some()
                    && device.sema.referents(*loc).iter().any(is_template)
            };
            if let Some(call) = (user.decl.body..user.decl.end).map(|at| user.source.at(at)).find(calls_template) {
                self.take_use(unit(member), call);
            }
        }
    }

    /// The class of a member, or those of a free operator's parameters.
    fn classes_served_by(&self, function: &Entity<'f>) -> Vec<Entity<'f>> {
        let device = self.device;
        if let Some(class) = device.sema.class_of(function) {
            return vec![class];
        }
        let parameters = function.code().parameters(function.decl.parameters).map(|one| function.with(one));
        let class_of = |parameter: Entity<'f>| {
            let classes = device.sema.guessing().entity_type(&parameter).classes;
            // A type from outside, such as a vector type, is known only by its name here.
            let is_named = parameter.code().kind(parameter.decl.type_name().start) == Kind::Ident;
            if classes.is_empty() && is_named { vec![parameter] } else { classes }
        };
        parameters.flat_map(class_of).collect()
    }

    /// Where a function applies an operator to what may be an object of the class.
    fn applies(&self, operator: &Entity<'f>, user: &Entity<'f>, class: &Entity<'f>) -> Option<Loc<'f>> {
        let (device, code) = (self.device, user.code());
        let symbol = operator.code().text(operator.decl.name + 1);
        let is_object = |end: Tok| {
            let found = device.sema.guessing().operand(user.source, end);
            found.classes.iter().any(|one| device.sema.derives_from(one, class)) && !found.is_pointer()
        };
        // Of an operand in device code the class is often not known, and hiding too much of that harms no host.
        let is_lenient = device.sema.space_of(user) == Space::Device;
        let fits = |loc: &Loc<'f>| match loc.kind() {
            _ if loc.before() == Kind::Operator => is_lenient,
            Kind::LParen => {
                let callee = code.part_before(loc.at).map(|name| device.sema.referents(loc.to(name)));
                let is_value = |one: &Entity| matches!(one.kind(), DeclKind::Variable | DeclKind::Parameter);
                match callee {
                    Some(found) => found.iter().any(is_value) && (is_lenient || is_object(loc.at)),
                    None => is_lenient && matches!(loc.before(), Kind::RParen | Kind::RBrace | Kind::RBracket),
                }
            }
            Kind::LBracket => {
                is_object(loc.at) || is_lenient && !device.sema.guessing().operand(user.source, loc.at).is_pointer()
            }
            _ => is_lenient || is_object(loc.at) || is_object(loc.at + 2),
        };
        let start = user.decl.initializer().unwrap_or(user.decl.body);
        let tokens = (start..user.decl.end).filter(|_| start != 0).map(|at| user.source.at(at));
        tokens.filter(|loc| loc.text() == symbol && self.is_read(*loc)).find(fits)
    }

    /// Where a function has a range-for over what may be an object of the class.
    fn loops_over(&self, user: &Entity<'f>, class: &Entity<'f>) -> Option<Loc<'f>> {
        let (device, code) = (self.device, user.code());
        let loops = user.decl.tokens().map(|at| user.source.at(at)).filter(|loc| loc.kind() == Kind::For);
        loops.filter(|&keyword| self.is_read(keyword)).find(|keyword| {
            let head = code.inside(keyword.at + 1);
            let colon =
                code.find(head.clone(), Kind::Colon).filter(|_| code.find(head.clone(), Kind::Question).is_none());
            colon.is_some_and(|colon| {
                let range = device.sema.guessing().expression(user.source, colon + 1..head.end);
                range.dependent != Dependence::Yes
                    && range.classes.iter().any(|one| device.sema.derives_from(one, class))
            })
        })
    }

    /// Whether a name of the class, or of a field of it, starts an object with arguments that the constructor takes.
    fn constructs(&self, handle: Loc<'f>, user: &Entity<'f>, constructor: &Entity<'f>) -> bool {
        let code = handle.code();
        if user.kind() != DeclKind::Function || !user.decl.has_body() || handle.kind() != Kind::Ident {
            return false;
        }
        let next = handle.template_arguments().map_or(handle.at, |arguments| arguments.end) + 1;
        if handle.at < user.decl.name {
            let returns_list = |at: Tok| code.kind(at) == Kind::Return && code.kind(at + 1) == Kind::LBrace;
            return user.decl.tokens().any(returns_list);
        }
        if handle.at < code.skip(user.decl.parameters) {
            return false;
        }
        let is_declared = code.kind(next) == Kind::Ident;
        let open = next + Tok::from(is_declared) + Tok::from(is_declared && code.kind(next + 1) == Kind::Assign);
        let count = match code.kind(open) {
            Kind::LParen | Kind::LBrace => code.items(code.inside(open)).count(),
            Kind::Semi | Kind::LBracket | Kind::Comma if is_declared => 0,
            _ if is_declared => 1,
            _ => return false,
        };
        constructor.takes(count)
    }
}

fn is_conversion(operator: &Entity) -> bool {
    matches!(operator.loc().after(), Kind::Builtin | Kind::Ident | Kind::Const | Kind::Typename | Kind::Scope)
}

/// Whether a function uses the object that a name gives it as a whole, and not only its members.
fn is_converted(handle: Loc, user: &Entity) -> bool {
    let code = handle.code();
    let after = handle.template_arguments().map_or(handle.at, |arguments| arguments.end) + 1;
    let declared = (after..after + 3).find(|&at| !code.kind(at).is_indirection() && code.kind(at) != Kind::Const);
    let object = declared.filter(|&at| code.kind(at) == Kind::Ident).unwrap_or(handle.at);
    let is_whole = |at: Tok| code.text(at) == code.text(object) && !code.kind(at + 1).selects();
    user.decl.has_body() && (user.decl.body..user.decl.end).any(is_whole)
}

/// Whether a definition out of line may be that of a member without a name.
fn defines(definition: &Entity, member: &Entity) -> bool {
    let name = |one: &Entity| one.code().spell(one.decl.name..one.decl.parameters);
    definition.kind() == DeclKind::Function
        && !member.decl.has_body()
        && name(definition) == name(member)
        && signature(definition) == signature(member)
}
