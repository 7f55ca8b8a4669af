winicVersion: 0.3
isa: riscv64
microArchitecture: spacemit-x60
instructions:
- llvmName: VADD_VV
  operands:
    - {class: register, name: VR, read: false, write: true}
    - {class: register, name: VR, read: true, write: false}
    - {class: register, name: VR, read: true, write: false}
    - {class: register, name: VMV0, read: true, write: false}
  operandLatencies:
    - {sourceOperand: '1', targetOperand: '0', latencyMin: 4, latencyMax: 4}
  throughput: 1
  latency: 4
  throughputMin: 1
  throughputMax: 2
