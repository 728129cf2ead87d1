([(identifier) (field_identifier) (type_identifier) (namespace_identifier)] @match
  (#not-available? @match)
  (#in-class? @match))

; A function or an alias that takes a type that is guarded already.
([(identifier) (field_identifier) (type_identifier) (namespace_identifier)] @match
  (#not-available? @match)
  (#not-in-body? @match))
