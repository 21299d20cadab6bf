package amdgpu_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

var (
	kernelFolder = flag.String("kernels", "", "a `folder` that scripts/kernels has written")
	plantedCount = flag.Int("planted", 560, "how many faults to plant in the kernels")
)

// A fault replaces what a pattern matches in a line of a kernel's assembly.
type fault struct{ pattern, replacement string }

var faults = []struct {
	kind  string
	forms []fault
}{
	{"barrier", []fault{{`^\ts_barrier(_wait.*)?$`, ""}}},
	{"wait", []fault{
		{`^\ts_wait(cnt|cnt_vscnt|_\w+cnt) .*`, ""},
		{`(vmcnt|lgkmcnt)\(0\)`, "$1(1)"}, {`(s_wait_\w+cnt) 0x0$`, "$1 0x1"},
	}},
	{"exec mask", []fault{
		{`^\ts_\w+ exec(_lo)?, .*`, ""}, {`^\tv_cmpx_.*`, ""},
		{`s_and_saveexec`, "s_or_saveexec"}, {`s_(andn2|and_not1)(_saveexec_b\d+ |_b\d+ exec)`, "s_and$2"},
	}},
	{"upper lanes", []fault{
		{`^\t((global|flat|buffer|ds)_(store|write|atomic).*)`, "\ts_and_b32 exec_lo, exec_lo, 0xffff\n\t$1"},
		{`^; %bb\.0:.*`, "\ts_bitset0_b32 exec_lo, 29"},
		{`s_or_b64 exec, exec, s\[(\d+):\d+\]`, "s_or_b32 exec_lo, exec_lo, s$1"},
		{`^(\tv_mbcnt_hi_u32_b32) (v\d+), -1,`, "$1 $2, 0,"},
	}},
	{"offset", []fault{
		{` offset[01]?:-?\d+`, ""}, {`(offset[01]?:)(\d)`, "${1}1$2"},
		{`^(\t(global|ds)_(load|read|store|write)_[a-z]+\d* [^:]*(:\d+\][^:]*)*)$`, "$1 offset:4"},
	}},
	{"width", []fault{
		{`(store|write)_dword `, "${1}_short "}, {`(store|write)_b32 `, "${1}_b16 "},
		{`(global_load)_dword `, "${1}_ushort "}, {`(global_load|ds_load|ds_read)_b32 `, "${1}_u16 "},
		{`(store)_dwordx[24] (.*), v\[(\d+):\d+\], (s.*|off.*)`, "${1}_dword $2, v$3, $4"},
		{`(store)_b(?:64|128) (.*), v\[(\d+):\d+\], (s.*|off.*)`, "${1}_b32 $2, v$3, $4"},
		{`_ubyte `, "_sbyte "}, {`load_u8 `, "load_i8 "},
	}},
	{"descriptor", []fault{
		{`(next_free_[sv]gpr) \d*(\d)\d$`, "$1 $2"}, {`(next_free_vgpr) [2-9]$`, "$1 1"},
		{`(segment_fixed_size) (\d+)\d$`, "$1 $2"}, {`(kernarg_size) \d+`, "$1 4"},
		{`(user_sgpr_(kernarg_segment_ptr|dispatch_ptr)|workgroup_id_[xyz]|wavefront_size32) 1`, "$1 0"},
		{`(user_sgpr_(queue_ptr|dispatch_ptr)) 0`, "$1 1"}, {`(workitem_id) [12]`, "$1 0"},
	}},
}

type compiledKernel struct {
	name          string
	args          []string
	input, output string
}

func (k *compiledKernel) differs(t *testing.T, output string) (differs, agrees bool) {
	verdicts, err := amdgpu.Judge(t.Context(), k.args, []byte(k.input), []byte(output))
	if err != nil {
		t.Fatal(err)
	}
	has := func(o amdgpu.Outcome) bool {
		return slices.ContainsFunc(verdicts, func(v amdgpu.Verdict) bool { return v.Outcome == o })
	}
	return has(amdgpu.Differs), !has(amdgpu.Differs) && !has(amdgpu.NotChecked)
}

// compileKernels gives those for which the judge agrees with the real llc.
func compileKernels(t *testing.T) (kernels []compiledKernel) {
	files, _ := filepath.Glob(filepath.Join(*kernelFolder, "*.gfx*.ll"))
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".ll")
		k := compiledKernel{name: name, args: []string{"-global-isel", "-mcpu=" + filepath.Ext(name)[1:]}}
		input, err1 := os.ReadFile(file)
		output, err2 := exec.CommandContext(t.Context(), "llc", append(k.args, file, "-o", "-")...).Output()
		k.input, k.output = string(input), string(output)
		if _, agrees := k.differs(t, k.output); err1 == nil && err2 == nil && agrees {
			kernels = append(kernels, k)
		}
	}
	return kernels
}

// TestPlantedFaults plants one fault at a time in the real llc's code for real kernels. With -v it lists the misses.
func TestPlantedFaults(t *testing.T) {
	if _, err := exec.LookPath("llc"); err != nil || *kernelFolder == "" {
		t.Skip("it needs llc and -kernels")
	}
	kernels, random := compileKernels(t), rand.New(rand.NewPCG(1, 2))
	outcomes, seen := tally{}, map[string]bool{}
	planted, caught := 0, 0
	for _, f := range faults {
		// A kind may have fewer places than its share.
		for n, tries := 0, 0; n < *plantedCount/len(faults) && tries < 10_000; tries++ {
			k, form := kernels[random.IntN(len(kernels))], f.forms[random.IntN(len(f.forms))]
			pattern := regexp.MustCompile("(?m)" + strings.ReplaceAll(form.pattern, "[^:]", `[^:\n]`))
			places := pattern.FindAllStringSubmatchIndex(k.output, -1)
			if places == nil {
				continue
			}
			at := places[random.IntN(len(places))]
			now := string(pattern.ExpandString(nil, form.replacement, k.output, at))
			what := fmt.Sprintf("%s:%d: %q => %q", k.name, 1+strings.Count(k.output[:at[0]], "\n"),
				k.output[at[0]:at[1]], now)
			if seen[what] {
				continue
			}
			seen[what] = true
			n++
			planted++
			if differs, _ := k.differs(t, k.output[:at[0]]+now+k.output[at[1]:]); differs {
				caught++
				outcomes[f.kind+": caught"]++
			} else {
				outcomes[f.kind+": missed"]++
				t.Logf("missed: %s: %s", f.kind, what)
			}
		}
	}
	t.Logf("%d of %d caught%v", caught, planted, outcomes)
	if planted < *plantedCount*9/10 || caught*100 < planted*92 {
		t.Errorf("only %d of %d planted faults are caught", caught, planted)
	}
}
