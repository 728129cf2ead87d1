//! Templates that a host compiler accepts until a plain function makes it instantiate them.

use super::rejections::{Judge, Rejected};
use crate::libraries::NameKind;
use crate::parse::{DeclKind, Kind};
use crate::project::{Answer, Entity, Loc};
use crate::sema::Space;

const MAX_CALL_DEPTH: usize = 16;

impl<'f> Judge<'_, 'f> {
    pub fn judge_instantiations(&mut self) {
        let (device, source) = (self.device, self.device.facts.source(self.file));
        let functions = source.code.decls.iter().filter(|decl| decl.kind == DeclKind::Function && decl.has_body());
        for function in functions.map(|&decl| Entity { source, decl }) {
            let is_plain_device_code = self.reads(function.loc().place())
                && !device.sema.is_templated(&function)
                && device.sema.space_of(&function) == Space::Device;
            for call in if is_plain_device_code { self.calls_in(&function) } else { Vec::new() } {
                if self.instantiates_device_code(call, 0) {
                    self.add(Rejected::Token(call.at), source.code.span(call.at), self.survives_macros(call), false);
                }
            }
        }
    }

    fn calls_in(&self, function: &Entity<'f>) -> Vec<Loc<'f>> {
        let tokens = (function.decl.body..function.decl.end).map(|at| function.source.at(at));
        let calls = tokens.filter(|loc| loc.kind() == Kind::Ident && loc.call_arguments().is_some() && !loc.is_macro());
        calls.filter(|loc| self.reads(loc.place())).collect()
    }

    /// Whether every function that a call may mean is a template whose instances the host rejects.
    fn instantiates_device_code(&mut self, call: Loc<'f>, depth: usize) -> bool {
        let device = self.device;
        let mut callees = device.sema.referents(call);
        callees.retain(|callee| self.reads(callee.loc().place()));
        let Some(open) = call.call_arguments().filter(|_| callees.iter().all(|one| one.kind() == DeclKind::Function))
        else {
            return false;
        };
        let callees = device.sema.overloads_for(callees, open);
        !callees.is_empty() && depth < MAX_CALL_DEPTH && callees.iter().all(|one| self.rejects_instances(one, depth))
    }

    fn rejects_instances(&mut self, template: &Entity<'f>, depth: usize) -> bool {
        if let Some(known) = self.templates.get(&template.key()) {
            return *known;
        }
        self.templates.insert(template.key(), false);
        let code = template.code();
        let is_discarding = |at| code.kind(at) == Kind::If && code.kind(at + 1) == Kind::Constexpr;
        let is_rejected = template.decl.has_body()
            && self.device.sema.is_templated(template)
            && !template.decl.tokens().any(is_discarding)
            && self.calls_in(template).into_iter().any(|call| {
                (self.calls_intrinsic(call) || self.instantiates_device_code(call, depth + 1))
                    && self.survives_macros(call) == Answer::Yes
            });
        self.templates.insert(template.key(), is_rejected);
        is_rejected
    }

    /// A function of the project with that name could be found through the arguments.
    fn calls_intrinsic(&self, call: Loc<'f>) -> bool {
        let device = self.device;
        self.builtin(call).is_some_and(|group| {
            group.kind == NameKind::Function
                && group.accepted_after.is_none()
                && self.is_used_as(call, group)
                && device.sema.lookup(call).is_empty()
                && !device.facts.globals_named(call.text()).any(|found| self.reads(found.loc().place()))
        })
    }
}
