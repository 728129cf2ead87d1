# Guards every function that only the device can run. The grammar has no CUDA words, so they are sought in the text.
id: device-function
language: cpp
message: a host compiler can see this device function
files: ["**/*.cuh", "**/*.h", "**/*.hpp"]
utils:
  device-function:
    kind: function_definition
    all:
      - regex: '^[^{]*\b(__global__|__device__)\b'
      - not: { regex: '^[^{]*\b__host__\b' }
  guarded:
    inside:
      stopBy: end
      any: [{ kind: preproc_if }, { kind: preproc_ifdef }]
      has: { nthChild: 1, regex: '__CUDA(CC|_ARCH)__' }
rule:
  pattern: $DEFINITION
  not: { matches: guarded }
  any:
    - kind: template_declaration
      has: { matches: device-function }
    - matches: device-function
      not: { inside: { kind: template_declaration } }
fix: |-
  #ifdef __CUDACC__
  $DEFINITION
  #endif
