; The capture is the last part of a qualified name.
((name) @match
  (#after-selector? @match)
  (#dependent? @match)
  (#not-assumed-type? @match)
  (#type-name? @match))
