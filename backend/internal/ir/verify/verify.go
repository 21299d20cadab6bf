// Package verify finds what makes a module of IR invalid although it parses.
//
// Each rule was observed with llc 21.1.8, and is worded as it is there, since tests match on the words.
// backend/testdata/invalid-ir.txt has the modules. Debug information is not checked: llc drops it if it is invalid.
package verify

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

// A Problem is a broken rule.
type Problem struct {
	Message string
	Line    int // 0 for the module as a whole
}

// Options are what the rules need to know of the target.
type Options struct {
	// ImmediateArgs has bit i set if argument i of the named intrinsic must be a constant.
	ImmediateArgs func(name string) uint32
}

// maxProblems keeps a generated file with one fault on every line from printing as many.
const maxProblems = 20

type verifier struct {
	Options
	module     *ir.Module
	problems   []Problem
	line       int // of what is being checked
	intrinsics map[*ir.Function]intrinsicRules
	// These are the last attributes of a function, and of a value, in which no fault was found. The next are mostly
	// the same.
	validOnFunction ir.Attrs
	validOnValue    struct {
		attrs ir.Attrs
		t     *ir.Type
		at    place
	}
}

// Module returns the problems of m, whose triple is settled.
func (o Options) Module(m *ir.Module) []Problem {
	v := &verifier{Options: o, module: m, intrinsics: map[*ir.Function]intrinsicRules{}}
	for _, f := range m.Functions {
		v.line = f.Line
		v.header(f)
		if !f.IsDeclaration() {
			v.body(f)
		}
	}
	for _, g := range m.Globals {
		v.line = g.Line
		v.global(g)
	}
	v.line = 0
	v.moduleFlags()
	return v.problems
}

// require records a problem unless ok, which it returns.
func (v *verifier) require(ok bool, message string) bool {
	if !ok && len(v.problems) < maxProblems {
		v.problems = append(v.problems, Problem{Message: message, Line: v.line})
	}
	return ok
}

func (v *verifier) failf(format string, args ...any) { v.require(false, fmt.Sprintf(format, args...)) }

func isIntrinsic(f *ir.Function) bool { return strings.HasPrefix(f.Name, "llvm.") }

// isSized reports whether a value of type t has a size in memory.
func isSized(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	return !t.Opaque && t.Kind != ir.TokenKind
}

func isPowerOfTwo(n uint64) bool { return n != 0 && n&(n-1) == 0 }
