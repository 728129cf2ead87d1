; A qualifier, or the call of a macro that declares functions with some.
([(masked) (identifier) (field_identifier) (type_identifier)] @match
  (#bare-cuda-qualifier? @match)
  (#host-reached? @match))
