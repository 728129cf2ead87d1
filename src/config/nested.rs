//! A `cxxmend.toml` below the root. It rules its own files also in a run of the project around it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Config;

#[derive(Clone, Debug)]
pub struct Nested {
    pub folder: PathBuf,
    /// Its paths start at the outer root. Else why it cannot be read.
    pub config: Result<Arc<Config>, String>,
}

impl Config {
    pub fn nest(&mut self, folder: &Path, config: Result<Config, String>) {
        let config = config.map(|inner| inner.moved_to(folder)).map(|inner| {
            self.exclude.extend(&inner.exclude);
            Arc::new(Config { exclude: self.exclude.clone(), ..inner })
        });
        self.nested.push(Nested { folder: folder.to_owned(), config });
    }

    fn moved_to(mut self, folder: &Path) -> Self {
        let of_features = self.features.iter_mut().map(|feature| &mut feature.only_with);
        let of_codemods = self.skip_in.iter_mut().map(|(_, paths)| paths);
        let others = [&mut self.exclude, &mut self.host_headers, &mut self.device_sources];
        of_features.chain(of_codemods).chain(others).for_each(|patterns| patterns.move_to(folder));
        self
    }

    /// Without the names of codemods that only a run of its own loads.
    pub fn with_known_codemods(&self, is_known: impl Fn(&str) -> bool) -> Self {
        let mut config = self.clone();
        config.enable.retain(|mention| is_known(&mention.name));
        config.skip.retain(|mention| is_known(&mention.name));
        config.skip_in.retain(|(mention, _)| is_known(&mention.name));
        for feature in &mut config.features {
            feature.prefer.take_if(|mention| !is_known(&mention.name));
        }
        config
    }
}
