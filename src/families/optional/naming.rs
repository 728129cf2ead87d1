//! What the names of a feature, of macros and of files tell about each other.

use bstr::ByteSlice;

use crate::config::Feature;
use crate::project::{File, Language, Role};

/// Whether the library comes with a compiler for device code.
pub fn has_own_compiler(feature: &Feature) -> bool {
    feature.symbols.matches(b"__CUDACC__")
        || feature.symbols.matches(b"__HIPCC__")
        || matches!(&*feature.name, "cuda" | "hip")
}

pub fn is_for_device(file: &File) -> bool {
    file.role == Role::Source(Language::Device) || file.path.extension().is_some_and(|suffix| suffix == "cuh")
}

/// Whether a text has a word that the feature goes by, as `HAVE_MPI` and `use_gpu` do.
pub fn names_feature(feature: &Feature, text: &[u8]) -> bool {
    let (text, name) = (text.to_ascii_lowercase(), feature.name.to_ascii_lowercase());
    let is_its_word = |word: &[u8]| {
        let stem = word.strip_suffix(b"s").unwrap_or(word);
        word == name.as_bytes() || name == "openmp" && word == b"omp" || has_own_compiler(feature) && stem == b"gpu"
    };
    text.split(|byte| !byte.is_ascii_alphanumeric()).any(is_its_word) || name.len() > 3 && text.contains_str(&name)
}
