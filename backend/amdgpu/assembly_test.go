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

func TestARefusedFunctionIsLeftOutOfTheAssembly(t *testing.T) {
	for reason, hard := range map[string]string{
		"more registers than": "define void @hard(ptr %p) \"amdgpu-num-vgpr\"=\"2\" {\n" +
			"%v = load volatile <4 x i32>, ptr %p\nret void\n}\n",
		"dynamic-vgpr": "define amdgpu_cs void @hard(ptr inreg %f) \"amdgpu-dynamic-vgpr-block-size\"=\"16\" {\n" +
			"call amdgpu_gfx void %f()\nret void\n}\n",
		"attribute amdgpu-sched-strategy": "define void @hard() \"amdgpu-sched-strategy\"=\"max-ilp\" {\nret void\n}\n",
		"the type fp128": "define void @hard(ptr %p) {\n%v = load volatile fp128, ptr %p\n" +
			"ret void\n}\n",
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
