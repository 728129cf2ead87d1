; The capture is the last part of a qualified name. Without the keyword the grammar may take it for a value.
([(identifier) (field_identifier) (type_identifier) (namespace_identifier) (primitive_type)] @match
  (#after-selector? @match)
  (#dependent? @match)
  (#not-assumed-type? @match)
  (#type-name? @match))
