; A qualifier, or the call of a macro that declares functions with some.
([(masked) (name)] @match
  (#bare-cuda-qualifier? @match)
  (#host-reached? @match))
