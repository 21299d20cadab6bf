package backend

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/litrun/litrun/backend/internal/pass"
)

// plan is what happens to each function.
type plan struct {
	passes []pass.Pass
	// assemble is false if the result is printed as MIR.
	assemble bool
}

// verifierPass is the name under which -run-pass asks for just the verifier.
const verifierPass = "machineverifier"

// idlePasses may be asked for, and change nothing. Analyses are computed by the passes that need them.
var idlePasses = []string{"none", verifierPass, "liveintervals", "livevars", "slotindexes"}

func (c *compilation) plan() (plan, error) {
	all := c.Target.Passes()
	if len(c.runPasses) > 0 {
		var p plan
		for _, name := range c.runPasses {
			c.verify = c.verify || name == verifierPass
			if slices.Contains(idlePasses, name) {
				continue
			}
			i, err := findPass(all, name)
			if err != nil {
				return p, err
			}
			chosen := all[i]
			chosen.When = nil
			p.passes = append(p.passes, chosen)
		}
		return p, nil
	}
	from, err1 := boundary(all, c.startBefore, c.startAfter, 0)
	to, err2 := boundary(all, c.stopBefore, c.stopAfter, len(all))
	onIR := from < len(all) && all[from].OnIR
	switch err := cmp.Or(err1, err2); {
	case err != nil:
		return plan{}, err
	case from > to:
		return plan{}, errors.New("cannot stop compilation before it starts")
	case from == 0 && c.language == "mir":
		return plan{}, unsupported("MIR input without -run-pass, -start-before or -start-after")
	case c.language != "mir" && !onIR && (from == 0 || !all[from-1].OnIR):
		return plan{}, errors.New("starting behind translation is for .mir files only")
	case c.language != "mir" && !c.globalISel:
		return plan{}, unsupported("SelectionDAG; pass -global-isel")
	}
	return plan{all[from:to], c.stopBefore+c.stopAfter == ""}, nil
}

// boundary gives the place in the pipeline that a pair of start or stop flags names.
func boundary(all []pass.Pass, before, after string, otherwise int) (int, error) {
	switch {
	case before != "":
		return findPass(all, before)
	case after != "":
		i, err := findPass(all, after)
		return i + 1, err
	}
	return otherwise, nil
}

// findPass finds "name", or "name,N" for its later rows, counted from zero.
func findPass(all []pass.Pass, spec string) (int, error) {
	name, count, _ := strings.Cut(spec, ",")
	skip, _ := strconv.Atoi(count)
	for i := range all {
		if all[i].Name == name || slices.Contains(all[i].Includes, name) {
			skip--
			if skip < 0 {
				return i, nil
			}
		}
	}
	return 0, unsupported("the pass %s", spec)
}
