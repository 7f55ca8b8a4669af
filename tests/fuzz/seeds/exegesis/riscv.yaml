---
mode: latency
key:
  instructions: ["PseudoVADD_VV_M2_MASK V20M2 V24M2"]
  config: 'vtype = {AVL: VLMAX, SEW: e16, Policy: tu/mu}'
cpu_name: sifive-x280
llvm_triple: riscv64-unknown-linux-gnu
measurements: [{"key": "latency", "value": 8}]
error: ''
...
