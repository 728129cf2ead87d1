((name) @match
  (#from-dependent-base? @match))
