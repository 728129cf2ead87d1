((name) @match
  (#not-available? @match)
  (#has-fallback? @match))
