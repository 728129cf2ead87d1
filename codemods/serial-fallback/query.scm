((name) @match
  (#not-available? @match)
  (#has-serial-form? @match))
