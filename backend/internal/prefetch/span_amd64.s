#include "textflag.h"

// func span(first unsafe.Pointer, size int)
TEXT ·span(SB), NOSPLIT, $0-16
	MOVQ first+0(FP), AX
	MOVQ size+8(FP), CX
	ADDQ AX, CX
	ANDQ $-64, AX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	CMPQ       AX, CX
	JCS        line
	RET
