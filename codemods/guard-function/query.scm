((name) @match
  (#not-available? @match)
  (#only-for-guarded-code? @match))
