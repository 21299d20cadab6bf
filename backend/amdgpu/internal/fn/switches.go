package fn

import (
	"errors"
	"strconv"
	"strings"

	"github.com/litrun/litrun/internal/llvmflag"
)

// Switches are the target's own flags of the llc command.
type Switches struct {
	// I1InSGPR passes booleans as lane masks; LowerKernelArguments loads a kernel's arguments in the IR.
	I1InSGPR, LowerKernelArguments bool
	VectorizeLoads                 bool
	LowerModuleLDS                 bool
	NewLegality                    bool
	NewRegBankSelect               bool
	DelayALU, CombineDPP, VOPD     bool
	VGPRIndexMode                  bool
	// ScheduleEarly and ScheduleLate run the schedulers before and after allocation.
	ScheduleEarly, ScheduleLate bool
	// These leave out the second and the third round of the first scheduler.
	NoUnclusteredRound, NoRelaxedRound bool
	SpillToSpares                      bool
	UseLatencies                       bool
	BypassSlowDivision                 bool
	WidenShortOps                      bool
	// NopPadding is the least wait states before any instruction; MFMAPadding the percentage of an MFMA's time that is
	// filled with no-ops before the next.
	NopPadding, MFMAPadding int
	// ForceZeroWaits waits for everything before each instruction.
	ForceZeroWaits bool
	// SGPRHazards are the settings of GFX12's pass by the name of their flag, which a function's attribute may have
	// too.
	SGPRHazards                                   map[string]int
	Mul24, KeepIntegerDivision, KeepFloatDivision bool
	// AtomicStrategy is None if atomics are not combined across lanes.
	AtomicStrategy string
	// MaxInlineMemory is the most bytes that memcpy and its kin handle without a loop.
	MaxInlineMemory int
	// MemcpyUnroll is how many times 16 bytes a round of such a loop moves, if the length is known.
	MemcpyUnroll uint16
	// CodeObjectVersion holds for a module that names none.
	CodeObjectVersion int
	// BranchBits is the width of a branch's signed distance in words.
	BranchBits    int
	ShowEncodings bool
	// Off has the names of the passes that a flag takes out of the pipeline.
	Off map[string]bool
	// StressAllocation, if not zero, is how many registers of each class may be allocated.
	StressAllocation int
}

// Register declares the flags and sets their defaults.
func (s *Switches) Register(fs *llvmflag.Set) {
	fs.IntVar(&s.CodeObjectVersion, "amdhsa-code-object-version", 6, "HSA code object `version`")
	fs.BoolVar(&s.NewLegality, "amdgpu-global-isel-new-legality", false,
		"keep loads and stores of wide odd types as they are")
	fs.BoolVar(&s.I1InSGPR, "amdgpu-i1-in-sgpr", false,
		"pass i1 arguments and results as lane masks in scalar registers")
	fs.BoolVar(&s.LowerKernelArguments, "amdgpu-ir-lower-kernel-arguments", true,
		"load kernel arguments in the IR, where loads can merge")
	fs.BoolVar(&s.VectorizeLoads, "amdgpu-load-store-vectorizer", true,
		"join neighbouring loads and stores")
	fs.BoolVar(&s.LowerModuleLDS, "amdgpu-enable-lower-module-lds", true,
		"lay out local memory for the whole module")
	fs.BoolVar(&s.Mul24, "amdgpu-codegenprepare-mul24", true, "multiply narrow numbers with the 24-bit instructions")
	fs.BoolVar(&s.KeepIntegerDivision, "amdgpu-codegenprepare-disable-idiv-expansion", false,
		"leave integer division to the legalizer")
	fs.BoolVar(&s.KeepFloatDivision, "amdgpu-codegenprepare-disable-fdiv-expansion", false,
		"leave floating-point division to the legalizer")
	fs.StringVar(&s.AtomicStrategy, "amdgpu-atomic-optimizer-strategy", "Iterative",
		"`None`, or how to combine atomics across lanes: Iterative or DPP")
	fs.IntVar(&s.MaxInlineMemory, "mem-intrinsic-expand-size", 1024, "`bytes` above which memcpy and its kin are loops")
	s.MemcpyUnroll = 16
	fs.Func("amdgpu-memcpy-loop-unroll", "move `n` times 16 bytes in a round of those loops", func(value string) error {
		n, err := strconv.ParseUint(value, 10, 10)
		s.MemcpyUnroll = uint16(n)
		return err
	})
	fs.BoolVar(&s.WidenShortOps, "amdgpu-codegenprepare-widen-16-bit-ops", false,
		"widen uniform 16-bit operations in the IR")
	fs.BoolVar(&s.UseLatencies, "schedmodel", true,
		"schedule by the processor's latencies; the schedulers refuse false")
	fs.Bool("amdgpu-scalarize-global-loads", true, "accepted; only SelectionDAG reads it")
	fs.Bool("amdgpu-enable-remove-incompatible-functions", true, "accepted; no function is removed")
	fs.IntVar(&s.StressAllocation, "stress-regalloc", 0, "allocate only the first `n` registers of each class")
	fs.BoolVar(&s.ShowEncodings, "show-mc-encoding", false, "print the bytes of each instruction")
	s.BranchBits = 16
	fs.Func("amdgpu-s-branch-bits", "give a branch's distance only `n` bits", func(value string) (err error) {
		s.BranchBits, err = strconv.Atoi(value)
		if err == nil && (s.BranchBits < 4 || s.BranchBits > 16) {
			err = errors.New("expected 4 to 16")
		}
		return err
	})
	s.registerPassSwitches(fs)
	fs.BoolVar(&s.BypassSlowDivision, "amdgpu-bypass-slow-div", true, "divide 64-bit numbers that fit 32 bits as such")
	fs.BoolVar(&s.ScheduleEarly, "enable-misched", true, "schedule before register allocation")
	fs.BoolVar(&s.NoUnclusteredRound, "amdgpu-disable-unclustered-high-rp-reschedule", false,
		"do not give up clusters to save registers")
	fs.BoolVar(&s.NoRelaxedRound, "amdgpu-disable-clustered-low-occupancy-reschedule", false,
		"do not schedule again once fewer waves run")
	fs.BoolVar(&s.SpillToSpares, "amdgpu-spill-vgpr-to-agpr", true, "spill to the other vector file")
	fs.BoolVar(&s.ScheduleLate, "enable-post-misched", true, "schedule after register allocation")
	fs.BoolVar(&s.CombineDPP, "amdgpu-dpp-combine", true, "fold DPP moves into their users")
	fs.BoolVar(&s.NewRegBankSelect, "new-reg-bank-select", false, "choose register banks by uniformity")
	fs.BoolVar(&s.DelayALU, "amdgpu-enable-delay-alu", true, "insert s_delay_alu")
	fs.IntVar(&s.NopPadding, "amdgpu-snop-padding", 0, "put at least `n` wait states before every instruction")
	fs.IntVar(&s.MFMAPadding, "amdgpu-mfma-padding-ratio", 0,
		"fill this `percentage` of the time between MFMAs with no-ops")
	fs.BoolVar(&s.ForceZeroWaits, "amdgpu-waitcnt-forcezero", false, "wait for all counters before every instruction")
	s.registerSGPRHazards(fs)
	fs.BoolVar(&s.VOPD, "amdgpu-enable-vopd", true, "pair instructions for dual issue")
	fs.BoolVar(&s.VGPRIndexMode, "amdgpu-vgpr-index-mode", false, "index vectors by mode register instead of movrel")
}

// passSwitches are the flags that switch a pass on or off. One whose name starts with "disable" does the latter.
var passSwitches = [...]struct{ name, pass string }{
	{"amdgpu-sdwa-peephole", "si-peephole-sdwa"},
	{"amdgpu-opt-exec-mask-pre-ra", "si-optimize-exec-masking-pre-ra"},
	{"amdgpu-opt-vgpr-liverange", "si-opt-vgpr-liverange"},
	{"disable-machine-cse", "machine-cse"},
	{"disable-machine-licm", "early-machinelicm"},
	{"disable-machine-sink", "machine-sink"},
	{"disable-peephole", "peephole-opt"},
	{"disable-copyprop", "machine-cp"},
	{"disable-lsr", "loop-reduce"},
	{"disable-cgp", "codegenprepare"},
	{"disable-promote-alloca-to-vector", "amdgpu-promote-alloca"},
}

func (s *Switches) registerPassSwitches(fs *llvmflag.Set) {
	for _, row := range &passSwitches {
		if !fs.Wants(row.name) {
			continue
		}
		fs.BoolFunc(row.name, "switches the pass "+row.pass, func(value string) error {
			on, err := strconv.ParseBool(value)
			if s.Off == nil {
				s.Off = map[string]bool{}
			}
			s.Off[row.pass] = on == strings.HasPrefix(row.name, "disable")
			return err
		})
	}
}

// The settings of the pass amdgpu-wait-sgpr-hazards.
const (
	SGPRHazardWait          = "amdgpu-sgpr-hazard-wait"
	SGPRHazardBoundaryCull  = "amdgpu-sgpr-hazard-boundary-cull"
	SGPRHazardMemoryCull    = "amdgpu-sgpr-hazard-mem-wait-cull"
	SGPRHazardCullThreshold = "amdgpu-sgpr-hazard-mem-wait-cull-threshold"
)

func (s *Switches) registerSGPRHazards(fs *llvmflag.Set) {
	s.SGPRHazards = map[string]int{}
	onOrOff := func(name, usage string) {
		fs.BoolFunc(name, usage, func(value string) error {
			on, err := strconv.ParseBool(value)
			s.SGPRHazards[name] = 0
			if on {
				s.SGPRHazards[name] = 1
			}
			return err
		})
	}
	onOrOff(SGPRHazardWait, "wait for scalar registers on GFX12")
	onOrOff(SGPRHazardBoundaryCull, "make the hardware forget them at calls and returns")
	onOrOff(SGPRHazardMemoryCull, "make the hardware forget them while waiting for memory")
	fs.Func(SGPRHazardCullThreshold, "only if it watches `n` pairs", func(value string) (err error) {
		s.SGPRHazards[SGPRHazardCullThreshold], err = strconv.Atoi(value)
		return err
	})
}
