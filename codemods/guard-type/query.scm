((name) @match
  (#not-available? @match)
  (#in-class? @match))

; A function or an alias that takes a type that is guarded already.
((name) @match
  (#not-available? @match)
  (#not-in-body? @match))
