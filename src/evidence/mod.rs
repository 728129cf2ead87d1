//! Reads what a build tells us, compiler logs and `compile_commands.json`, into hints.
