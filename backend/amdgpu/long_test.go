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

// A store need only wait for its own load, however far apart they stand, so most elements never go to the stack.
func TestALongVectorInPlace(t *testing.T) {
	verdict, output := compileAndJudge(t.Context(), "gfx1100", `define void @f(ptr addrspace(1) %p) {
  %v = load <2400 x i32>, ptr addrspace(1) %p, align 16
  %w = add <2400 x i32> %v, %v
  store <2400 x i32> %w, ptr addrspace(1) %p, align 16
  ret void
}`)
	if spills := strings.Count(output, "scratch_store"); verdict.Outcome != amdgpu.Agrees || spills > 1200 {
		t.Errorf("%s (%s), with %d spills", verdict.Outcome, verdict.After, spills)
	}
}

// Each store may meet each load. In so long a block the scheduler stops comparing them, and must keep their order.
func TestALongRunOfAccessesThatMayOverlap(t *testing.T) {
	const n = 1600
	var input strings.Builder
	input.WriteString("define void @f(ptr addrspace(1) %p, i32 %i) {\n  %near = and i32 %i, 6\n")
	input.WriteString("  %q = getelementptr i32, ptr addrspace(1) %p, i32 %near\n")
	for i := range n {
		fmt.Fprintf(&input, "  %%p%d = getelementptr i32, ptr addrspace(1) %%p, i32 %d\n", i, 2*i)
		fmt.Fprintf(&input, "  %%v%d = load i32, ptr addrspace(1) %%p%d\n", i, i)
	}
	for i := range n {
		fmt.Fprintf(&input, "  %%q%d = getelementptr i32, ptr addrspace(1) %%q, i32 %d\n", i, 2*i)
		fmt.Fprintf(&input, "  store i32 %%v%d, ptr addrspace(1) %%q%d\n", n-1-i, i)
	}
	input.WriteString("  ret void\n}\n")
	if verdict, _ := compileAndJudge(t.Context(), "gfx1100", input.String()); verdict.Outcome != amdgpu.Agrees {
		t.Errorf("%s: %s%s", verdict.Outcome, verdict.After, verdict.Reason)
	}
}

// With so many registers, those that have a place keep it when others are spilled.
func TestSpillsAmongThousandsOfRegisters(t *testing.T) {
	const live, steps = 40, 2500
	var input strings.Builder
	input.WriteString("define i32 @f(i32 %v0) \"amdgpu-num-vgpr\"=\"32\" {\n")
	for i := 1; i <= steps; i++ {
		fmt.Fprintf(&input, "  %%t%d = mul i32 %%v%d, %d\n", i, i-1, 2*i+101)
		fmt.Fprintf(&input, "  %%v%d = sub i32 %%t%d, %%v%d\n", i, i, max(i-live, 0))
	}
	fmt.Fprintf(&input, "  ret i32 %%v%d\n}\n", steps)
	verdict, output := compileAndJudge(t.Context(), "gfx900", input.String())
	if verdict.Outcome != amdgpu.Agrees || !strings.Contains(output, "Folded Reload") {
		t.Errorf("%s, or nothing is spilled: %s%s", verdict.Outcome, verdict.After, verdict.Reason)
	}
}

// So long a function is compacted and fetched ahead, and its stores lie further off than a branch reaches.
func TestThousandsOfBranchesOutOfReach(t *testing.T) {
	const n = 6000
	var input strings.Builder
	input.WriteString("define amdgpu_ps void @f(i32 inreg %c, ptr addrspace(1) %p) {\n  br label %b0\n")
	for i := range n {
		fmt.Fprintf(&input, "b%[1]d:\n  %%c%[1]d = icmp eq i32 %%c, %[1]d\n", i)
		fmt.Fprintf(&input, "  br i1 %%c%[1]d, label %%t%[1]d, label %%b%[2]d\n", i, i+1)
		fmt.Fprintf(&input, "t%[1]d:\n  store volatile i32 %[1]d, ptr addrspace(1) %%p\n  br label %%b%[2]d\n", i, i+1)
	}
	fmt.Fprintf(&input, "b%d:\n  ret void\n}\n", n)
	r := compile(t.Context(), append(argsFor("gfx1030", input.String()), "-amdgpu-s-branch-bits=8"), input.String())
	// Each store is reached by one far jump, and left by another.
	stores, jumps := strings.Count(r.stdout, "global_store_dword"), strings.Count(r.stdout, "s_getpc_b64")
	if r.status != 0 || stores != n || jumps < 2*n-4 || jumps > 2*n {
		t.Errorf("%d stores and %d far jumps: %s", stores, jumps, r.stderr)
	}
}
