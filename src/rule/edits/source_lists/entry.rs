//! Writes another path beside, or in the place of, one in a build file.

use std::path::Path;

use crate::change::{Edit, EditKind};
use crate::project::{File, Listing, Project, Role, normalized, relative, shown};
use crate::text;

impl Listing {
    /// The tail that names another file in the same way.
    fn tail_for(&self, project: &Project, path: &Path) -> Option<String> {
        let tail = &self.path;
        let listed = self.base.as_ref().and_then(|base| normalized(&base.join(tail)));
        if self.glob.is_none() && listed.is_none_or(|listed| !project.has_path(&listed)) {
            let fits = path.parent()?.ends_with(normalized(Path::new(tail).parent()?).unwrap_or_default());
            return fits.then(|| shown(&Path::new(tail).with_file_name(path.file_name().unwrap_or_default())));
        }
        let beside = Path::new(tail).with_file_name(path.file_name()?);
        let base = normalized(self.base.as_ref()?)?;
        Some(shown(&if normalized(&base.join(&beside))? == path { beside } else { relative(&base, path) }))
    }

    pub fn replaced_by(&self, project: &Project, path: &Path) -> Option<Edit> {
        Some(Edit::replace(self.file, self.tail, self.tail_for(project, path)?))
    }

    /// For an entry whose folder is not known. What the old path has before the tail tells which it is.
    pub fn moved(&self, from: &Path, to: &Path) -> Option<Edit> {
        let tail = normalized(Path::new(&self.path)).filter(|tail| from.ends_with(tail))?;
        let folder = from.ancestors().nth(tail.components().count())?;
        Some(Edit::replace(self.file, self.tail, shown(to.strip_prefix(folder).ok()?)))
    }

    /// Adds an item after this one, on a line of its own if this one has that.
    pub fn followed_by(&self, project: &Project, path: &Path) -> Option<Edit> {
        let file = project.file(self.file);
        let bytes = &file.bytes[..];
        let (before, after) = (&bytes[self.item.start..self.tail.start], &bytes[self.tail.end..self.item.end]);
        let tail = self.tail_for(project, path)?;
        // In CMake, one quoted argument may be a list of its own.
        if before.contains(&b';') || after.contains(&b';') {
            let start = before.iter().rposition(|byte| b";\"".contains(byte)).map_or(0, |at| at + 1);
            return Some(Edit::insert(self.file, self.tail.end, [b";", &before[start..], tail.as_bytes()].concat()));
        }
        let item = [before, tail.as_bytes(), after].concat();
        let comma: &[u8] = if file.role == Role::Bazel { b"," } else { b"" };
        if !text::starts_line(bytes, self.item.start) {
            return Some(Edit::insert(self.file, self.item.end, [comma, b" ", &item].concat()));
        }
        let (line_break, margin) =
            (text::line_break_near(bytes, self.item.end), text::indentation(bytes, self.item.start));
        let end = text::line_end(bytes, self.item.end);
        let rest = bytes[self.item.end..end].strip_prefix(comma).map(<[u8]>::trim_ascii);
        Some(match rest {
            Some([b'#', b'[', ..]) | Some([0..=b'"' | b'$'..=u8::MAX, ..]) | None => {
                Edit::insert(self.file, self.item.end, [comma, line_break, margin, &item].concat())
            }
            // A comment stays with its item.
            Some(_) => Edit::insert(self.file, end, [line_break, margin, &item, comma].concat()),
        })
    }
}

/// Makes one edit of two at the same place.
pub fn join(earlier: &mut Edit, later: Edit, notes: &mut Vec<String>, file: &File) {
    if let (EditKind::Replace { span, text }, EditKind::Replace { text: more, .. }) = (&mut earlier.kind, later.kind) {
        if span.is_empty() && *text != more {
            text.extend(more);
        } else if *text != more {
            notes.push(format!("also list {} at {}", text::lossy(&more), file.place(span.start)));
        }
    }
}
