package amdgpu_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend"
)

// Each of these changes what llc 21.1.8 makes of the functions below, so here it must change the text or be refused.
func TestNoAttributeIsIgnored(t *testing.T) {
	const module = `
define amdgpu_kernel void @kernel(ptr addrspace(1) %%p, i32 %%a, i32 %%b) #0 {
  %%sum = add i32 %%a, %%b
  store i32 %%sum, ptr addrspace(1) %%p
  ret void
}
define amdgpu_ps void @shader() #0 {
  ret void
}
define void @function() #0 {
  %%array = alloca [40 x i8], align 64, addrspace(5)
  store volatile i8 1, ptr addrspace(5) %%array
  ret void
}
attributes #0 = { nofree %s }
`
	const flags = "-global-isel -mtriple=amdgcn-amd-amdpal -mcpu=gfx1100"
	status, plain, errs := compileText(t, fmt.Sprintf(module, ""), flags)
	if status != 0 {
		t.Fatal(errs)
	}
	for _, attribute := range []string{
		`"amdgpu-memory-bound"="true"`, `"amdgpu-wave-limiter"="true"`, `"amdgpu-waves-per-eu"="2,3"`,
		`"fentry-call"="true"`, `"frame-pointer"="all"`, `"function-instrument"="xray-always"`, `"no-realign-stack"`,
		`"split-stack"`, `"warn-stack-size"="1"`, `"xray-instruction-threshold"="1"`,
		"alignstack=128", "cold", "hot", "safestack", "sspreq", "sspstrong",
	} {
		status, out, errs := compileText(t, fmt.Sprintf(module, attribute), flags)
		name, _, _ := strings.Cut(strings.ReplaceAll(attribute, `"`, ""), "=")
		heeded := status == 0 && out != plain
		if !heeded && (status != backend.StatusUnsupported || !strings.Contains(errs, name)) {
			t.Errorf("%s: status %d, and the same text: %t\n%s", attribute, status, out == plain, errs)
		}
	}
}
