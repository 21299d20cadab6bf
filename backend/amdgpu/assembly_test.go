package amdgpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend"
	"github.com/litrun/litrun/backend/amdgpu"
)

func compileText(t *testing.T, source, flags string) (status int, stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	status = amdgpu.LLC(t.Context(), strings.Fields("-mtriple=amdgcn -verify-machineinstrs -o - "+flags), "",
		strings.NewReader(source), &out, &errs)
	return status, out.String(), errs.String()
}

// crowded keeps more values alive than a kernel has registers.
func crowded() string {
	var loads, stores strings.Builder
	for i := range 20 {
		fmt.Fprintf(&loads, "%%v%d = load volatile <4 x i32>, ptr addrspace(1) %%p\n", i)
		fmt.Fprintf(&stores, "store volatile <4 x i32> %%v%d, ptr addrspace(1) %%p\n", i)
	}
	return "define amdgpu_kernel void @hard(ptr addrspace(1) %p) {\n" + loads.String() + stores.String() +
		"ret void\n}\n"
}

func TestARefusedFunctionIsLeftOutOfTheAssembly(t *testing.T) {
	for reason, hard := range map[string]string{
		"spilling registers": crowded(),
		"SI_CALL":            "declare void @other()\ndefine void @hard() {\ncall void @other()\nret void\n}\n",
		"variable size": "define amdgpu_kernel void @hard(i32 %n) {\n%p = alloca i32, i32 %n, addrspace(5)\n" +
			"store volatile i32 0, ptr addrspace(5) %p\nret void\n}\n",
	} {
		status, out, errs := compileText(t, hard+"define void @easy() {\nret void\n}\n", "-global-isel -mcpu=gfx900")
		if status != backend.StatusUnsupported || !strings.Contains(errs, reason) || strings.Contains(out, "hard") ||
			!strings.Contains(out, "easy:") {
			t.Errorf("%s: status %d, %s\n%s", reason, status, errs, out)
		}
	}
}

func TestTheVerifierCountsScalarSources(t *testing.T) {
	const template = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n" +
		"    liveins: $sgpr0, $sgpr1, $sgpr2, $vgpr0\n" +
		"    $vgpr0 = V_BFI_B32_e64 %s, implicit $exec\n...\n"
	for _, c := range []struct{ cpu, sources, problem string }{
		{"gfx900", "$sgpr0, $sgpr0, 64", ""},
		{"gfx900", "$sgpr0, $sgpr1, $vgpr0", "constant bus"},
		{"gfx900", "65, $vgpr0, $vgpr0", "uses literal"},
		{"gfx1010", "$sgpr0, 65, 65", ""},
		{"gfx1010", "$sgpr0, $sgpr1, $sgpr2", "constant bus"},
		{"gfx1200", "65, 66, $vgpr0", "more than one literal"},
	} {
		status, _, errs := compileText(t, fmt.Sprintf(template, c.sources), "-x mir -run-pass=none -mcpu="+c.cpu)
		if (status == 0) != (c.problem == "") || !strings.Contains(errs, c.problem) {
			t.Errorf("%+v: status %d, %s", c, status, errs)
		}
	}
}
