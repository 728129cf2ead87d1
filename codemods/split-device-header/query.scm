; A builtin, a qualifier, a library's header, inline PTX, or a launch, whose chevrons read as parentheses.
([(identifier) (field_identifier) (type_identifier) (namespace_identifier)
  (masked) (preproc_include) "asm" "__asm__" "__asm" "("] @match
  (#device-only? @match)
  (#host-reached? @match))
