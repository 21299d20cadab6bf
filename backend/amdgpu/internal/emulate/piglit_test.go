package emulate

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
)

var (
	piglitRoot    = flag.String("piglit", "", "the `folder` that holds piglit's tests and generated_tests")
	piglitKernels = flag.String("piglit-kernels", "", "the `folder` into which scripts/kernels has compiled them")
)

// TestPiglit holds the emulator to the results that real GPUs give, on the real llc's code for piglit's OpenCL tests.
func TestPiglit(t *testing.T) {
	if _, err := exec.LookPath("llc"); err != nil || *piglitRoot == "" {
		t.Skip("it needs llc, -piglit and -piglit-kernels")
	}
	var right, wrong, notRun int
	err := filepath.WalkDir(*piglitRoot, func(path string, _ fs.DirEntry, err error) error {
		stem, isSource := strings.CutSuffix(filepath.Base(path), ".cl")
		if err != nil || !isSource || !strings.Contains(path, "execute") && !strings.Contains(path, "builtin") {
			return err
		}
		text, err := os.ReadFile(path)
		compiled := map[string]*piglitKernel{}
		for _, c := range readPiglit(string(text)) {
			name := c.settings["kernel_name"]
			if _, tried := compiled[name]; !tried {
				compiled[name] = compilePiglit(t, stem, name)
			}
			// The kernels are compiled without a test's own options.
			if compiled[name] == nil || c.settings["build_options"] != "" {
				continue
			}
			switch stop := interp.Catch(func() { compiled[name].run(t, &c) }); {
			case stop == nil:
				right++
			case stop.Cause == interp.Unsupported || stop.Cause == interp.Endless:
				notRun++
				t.Logf("not run: %s: %s: %s", stem, c.settings["name"], stop.What)
			default:
				wrong++
				report := t.Errorf
				if explained[stem] != "" {
					report = t.Logf
				}
				report("wrong: %s: %s: %s", stem, c.settings["name"], stop.What)
			}
		}
		return err
	})
	t.Logf("%d right, %d wrong, %d not run", right, wrong, notRun)
	if err != nil || right == 0 || right*100 < 95*(right+wrong+notRun) {
		t.Errorf("less than 95%% are right (%v)", err)
	}
}

// explained has the sources with a launch whose stated result no correct emulator gives.
var explained = map[string]string{
	"builtin-float-copysign-1.0.generated": "it expects NaN of copysign(-4, NaN), which is 4",
	"builtin-float-fmod-1.0.generated":     "it expects NaN of fmod(3, inf), which is 3",
	"builtin-float-lgamma-1.0.generated":   "it expects NaN of lgamma(0), which is inf",
	"builtin-float-lgamma_r-1.0.generated": "it expects NaN of lgamma_r(0), which is inf",
	"builtin-float-tgamma-1.0.generated":   "it expects NaN of tgamma(0), which is inf",
	"builtin-float-pow-1.0.generated":      "it expects inf of pow(2147483647, -inf), which is 0",
	"call-clobbers-amdgcn": "it expects callees to preserve s40 and v32, which llc 21's " +
		"convention does not",
}

type piglitKernel struct {
	source  *ir.Function
	cpu     string
	listing *Listing
}

// compilePiglit gives nil for a kernel that is not in the folder.
func compilePiglit(t *testing.T, stem, name string) *piglitKernel {
	files, _ := filepath.Glob(filepath.Join(*piglitKernels, stem+"."+name+".gfx*.ll"))
	if len(files) == 0 {
		return nil
	}
	text, err1 := os.ReadFile(files[0])
	module, err2 := ir.Parse(files[0], text)
	assembly, err3 := exec.CommandContext(t.Context(), "llc", files[0], "-o", "-").Output()
	if err := errors.Join(err1, err2, err3); err != nil {
		t.Errorf("%s: %v", files[0], err)
		return nil
	}
	f := module.Function(name)
	return &piglitKernel{f, f.Attrs.Value("target-cpu"), ReadAssembly(string(assembly)).Functions[name]}
}

func (c *piglitCase) grid(waveSize int) *grid {
	g, global := &grid{size: c.sizes("local_size", 0)}, c.sizes("global_size", 1)
	if global[0] > 1<<18 || global[0]*global[1]*global[2] > 1<<18 {
		interp.Halt(interp.Endless, "a grid of %v", global)
	}
	room := usualGroup
	for axis := range g.size {
		for n := min(global[axis], room); g.size[axis] == 0; n-- {
			if global[axis]%n == 0 {
				g.size[axis] = n
			}
		}
		room = max(room/g.size[axis], 1)
		g.count[axis] = uint64(global[axis] / g.size[axis])
	}
	for i := range g.count[0] * g.count[1] * g.count[2] {
		g.groups = append(g.groups, [3]uint64{i % g.count[0], i / g.count[0] % g.count[1], i / g.count[0] / g.count[1]})
	}
	g.fill(waveSize)
	return g
}

// run halts with a fault if a result is not the stated one.
func (k *piglitKernel) run(t *testing.T, c *piglitCase) {
	j := &trial{launch: newLaunch(machineFunction(t, k.source, "amdgcn-amd-amdhsa", k.cpu), k.listing)}
	j.liberties.Lanes, j.launched = j.waveSize, true
	convention := j.convention(0)
	j.descriptor = j.readDescriptor(k.listing)
	j.inputs = make([]input, len(convention.params))
	j.after.build = func(m *machine) func() { return j.buildCompiled(m, convention, nil) }

	_, memory := j.begin(interp.NewInputs(j.launch, 0, 0), c.grid(j.waveSize))
	j.describeLaunch(memory)
	global := func(at uint64) interp.Address { return interp.Address{Space: addrspace.Global, At: at} }
	const globalOffsets, gridDimensions = 40, 64 // among the hidden arguments
	for axis, offset := range c.sizes("global_offset", 0) {
		memory.Preset(global(j.implicitAddress()+globalOffsets).Plus(8*axis), interp.Word(64, uint64(offset)))
	}
	memory.Preset(global(j.implicitAddress()+gridDimensions), interp.Word(16, uint64(c.dimensions())))
	buffer := func(a piglitArgument) interp.Address { return global(uint64(0x100+a.index) << 32) }
	for _, a := range c.arguments {
		p := convention.params[a.index]
		at := global(kernelArguments + p.address)
		if p.referenced == 0 {
			at.At = kernelArguments + p.pieces[0].address
		}
		switch {
		case a.buffer && p.leaves[0].Space == addrspace.Local:
			memory.Preset(at, interp.Word(32, uint64(0x4000+0x1000*a.index)))
		case a.buffer && a.null && !a.isResult:
			memory.Preset(at, interp.Word(64, 0))
		case a.buffer:
			memory.Preset(at, interp.Word(64, buffer(a).At))
			at = buffer(a)
		}
		for i, text := range a.values {
			if text != nil && !a.isResult && !a.null {
				memory.Preset(at.Plus(i*a.width()/8), interp.Word(a.width(), a.encode(*text)))
			}
		}
	}

	j.dispatch(&j.after, j.newWaves(memory, 1_000_000), false)
	for _, a := range c.arguments {
		for i, text := range a.values {
			if !a.isResult || text == nil || a.null {
				continue
			}
			if got := memory.Final(buffer(a).Plus(i*a.width()/8), a.width()/8).Uint(); !a.accepts(*text, got) {
				interp.Halt(interp.Fault, "on %s, element %d of argument %d is %#x, not %s (%#x)",
					k.cpu, i, a.index, got, *text, a.encode(*text))
			}
		}
	}
}
