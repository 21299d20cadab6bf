package lint

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/litrun/litrun/checks"
	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/engine"
)

// A Linter knows, beyond what Test does, which tests take their checks from a neighbour. It is safe for concurrent use.
type Linter struct {
	Engine *engine.Engine

	folders sync.Map // a folder, to a function that returns the names of the files whose checks are borrowed
}

// Test returns the findings for the plans of one file, in order.
func (l *Linter) Test(plans []*engine.Plan) []checks.Finding {
	isOrphan := func(f checks.Finding) bool { return orphanPrefix(f) != "" }
	found := Test(plans)
	if !slices.ContainsFunc(found, isOrphan) {
		return found
	}
	dir, name := filepath.Split(plans[0].Test.File())
	names, _ := l.folders.LoadOrStore(dir, sync.OnceValue(func() []string { return borrowed(dir) }))
	if slices.Contains(names.(func() []string)(), name) {
		return slices.DeleteFunc(found, isOrphan)
	}
	return found
}

var borrowing = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`FileCheck[^|<\n]*? "?%[Sp]/([\w.+-]+)`)
})

// borrowed returns the files of a folder that a FileCheck command in another one names.
func borrowed(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		text, _ := plainfile.Read(filepath.Join(dir, entry.Name())) // what cannot be read names nothing
		for _, m := range borrowing().FindAllSubmatch(text, -1) {
			if name := string(m[1]); name != entry.Name() {
				names = append(names, name)
			}
		}
	}
	return names
}
