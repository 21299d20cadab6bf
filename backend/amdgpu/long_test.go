package amdgpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

// Each multiply-add copies %b into a pair of registers, and the coalescer has a short cut for so popular a value.
func TestAValueWithManyCopies(t *testing.T) {
	var input strings.Builder
	input.WriteString("define i32 @f(i32 %v0, i32 %b) {\n")
	for i := range 150 {
		fmt.Fprintf(&input, "  %%v%d = %s i32 %%v%d, %%b\n", i+1, [...]string{"add", "xor", "mul"}[i%3], i)
	}
	input.WriteString("  ret i32 %v150\n}\n")
	verdict, output := compileAndJudge(t.Context(), "gfx1030", input.String())
	if moves := strings.Count(output, "v_mov_b32"); verdict.Outcome != amdgpu.Agrees || moves > 1 {
		t.Errorf("%+v, with %d moves", verdict, moves)
	}
}
