//! Facts of C++ that a query can require of a capture. Each also has a `not-` form.

mod after_selector;
mod assumed_type;
mod available;
mod bare_cuda_qualifier;
mod constructor_name;
mod dependent;
mod device_only;
mod followed_by;
mod from_dependent_base;
mod has_fallback;
mod host_compiled;
mod host_reached;
mod in_body;
mod in_class;
mod leak_only_written;
mod needs_argument_list;
mod preceded_by;
mod standard_header_included;
mod standard_name;
mod template_id;
mod type_name;

use super::Context;
use crate::facts::{Answer, Site};

pub struct Predicate {
    /// Without the `#` and the `?`.
    pub name: &'static str,
    /// How many strings follow the capture.
    pub arguments: std::ops::RangeInclusive<usize>,
    /// In a `#define` it is asked of the macro's expansions.
    pub expands: bool,
    /// A match that rests on it is unknown among the arguments of a macro from outside, and in another compiler's arm.
    pub needs_plain_code: bool,
    pub test: for<'f> fn(&Context<'_, 'f>, &Site<'f>, &[String]) -> Answer,
}

pub const PREDICATES: &[Predicate] = &[
    constructor_name::PREDICATE,
    followed_by::PREDICATE,
    standard_header_included::PREDICATE,
    standard_name::PREDICATE,
    preceded_by::PREDICATE,
    dependent::PREDICATE,
    template_id::PREDICATE,
    type_name::PREDICATE,
    assumed_type::PREDICATE,
    after_selector::PREDICATE,
    from_dependent_base::PREDICATE,
    needs_argument_list::PREDICATE,
    available::PREDICATE,
    in_body::PREDICATE,
    in_class::PREDICATE,
    leak_only_written::PREDICATE,
    has_fallback::PREDICATE,
    host_reached::PREDICATE,
    host_compiled::PREDICATE,
    device_only::PREDICATE,
    bare_cuda_qualifier::PREDICATE,
];
