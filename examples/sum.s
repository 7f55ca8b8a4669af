sum:                            # of rcx vectors at rdi, each times ymm1, in one accumulator
    vxorps %xmm0, %xmm0, %xmm0
.L3:
    vfmadd231ps (%rdi), %ymm1, %ymm0
    addq $32, %rdi
    decq %rcx
    jne .L3
    ret
