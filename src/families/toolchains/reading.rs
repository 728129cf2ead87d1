//! Which toolchains read a place, and which standard the project keeps to.

use crate::libraries::{Reads, TARGETS};
use crate::project::{Language, Place, Role, Site, SiteKind};
use crate::rule::Context;
use crate::text::did_you_mean;

pub fn check_toolchain(name: &str) -> Result<(), String> {
    match TARGETS.toolchain.contains_key(name) {
        true => Ok(()),
        false => Err(format!(
            "unknown toolchain `{name}`{}",
            did_you_mean(name, TARGETS.toolchain.keys().map(String::as_str))
        )),
    }
}

pub fn is_compiled_for<'f>(context: &Context<'_, 'f>, site: &Site<'f>, name: &str) -> bool {
    let Some((name, toolchain)) = TARGETS.toolchain.get_key_value(name) else { return false };
    let languages = || context.sema.languages_reading(site.file());
    let file = context.facts.file(site.file());
    let is_its_language = match toolchain.reads {
        Reads::All => true,
        Reads::Cxx => languages().is_empty() || languages().iter().any(|&language| language != Language::C),
        Reads::Cuda => languages().contains(&Language::Device) || languages().is_empty() && file.role == Role::Header,
    };
    is_its_language && context.facts.is_read_by(name, toolchain, reading_place(context, site))
}

/// The test of an `#if` is read outside of its own arm.
fn reading_place(context: &Context, site: &Site) -> Place {
    let outline = &context.facts.file(site.file()).outline;
    let SiteKind::Directive(index) = site.kind else { return site.place() };
    match outline.branches.iter().position(|branch| branch.opener == index) {
        Some(branch) => {
            let opener = &outline.directives[outline.branches[outline.group(branch)[0]].opener];
            let offset = if opener.span.start > 0 { opener.span.start - 1 } else { site.code().bytes.len() };
            Place { offset, ..site.place() }
        }
        None => site.place(),
    }
}

pub fn check_standard(number: &str) -> Result<(), String> {
    let is_year = number.len() == 2 && number.bytes().all(|byte| byte.is_ascii_digit());
    if is_year { Ok(()) } else { Err("a standard is two digits, such as `98` or `17`".to_owned()) }
}

/// Each of `standards` is a number such as `17`.
pub fn has_oldest_standard(context: &Context, standards: &[String]) -> bool {
    context.facts.standard().is_some_and(|year| standards.iter().any(|it| it.parse() == Ok(year % 100)))
}
