# x86_64
.L2:	vfmadd231ps 8(%rdi,%rax,4){1to16}, %zmm1, %zmm0 {%k1} {z}
	lock
	xaddq %rax, %fs:x@tpoff(%rip)
	fadd %st(1), %st
	jne .L2
	.intel_syntax noprefix
	{evex} vaddps zmm0, zmm1, zmm2, {rn-sae}
	mov eax, DWORD PTR table[rip+4*rbx-0ffh]
	rep movsb
