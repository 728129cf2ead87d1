# The benchmark's yardstick: about the least that ast-grep can be asked to do for the `template` keyword.
id: member-template-call
language: cpp
rule:
  pattern: $CALLEE
  kind: template_method
  inside:
    kind: field_expression
fix: template $CALLEE
