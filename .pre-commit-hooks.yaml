# Both hooks run plain `fix`: the framework sets unstaged edits aside, and can lose them if a hook changes the index.
# `files` is a pattern because the `c++` type misses .cu, .cuh, .hip, .tcc and .inc.
- id: cxxmend
  name: cxxmend
  description: Repair C++ and CUDA code that breaks in another configuration. Builds cxxmend from its lock file.
  entry: cxxmend fix
  args: ["--"]
  # Through pip, because `language: rust` ignores Cargo.lock.
  language: python
  additional_dependencies: ["--config-settings=build-args=--profile=hook"]
  files: (?i)\.(c|cc|cp|cpp|cxx|c\+\+|cppm|ixx|cu|hip|h|hh|hpp|hxx|h\+\+|cuh|inl|ipp|tpp|tcc|txx|cuinl|inc)$
  require_serial: true

- id: cxxmend-system
  name: cxxmend
  description: Repair C++ and CUDA code that breaks in another configuration. Uses the cxxmend on the path.
  entry: cxxmend fix
  args: ["--"]
  language: system
  files: (?i)\.(c|cc|cp|cpp|cxx|c\+\+|cppm|ixx|cu|hip|h|hh|hpp|hxx|h\+\+|cuh|inl|ipp|tpp|tcc|txx|cuinl|inc)$
  require_serial: true
