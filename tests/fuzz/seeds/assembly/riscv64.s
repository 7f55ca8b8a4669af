# riscv64
f:
1:	vsetvli t0, a2, e32, m2, ta, ma
	vle32.v v8, (a0), v0.t
	vfmacc.vf v16, fa0, v8
	lui a3, %hi(table)
	ld a4, %lo(table+8)(a3)
	fcvt.w.s a5, ft1, rtz
	li a6, 0x12345
	cm.push {ra, s0-s2}, -32
	beqz a2, 2f
	addi a2, a2, -1
2:	bnez a2, 1b
	tail g@plt
