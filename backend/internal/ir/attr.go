package ir

import "slices"

// Attr is one attribute: inreg, align 4, byval(i32), memory(argmem: read), range(i32 0, 8) or "key"="value".
type Attr struct {
	Name   string
	Value  string // a string attribute's value, or the text between the parentheses
	Int    uint64 // align, dereferenceable and the like
	Type   *Type  // byval, byref, sret, elementtype, range and the like
	Lo, Hi *Const // range
}

// Attrs is a set of attributes. Those of a group (#0) are included. Sets are shared, and so never changed in place.
type Attrs []Attr

// Get finds an attribute by name.
func (as Attrs) Get(name string) (Attr, bool) {
	if a := as.find(name); a != nil {
		return *a, true
	}
	return Attr{}, false
}

func (as Attrs) find(name string) *Attr {
	for i := len(as) - 1; i >= 0; i-- {
		if as[i].Name == name {
			return &as[i]
		}
	}
	return nil
}

// Has reports whether the attribute is present.
func (as Attrs) Has(name string) bool { return as.find(name) != nil }

// Value is the attribute's text, or "" if it is absent.
func (as Attrs) Value(name string) string {
	if a := as.find(name); a != nil {
		return a.Value
	}
	return ""
}

// Int is the attribute's number, or 0 if it is absent.
func (as Attrs) Int(name string) uint64 {
	if a := as.find(name); a != nil {
		return a.Int
	}
	return 0
}

// Shares reports whether two sets are one in memory, which is a quick way to see that they are equal.
func (as Attrs) Shares(others Attrs) bool {
	return len(as) == len(others) && (len(as) == 0 || &as[0] == &others[0])
}

// With returns a copy of the set in which a replaces any attribute of its name.
func (as Attrs) With(a Attr) Attrs {
	with := append(make(Attrs, 0, len(as)+1), as...)
	return append(slices.DeleteFunc(with, func(old Attr) bool { return old.Name == a.Name }), a)
}

// CallConv is a calling convention, by LLVM's number.
type CallConv uint16

// The conventions that the backend tells apart.
const (
	CallC                     CallConv = 0
	CallFast                  CallConv = 8
	CallCold                  CallConv = 9
	CallSPIRFunc              CallConv = 75
	CallSPIRKernel            CallConv = 76
	CallAMDGPUVS              CallConv = 87
	CallAMDGPUGS              CallConv = 88
	CallAMDGPUPS              CallConv = 89
	CallAMDGPUCS              CallConv = 90
	CallAMDGPUKernel          CallConv = 91
	CallAMDGPUHS              CallConv = 93
	CallAMDGPULS              CallConv = 95
	CallAMDGPUES              CallConv = 96
	CallAMDGPUGfx             CallConv = 100
	CallAMDGPUCSChain         CallConv = 104
	CallAMDGPUCSChainPreserve CallConv = 105
)

var callConvs = map[string]CallConv{
	"ccc": CallC, "fastcc": CallFast, "coldcc": CallCold, "ghccc": 10, "anyregcc": 13, "preserve_mostcc": 14,
	"preserve_allcc": 15, "swiftcc": 16, "cxx_fast_tlscc": 17, "tailcc": 18, "swifttailcc": 20, "preserve_nonecc": 21,
	"ptx_kernel": 71, "ptx_device": 72, "spir_func": CallSPIRFunc, "spir_kernel": CallSPIRKernel,
	"amdgpu_vs": CallAMDGPUVS, "amdgpu_gs": CallAMDGPUGS, "amdgpu_ps": CallAMDGPUPS, "amdgpu_cs": CallAMDGPUCS,
	"amdgpu_kernel": CallAMDGPUKernel, "amdgpu_hs": CallAMDGPUHS, "amdgpu_ls": CallAMDGPULS, "amdgpu_es": CallAMDGPUES,
	"amdgpu_gfx": CallAMDGPUGfx, "amdgpu_cs_chain": CallAMDGPUCSChain,
	"amdgpu_cs_chain_preserve": CallAMDGPUCSChainPreserve,
}

// attrForm is the syntax that follows an attribute's keyword.
type attrForm uint8

const (
	attrPlain attrForm = iota + 1
	attrInt            // (N)
	attrType           // (type)
	attrText           // (anything), optional
	attrRange          // (type lo, hi)
)

func attrFormOf(word string) attrForm {
	switch word {
	case "align", "alignstack", "dereferenceable", "dereferenceable_or_null":
		return attrInt
	case "byval", "byref", "sret", "elementtype", "inalloca", "preallocated":
		return attrType
	case "memory", "captures", "nofpclass", "allocsize", "allockind", "uwtable", "vscale_range", "initializes":
		return attrText
	case "range":
		return attrRange
	case "allocalign", "allocptr", "alwaysinline", "argmemonly", "builtin", "cold", "convergent",
		"coro_elide_safe", "coro_only_destroy_when_complete", "dead_on_return", "dead_on_unwind",
		"disable_sanitizer_instrumentation", "fn_ret_thunk_extern", "hot", "hybrid_patchable", "immarg",
		"inaccessiblemem_or_argmemonly", "inaccessiblememonly", "inlinehint", "inreg", "jumptable", "minsize",
		"mustprogress", "naked", "nest", "noalias", "nobuiltin", "nocallback", "nocapture", "nocf_check",
		"nodivergencesource", "noduplicate", "noext", "nofree", "noimplicitfloat", "noinline", "nomerge", "nonlazybind",
		"nonnull", "noprofile", "norecurse", "noredzone", "noreturn", "nosanitize_bounds", "nosanitize_coverage",
		"nosync", "noundef", "nounwind", "null_pointer_is_valid", "optdebug", "optforfuzzing", "optnone", "optsize",
		"presplitcoroutine", "readnone", "readonly", "returned", "returns_twice", "safestack", "sanitize_address",
		"sanitize_hwaddress", "sanitize_memory", "sanitize_memtag", "sanitize_numerical_stability",
		"sanitize_realtime", "sanitize_realtime_blocking", "sanitize_thread", "sanitize_type", "shadowcallstack",
		"signext", "skipprofile", "speculatable", "speculative_load_hardening", "ssp", "sspreq", "sspstrong",
		"strictfp", "swiftasync", "swifterror", "swiftself", "willreturn", "writable", "writeonly", "zeroext":
		return attrPlain
	}
	return 0
}
