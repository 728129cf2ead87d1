# ast-grep knows no types, so these rules take every such name for a dependent one.
# Asking for an enclosing template as well leaves more errors, because macros cost the parser its head.
id: member-of-an-object
language: cpp
message: this member may need `template`
utils:
  # The grammar reads `a.f<1>(x)` as `(a.f < 1) > (x)`.
  misread-call:
    kind: binary_expression
    has: { field: operator, regex: '^<$' }
    inside:
      field: left
      kind: binary_expression
      all:
        - has: { field: right, regex: '^\(' }
        - has: { field: operator, regex: '^>$' }
rule:
  pattern: $MEMBER
  kind: field_identifier
  inside:
    any:
      - kind: template_method
        inside: { kind: field_expression }
      - kind: field_expression
        inside: { field: left, matches: misread-call }
fix: template $MEMBER
---
id: member-of-a-scope
language: cpp
message: this name may need `template`
utils:
  # A template-id, or a name in the style of a type. Upper case throughout is the style of a namespace macro.
  scope-like-a-type:
    kind: qualified_identifier
    has:
      field: scope
      any:
        - kind: template_type
        - all: [{ regex: '^_?[A-Z]' }, { not: { regex: '^([A-Z][A-Z0-9_]{2,}|Eigen)$' } }]
  last-part:
    inside: { field: name, matches: scope-like-a-type }
rule:
  pattern: $NAME
  any: [{ kind: type_identifier }, { kind: identifier }]
  all:
    - inside:
        field: name
        all:
          - any: [{ kind: template_type }, { kind: template_function }]
          - any: [{ matches: last-part }, { inside: { field: scope, matches: last-part } }]
    - not:
        inside: { stopBy: end, field: declarator, kind: function_declarator }
fix: template $NAME
