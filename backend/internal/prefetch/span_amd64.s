#include "textflag.h"

// func span(first unsafe.Pointer, size int)
TEXT ·span(SB), NOSPLIT, $0-16
	MOVQ first+0(FP), AX
	MOVQ size+8(FP), CX

line:
	PREFETCHT0 (AX)
	ADDQ       $64, AX
	SUBQ       $64, CX
	JG         line
	RET
