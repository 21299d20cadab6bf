// Package amdgpu is the embedded GlobalISel backend for AMD GPUs.
package amdgpu

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend"
	"github.com/litrun/litrun/backend/amdgpu/internal/asm"
	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/isa"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/amdgpu/internal/prepare"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/pass"
	"github.com/litrun/litrun/internal/llvmflag"
)

// LLC is the llc command. Arguments exclude the program's name, and paths are relative to dir. It gives the exit
// status: zero, [backend.StatusError] or [backend.StatusUnsupported]. It may run concurrently with itself.
func LLC(ctx context.Context, args []string, dir string, stdin io.Reader, stdout, stderr io.Writer) int {
	//nolint:staticcheck // It is deprecated for callers outside the module.
	return backend.Run(ctx, &target{}, args, dir, stdin, stdout, stderr)
}

// target is AMDGPU for one compilation.
type target struct {
	switches fn.Switches
	machine  pass.Machine
	// subtarget is the command line's, which most functions share.
	subtarget *subtarget.Subtarget
	program   fn.Program
}

func (t *target) Flags(fs *llvmflag.Set) { t.switches.Register(fs) }

var dataLayout = sync.OnceValue(func() *ir.Layout {
	layout, err := ir.ParseLayout(
		"e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48" +
			"-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024" +
			"-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9")
	if err != nil {
		panic(err)
	}
	return layout
})

func (t *target) DataLayout() *ir.Layout { return dataLayout() }

func (t *target) Select(m pass.Machine) (warnings []string, err error) {
	if arch, _, _ := strings.Cut(m.Triple, "-"); arch != "amdgcn" {
		return nil, &mir.Unsupported{What: fmt.Sprintf("the target '%s'; pass -mtriple=amdgcn", m.Triple)}
	}
	for _, name := range subtarget.UnknownFeatures(m.Features) {
		warnings = append(warnings,
			fmt.Sprintf("'%s' is not a recognized feature for this target (ignoring feature)", name))
	}
	t.machine = m
	t.subtarget, err = newSubtarget(m)
	return warnings, err
}

func newSubtarget(m pass.Machine) (*subtarget.Subtarget, error) {
	st, err := subtarget.New(m.Triple, m.CPU, m.Features)
	if err != nil {
		return nil, &mir.Unsupported{What: "the " + err.Error()}
	}
	return st, nil
}

func (t *target) Prepare(f *mir.Function) (err error) {
	st := t.subtarget
	own := pass.Machine{
		Triple: t.machine.Triple, CPU: f.IR.Attrs.Value("target-cpu"), Features: f.IR.Attrs.Value("target-features"),
	}
	if own != t.machine {
		if st, err = newSubtarget(own); err != nil {
			return err
		}
	}
	info := fn.NewInfo(f.IR, st, &t.switches)
	if f.FromIR {
		info.Join(&t.program, f.IR)
	} else {
		info.ForMIR()
	}
	f.Target, f.Info = isa.For(st), info
	return nil
}

func (t *target) Arrange(m *ir.Module) []*ir.Function {
	return prepare.Module(m, &t.program, &t.switches)
}

func (t *target) Passes() []pass.Pass {
	if len(t.switches.Off) == 0 {
		return passes
	}
	chosen := slices.Clone(passes)
	for i := range chosen {
		if t.switches.Off[chosen[i].Name] {
			chosen[i].When = onRequest
		}
	}
	return chosen
}

func (t *target) Verify(mi *mir.Instr) string { return fn.Verify(mi) }

func (t *target) NewAssembly(m *ir.Module) (pass.Assembly, error) {
	return asm.NewModule(m, t.subtarget, &t.switches)
}

func (t *target) ImmediateArgs(name string) uint32 {
	if id, ok := intrinsic.Lookup(name); ok {
		return intrinsic.Desc(id).ImmArgs
	}
	return 0
}
