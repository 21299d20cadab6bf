package engine

import (
	"slices"

	"github.com/litrun/litrun/runner/internal/config"
)

// A File is the tests of one file: one, or one for each subtarget, in the order of the configuration.
type File []*Test

// Path returns the file's full path.
func (f File) Path() string { return f[0].File() }

// Files groups tests by file. Only the files of selected tests are kept, but each with all its tests, as the checks of
// one subtarget cannot be judged or written without the others.
func Files(all, selected []*Test) (files []File) {
	byPath := map[string]File{}
	for _, t := range all {
		byPath[t.File()] = append(byPath[t.File()], t)
	}
	for _, t := range selected {
		if f := byPath[t.File()]; f != nil {
			slices.SortStableFunc(f, func(a, b *Test) int { return a.subtargetIndex() - b.subtargetIndex() })
			files = append(files, f)
			delete(byPath, t.File())
		}
	}
	return files
}

func (t *Test) subtargetIndex() int {
	return slices.IndexFunc(t.Config.Subtargets, func(s config.Subtarget) bool {
		return t.Subtarget != nil && s.Name == t.Subtarget.Name
	})
}

// PlanFile reads f once, and returns a plan for each of its tests.
func (e *Engine) PlanFile(f File) []*Plan {
	plans := []*Plan{e.Plan(f[0])}
	for _, t := range f[1:] {
		plans = append(plans, e.PlanSource(t, plans[0].Source))
	}
	return plans
}
