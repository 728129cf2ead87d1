([(identifier) (field_identifier) (type_identifier) (namespace_identifier)] @match
  (#not-available? @match)
  (#in-body? @match))
