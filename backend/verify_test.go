package backend_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

func translate(t *testing.T, module string, flags ...string) (status int, stderr string) {
	var out, messages strings.Builder
	args := strings.Fields("-mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel -stop-after=irtranslator")
	status = amdgpu.LLC(t.Context(), append(args, flags...), "", strings.NewReader(module), &out, &messages)
	return status, messages.String()
}

func TestInvalidIRIsRejectedAsByLLC(t *testing.T) {
	text, err := os.ReadFile("testdata/invalid-ir.txt")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	for ; len(lines) >= 2; lines = lines[2:] {
		want, module := strings.TrimSpace(lines[0]), lines[1]
		status, stderr := translate(t, module)
		if want == "valid" && status != 0 || want != "valid" && (status != 1 || !strings.Contains(stderr, want)) {
			t.Errorf("%s\nwant %s; got status %d: %s", module, want, status, stderr)
		}
	}
}

func TestDisableVerify(t *testing.T) {
	if status, stderr := translate(t, "define void @f() optnone { ret void }", "-disable-verify"); status != 0 {
		t.Errorf("status %d: %s", status, stderr)
	}
}

func TestLimitsAreRefusals(t *testing.T) {
	var splats strings.Builder
	for i := range 100 {
		fmt.Fprintf(&splats, "%%x%d = shufflevector <2 x i8> poison, <2 x i8> poison, <60000 x i32> poison\n", i)
	}
	for statement, want := range map[string]string{
		"%q = getelementptr <70000 x i8>, ptr %p, i32 1":                 "a vector of more than 65536 elements",
		"%q = getelementptr [300000000000000 x i8], ptr %p, i32 1":       "an array of",
		"%q = getelementptr " + strings.Repeat("{", 300):                 "nesting deeper than 256",
		"store [60000 x <60000 x i32>] zeroinitializer, ptr %p":          "a value of more than",
		"store [60000 x [60000 x [60000 x {}]]] zeroinitializer, ptr %p": "a value of more than",
		splats.String(): "elements in constant vectors",
	} {
		status, stderr := translate(t, "define void @f(ptr %p) {\n"+statement+"\nret void\n}")
		if status != 3 || !strings.Contains(stderr, want) {
			t.Errorf("%.80s: want %q; got status %d: %s", statement, want, status, stderr)
		}
	}
}
