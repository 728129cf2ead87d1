((name) @match
  (#aliased-class? @match))
