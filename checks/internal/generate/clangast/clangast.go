// Package clangast reads, from the syntax tree that clang dumps as JSON, where a source defines its functions.
package clangast

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Args turns the arguments of a compilation into those that dump its tree.
func Args(compile []string) (args []string) {
	for i := 0; i < len(compile); i++ {
		switch arg := compile[i]; {
		case arg == "-o":
			i++
		case arg == "-S" || arg == "-c" || arg == "-o-":
		case !strings.HasPrefix(arg, "-emit-"):
			args = append(args, arg)
		case i > 0 && compile[i-1] == "-Xclang":
			args = args[:len(args)-1]
		}
	}
	if slices.Contains(args, "-cc1") {
		return append(args, "-ast-dump=json")
	}
	return append(args, "-fsyntax-only", "-Xclang", "-ast-dump=json")
}

// A Definition is a function with a body in the main file.
type Definition struct {
	Name   string // as the source spells it
	Symbol string // as the object file does
	Offset int    // of its name, or of the macro or explicit instantiation that gives rise to it
}

type node struct {
	Kind        string
	Name        string
	MangledName string
	Loc         location
	Inner       []node
}

type location struct {
	Offset       *int
	IncludedFrom *struct{}
	ExpansionLoc *location
}

// scopes are the declarations that hold functions. Templates are not among them: their instances have no one place.
var scopes = []string{
	"TranslationUnitDecl", "NamespaceDecl", "LinkageSpecDecl", "ExportDecl", "CXXRecordDecl", instantiation,
	"ObjCImplementationDecl", "ObjCCategoryImplDecl",
}

const instantiation = "ClassTemplateSpecializationDecl"

// Definitions returns the functions of a dump, in its order.
func Definitions(dump string) ([]Definition, error) {
	var all []Definition
	// An offloading compilation prints a tree for each device.
	for decoder := json.NewDecoder(strings.NewReader(dump)); decoder.More(); {
		var unit node
		if err := decoder.Decode(&unit); err != nil {
			return nil, fmt.Errorf("reading clang's syntax tree: %w", err)
		}
		all = unit.collect(all, nil)
	}
	return all, nil
}

// collect appends the definitions in n. Within an explicit instantiation, they all stand at its place.
func (n *node) collect(all []Definition, place *location) []Definition {
	if slices.Contains(scopes, n.Kind) {
		if n.Kind == instantiation {
			place = &n.Loc
		}
		for i := range n.Inner {
			all = n.Inner[i].collect(all, place)
		}
		return all
	}
	if place == nil {
		place = &n.Loc
	}
	if place.ExpansionLoc != nil {
		place = place.ExpansionLoc
	}
	hasBody := slices.ContainsFunc(n.Inner, func(n node) bool {
		return n.Kind == "CompoundStmt" || n.Kind == "CXXTryStmt"
	})
	if !hasBody || n.MangledName == "" || place.Offset == nil || place.IncludedFrom != nil {
		return all
	}
	return append(all, Definition{Name: n.Name, Symbol: n.MangledName, Offset: *place.Offset})
}
