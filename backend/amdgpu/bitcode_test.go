package amdgpu_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend"
	"github.com/litrun/litrun/backend/amdgpu"
)

func compileData(t *testing.T, data []byte) (status int, out, complaints string) {
	var stdout, stderr strings.Builder
	args := strings.Fields("-global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 -O1")
	status = amdgpu.LLC(t.Context(), args, t.TempDir(), bytes.NewReader(data), &stdout, &stderr)
	return status, stdout.String(), stderr.String()
}

func readFile(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// testdata/bitcode/module.bc is what llvm-as 21 makes of module.ll.
func TestBitcodeCompilesAsItsText(t *testing.T) {
	status, want, complaints := compileData(t, readFile(t, "testdata/bitcode/module.ll"))
	if status != 0 {
		t.Fatal(complaints)
	}
	if _, got, complaints := compileData(t, readFile(t, "testdata/bitcode/module.bc")); got != want {
		t.Errorf("from bitcode:\n%s%s\nfrom text:\n%s", complaints, got, want)
	}
}

func TestBitcodeOfTheSuitesCompilesAsTheirText(t *testing.T) {
	version, err := exec.Command("llvm-as", "--version").Output()
	if err != nil || !bytes.Contains(version, []byte("version 21.")) {
		t.Skip("llvm-as 21 is not on PATH")
	}
	paths, _ := filepath.Glob("../../suites/*/*.ll")
	for _, path := range paths {
		const layout = "-data-layout=e-p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256:256:32" +
			"-p8:128:128:128:48-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512" +
			"-v1024:1024-v2048:2048-A5-G1"
		status, want, _ := compileData(t, readFile(t, path))
		code, err := exec.Command("llvm-as", layout, "-o", "-", path).Output()
		if status != 0 || err != nil {
			continue
		}
		if _, got, complaints := compileData(t, code); got != want {
			t.Errorf("%s compiles to something else from bitcode: %s", path, complaints)
		}
	}
}

func TestDamagedBitcodeIsAnErrorOrAnotherProgram(t *testing.T) {
	code := readFile(t, "testdata/bitcode/module.bc")
	if status, _, complaints := compileData(t, code[:len(code)/2]); status != backend.StatusError ||
		!strings.Contains(complaints, "the bitcode is damaged") {
		t.Errorf("half of the file gives status %d: %s", status, complaints)
	}
	for at := 4; at < len(code); at += 7 {
		changed := bytes.Clone(code)
		changed[at] ^= 1 << (at % 8)
		if status, _, complaints := compileData(t, changed); status != 0 && complaints == "" {
			t.Errorf("a change at %d gives status %d and no message", at, status)
		}
	}
}
