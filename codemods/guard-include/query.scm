((preproc_include) @match
  (#not-available? @match))
