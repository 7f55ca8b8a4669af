# Sums the products of n vectors with ymm1, in one accumulator.
sum:
.L3:
    vfmadd231ps (%rdi), %ymm1, %ymm0
    addq $32, %rdi
    decq %rcx
    jne .L3
    ret
