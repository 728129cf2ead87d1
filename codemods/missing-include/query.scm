; The grammar has nodes of its own for `size_t`, `NULL` and `offsetof`.
([(identifier) (type_identifier) (field_identifier) (namespace_identifier) (primitive_type) (null) "offsetof"] @match
  (#not-standard-header-included? @match)
  (#standard-name? @match))
