package backend_test

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/litrun/litrun/backend"
	"github.com/litrun/litrun/backend/amdgpu"
)

// The exit status tells bad input from what the backend lacks, which a caller may hand to a real llc.
func Example_statuses() {
	compile := func(triple, module string) int {
		args := []string{"-global-isel", "-mtriple=" + triple}
		return amdgpu.LLC(context.Background(), args, "", strings.NewReader(module), io.Discard, io.Discard)
	}
	fmt.Println(compile("amdgcn", "define nonsense") == backend.StatusError)
	fmt.Println(compile("x86_64", "define void @f() { ret void }") == backend.StatusUnsupported)
	// Output:
	// true
	// true
}
