// aarch64
	.type f,@function
f:	.ascii "a;b" /* text */
	// LLVM-MCA-BEGIN one
.L1:	ldp q0, q1, [x0], #32
	fmla v2.4s, v0.4s, v1.s[1]; fadd.4s v3, v3, v2
	ld1w {z0.s - z1.s}, pn8/z, [x1, #2, mul vl]
	fmopa za0.s, p0/m, p1/m, z0.s, z1.s
	mova z0.s, p0/m, za1h.s[w12, 0]
	add x3, x3, :lo12:table+(1<<3)*2
	ldr x4, [x3, w2, sxtw #3]
	subs x2, x2, #1, lsl #12
	fmov d0, #-1.5e0
	b.ne .L1
	// LLVM-MCA-END
	.inst 0x00201000
