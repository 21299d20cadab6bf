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
)

// A bench holds what all measurements share.
type bench struct {
	work    string // a temporary folder
	corpus  string
	litrun  string
	workers int
	runs    int
}

// A workload measures litrun and a reference on the same work.
type workload struct {
	name    string
	corpus  bool // it needs LLVM's tests
	measure func(*bench) ([]comparison, error)
}

var workloads = []workload{
	{"one", false, (*bench).oneTest},
	{"many", false, (*bench).manyTests},
	{"embedded", true, (*bench).embedded},
	{"real", true, (*bench).realLLC},
}

func main() {
	b := &bench{}
	only := flag.String("only", "one,many,embedded,real", "the `workloads` to measure")
	flag.StringVar(&b.litrun, "litrun", "", "the `binary` to measure (default: build one)")
	flag.IntVar(&b.workers, "j", runtime.GOMAXPROCS(0), "workers, for both sides")
	flag.IntVar(&b.runs, "runs", 5, "how often to repeat a short command; the median counts")
	flag.Parse()
	b.corpus = flag.Arg(0)
	if err := b.run(strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(names []string) (err error) {
	var chosen []workload
	for _, name := range names {
		i := slices.IndexFunc(workloads, func(w workload) bool { return w.name == name })
		if i < 0 {
			return fmt.Errorf("there is no workload %q", name)
		}
		if workloads[i].corpus && b.corpus == "" {
			return errors.New("give the path of LLVM's GlobalISel tests, or -only one,many")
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
		rows, err := w.measure(b)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		for _, row := range rows {
			fmt.Println(row)
		}
	}
	return nil
}
