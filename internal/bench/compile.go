package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A compilation is a command that acts as llc, and its input.
type compilation struct {
	llc  []string
	file string
}

// compileCosts gives what one core takes for each compilation, less what it takes for an empty function.
func (b *bench) compileCosts(runs int, flags []string, pair [2]compilation) (net [2]cost, err error) {
	empty := filepath.Join(b.work, "empty.ll")
	if err := os.WriteFile(empty, []byte("define void @f() {\n  ret void\n}\n"), 0o666); err != nil {
		return net, err
	}
	var commands [][]string
	for _, c := range pair {
		for _, file := range [...]string{empty, c.file} {
			commands = append(commands,
				slices.Concat([]string{"env", "GOMAXPROCS=1"}, c.llc, flags, []string{"-o", os.DevNull, file}))
		}
	}
	costs, err := measureInTurn(runs, commands...)
	for i := range net {
		start, whole := costs[2*i], costs[2*i+1]
		net[i] = cost{wall: whole.wall - start.wall, cpu: whole.cpu - start.cpu, memory: whole.memory}
	}
	return net, err
}

func (b *bench) onEmbedded(file string) compilation {
	return compilation{llc: []string{b.litrun, "llc"}, file: file}
}

// A kernel is a test that scripts/kernels wrote.
type kernel struct {
	file  string
	size  int
	flags []string
}

var kernelRun = regexp.MustCompile(`RUN: llc (.*) < %s`)

// largestKernels gives up to n of the tests in a folder.
func largestKernels(dir string, n int) ([]kernel, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var all []kernel
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".ll" {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if run := kernelRun.FindSubmatch(text); run != nil {
			all = append(all, kernel{file: file, size: len(text), flags: strings.Fields(string(run[1]))})
		}
	}
	if all == nil {
		return nil, fmt.Errorf("%s has no test from scripts/kernels", dir)
	}
	slices.SortStableFunc(all, func(a, b kernel) int { return cmp.Compare(b.size, a.size) })
	return all[:min(n, len(all))], nil
}

// largeKernels measures compiling from IR to assembly, where llc's slow start does not help litrun.
func (b *bench) largeKernels() ([]comparison, error) {
	largest, err := largestKernels(b.kernels, 12)
	var theirs, ours cost
	for _, k := range largest {
		costs, kernelErr := b.compileCosts(3*b.runs, k.flags,
			[...]compilation{{llc: []string{"llc"}, file: k.file}, b.onEmbedded(k.file)})
		theirs.add(costs[0])
		ours.add(costs[1])
		err = errors.Join(err, kernelErr)
	}
	work := fmt.Sprintf("The %d largest kernels from IR to assembly, on one core, less start-up", len(largest))
	return []comparison{{work, "llc", theirs, ours, false}}, err
}

// A shape is a kind of function that can have any length.
type shape struct {
	parts string
	short int
	write func(n int) []byte
	flags []string
}

var shapes = []shape{
	{parts: "uniform branches", short: 250, write: uniform},
	{parts: "divergent branches", short: 250, write: divergent},
	{parts: "instructions", short: 1000, write: chain},
	{parts: "vector elements", short: 100, write: vector},
	// The longer of each of these is far larger than a processor's caches.
	{parts: "divergent branches", short: 1000, write: divergent},
	{parts: "vector elements", short: 1000, write: vector},
	// Only the longer needs far jumps, which double its code. With a shorter reach both do.
	{parts: "uniform branches", short: 1000, write: uniform},
	{parts: "uniform branches, all far", short: 1000, write: uniform, flags: []string{"-amdgpu-s-branch-bits=8"}},
}

func uniform(n int) []byte   { return branches(n, "inreg") }
func divergent(n int) []byte { return branches(n, "") }

// branches gives a function of n conditional stores. The attribute is that of the argument which they test.
func branches(n int, attribute string) []byte {
	text := fmt.Appendf(nil, "define amdgpu_ps void @f(i32 %s %%c, ptr addrspace(1) %%p) {\n  br label %%b0\n",
		attribute)
	for i := range n {
		text = fmt.Appendf(text, `b%[1]d:
  %%c%[1]d = icmp eq i32 %%c, %[1]d
  br i1 %%c%[1]d, label %%t%[1]d, label %%b%[2]d
t%[1]d:
  store volatile i32 %[1]d, ptr addrspace(1) %%p
  br label %%b%[2]d
`, i, i+1)
	}
	return fmt.Appendf(text, "b%d:\n  ret void\n}\n", n)
}

func chain(n int) []byte {
	text := []byte("define i32 @f(i32 %v0, i32 %b) {\n")
	for i := range n {
		text = fmt.Appendf(text, "  %%v%d = %s i32 %%v%d, %%b\n", i+1, [...]string{"add", "xor", "mul"}[i%3], i)
	}
	return fmt.Appendf(text, "  ret i32 %%v%d\n}\n", n)
}

func vector(n int) []byte {
	return fmt.Appendf(nil, `define void @f(ptr addrspace(1) %%p) {
  %%v = load <%[1]d x i32>, ptr addrspace(1) %%p
  %%w = add <%[1]d x i32> %%v, %%v
  store <%[1]d x i32> %%w, ptr addrspace(1) %%p
  ret void
}
`, n)
}

// longFunctions shows whether the time to compile grows faster than the function.
func (b *bench) longFunctions() (rows []comparison, err error) {
	for _, s := range shapes {
		var pair [2]compilation
		for i, n := range [...]int{s.short, 10 * s.short} {
			pair[i] = b.onEmbedded(filepath.Join(b.work, fmt.Sprint("long", n, ".ll")))
			if err := os.WriteFile(pair[i].file, s.write(n), 0o666); err != nil {
				return nil, err
			}
		}
		// The shorter function takes about as long as start-up, so the difference needs many runs.
		flags := append([]string{"-global-isel", "-mtriple=amdgcn", "-mcpu=gfx1030"}, s.flags...)
		costs, err := b.compileCosts(5*b.runs, flags, pair)
		if err != nil {
			return nil, err
		}
		work := fmt.Sprintf("A function of %d %s, on one core, less start-up", 10*s.short, s.parts)
		rows = append(rows, comparison{work, fmt.Sprint("litrun on ", s.short), costs[0], costs[1], true})
	}
	return rows, nil
}
