((name) @match
  (#followed-by? @match "<")
  (#constructor-name? @match))
