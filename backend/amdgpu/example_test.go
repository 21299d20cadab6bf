package amdgpu_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/litrun/litrun/backend/amdgpu"
)

func ExampleLLC() {
	const module = `
define i32 @scaled(i32 %base, i32 %index) {
  %offset = shl i32 %index, 2
  %sum = add i32 %offset, %base
  ret i32 %sum
}`
	var assembly strings.Builder
	args := []string{"-global-isel", "-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx900"}
	status := amdgpu.LLC(context.Background(), args, "", strings.NewReader(module), &assembly, os.Stderr)
	fmt.Println("status", status)
	for line := range strings.Lines(assembly.String()) {
		if strings.HasPrefix(line, "\tv_") {
			fmt.Print(line[1:])
		}
	}
	// Output:
	// status 0
	// v_lshl_add_u32 v0, v1, 2, v0
}
