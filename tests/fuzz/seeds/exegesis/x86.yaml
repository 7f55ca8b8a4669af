---
mode: latency
key:
  instructions: ["IMUL64rr R9 R9 R11"]
  config: ''
cpu_name: znver3
llvm_triple: x86_64-unknown-linux-gnu
measurements: [{"key": "latency", "value": 3.01}]
error: ''
...
---
mode: inverse_throughput
key:
  instructions: ["IMUL64rr R9 R9 R11", "IMUL64rr R9 R9 R11"]
  config: ''
cpu_name: znver3
llvm_triple: x86_64-unknown-linux-gnu
measurements: [{"key": "inverse_throughput", "value": 1.25}]
error: ''
...
---
mode: uops
key:
  instructions: ["IMUL64rr R9 R9 R11"]
  config: ''
cpu_name: znver3
llvm_triple: x86_64-unknown-linux-gnu
measurements: [{"key": "Port1", "value": 1.001}, {"key": "NumMicroOps", "value": 1.01}]
error: ''
...
