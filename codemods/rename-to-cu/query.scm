; A builtin, a qualifier, a library's header, inline PTX, or a launch.
([(name) (masked) (preproc_include) "asm" "__asm__" "__asm" "<<<"] @match
  (#device-only? @match))
