//! Reads the assignments of a Makefile.

use bstr::ByteSlice;

use crate::parse::is_name_byte;
use crate::project::file::File;

pub struct MakeVariable<'p> {
    pub name: &'p [u8],
    pub value: Vec<u8>,
    /// No `if` is around it.
    pub is_always: bool,
}

pub fn make_variables(file: &File) -> Vec<MakeVariable<'_>> {
    let (mut all, mut depth, mut is_continued): (Vec<MakeVariable>, usize, bool) = (Vec::new(), 0, false);
    let mut is_in_value = false;
    for line in file.bytes.lines() {
        let first = line.split(|&byte| !is_name_byte(byte)).next().unwrap_or_default();
        let assigned = line[first.len()..].trim_ascii_start().trim_start_with(|c| "+:?".contains(c)).strip_prefix(b"=");
        match (first, assigned) {
            _ if is_continued => {
                all.last_mut().filter(|_| is_in_value).into_iter().for_each(|last| last.value.extend(line))
            }
            (b"if" | b"ifeq" | b"ifneq" | b"ifdef" | b"ifndef", _) => depth += 1,
            (b"endif", _) => depth = depth.saturating_sub(1),
            ([_, ..], Some(value)) => {
                all.push(MakeVariable { name: first, value: value.to_vec(), is_always: depth == 0 })
            }
            _ => {}
        }
        is_in_value = if is_continued { is_in_value } else { !first.is_empty() && assigned.is_some() };
        is_continued = line.ends_with(b"\\");
    }
    for variable in &mut all {
        variable.value = variable.value.replace("\\", " ");
    }
    all
}
