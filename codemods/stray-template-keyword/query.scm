; A name before `,` or `>` may be a template template argument, which needs its keyword.
((name) @match @plain
  (#preceded-by? @match "template")
  (#followed-by? @match "(" ";" ")")
  (#after-selector? @match)
  (#not-assumed-type? @match)
  (#not-needs-argument-list? @match))

((name) @match @listed
  (#preceded-by? @match "template")
  (#after-selector? @match)
  (#needs-argument-list? @match))
