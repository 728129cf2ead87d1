# ast-grep cannot look a name up, so this rule goes by position and by spelling.
id: dependent-type
language: cpp
message: this type may need `typename`
utils:
  type-of-a-declaration:
    inside:
      field: type
      any:
        - kind: declaration
        - kind: field_declaration
        - kind: function_definition
        - kind: optional_parameter_declaration
        - kind: parameter_declaration
        - kind: type_definition
  aliased:
    inside: { kind: type_descriptor, inside: { kind: alias_declaration } }
  # A template argument may as well be a value.
  argument-named-like-a-type:
    inside: { kind: type_descriptor }
    regex: '::\s*([a-z_]+_(t|type)|type|[A-Za-z]*(Index|Iterator|Kind|Nested|Object|Scalar|Type))$'
  # The grammar takes `bool(T::x)` for a function type.
  operand-of-a-cast:
    inside: { inside: { inside: { kind: abstract_function_declarator } } }
rule:
  pattern: $TYPE
  kind: qualified_identifier
  regex: '(\b_?[A-Z]\w*|>)\s*::\s*\w+$'
  any: [{ matches: type-of-a-declaration }, { matches: aliased }, { matches: argument-named-like-a-type }]
  not:
    any: [{ matches: operand-of-a-cast }, { regex: '::\s*value$' }, { regex: '^(::)?Eigen::\w+$' }]
  inside:
    stopBy: end
    kind: template_declaration
    has: { field: parameters, regex: '\w' }
fix: typename $TYPE
