; Without the keyword the grammar reads two comparisons, so the query takes any name and the predicates decide.
([(identifier) (field_identifier) (type_identifier) (namespace_identifier) (primitive_type) "operator"] @match
  (#not-preceded-by? @match "template")
  (#after-selector? @match)
  (#dependent? @match)
  (#template-id? @match))
