# Left to itself, ast-grep takes .h for C and does not open .cuh or .inl.
languageGlobs:
  cpp: ["*.h", "*.hpp", "*.inl", "*.cu", "*.cuh"]
ruleDirs: []
