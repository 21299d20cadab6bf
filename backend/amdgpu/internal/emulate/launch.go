package emulate

import (
	"slices"

	"github.com/litrun/litrun/backend/amdgpu/internal/fn"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/ir"
	"github.com/litrun/litrun/backend/internal/mir"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// launch is what the two programs of a judgement share: the machine, and the circumstances of the current round.
type launch struct {
	fn          *ir.Function
	st          *subtarget.Subtarget
	info        *fn.Info
	waveSize    int
	initialMode floatMode
	liberties   interp.Mode
	survey      *survey
	limits      groupLimits
	symbols     *symbols
	local       localLayout
	// listing is nil unless the program after the compilation is assembly.
	listing    *Listing
	descriptor descriptor
	// explicitBytes is the size of a kernel's arguments, and kernargEnd the offset at which the implicit ones start.
	explicitBytes int
	kernargEnd    uint64
	// launched says that the function starts as its convention has it, which a MIR test need not.
	launched bool
	// externals has the convention of each function that the IR has called and does not define, by address.
	externals map[uint64]*convention
	// templates are those of the IR's inline assembly.
	templates []*template

	// objects has the size of each; the first so many are variables, and the others last for a round.
	objects   []int
	variables int
	round
}

// round is the circumstances of one launch.
type round struct {
	seed uint64
	grid *grid
	// pointers counts those drawn.
	pointers               uint64
	drewPrivate, drewLocal bool
	// requests has what each thread of the IR has asked of stand-ins.
	requests map[int][]request
	// strays has what each thread of the IR has stored to a poison pointer; sawStray says that the compiled code has
	// stored some of it.
	strays   map[int][]interp.Value
	sawStray bool
	// oddBuffer says that the IR has used a buffer's descriptor that may look like the stack's.
	oddBuffer bool
	// fenced says for each wave of the IR, at each of its barriers, whether it had released all its stores.
	fenced map[int][]bool
}

func newLaunch(f *mir.Function, listing *Listing) *launch {
	info := fn.InfoOf(f)
	l := &launch{
		fn: f.IR, st: info.Subtarget, info: info, waveSize: info.Subtarget.WaveSize(),
		survey: &survey{}, limits: limitsOf(f.IR), listing: listing, descriptor: anyDescriptor,
		externals: map[uint64]*convention{},
	}
	l.symbols = &symbols{module: f.IR.Module, local: &l.local, byName: map[string]*symbol{}}
	if listing != nil {
		l.symbols.assembly = listing.module
	}
	if len(f.Blocks) == 0 {
		l.survey = newSurvey(f.IR)
	}
	for mi := range f.Instrs() {
		l.survey.instructions++
		l.survey.extendsFloats = l.survey.extendsFloats || mi.Op == op.G_FPEXT
	}
	mode := info.Mode
	l.initialMode = floatMode{
		denormals: bit(mode.F32InputDenormals) | bit(mode.F32OutputDenormals)<<1 | bit(mode.F64F16InputDenormals)<<2 |
			bit(mode.F64F16OutputDenormals)<<3,
		ieee: mode.IEEE && l.st.Gen < subtarget.GFX12, dx10Clamp: mode.DX10Clamp,
	}
	l.liberties = interp.Mode{
		Lanes:       fewLanes,
		FlushSingle: l.initialMode.denormals&3 != 3 || mode.F32Dynamic,
		FlushOthers: l.initialMode.denormals>>2 != 3 || mode.F64F16Dynamic,
	}
	if l.needsWholeWaves() {
		l.liberties.Lanes = l.waveSize
	}
	l.allow(f.FPMath)
	for _, callee := range l.survey.functions {
		l.allow(f.Options.FPMath.For(callee))
	}
	// Where v_mad_mix_f32 can be used, LLVM contracts through an extension without a flag.
	if f.Options.FuseFP || l.liberties.FlushSingle && l.st.Has(subtarget.MadMixInsts) && l.survey.extendsFloats {
		l.liberties.Flags |= mir.Contract
	}
	return l
}

var libertyFlags = [...]struct {
	liberty mir.FPMath
	flags   mir.Flags
}{
	{mir.UnsafeMath, mir.FastMath &^ (mir.NoNaNs | mir.NoInfs)}, {mir.NoInfsMath, mir.NoInfs},
	{mir.NoNaNsMath, mir.NoNaNs}, {mir.NoSignedZerosMath, mir.NoSignedZeros}, {mir.ApproxFuncMath, mir.ApproxFunc},
}

func (l *launch) allow(liberties mir.FPMath) {
	for _, row := range libertyFlags {
		if liberties&row.liberty != 0 {
			l.liberties.Flags |= row.flags
		}
	}
}

func (l *launch) isKernel() bool {
	return l.fn.CallConv == ir.CallAMDGPUKernel || l.fn.CallConv == ir.CallSPIRKernel
}

func (l *launch) isShader() bool {
	return l.fn.CallConv >= ir.CallAMDGPUVS && l.fn.CallConv <= ir.CallAMDGPUES && !l.isKernel()
}

func (l *launch) isCallable() bool { return !l.isShader() && !l.isKernel() }

// begin starts a round, and gives the memories of both programs.
func (l *launch) begin(in *interp.Inputs, g *grid) (before, after *interp.Memory) {
	l.round = round{
		seed: in.Seed, grid: g,
		requests: map[int][]request{}, strays: map[int][]interp.Value{}, fenced: map[int][]bool{},
	}
	l.objects = l.objects[:l.variables]
	before, after = interp.NewMemories(in)
	before.Constant, after.Constant = l.symbols.constant(false), l.symbols.constant(true)
	return before, after
}

// program is one side of a judgement. Waves that wait at a barrier keep their machines, so it makes more as needed.
type program struct {
	// build prepares a new machine, and gives what runs a wave on it.
	build func(*machine) func()
	idle  []instance
	// indexed says that a register was chosen at run time in the last launch.
	indexed bool
}

type instance struct {
	*machine
	execute func()
}

func (l *launch) instantiate(p *program) instance {
	if n := len(p.idle); n > 0 {
		found := p.idle[n-1]
		p.idle = p.idle[:n-1]
		return found
	}
	m := newMachine(l)
	return instance{m, p.build(m)}
}

// dispatch runs the round's waves: one workgroup after another, and with backwards set their last waves first.
func (l *launch) dispatch(p *program, waves []*interp.Wave, backwards bool) {
	p.indexed = false
	for len(waves) > 0 {
		n := slices.IndexFunc(waves, func(w *interp.Wave) bool { return w.Group != waves[0].Group })
		if n < 0 {
			n = len(waves)
		}
		members := slices.Clone(waves[:n])
		waves = waves[n:]
		if backwards {
			slices.Reverse(members)
		}
		interp.RunGroup(members, func(w *interp.Wave) {
			i := l.instantiate(p)
			defer func() {
				p.indexed = p.indexed || i.indexed
				p.idle = append(p.idle, i)
			}()
			i.start(w)
			i.execute()
		})
	}
}

func (l *launch) newWaves(m *interp.Memory, limit int) []*interp.Wave {
	waves := make([]*interp.Wave, len(l.grid.waves))
	for i, g := range l.grid.waves {
		w := interp.NewWave(g.lanes, m)
		w.Group, w.Number = g.group, i
		w.Limit = limit
		waves[i] = w
	}
	return waves
}
