((masked) @match
  (#bare-qualifier? @match)
  (#host-reached? @match))
