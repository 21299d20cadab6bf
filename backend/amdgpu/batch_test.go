package amdgpu_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

func runLLC(t *testing.T, flags, input string) (status int, stdout, stderr string) {
	t.Helper()
	var out, messages strings.Builder
	args := strings.Fields("-mtriple=amdgcn -mcpu=gfx900 " + flags)
	status = amdgpu.LLC(t.Context(), args, "", strings.NewReader(input), &out, &messages)
	return status, out.String(), messages.String()
}

// A dump makes each function go through the passes alone, and changes nothing on standard output.
func TestBatchesGiveWhatSingleFunctionsGive(t *testing.T) {
	var module strings.Builder
	for i := range 100 {
		switch {
		case i%45 == 44:
			// A value stays in a register across the call only if the callee is known to leave it alone.
			fmt.Fprintf(&module, `define i32 @f%d(i32 %%x) {
				%%y = call i32 @f%d(i32 1)
				%%z = add i32 %%x, %%y
				ret i32 %%z
			}`, i, i-1)
		case i%20 == 9:
			// It is small at first, and then too large for a batch.
			fmt.Fprintf(&module, `define void @f%d(ptr addrspace(1) %%p) {
				%%v = load <8 x i64>, ptr addrspace(1) %%p
				%%w = udiv <8 x i64> splat (i64 %d), %%v
				store <8 x i64> %%w, ptr addrspace(1) %%p
				ret void
			}`, i, i)
		default:
			fmt.Fprintf(&module, `define i32 @f%d(i32 %%x) {
				%%y = mul i32 %%x, %d
				ret i32 %%y
			}`, i, i)
		}
		module.WriteByte('\n')
	}
	const flags = "-global-isel -verify-machineinstrs"
	status, together, messages := runLLC(t, flags, module.String())
	_, alone, _ := runLLC(t, flags+" -print-after=lowerswitch", module.String())
	if status != 0 || together != alone {
		t.Errorf("status %d, %q, and\n%s\nwant\n%s", status, messages, together, alone)
	}
}

func TestMessagesKeepTheOrderOfFunctions(t *testing.T) {
	// The first fails in a later pass than the second, and the third ends the compilation before the fourth.
	unselectable := []string{"%0:sgpr(<2 x s16>) = COPY $sgpr0", "%1:sgpr(<2 x s16>) = G_ADD %0, %0",
		"S_ENDPGM 0, implicit %1"}
	illegal := []string{"%0:vgpr(s32) = COPY $vgpr0", "%1:vgpr(s32) = G_FTAN %0", "S_ENDPGM 0, implicit %1"}
	input := mirFunction("first", unselectable...) + mirFunction("second", illegal...) +
		mirFunction("third", "%0:vgpr_32 = COPY $vgpr9") + mirFunction("fourth", illegal...)
	status, _, messages := runLLC(t,
		"-x mir -run-pass=legalizer,instruction-select -global-isel-abort=2 -pass-remarks-missed=gisel", input)
	got := regexp.MustCompile(`first|second|third|fourth`).FindAllString(messages, -1)
	if want := []string{"first", "second", "third"}; status != 1 || !slices.Equal(got, want) {
		t.Errorf("status %d, and\n%s\nwant 1 and messages about %v", status, messages, want)
	}
}
