//! What the names of a feature, of macros and of files tell about each other.

use std::ffi::OsStr;

use bstr::ByteSlice;

use crate::config::Feature;
use crate::project::File;

/// Whether only the library's own compiler reads a file.
pub fn is_its_own(feature: &Feature, file: &File) -> bool {
    file.path.extension().is_some_and(|suffix| feature.suffixes.iter().any(|own| suffix == own.as_str()))
}

/// Whether a text has a word that the feature goes by, as `HAVE_MPI` and `use_gpu` do.
pub fn names_feature(feature: &Feature, text: &[u8]) -> bool {
    let (text, name) = (text.to_ascii_lowercase(), feature.name.to_ascii_lowercase());
    let is_its_word = |word: &[u8]| word == name.as_bytes() || feature.words.iter().any(|own| own.as_bytes() == word);
    text.split(|byte| !byte.is_ascii_alphanumeric()).any(is_its_word) || name.len() > 3 && text.contains_str(&name)
}

/// The same for a path, where the name must start a word: `cudautils` is about CUDA, and `znzlib` not about zlib.
pub fn is_named_after(feature: &Feature, path: &OsStr) -> bool {
    let (path, name) = (path.as_encoded_bytes().to_ascii_lowercase(), feature.name.to_ascii_lowercase());
    let mut words = path.split(|byte| !byte.is_ascii_alphanumeric());
    words.any(|word| names_feature(feature, word) && word.find(&name).is_none_or(|at| at == 0))
}
