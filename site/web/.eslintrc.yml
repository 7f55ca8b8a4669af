# The scripts share one scope, so tsc checks their names across files.
root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2019}
rules:
  no-undef: off
  no-unused-vars: [error, {vars: local}]
  eqeqeq: error
  max-len: [error, 120]
  no-eval: error
  no-var: error
  prefer-const: error
  quotes: [error, double, avoid-escape]
  semi: error
  # Text from the database must stay text.
  no-restricted-properties:
    - error
    - property: innerHTML
    - property: outerHTML
    - property: insertAdjacentHTML
