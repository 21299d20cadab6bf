package alias_test

import (
	"testing"

	"github.com/litrun/litrun/backend/internal/analysis/alias"
	"github.com/litrun/litrun/backend/internal/ir"
)

const accesses = `
@g = global [8 x i32] zeroinitializer
define void @f(ptr %p, ptr %q, ptr noalias %own, ptr addrspace(3) %local, i32 %i, i64 %j, i1 %c) {
  %stack = alloca i32
  %p4 = getelementptr i8, ptr %p, i64 4
  %p2 = getelementptr i8, ptr %p, i64 2
  %next = add nsw i32 %i, 1
  %wraps = add i32 %i, 1
  %pi = getelementptr i32, ptr %p, i32 %i
  %pnext = getelementptr i32, ptr %p, i32 %next
  %pwraps = getelementptr i32, ptr %p, i32 %wraps
  %odd = getelementptr [2 x i32], ptr %p, i64 %j, i64 1
  %either = select i1 %c, ptr %stack, ptr @g
  %first = load i32, ptr %p
  %second = load i32, ptr %p4
  %straddling = load i32, ptr %p2
  %other = load i32, ptr %q
  %exclusive = load i32, ptr %own
  %shared = load i32, ptr addrspace(3) %local
  %indexed = load i32, ptr %pi
  %following = load i32, ptr %pnext
  %wrapped = load i32, ptr %pwraps
  %interleaved = load i32, ptr %odd
  %chosen = load i32, ptr %either
  %global = load i32, ptr @g
  %int = load i32, ptr %p, !tbaa !4, !alias.scope !9
  %float = load float, ptr %q, !tbaa !5
  %char = load i8, ptr %q, !tbaa !6
  %outside = load i32, ptr %q, !noalias !9
  ret void
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = distinct !{!7}
!8 = distinct !{!8, !7}
!9 = !{!8}
`

func TestMayAlias(t *testing.T) {
	m, err := ir.Parse("test.ll", []byte(accesses))
	if err != nil {
		t.Fatal(err)
	}
	analysis := alias.Analysis{
		Layout:     m.Layout,
		Overlap:    func(a, b int) bool { return a == b },
		IsConstant: func(int) bool { return false },
	}
	for _, c := range []struct {
		x, y string
		want bool
	}{
		{"first", "second", false},
		{"first", "straddling", true},
		{"first", "other", true},
		{"first", "exclusive", false},
		{"first", "shared", false},
		{"first", "indexed", true},
		{"first", "global", true},
		{"indexed", "following", false},
		{"indexed", "wrapped", true},
		{"first", "interleaved", false},
		{"second", "interleaved", true},
		{"chosen", "exclusive", false},
		{"chosen", "global", true},
		{"int", "float", false},
		{"int", "char", true},
		{"int", "outside", false},
		{"first", "outside", true},
	} {
		x := analysis.Of(m.Function("f").Named(c.x).(*ir.Instr))
		y := analysis.Of(m.Function("f").Named(c.y).(*ir.Instr))
		if analysis.MayAlias(x, y) != c.want || analysis.MayAlias(y, x) != c.want {
			t.Errorf("%%%s and %%%s: want %v both ways", c.x, c.y, c.want)
		}
	}
}
