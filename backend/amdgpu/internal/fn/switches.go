package fn

import "flag"

// Switches are the target's own flags of the llc command.
type Switches struct {
	// I1InSGPR passes booleans as lane masks; LowerKernelArguments loads a kernel's arguments in the IR.
	I1InSGPR, LowerKernelArguments bool
	VectorizeLoads                 bool
	LowerModuleLDS                 bool
	NewLegality                    bool
	NewRegBankSelect               bool
	DelayALU, VOPD                 bool
	VGPRIndexMode                  bool
	// CodeObjectVersion holds for a module that names none.
	CodeObjectVersion int
}

// Register declares the flags and sets their defaults.
func (s *Switches) Register(fs *flag.FlagSet) {
	fs.IntVar(&s.CodeObjectVersion, "amdhsa-code-object-version", 6, "HSA code object `version`")
	fs.BoolVar(&s.NewLegality, "amdgpu-global-isel-new-legality", false,
		"keep loads and stores of wide odd types as they are")
	fs.BoolVar(&s.I1InSGPR, "amdgpu-i1-in-sgpr", false,
		"pass i1 arguments and results as lane masks in scalar registers")
	fs.BoolVar(&s.LowerKernelArguments, "amdgpu-ir-lower-kernel-arguments", true,
		"load kernel arguments in the IR, where loads can merge")
	fs.BoolVar(&s.VectorizeLoads, "amdgpu-load-store-vectorizer", true,
		"join the loads of neighbouring kernel arguments")
	fs.BoolVar(&s.LowerModuleLDS, "amdgpu-enable-lower-module-lds", true,
		"lay out local memory for the whole module")
	// These choose among optimisations that this backend lacks, so the code is the same and right with any value.
	fs.String("amdgpu-atomic-optimizer-strategy", "", "accepted; atomics are not combined across lanes")
	fs.Bool("amdgpu-codegenprepare-widen-16-bit-ops", false,
		"accepted; 16-bit operations are widened with the choice of banks")
	fs.Bool("amdgpu-codegenprepare-disable-idiv-expansion", false,
		"accepted; integer division is always left to the legalizer")
	fs.Bool("amdgpu-bypass-slow-div", false, "accepted; wide divisions have no short cut for small values")
	fs.Bool("amdgpu-dpp-combine", false, "accepted; DPP moves are not folded")
	fs.BoolVar(&s.NewRegBankSelect, "new-reg-bank-select", false, "choose register banks by uniformity")
	fs.BoolVar(&s.DelayALU, "amdgpu-enable-delay-alu", true, "insert s_delay_alu")
	fs.BoolVar(&s.VOPD, "amdgpu-enable-vopd", true, "pair instructions for dual issue")
	fs.BoolVar(&s.VGPRIndexMode, "amdgpu-vgpr-index-mode", false, "index vectors by mode register instead of movrel")
}
