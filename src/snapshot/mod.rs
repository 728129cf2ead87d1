//! Runs the snapshots of codemods.
