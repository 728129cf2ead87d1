; In a declaration.
((name) @match
  (#not-available? @match)
  (#not-in-body? @match))

; In a store to something that is guarded already.
((name) @match
  (#not-available? @match)
  (#leak-only-written? @match))
