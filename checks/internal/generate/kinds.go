package generate

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// A kind is a generator, and what tells it from the others.
type kind struct {
	script      string // as the NOTE line names it
	piece       string // what its output is cut into
	tool        string // a run of which has gone wrong if it prints no piece
	comment     string // what begins a comment; by default that of LLVM IR or of MIR
	labelled    bool   // its checks stand in blocks, each under a function's label
	listsUnused bool   // even for RUN lines that allow unused prefixes
	unversioned bool   // its NOTE line has no --version
}

var (
	mirKind = &kind{script: "utils/update_mir_test_checks.py", piece: "MIR function", tool: "llc", labelled: true}
	asmKind = &kind{
		script: "utils/update_llc_test_checks.py", piece: "function", tool: "llc", labelled: true, listsUnused: true,
	}
	irKind = &kind{
		script: "utils/update_test_checks.py", piece: "function", tool: "opt", labelled: true, listsUnused: true,
	}
	ccKind = &kind{
		script: "utils/update_cc_test_checks.py", piece: "function", comment: "//", labelled: true, listsUnused: true,
	}
	analysisKind = &kind{
		script: "utils/update_analyze_test_checks.py", piece: "analysis", labelled: true, listsUnused: true,
	}
	trackingKind = &kind{script: "utils/update_givaluetracking_test_checks.py", piece: "analysis", labelled: true}
	mlirKind     = &kind{
		script: "utils/generate-test-checks.py", piece: "operation", comment: "//", labelled: true, unversioned: true,
	}
	mcKind    = &kind{script: "utils/update_mc_test_checks.py", piece: "instruction", comment: "//"}
	mcaKind   = &kind{script: "utils/update_mca_test_checks.py", piece: "report", comment: "#", unversioned: true}
	plainKind = &kind{script: "litrun update", piece: "text", unversioned: true}

	kinds = []*kind{
		mirKind, asmKind, irKind, ccKind, analysisKind, trackingKind, mlirKind, mcKind, mcaKind, plainKind,
	}
)

func (k *kind) new(u *updater) generator {
	switch k {
	case mirKind:
		return &mirGenerator{u}
	case asmKind:
		return &asmGenerator{updater: u}
	case irKind:
		return newIRGenerator(u)
	case ccKind:
		return &ccGenerator{newIRGenerator(u)}
	case analysisKind:
		return &analysisGenerator{updater: u}
	case trackingKind:
		return &trackingGenerator{u}
	case mlirKind:
		return &mlirGenerator{u}
	case mcKind:
		return &mcGenerator{u}
	case mcaKind:
		return &mcaGenerator{u}
	}
	return &plainGenerator{u}
}

// commentIn returns what begins a comment outside the functions of a test.
func (k *kind) commentIn(name string) string {
	switch {
	case k == mcKind && strings.HasSuffix(name, ".txt"):
		return "#"
	case k.comment != "":
		return k.comment
	case strings.HasSuffix(name, ".mir"):
		return "#"
	}
	return ";"
}

// namedKind returns the generator that a NOTE line names. The script's folder and what follows its name do not count.
func namedKind(script string) (*kind, error) {
	if strings.HasPrefix(script, plainKind.script) {
		return plainKind, nil
	}
	stem := func(script string) string {
		word, _, _ := strings.Cut(script, " ")
		word, _, _ = strings.Cut(path.Base(strings.ReplaceAll(word, `\`, "/")), ".")
		return strings.Trim(word, "`'\",;")
	}
	for _, k := range kinds {
		if k != plainKind && stem(k.script) == stem(script) {
			return k, nil
		}
	}
	return nil, fmt.Errorf("there is no generator for %s", script)
}

// chooseKind takes the generator that the NOTE line names, or else the first that a RUN line suits.
func (d *document) chooseKind(runs []Run) (*kind, error) {
	if d.generated {
		return namedKind(d.script)
	}
	hasIR := slices.ContainsFunc(d.lines, func(l line) bool { return definedFunction(l.text) != "" })
	for i := range runs {
		r := &runs[i]
		switch k := r.looksLike(); {
		case r.Handwritten:
		case k == irKind && !hasIR && r.Reread != nil && isClang(r.Reader):
			return ccKind, nil
		case k == mirKind || k == trackingKind || k == mlirKind || k != nil && hasIR:
			return k, nil
		case isTool(r.Command, "llvm-mc") && r.Reread != nil:
			return mcKind, nil
		case isTool(r.Command, "llvm-mca"):
			return mcaKind, nil
		case hasIR && !r.Diagnostics && isTool(r.Command, "llc"):
			return asmKind, nil
		case hasIR && !r.Diagnostics && isTool(r.Command, "opt"):
			return irKind, nil
		}
	}
	return plainKind, nil
}

// looksLike returns the kind whose functions the output seems to hold, or nil.
func (r *Run) looksLike() *kind {
	has := func(s string) bool { return strings.Contains(r.Output, s) }
	starts := func(s string) bool { return has("\n"+s) || strings.HasPrefix(r.Output, s) }
	switch {
	case starts(trackedFunction):
		return trackingKind
	case has("\nbody:") && has("---\nname:"):
		return mirKind
	case r.Diagnostics && analysisHeading().MatchString(r.Output):
		return analysisKind
	case starts("define "):
		return irKind
	case isTool(r.Command, "llvm-mc") || isTool(r.Command, "llvm-mca"):
		return nil
	case has(",@function") || has(",%function") || has("-- Begin function") || has("Selected selection DAG"):
		return asmKind
	case starts("module ") && has(" @"):
		return mlirKind
	}
	return nil
}

// suits reports whether the checks of a RUN line may be for k to write.
func (k *kind) suits(r *Run) bool {
	other := r.looksLike()
	switch k {
	case plainKind:
		return true
	case ccKind:
		return other == irKind || other == nil
	case mcKind:
		return r.Reread != nil && !isClang(r.Reader)
	case mcaKind:
		return other == nil
	case irKind: // an analysis may be printed beside the IR
		return other == nil || other == k || other == analysisKind
	}
	return other == nil || other == k
}

func isTool(command []string, name string) bool {
	if len(command) == 0 {
		return false
	}
	base := strings.TrimSuffix(path.Base(command[0]), ".exe")
	return base == name || strings.HasPrefix(base, name+"-")
}

func isClang(command []string) bool { return isTool(command, "clang") || isTool(command, "clang++") }
