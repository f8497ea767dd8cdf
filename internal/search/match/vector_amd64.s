//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// TEST_PAIR sets the bytes of out to ones where the 32 places at off pass both tests.
#define TEST_PAIR(off, out) \
	VPOR     off(SI)(AX*1), Y0, out; \
	VPOR     off(DI)(AX*1), Y2, Y6;  \
	VPCMPEQB Y1, out, out;           \
	VPCMPEQB Y3, Y6, Y6;             \
	VPAND    Y6, out, out

// func skipPair(p *pair, text *byte, n int) int
TEXT ·skipPair(SB), NOSPLIT, $0-32
	MOVQ p+0(FP), BX
	MOVQ text+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ pair_distance(BX), DI
	ADDQ SI, DI
	XORL AX, AX
	ANDQ $~63, CX
	JZ   done

	VPBROADCASTB (pair_first+masked_mask)(BX), Y0
	VPBROADCASTB (pair_first+masked_value)(BX), Y1
	VPBROADCASTB (pair_second+masked_mask)(BX), Y2
	VPBROADCASTB (pair_second+masked_value)(BX), Y3

	PCALIGN $32

loop:
	TEST_PAIR(0, Y4)
	TEST_PAIR(32, Y5)
	VPOR      Y4, Y5, Y6
	VPMOVMSKB Y6, DX
	TESTL     DX, DX
	JNZ       found
	ADDQ      $64, AX
	CMPQ      AX, CX
	JB        loop
	JMP       done

found:
	VPMOVMSKB Y4, DX
	VPMOVMSKB Y5, BX
	SHLQ      $32, BX
	ORQ       BX, DX
	BSFQ      DX, DX
	ADDQ      DX, AX

done:
	VZEROUPPER
	MOVQ AX, ret+24(FP)
	RET

// LOOK_UP sets out to the buckets that allow each of the 32 bytes at off.
#define LOOK_UP(off, low, high, out) \
	VMOVDQU off(SI)(AX*1), out; \
	VPSRLW  $4, out, Y10;       \
	VPAND   Y6, out, out;       \
	VPAND   Y6, Y10, Y10;       \
	VPSHUFB out, low, out;      \
	VPSHUFB Y10, high, Y10;     \
	VPAND   Y10, out, out

// func skipTrio(t *trio, text *byte, n int) int
TEXT ·skipTrio(SB), NOSPLIT, $0-32
	MOVQ t+0(FP), BX
	MOVQ text+8(FP), SI
	MOVQ n+16(FP), CX
	XORL AX, AX
	ANDQ $~31, CX
	JZ   short

	VBROADCASTI128 (trio_nibbles+0)(BX), Y0
	VBROADCASTI128 (trio_nibbles+16)(BX), Y1
	VBROADCASTI128 (trio_nibbles+32)(BX), Y2
	VBROADCASTI128 (trio_nibbles+48)(BX), Y3
	VBROADCASTI128 (trio_nibbles+64)(BX), Y4
	VBROADCASTI128 (trio_nibbles+80)(BX), Y5
	MOVL           $15, DX
	VMOVD          DX, X6
	VPBROADCASTB   X6, Y6
	VPXOR          Y7, Y7, Y7

	PCALIGN $32

loop:
	LOOK_UP(0, Y0, Y1, Y8)
	LOOK_UP(1, Y2, Y3, Y9)
	VPAND     Y9, Y8, Y8
	LOOK_UP(2, Y4, Y5, Y9)
	VPAND     Y9, Y8, Y8
	VPCMPEQB  Y7, Y8, Y8
	VPMOVMSKB Y8, DX
	XORL      $-1, DX
	JNZ       found
	ADDQ      $32, AX
	CMPQ      AX, CX
	JB        loop
	JMP       done

found:
	BSFL DX, DX
	ADDQ DX, AX

done:
	VZEROUPPER

short:
	MOVQ AX, ret+24(FP)
	RET

// LOOK_UP_LOW is LOOK_UP by the low half alone.
#define LOOK_UP_LOW(off, low, out) \
	VPAND   off(SI), Y6, out; \
	VPSHUFB out, low, out

// func skipQuad(q *quad, text *byte, n int) int
TEXT ·skipQuad(SB), NOSPLIT, $0-32
	MOVQ q+0(FP), BX
	MOVQ text+8(FP), SI
	MOVQ n+16(FP), CX
	ANDQ $~31, CX
	JZ   short
	ADDQ SI, CX

	VBROADCASTI128 (quad_nibbles+0)(BX), Y0
	VBROADCASTI128 (quad_nibbles+16)(BX), Y1
	VBROADCASTI128 (quad_nibbles+32)(BX), Y2
	VBROADCASTI128 (quad_nibbles+48)(BX), Y3
	MOVL           $15, DX
	VMOVD          DX, X6
	VPBROADCASTB   X6, Y6
	VPXOR          Y7, Y7, Y7

	PCALIGN $32

loop:
	LOOK_UP_LOW(0, Y0, Y8)
	LOOK_UP_LOW(1, Y1, Y9)
	LOOK_UP_LOW(2, Y2, Y10)
	LOOK_UP_LOW(3, Y3, Y11)
	VPAND     Y9, Y8, Y8
	VPAND     Y11, Y10, Y10
	VPAND     Y10, Y8, Y8
	VPCMPEQB  Y7, Y8, Y8
	VPMOVMSKB Y8, DX
	XORL      $-1, DX
	JNZ       found
	ADDQ      $32, SI
	CMPQ      SI, CX
	JB        loop
	JMP       done

found:
	BSFL DX, DX
	ADDQ DX, SI

done:
	VZEROUPPER

short:
	SUBQ text+8(FP), SI
	MOVQ SI, ret+24(FP)
	RET
