((name) @match
  (#repeats-class? @match))
