([(identifier) (field_identifier) (type_identifier) (namespace_identifier) (primitive_type)] @match
  (#from-dependent-base? @match))
