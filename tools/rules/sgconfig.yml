# Left to itself, ast-grep takes .h and .c for C and does not open .cuh or .inl.
languageGlobs:
  cpp: ["*.c", "*.h", "*.hpp", "*.inl", "*.cu", "*.cuh"]
ruleDirs: []
