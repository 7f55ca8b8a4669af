- llvmName: FMLAv4f32
  operands:
    - {class: register, name: FPR128, read: true, write: true}
    - {class: register, name: FPR128, read: true, write: false}
    - {class: register, name: FPR128, read: true, write: false}
  operandLatencies:
    - {sourceOperand: '0', targetOperand: '0', latencyMin: 2, latencyMax: 2}
    - {sourceOperand: '1', targetOperand: '0', latencyMin: 4, latencyMax: 5}
    - {sourceOperand: 'NZCV', targetOperand: '0', latencyMin: 1, latencyMax: 1}
  throughput: 0.5
- llvmName: ZIP2v8i8
  operands:
    - {class: register, name: FPR128, read: false, write: true}
    - {class: register, name: FPR128, read: true, write: false}
    - {class: register, name: FPR128, read: true, write: false}
  operandLatencies:
    - {sourceOperand: '1', targetOperand: '0', latencyMin: 2, latencyMax: 2}
  throughput: null
