((name) @match
  (#not-available? @match)
  (#in-body? @match))
