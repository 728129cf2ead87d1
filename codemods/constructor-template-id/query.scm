; The grammar takes `Box<T>(int);` for many things, so any kind of name will do and the predicates decide.
([(identifier) (type_identifier) (field_identifier) (namespace_identifier)] @match
  (#followed-by? @match "<")
  (#constructor-name? @match))
