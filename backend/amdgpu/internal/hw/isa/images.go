package isa

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/intrinsic"
	"github.com/litrun/litrun/backend/amdgpu/internal/hw/subtarget"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// Image instructions are too many to list: an opcode is computed from its ImageForm.
const firstImage = op.FirstTarget + numListed

// ImageEncoding is one of the layouts of an image instruction.
type ImageEncoding uint8

// The layouts. In an NSA one, and always on GFX12, each address has an operand of its own.
const (
	ImageGFX6 ImageEncoding = iota
	ImageGFX8               // the same as ImageGFX6 but for atomics
	ImageGFX90A
	ImageGFX10
	ImageGFX10NSA
	ImageGFX11
	ImageGFX11NSA
	ImageGFX12

	numImageEncodings = 8
)

var imageEncodings = [numImageEncodings]struct {
	suffix string
	when   availability
}{
	ImageGFX6:     {"_si", availability{on: toGFX9}},
	ImageGFX8:     {"_vi", availability{on: toGFX9}},
	ImageGFX90A:   {"_gfx90a", availability{on: gfx9, needs: subtarget.GFX90AInsts}},
	ImageGFX10:    {"_gfx10", availability{on: gfx10}},
	ImageGFX10NSA: {"_nsa_gfx10", availability{on: gfx10}},
	ImageGFX11:    {"_gfx11", availability{on: gfx11}},
	ImageGFX11NSA: {"_nsa_gfx11", availability{on: gfx11}},
	ImageGFX12:    {"_gfx12", availability{on: fromGFX12}},
}

// ImageForm identifies an image instruction.
type ImageForm struct {
	Operation *ImageOperation
	Encoding  ImageEncoding
	// Data and Address count registers. Data is 0 for a sample without a result.
	Data, Address int
}

// ImageOperation is what the image instructions that differ only in their registers and layout have in common.
type ImageOperation struct {
	name string
	does Operation
	data Data
	// implicitLevel says that the level of detail comes from the neighbouring lanes.
	implicitLevel bool
	// Point says that a sample or gather can be done as a plain load where the sampler filters nothing.
	Point bool
	// QuadsIfComputed marks the one operation for which llc 21.1.8 never switches helper lanes on. That is right only
	// where its addresses are arguments.
	QuadsIfComputed bool
	// Retired marks an operation that GFX11 and later lack, as llvm-mc 21.1.8 says.
	Retired bool
	// Recent marks one that came with GFX11. GFX10's instruction of that name is the operation MSAA_LOAD_X.
	Recent bool
	// Extended marks one that gfx90a lacks: all that take a sampler, but the plainest.
	Extended bool

	first      op.Code
	maxAddress int
}

const imageDataCounts = 6

var imageOperations = sync.OnceValue(func() []ImageOperation {
	var all []ImageOperation
	next := firstImage
	add := func(o ImageOperation) {
		o.name, o.first, o.maxAddress = "IMAGE_"+o.name, next, cmp.Or(o.maxAddress, 4)
		all = append(all, o)
		next += op.Code(o.maxAddress * imageDataCounts * numImageEncodings)
	}
	for _, r := range [...]row{
		{names: "LOAD LOAD_MIP", does: Load},
		{names: "STORE STORE_MIP", does: Store},
		{names: "MSAA_LOAD MSAA_LOAD_X", does: LoadSamples},
		{names: "GET_RESINFO", does: GetResourceInfo},
		{names: "GET_LOD", does: GetLevel},
		{names: "ATOMIC_SWAP", does: AtomicSwap},
		{names: "ATOMIC_CMPSWAP", does: AtomicCmpSwap},
		{names: "ATOMIC_ADD", does: AtomicAdd},
		{names: "ATOMIC_ADD_FLT ATOMIC_PK_ADD_F16 ATOMIC_PK_ADD_BF16", does: AtomicAdd, data: Float(32)},
		{names: "ATOMIC_SUB", does: AtomicSub},
		{names: "ATOMIC_SMIN ATOMIC_UMIN", does: AtomicMin},
		{names: "ATOMIC_FMIN ATOMIC_MIN_FLT", does: AtomicMin, data: Float(32)},
		{names: "ATOMIC_SMAX ATOMIC_UMAX", does: AtomicMax},
		{names: "ATOMIC_FMAX ATOMIC_MAX_FLT", does: AtomicMax, data: Float(32)},
		{names: "ATOMIC_AND", does: AtomicAnd},
		{names: "ATOMIC_OR", does: AtomicOr},
		{names: "ATOMIC_XOR", does: AtomicXor},
		{names: "ATOMIC_INC", does: AtomicInc},
		{names: "ATOMIC_DEC", does: AtomicDec},
	} {
		for name := range strings.FieldsSeq(r.names) {
			add(ImageOperation{
				name: name, does: r.does, data: r.data, implicitLevel: r.does == GetLevel, Recent: name == "MSAA_LOAD",
				Extended: r.does == GetLevel,
			})
		}
	}
	for _, compare := range []string{"", "_C"} {
		for _, offset := range []string{"", "_O"} {
			for _, level := range []string{"", "_CL", "_L", "_LZ", "_B", "_B_CL"} {
				name, implicit := compare+level+offset, level != "_L" && level != "_LZ"
				point := compare+offset == "" && (level == "" || !implicit)
				add(ImageOperation{
					name: "SAMPLE" + name, does: Sample, implicitLevel: implicit, Point: point, maxAddress: 8,
					Extended: name != "",
				})
				add(ImageOperation{
					name: "GATHER4" + name, does: Gather, implicitLevel: implicit, maxAddress: 8, Extended: true,
					QuadsIfComputed: name == "_B_CL_O", Retired: offset != "" && level != "_LZ" && compare+level != "",
				})
			}
			for _, level := range []string{"_D", "_D_CL", "_CD", "_CD_CL"} {
				name, coarse := "SAMPLE"+compare+level+offset, strings.HasPrefix(level, "_CD")
				add(ImageOperation{name: name, does: Sample, maxAddress: 16, Retired: coarse, Extended: true})
				add(ImageOperation{name: name + "_G16", does: Sample, maxAddress: 10, Retired: coarse, Extended: true})
			}
		}
	}
	return all
})

func imageOperationNamed(name string) *ImageOperation {
	name = strings.TrimSuffix(name, "_nortn")
	all := imageOperations()
	if i := slices.IndexFunc(all, func(o ImageOperation) bool { return o.name == name }); i >= 0 {
		return &all[i]
	}
	return nil
}

// ImageOperationFor gives the operation of an intrinsic; g16 asks for the one that takes 16-bit gradients.
func ImageOperationFor(about *intrinsic.Image, g16 bool) *ImageOperation {
	return imageOperationNamed(strings.TrimSuffix(about.Base, "_nortn") + onlyIf(g16, "_G16"))
}

// Opcode gives the instruction of this form, or op.Invalid.
func (f ImageForm) Opcode() op.Code {
	o := f.Operation
	if o == nil || f.Data < 0 || f.Data >= imageDataCounts || f.Data == 0 && o.does != Sample ||
		!validTuple(f.Address) || f.Address > o.maxAddress {
		return op.Invalid
	}
	if f.Encoding == ImageGFX8 && !f.atomic() {
		f.Encoding = ImageGFX6
	}
	return o.first + op.Code(((f.Address-1)*imageDataCounts+f.Data)*numImageEncodings+int(f.Encoding))
}

// ImageEncoding gives the layout that the subtarget uses, with or without separate address operands.
func (m *Machine) ImageEncoding(nsa bool) ImageEncoding {
	var extra ImageEncoding
	if nsa {
		extra = 1
	}
	switch {
	case m.Gen >= subtarget.GFX12:
		return ImageGFX12
	case m.Gen == subtarget.GFX11:
		return ImageGFX11 + extra
	case m.Gen == subtarget.GFX10:
		return ImageGFX10 + extra
	case m.Has(subtarget.GFX90AInsts):
		return ImageGFX90A
	case m.Gen >= subtarget.GFX8:
		return ImageGFX8
	}
	return ImageGFX6
}

func imageFormOf(code op.Code) *ImageForm {
	bases := imageOperations()
	i := len(bases) - 1
	for bases[i].first > code {
		i--
	}
	n := int(code - bases[i].first)
	return &ImageForm{
		Operation: &bases[i], Encoding: ImageEncoding(n % numImageEncodings),
		Data: n / numImageEncodings % imageDataCounts, Address: n/numImageEncodings/imageDataCounts + 1,
	}
}

func (f *ImageForm) atomic() bool { return f.Operation.does.IsAtomic() }

func (f *ImageForm) isQuery() bool {
	return f.Operation.does == GetLevel || f.Operation.does == GetResourceInfo
}

// HasSampler reports whether the instruction takes a sampler.
func (f *ImageForm) HasSampler() bool {
	return f.Operation.does == Sample || f.Operation.does == Gather || f.Operation.does == GetLevel
}

func (f *ImageForm) name() string {
	name := f.Operation.name + "_V" + itoa(f.Data)
	if f.Data == 0 {
		name = f.Operation.name + "_nortn"
	}
	name += "_V" + itoa(f.Address)
	if f.Encoding <= ImageGFX8 && !f.atomic() {
		return name
	}
	return name + imageEncodings[f.Encoding].suffix
}

func lookupImage(name string) op.Code {
	if !strings.HasPrefix(name, "IMAGE_") {
		return op.Invalid
	}
	var f ImageForm
	rest := name
	for i, e := range imageEncodings {
		if cut, ok := strings.CutSuffix(name, e.suffix); ok {
			rest, f.Encoding = cut, ImageEncoding(i)
		}
	}
	for _, count := range [...]*int{&f.Address, &f.Data} {
		if i := strings.LastIndex(rest, "_V"); i >= 0 {
			*count, _ = strconv.Atoi(rest[i+2:])
			rest = rest[:i]
		}
	}
	f.Operation = imageOperationNamed(rest)
	if code := f.Opcode(); code != op.Invalid && Name(code) == name {
		return code
	}
	return op.Invalid
}

// addresses spells the address operands; what the separate ones cannot hold shares a last tuple.
func (f *ImageForm) addresses() string {
	separate := 1
	switch f.Encoding {
	case ImageGFX10NSA:
		separate = f.Address
	case ImageGFX11NSA, ImageGFX12:
		separate = 5
		if f.Encoding == ImageGFX12 && f.HasSampler() {
			separate = 4
		}
	}
	separate = min(separate, f.Address)
	last := f.Address - separate + 1
	if !validTuple(last) {
		last = 16
	}
	return strings.Repeat("vaddr:v32 ", separate-1) + "vaddr:v" + itoa(32*last)
}

func (f *ImageForm) controls() string {
	var s string
	switch {
	case f.Encoding == ImageGFX90A:
		s = "dmask unorm cpol r128 lwe da"
	case f.Encoding <= ImageGFX8:
		s = "dmask unorm cpol r128 tfe lwe da"
	case f.Encoding == ImageGFX12 && !f.HasSampler() && f.Operation.does != LoadSamples:
		s = "dmask dim cpol r128 a16 tfe"
	default:
		s = "dmask dim unorm cpol r128 a16 tfe lwe"
	}
	if !f.atomic() && !f.isQuery() {
		s += " d16"
	}
	return s
}

func describeImage(code op.Code, v variant) *Info {
	image := imageFormOf(code)
	d := draft{
		Form:         Form{Encoding: MIMG, Operation: image.Operation.does, Data: image.Operation.data},
		availability: imageEncodings[image.Encoding].when,
		family:       &family{},
		name:         image.name(),
		base:         image.Operation.name,
		cost:         CostVMEM,
	}
	data := onlyIf(image.Encoding == ImageGFX90A, "a") + "v" + itoa(32*image.Data)
	switch {
	case image.atomic():
		d.shape = "vdst:" + data + " = vdata:" + data + ",tied "
		d.traits = load | store | sideEffects | Exact | AtomicReturn | varying
	case d.Operation == Store:
		d.shape, d.traits = "= vdata:"+data+" ", store|Exact
	case image.Data == 0:
		d.shape, d.traits = "= ", load|store
	case image.isQuery():
		d.shape = "vdst:" + data + " = "
	default:
		d.shape, d.traits = "vdst:"+data+" = ", load
	}
	if image.Operation.implicitLevel {
		d.traits |= NeedsWQM
	}
	d.shape += image.addresses() + " srsrc:sreg_256_xnull " + onlyIf(image.HasSampler(), "ssamp:rsrc ") +
		image.controls() + "; reads exec"
	info := d.build(code, v)
	info.Image = image
	return info
}
