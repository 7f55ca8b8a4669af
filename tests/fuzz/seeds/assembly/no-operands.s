# x86_64
	nop
	ret
	cqto
	rep movsb
