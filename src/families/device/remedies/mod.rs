//! The fixes for device code that a host compiler reads: a guard, a macro, a split or a rename.

mod compile_as_cuda;
mod hide_from_host;
mod portable_qualifiers;
mod splitting;

pub use compile_as_cuda::compile_as_cuda;
pub use hide_from_host::hide_from_host;
pub use portable_qualifiers::portable_qualifiers;
pub use splitting::split_header;
