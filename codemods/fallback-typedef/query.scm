([(identifier) (field_identifier) (type_identifier) (namespace_identifier)] @match
  (#not-available? @match)
  (#has-fallback? @match))
