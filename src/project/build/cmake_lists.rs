//! The paths in CMake's commands, and which of them a command gets through variables and targets.

use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::cmake::{CMake, Command};
use super::listing::{Glob, Listing, Purpose, glob_matcher};
use crate::project::file::Role;
use crate::project::files::Project;
use crate::text::{self, Span};

/// How many commands are followed for one list of sources.
const MAX_FOLLOWED: usize = 256;

/// A path with a suffix. The first group is what leads up to the slash after its last variable.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?-u)(?:^|[";:,])([^";:,<>]*\}/)?([^";:,<>${}]*\.[\w+*]+)"#;
    Regex::new(pattern).expect("the regex is valid")
});

impl CMake {
    pub(super) fn listings(&self, project: &Project) -> Vec<Listing> {
        self.commands
            .iter()
            .filter(|command| command.name != "message")
            .flat_map(|command| self.listings_in(project, command))
            .collect()
    }

    fn listings_in(&self, project: &Project, command: &Command) -> Vec<Listing> {
        let (mut listings, mut known_purpose) = (Vec::new(), None);
        for &(item, _) in &command.arguments {
            let argument = item.of(&project.file(command.file).bytes);
            for found in PATH.captures_iter(argument) {
                let Some(tail) = found.get(2) else { continue };
                let (lead, path) = (
                    found.get(1).map_or_else(String::new, |it| text::lossy(it.as_bytes())),
                    text::lossy(tail.as_bytes()),
                );
                let is_code = Role::of(Path::new(&path)).is_some_and(Role::is_code);
                let is_whole = argument.get(tail.end()).is_none_or(|next| b"\";>,".contains(next));
                if !(is_code || command.is_glob()) || !is_whole || lead.contains("BINARY_DIR") {
                    continue;
                }
                let purpose = known_purpose.get_or_insert_with(|| self.purpose(command)).clone();
                let base = self.folder(command, &lead, 0);
                listings.push(Listing {
                    file: command.file,
                    list: command.start,
                    item,
                    tail: Span::new(item.start + tail.start(), item.start + tail.end()),
                    glob: command
                        .is_glob()
                        .then(|| self.glob(command, base.as_ref().map(|base| base.join(&path)).as_deref())),
                    takes_headers: purpose == Purpose::Sources
                        || command.variable().is_some() && command.arguments.len() > 2
                        || ["install", "target_sources", "add_library"].contains(&command.name.as_str()),
                    path,
                    base,
                    purpose,
                    rule: String::new(),
                });
            }
        }
        listings
    }

    /// The pattern of a `file(GLOB ...)`, without what every build then takes from its variable.
    fn glob(&self, command: &Command, pattern: Option<&Path>) -> Glob {
        let in_any_folder = |pattern: &Path| pattern.with_file_name("**").join(pattern.file_name().unwrap_or_default());
        let pattern =
            pattern.map(|it| if command.word(0) == "GLOB_RECURSE" { in_any_folder(it) } else { it.to_owned() });
        let mut glob = Glob { matcher: pattern.and_then(|pattern| glob_matcher(&pattern)), ..Glob::default() };
        let changes = self.setters(command, command.word(1)).into_iter();
        for change in changes.filter(|change| change.start > command.start && change.conditions == command.conditions) {
            if change.word(0) == "REMOVE_ITEM" {
                glob.excluded
                    .extend(change.words().skip(2).filter_map(|item| glob_matcher(&self.folder(change, item, 0)?)));
            } else if let Some(regex) = change.value_of("REGEX").filter(|_| change.has("EXCLUDE")) {
                glob.filtered.extend(regex::Regex::new(&regex.replace(r"\\", r"\")));
            }
        }
        glob
    }

    fn purpose(&self, command: &Command) -> Purpose {
        let has_source = || {
            command.words().any(|word| matches!(Role::of(Path::new(word)), Some(Role::Source(_))) || word.contains(';'))
        };
        let is_compiled = match command.variable() {
            _ if command.is_target() => true,
            Some(name) => {
                let used = format!("${{{name}}}");
                let users = || self.commands.iter().filter(|user| user.has(&used));
                has_source() || users().any(Command::is_target) && users().all(|user| user.name != "install")
            }
            // The project's own function, or one of a package.
            None => {
                let is_builtin = command.name.starts_with("set_")
                    || command.name.starts_with("add_custom")
                    || ["install", "source_group"].contains(&command.name.as_str());
                command.name.contains('_') && !is_builtin && !command.name.ends_with("_file") && has_source()
            }
        };
        if is_compiled { Purpose::Sources } else { Purpose::Other }
    }

    /// Whether `list(REMOVE_ITEM ...)` takes an item from the variable of `setter` before `user` reads that.
    fn is_removed(&self, project: &Project, listing: &Listing, setter: &Command, user: &Command) -> bool {
        let item = text::lossy(listing.item.of(&project.file(listing.file).bytes));
        let removes = |change: &Command| {
            change.word(0) == "REMOVE_ITEM"
                && change.has(item.trim_matches('"'))
                && change.conditions == setter.conditions
                && [setter.file, user.file] == [change.file; 2]
                && (setter.start..user.start).contains(&change.start)
        };
        setter.variable().is_some_and(|variable| self.setters(setter, variable).into_iter().any(removes))
    }

    /// The commands that give sources to a target which `user` names.
    pub fn of_target<'c>(&'c self, user: &'c Command, name: &'c str) -> impl Iterator<Item = &'c Command> {
        let is_meant =
            move |target: &&Command| target.word(0) == name && (!name.contains('$') || target.file == user.file);
        self.commands.iter().filter(|command| command.is_target()).filter(is_meant)
    }

    /// The paths that some commands have, also through variables and targets, and whether a variable was left unread.
    pub fn paths_of<'c>(&'c self, project: &Project, mut commands: Vec<&'c Command>) -> (Vec<Listing>, bool) {
        let (mut listings, mut is_open) = (Vec::new(), false);
        let mut next = 0;
        while let Some(&command) = commands.get(next) {
            next += 1;
            let own = self.listings_in(project, command).into_iter();
            listings.extend(own.filter(|listing| !self.is_removed(project, listing, command, commands[0])));
            let mut sources: Vec<&Command> = Vec::new();
            if command.name == "get_target_property" {
                sources.extend(self.of_target(command, command.word(1)));
                is_open |= sources.is_empty();
            }
            let in_braces =
                command.words().filter_map(|word| word.rsplit('/').next()?.strip_prefix("${")?.strip_suffix('}'));
            let bare = command.words().skip_while(|word| *word != "LISTS").skip(1);
            let names_target = command.is_target() || command.name == "get_target_property";
            for variable in in_braces
                .chain(bare)
                .filter(|variable| !names_target || !command.word(usize::from(!command.is_target())).contains(variable))
            {
                let setters = self.setters(command, variable);
                is_open |= setters.is_empty();
                sources
                    .extend(setters.into_iter().filter(|setter| setter.name != "list" || setter.variable().is_some()));
            }
            sources.retain(|source| !commands.iter().any(|known| std::ptr::eq(*known, *source)));
            is_open |= commands.len() > MAX_FOLLOWED;
            commands.extend(sources.into_iter().take(MAX_FOLLOWED.saturating_sub(commands.len())));
        }
        (listings, is_open)
    }
}
