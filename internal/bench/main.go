// Command bench measures litrun beside the real lit, FileCheck and llc, which must be on PATH.
//
//	go run ./internal/bench [flags] LLVM/llvm/test/CodeGen/AMDGPU/GlobalISel
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A bench holds what all measurements share.
type bench struct {
	work      string // a temporary folder
	corpus    string
	generated string
	kernels   string
	litrun    string
	workers   int
	runs      int
}

// A workload measures litrun and a reference on the same work.
type workload struct {
	name    string
	needs   input
	measure func(*bench) ([]comparison, error)
}

// An input is tests that a workload needs, as the command line gives them.
type input string

const (
	nothing   input = ""
	corpus    input = "the path of LLVM's GlobalISel tests"
	generated input = "-generated"
	kernels   input = "-kernels"
)

var workloads = []workload{
	{"one", nothing, (*bench).oneTest},
	{"many", nothing, (*bench).manyTests},
	{"diff", nothing, (*bench).diff},
	{"embedded", corpus, (*bench).embedded},
	{"kernels", kernels, (*bench).largeKernels},
	{"long", nothing, (*bench).longFunctions},
	{"real", corpus, (*bench).realLLC},
	{"loop", generated, (*bench).editLoop},
	{"lines", generated, (*bench).fanOut},
	{"suite", generated, (*bench).wholeSuite},
}

func main() {
	b := &bench{}
	only := flag.String("only", "", "the `workloads` to measure (default: all whose tests are given)")
	flag.StringVar(&b.generated, "generated", "", "a lit `suite` of LLVM's generated tests, which runs in bash")
	flag.StringVar(&b.kernels, "kernels", "", "a `folder` that scripts/kernels has filled")
	flag.StringVar(&b.litrun, "litrun", "", "the `binary` to measure (default: build one)")
	flag.IntVar(&b.workers, "j", runtime.GOMAXPROCS(0), "workers, for both sides")
	flag.IntVar(&b.runs, "runs", 5, "how often to repeat a short command; the median counts")
	flag.Parse()
	b.corpus = flag.Arg(0)
	if err := b.run(strings.FieldsFunc(*only, func(r rune) bool { return r == ',' })); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) (err error) {
	isGiven := map[input]bool{
		nothing: true, corpus: b.corpus != "", generated: b.generated != "", kernels: b.kernels != "",
	}
	var chosen []workload
	if len(names) == 0 {
		chosen = slices.DeleteFunc(slices.Clone(workloads), func(w workload) bool { return !isGiven[w.needs] })
	}
	for _, name := range names {
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if i < 0 {
			return fmt.Errorf("there is no workload %q", name)
		}
		if !isGiven[workloads[i].needs] {
			return fmt.Errorf("the workload %s needs %s", name, workloads[i].needs)
		}
		chosen = append(chosen, workloads[i])
	}
	if b.work, err = os.MkdirTemp("", "litrun-bench"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.work)) }()
	if b.litrun == "" {
		b.litrun = filepath.Join(b.work, "litrun")
		build := exec.Command("go", "build", "-o", b.litrun, "github.com/litrun/litrun/cmd/litrun")
		build.Env = append(os.Environ(), "CGO_ENABLED=0") // static, as a release is
		if out, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("building litrun: %w\n%s", err, out)
		}
	}
	fmt.Printf("%s/%s, %d processors, -j %d\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.workers)
	fmt.Println("| Work | Reference | Its time (CPU), memory | litrun's time (CPU), memory | Ratio (CPU) |\n" +
		"|---|---|---|---|---|")
	for _, w := range chosen {
		start := time.Now()
		rows, err := w.measure(b)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		for _, row := range rows {
			fmt.Println(row)
		}
		fmt.Fprintf(os.Stderr, "%s took %.0f s\n", w.name, time.Since(start).Seconds())
	}
	return nil
}
