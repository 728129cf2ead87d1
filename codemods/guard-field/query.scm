; In a declaration.
([(identifier) (field_identifier) (type_identifier) (namespace_identifier)] @match
  (#not-available? @match)
  (#not-in-body? @match))

; In a store to something that is guarded already.
([(identifier) (field_identifier) (type_identifier) (namespace_identifier)] @match
  (#not-available? @match)
  (#in-body? @match)
  (#leak-only-written? @match))
