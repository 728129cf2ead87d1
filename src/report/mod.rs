//! Patch, text, JSON and SARIF.
