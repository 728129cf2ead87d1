([(name) "operator"] @match
  (#not-preceded-by? @match "template")
  (#after-selector? @match)
  (#dependent? @match)
  (#template-id? @match))
