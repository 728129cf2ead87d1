//! The kinds of problem that cxxmend knows. Each has its own facts, remedies and words, and none uses another.

mod device;
mod optional;
mod templates;
mod toolchains;

use device::{DEVICE_CODE_WORDS, Device};
use optional::OPTIONAL_WORDS;
pub use optional::{Features, Inference};
use templates::TEMPLATE_WORDS;
use toolchains::TOOLCHAIN_WORDS;

use crate::project::{Facts, Site};
use crate::rule::{CORE_WORDS, Vocabulary};
use crate::sema::Sema;

pub const VOCABULARY: Vocabulary =
    Vocabulary(&[CORE_WORDS, TEMPLATE_WORDS, OPTIONAL_WORDS, DEVICE_CODE_WORDS, TOOLCHAIN_WORDS]);

/// What was inferred or presumed while the project was searched, one sentence each.
pub fn notes<'f>(facts: &'f Facts<'f>) -> Vec<String> {
    let sema = Sema::new(facts);
    let device = Device::of(&sema);
    Features::of(&sema)
        .feature_notes()
        .into_iter()
        .chain(device.second_copy_note())
        .chain(device.blanket_note())
        .collect()
}

/// The codemod whose remedy the configuration wants first at a site.
pub fn preferred_codemod<'f>(sema: &Sema<'f>, site: &Site<'f>) -> Option<&'f str> {
    Features::of(sema).preference(site)
}
