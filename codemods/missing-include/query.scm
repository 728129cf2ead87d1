((name) @match
  (#not-standard-header-included? @match)
  (#standard-name? @match))
