package clangast

import (
	"slices"
	"strings"
	"testing"
)

func TestArgs(t *testing.T) {
	for compile, want := range map[string]string{
		"-cc1 -emit-llvm -o - a.c":      "-cc1 a.c -ast-dump=json",
		"-S -Xclang -emit-llvm -o- a.c": "a.c -fsyntax-only -Xclang -ast-dump=json",
	} {
		if got := strings.Join(Args(strings.Fields(compile)), " "); got != want {
			t.Errorf("%s: got %s, want %s", compile, got, want)
		}
	}
}

func TestDefinitions(t *testing.T) {
	const body = `"inner": [{"kind": "CompoundStmt"}]`
	got, err := Definitions(`{"kind": "TranslationUnitDecl", "inner": [
		{"name": "declared", "mangledName": "d", "loc": {"offset": 1}},
		{"name": "included", "mangledName": "i", "loc": {"offset": 2, "includedFrom": {}}, ` + body + `},
		{"name": "fromMacro", "mangledName": "m", "loc": {"expansionLoc": {"offset": 3}}, ` + body + `},
		{"kind": "ClassTemplateSpecializationDecl", "loc": {"offset": 9}, "inner": [
			{"name": "member", "mangledName": "t", "loc": {"offset": 4}, ` + body + `}]}]}`)
	want := []Definition{{Name: "fromMacro", Symbol: "m", Offset: 3}, {Name: "member", Symbol: "t", Offset: 9}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
