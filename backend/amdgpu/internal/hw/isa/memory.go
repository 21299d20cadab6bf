package isa

import (
	"strings"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
)

const (
	rmw     = load | store
	gws     = needs * availability(subtarget.GWS)
	onlyM0  = "|| m0 exec"
	ldsTail = " offset gds "
)

// lds rows give "result=data,data" in bits. A "2" before it means two offsets, and "@" after it a tied result.
// Before GFX9 m0 holds a limit, so those that existed then have a second form, _gfx9, that does not read it.
var lds = family{prefix: "DS_", encoding: DS, cost: CostLDS, expand: expandLDS, rows: []row{
	{"READ_I8 READ_U8 READ_I16 READ_U16 READ_B32", "32=", load, all},
	{"READ_B64", "64=", load, all},
	{"READ_B96", "96=", load, gfx7up},
	{"READ_B128", "128=", load, gfx7up},
	{"READ2_B32 READ2ST64_B32", "2 64=", load, all},
	{"READ2_B64 READ2ST64_B64", "2 128=", load, all},
	{"READ_I8_D16 READ_I8_D16_HI READ_U8_D16 READ_U8_D16_HI READ_U16_D16 READ_U16_D16_HI", "32=@", load, gfx9up},
	{"READ_I8_t16 READ_U8_t16 READ_U16_t16", "16=", load, gfx11up},
	{"WRITE_B8 WRITE_B16 WRITE_B32", "=32", store, all},
	{"WRITE_B64", "=64", store, all},
	{"WRITE_B96", "=96", store, gfx7up},
	{"WRITE_B128", "=128", store, gfx7up},
	{"WRITE2_B32 WRITE2ST64_B32", "2 =32,32", store, all},
	{"WRITE2_B64 WRITE2ST64_B64", "2 =64,64", store, all},
	{"WRITE_B8_D16_HI WRITE_B16_D16_HI", "=32", store, gfx9up},
	{"WRITE_B8_t16 WRITE_B16_t16", "=16", store, gfx11up},
	{"ADD_U32 SUB_U32 RSUB_U32 INC_U32 DEC_U32 MIN_I32 MAX_I32 MIN_U32 MAX_U32 AND_B32 OR_B32 XOR_B32 MIN_F32 MAX_F32",
		"32=32", rmw, all},
	{"ADD_U64 SUB_U64 RSUB_U64 INC_U64 DEC_U64 MIN_I64 MAX_I64 MIN_U64 MAX_U64 AND_B64 OR_B64 XOR_B64 MIN_F64 MAX_F64",
		"64=64", rmw, all},
	{"ADD_F32", "32=32", rmw, gfx8up},
	{"ADD_F64", "64=64", rmw, gfx9up | gfx90a},
	{"PK_ADD_F16 PK_ADD_BF16", "32=32", rmw, needs * availability(subtarget.AtomicDSPkAdd16Insts)},
	{"COND_SUB_U32 SUB_CLAMP_U32", "32=32", rmw, gfx12up},
	{"WRXCHG_B32", "32=32", rmw, all},
	{"WRXCHG_B64", "64=64", rmw, all},
	{"CMPST_B32", "32=32,32", rmw, toGFX10},
	{"CMPST_B64", "64=64,64", rmw, toGFX10},
	{"CMPSTORE_B32", "32=32,32", rmw, gfx11up},
	{"CMPSTORE_B64", "64=64,64", rmw, gfx11up},
}}

func dataClass(width string) string {
	if width == "16" {
		return "v16"
	}
	return "av" + width
}

func expandLDS(f form, emit func(form)) {
	shape, twoOffsets := strings.CutPrefix(f.shape, "2 ")
	shape, tied := strings.CutSuffix(shape, "@")
	result, data, _ := strings.Cut(shape, "=")
	inputs := "= vaddr:v32"
	for i, width := range strings.FieldsFunc(data, func(r rune) bool { return r == ',' }) {
		inputs += [...]string{" vdata:", " data1:"}[i] + dataClass(width)
	}
	inputs += " offset "
	if twoOffsets {
		inputs += "offset1 "
	}
	inputs += "gds "
	if tied {
		inputs += "old:av32@0"
	}
	if result != "" {
		result = "vdst:" + dataClass(result) + " "
	}
	both := func(f form, shape string) {
		if f.when&gfx9up == gfx9up && (f.traits&rmw != rmw || f.when == gfx9up|gfx90a) {
			emit(f.with("", shape+"|| exec"))
			return
		}
		emit(f.with("", shape+onlyM0))
		f.when |= gfx9up
		emit(f.with("_gfx9", shape+"|| exec"))
	}
	if f.traits&rmw != rmw {
		both(f, result+inputs)
		return
	}
	kind := strings.LastIndexByte(f.name, '_')
	returning := f
	returning.name = f.name[:kind] + "_RTN" + f.name[kind:]
	returning.base, returning.traits = returning.name, f.traits|AtomicReturn|varying
	both(returning, result+inputs)
	if !strings.Contains(f.name, "XCHG") {
		f.traits |= AtomicNoReturn
		both(f, inputs)
	}
}

var ldsSpecials = family{prefix: "DS_", encoding: DS, cost: CostLDS, expand: single, rows: []row{
	{"SWIZZLE_B32", "vdst:av32 = vaddr:v32" + ldsTail + "|| exec", conv, all},
	{"PERMUTE_B32 BPERMUTE_B32", "vdst:av32 = vaddr:v32 vdata:av32 offset || exec", conv, gfx8up},
	{"APPEND CONSUME", "vdst:av32 =" + ldsTail + onlyM0, rmw, all},
	{"ORDERED_COUNT", "vdst:av32 = vaddr:v32 offset" + onlyM0, rmw, toGFX11},
	{"GWS_INIT", "= vdata:av32 offset" + onlyM0, store | effects | conv, gws},
	{"GWS_BARRIER GWS_SEMA_BR", "= vdata:av32 offset" + onlyM0, rmw | effects | conv, gws},
	{"GWS_SEMA_P GWS_SEMA_V GWS_SEMA_RELEASE_ALL", "= offset" + onlyM0, rmw | effects | conv, gws},
}}

// accesses are what flat, global, scratch and buffer instructions all do. A shape is "result=data" in bits, with
// "@" for a load that keeps the other half of its result.
var accesses = []row{
	{"LOAD_UBYTE LOAD_SBYTE LOAD_USHORT LOAD_SSHORT LOAD_DWORD", "32=", load, all},
	{"LOAD_DWORDX2", "64=", load, all},
	{"LOAD_DWORDX3", "96=", load, gfx7up},
	{"LOAD_DWORDX4", "128=", load, all},
	{"LOAD_UBYTE_D16 LOAD_UBYTE_D16_HI LOAD_SBYTE_D16 LOAD_SBYTE_D16_HI LOAD_SHORT_D16 LOAD_SHORT_D16_HI", "32=@",
		load, gfx9up},
	{"STORE_BYTE STORE_SHORT STORE_DWORD", "=32", store, all},
	{"STORE_DWORDX2", "=64", store, all},
	{"STORE_DWORDX3", "=96", store, gfx7up},
	{"STORE_DWORDX4", "=128", store, all},
	{"STORE_BYTE_D16_HI STORE_SHORT_D16_HI", "=32", store, gfx9up},
}

// atomics are the operations of flat, global and buffer instructions. Which of the floating-point ones a subtarget
// has depends on the address space, and is left to the rules that select them.
var atomics = []row{
	{"ATOMIC_SWAP ATOMIC_ADD ATOMIC_SUB ATOMIC_SMIN ATOMIC_UMIN ATOMIC_SMAX ATOMIC_UMAX ATOMIC_AND " +
		"ATOMIC_OR ATOMIC_XOR " +
		"ATOMIC_INC ATOMIC_DEC ATOMIC_FMIN ATOMIC_FMAX ATOMIC_ADD_F32 ATOMIC_PK_ADD_F16 ATOMIC_PK_ADD_BF16 " +
		"ATOMIC_CSUB ATOMIC_COND_SUB_U32", "32=32", rmw, all},
	{"ATOMIC_SWAP_X2 ATOMIC_ADD_X2 ATOMIC_SUB_X2 ATOMIC_SMIN_X2 ATOMIC_UMIN_X2 ATOMIC_SMAX_X2 ATOMIC_UMAX_X2 " +
		"ATOMIC_AND_X2 ATOMIC_OR_X2 ATOMIC_XOR_X2 ATOMIC_INC_X2 ATOMIC_DEC_X2 ATOMIC_ADD_F64 ATOMIC_MIN_F64 " +
		"ATOMIC_MAX_F64",
		"64=64", rmw, all},
	{"ATOMIC_CMPSWAP", "32=64", rmw, all},
	{"ATOMIC_CMPSWAP_X2", "64=128", rmw, all},
}

var (
	accessesAndAtomics = append(accesses[:len(accesses):len(accesses)], atomics...)

	flatMemory = family{
		prefix: "FLAT_", encoding: Flat, cost: CostVMEM, expand: expandFlat, rows: accessesAndAtomics,
	}
	globalMemory = family{
		prefix: "GLOBAL_", encoding: Global, cost: CostVMEM, expand: expandFlat, rows: accessesAndAtomics,
	}
	scratchMemory = family{prefix: "SCRATCH_", encoding: Scratch, cost: CostVMEM, expand: expandFlat, rows: accesses}
)

// flatModes lists the ways to form an address; "#" is where the data goes.
var flatModes = map[Encoding][]struct{ suffix, read, write string }{
	Flat: {{"", "vaddr:v64", "vaddr:v64 #"}},
	Global: {{"", "vaddr:v64", "vaddr:v64 #"},
		{"_SADDR", "saddr:sreg_64_xexec_xnull vaddr:v32", "vaddr:v32 # saddr:sreg_64_xexec_xnull"}},
	Scratch: {
		{"", "vaddr:v32", "# vaddr:v32"},
		{"_SADDR", "saddr:sreg_32_xexec_hi", "# saddr:sreg_32_xexec_hi"},
		{"_SVS", "vaddr:v32 saddr:sreg_32_xexec_hi", "# vaddr:v32 saddr:sreg_32_xexec_hi"},
		{"_ST", "", "#"},
	},
}

func expandFlat(f form, emit func(form)) {
	shape, tied := strings.CutSuffix(f.shape, "@")
	result, data, _ := strings.Cut(shape, "=")
	implicit := "|| exec flat_scr"
	f.when |= gfx7up
	if f.encoding != Flat {
		f.when |= gfx9up
	}
	if f.encoding == Global {
		implicit = "|| exec"
	}
	if f.name == "FLAT_ATOMIC_CSUB" {
		f.name += "_U32"
	}
	for _, mode := range flatModes[f.encoding] {
		reading := func(width, old string) string {
			return "vdst:" + dataClass(width) + " = " + mode.read + " offset cpol " + old + implicit
		}
		writing := func(width string) string {
			return "= " + strings.Replace(mode.write, "#", "vdata:"+dataClass(width), 1) + " offset cpol " + implicit
		}
		g := f
		switch {
		case f.traits&rmw == rmw:
			g.traits = f.traits | AtomicReturn | varying
			emit(g.with(mode.suffix+"_RTN", "vdst:av"+result+" "+writing(data)))
			g.traits = f.traits | AtomicNoReturn
			emit(g.with(mode.suffix, writing(data)))
		case tied:
			emit(g.with(mode.suffix, reading(result, "old:av32@0")))
		case result != "":
			emit(g.with(mode.suffix, reading(result, "")))
		default:
			emit(g.with(mode.suffix, writing(data)))
		}
		g.when |= gfx11up
		switch {
		case strings.HasSuffix(f.name, "_D16"):
			emit(g.with(mode.suffix+"_t16", reading("16", "")))
		case strings.HasSuffix(f.name, "STORE_BYTE") || strings.HasSuffix(f.name, "STORE_SHORT"):
			emit(g.with(mode.suffix+"_t16", writing("16")))
		}
	}
}

var globalCache = family{prefix: "GLOBAL_", encoding: Global, traits: effects, cost: CostVMEM, expand: single,
	rows: []row{
		{"INV WB WBINV", "= cpol || exec", 0, gfx12up},
	}}

const unpackedD16 = needs * availability(subtarget.UnpackedD16VMEM)

var formats = []row{
	{"LOAD_FORMAT_X LOAD_FORMAT_D16_X LOAD_FORMAT_D16_XY", "32=", load, all},
	{"LOAD_FORMAT_XY LOAD_FORMAT_D16_XYZ LOAD_FORMAT_D16_XYZW", "64=", load, all},
	{"LOAD_FORMAT_XYZ", "96=", load, all},
	{"LOAD_FORMAT_XYZW", "128=", load, all},
	{"STORE_FORMAT_X STORE_FORMAT_D16_X STORE_FORMAT_D16_XY", "=32", store, all},
	{"STORE_FORMAT_XY STORE_FORMAT_D16_XYZ STORE_FORMAT_D16_XYZW", "=64", store, all},
	{"STORE_FORMAT_XYZ", "=96", store, all},
	{"STORE_FORMAT_XYZW", "=128", store, all},
	{"LOAD_FORMAT_D16_X_gfx80", "32=", load, unpackedD16},
	{"LOAD_FORMAT_D16_XY_gfx80", "64=", load, unpackedD16},
	{"LOAD_FORMAT_D16_XYZ_gfx80", "96=", load, unpackedD16},
	{"LOAD_FORMAT_D16_XYZW_gfx80", "128=", load, unpackedD16},
	{"STORE_FORMAT_D16_X_gfx80", "=32", store, unpackedD16},
	{"STORE_FORMAT_D16_XY_gfx80", "=64", store, unpackedD16},
	{"STORE_FORMAT_D16_XYZ_gfx80", "=96", store, unpackedD16},
	{"STORE_FORMAT_D16_XYZW_gfx80", "=128", store, unpackedD16},
}

// A buffer instruction is named BUFFER_<operation>[_TFE][_VBUFFER]_<mode>[_exact|_RTN]; GFX12 has the VBUFFER ones.
var (
	buffers = family{
		prefix: "BUFFER_", encoding: MUBUF, cost: CostVMEM, expand: expandBuffer, unnamed: true,
		rows: append(formats[:len(formats):len(formats)], accessesAndAtomics...),
	}
	typedBuffers = family{
		prefix: "TBUFFER_", encoding: MTBUF, cost: CostVMEM, expand: expandBuffer, unnamed: true, rows: formats,
	}
)

var bufferModes = [...]struct {
	suffix, vaddr string
	when          availability
}{
	{"_OFFSET", "", all}, {"_OFFEN", "vaddr:v32", all}, {"_IDXEN", "vaddr:v32", all}, {"_BOTHEN", "vaddr:v64", all},
	{"_ADDR64", "vaddr:v64", toGFX7},
}

func expandBuffer(f form, emit func(form)) {
	shape, tied := strings.CutSuffix(f.shape, "@")
	result, data, _ := strings.Cut(shape, "=")
	format, old := "", ""
	if f.encoding == MTBUF {
		format = "format "
	}
	if tied {
		old = "old:av32@0"
	}
	for _, mode := range &bufferModes {
		for _, encoding := range [...]struct {
			infix, soffset string
			when           availability
		}{{"", "s32/i32?", toGFX11}, {"_VBUFFER", "s32", gfx12up}} {
			g := f
			g.when |= mode.when | encoding.when
			if g.when&0x7f == 0x7f || f.when == unpackedD16 && encoding.infix != "" {
				continue
			}
			suffix := encoding.infix + mode.suffix
			address := " " + mode.vaddr + " srsrc:rsrc soffset:" + encoding.soffset + " offset " + format + "cpol "
			switch {
			case f.traits&rmw == rmw:
				g.traits = f.traits | effects | Exact | AtomicReturn | varying
				emit(g.with(suffix+"_RTN", "vdst:av"+data+" = vdata:av"+data+"@0"+address+"|| exec"))
				g.traits = f.traits | effects | Exact | AtomicNoReturn
				emit(g.with(suffix, "= vdata:av"+data+address+"|| exec"))
			case result != "":
				emit(g.with(suffix, "vdst:av"+result+" ="+address+"swz "+old+"|| exec"))
				if f.encoding == MUBUF && !strings.Contains(f.name, "D16") {
					status := map[string]string{"32": "64", "64": "96", "96": "128", "128": "160"}[result]
					emit(g.with("_TFE"+suffix, "vdst:av"+status+" ="+address+"swz || exec"))
				}
			default:
				emit(g.with(suffix, "= vdata:av"+data+address+"swz || exec"))
				g.traits |= Exact
				if mode.when == all {
					emit(g.with(suffix+"_exact", "= vdata:av"+data+address+"swz || exec"))
				}
			}
		}
	}
}

var bufferCache = family{prefix: "BUFFER_", encoding: MUBUF, traits: effects, cost: CostVMEM, expand: single,
	rows: []row{
		{"WBINVL1", "= || exec", 0, toGFX9},
		{"WBINVL1_SC", "= || exec", 0, 0x7e},
		{"WBINVL1_VOL", "= || exec", 0, gfx7up | toGFX9},
		{"GL0_INV GL1_INV", "= || exec", 0, gfx10up | toGFX11},
		{"INVL2", "= || exec", 0, gfx90a},
		{"WBL2", "= cpol || exec", 0, gfx90a},
		{"INV", "= cpol || exec", 0, gfx940},
	}}
