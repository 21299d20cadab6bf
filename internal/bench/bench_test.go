package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/litrun/litrun/backend/amdgpu"
)

func TestRowsGiveTheRatioInTheRightDirection(t *testing.T) {
	slow := cost{wall: 4 * time.Second, cpu: 6 * time.Second, memory: 80e6}
	fast := cost{wall: time.Second, cpu: 2 * time.Second, memory: 20e6}
	for want, row := range map[string]comparison{
		"| w | r | 4 s (6 s), 80 MB | 1 s (2 s), 20 MB | 4.00x faster (3.00x) |":   {"w", "r", slow, fast, false},
		"| w | r | 1 s (2 s), 20 MB | 4 s (6 s), 80 MB | 4.00x the time (3.00x) |": {"w", "r", fast, slow, true},
	} {
		if got := row.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAFailingCommandIsNotTimed(t *testing.T) {
	_, err := measure(1, "sh", "-c", "echo the cause; exit 1")
	if err == nil || !strings.Contains(err.Error(), "the cause") {
		t.Errorf("got %v, want an error with the command's output", err)
	}
}

func TestAWorkloadNamesWhatItLacks(t *testing.T) {
	for name, want := range map[string]string{
		"kernels": "-kernels", "suite": "-generated", "embedded": "GlobalISel", "none": "no workload",
	} {
		if err := new(bench).run([]string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
	}
}

func TestLongFunctionsGrow(t *testing.T) {
	for _, s := range shapes {
		var lines [2]int
		for i, n := range [...]int{12, 120} {
			var out, messages bytes.Buffer
			args := []string{"-global-isel", "-mtriple=amdgcn", "-mcpu=gfx1030"}
			if amdgpu.LLC(t.Context(), args, "", bytes.NewReader(s.write(n)), &out, &messages) != 0 {
				t.Fatalf("%d %s: %s", n, s.parts, &messages)
			}
			lines[i] = bytes.Count(out.Bytes(), []byte("\n"))
		}
		if lines[1] < lines[0]+50 {
			t.Errorf("ten times the %s give %d lines, against %d", s.parts, lines[1], lines[0])
		}
	}
}

func TestLargestKernels(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"a.ll":        "; RUN: llc -a < %s\n",
		"b.ll":        "; RUN: llc -b -c < %s\n; longer\n",
		"config.toml": "# RUN: llc -d < %s, which is the longest of the three\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got, err := largestKernels(dir, 1)
	if err != nil || len(got) != 1 || !slices.Equal(got[0].flags, []string{"-b", "-c"}) {
		t.Errorf("got %v, %v; want b.ll", got, err)
	}
}
