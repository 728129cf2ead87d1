((name) @match
  (#not-available? @match)
  (#has-serial-header? @match))
