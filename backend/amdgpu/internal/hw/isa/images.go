package isa

import (
	"strconv"
	"strings"
	"sync"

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
	{"_si", toGFX9}, {"_vi", toGFX9}, {"_gfx90a", gfx90a},
	{"_gfx10", gfx10up | toGFX10}, {"_nsa_gfx10", gfx10up | toGFX10},
	{"_gfx11", gfx11up | toGFX11}, {"_nsa_gfx11", gfx11up | toGFX11}, {"_gfx12", gfx12up},
}

// ImageForm identifies an image instruction.
type ImageForm struct {
	// Base is the operation, as in intrinsic.Image.Base.
	Base     string
	Encoding ImageEncoding
	// Data and Address count registers. Data is 0 for a sample without a result.
	Data, Address int
}

type imageBase struct {
	name       string
	first      op.Code
	maxAddress int
}

const imageDataCounts = 6

var imageBases = sync.OnceValue(func() []imageBase {
	var bases []imageBase
	next := firstImage
	add := func(name string, maxAddress int) {
		bases = append(bases, imageBase{"IMAGE_" + name, next, maxAddress})
		next += op.Code(maxAddress * imageDataCounts * numImageEncodings)
	}
	for name := range strings.FieldsSeq("LOAD LOAD_MIP STORE STORE_MIP MSAA_LOAD MSAA_LOAD_X GET_RESINFO GET_LOD") {
		add(name, 4)
	}
	for name := range strings.FieldsSeq("SWAP CMPSWAP ADD SUB SMIN UMIN SMAX UMAX AND OR XOR INC DEC FMIN FMAX " +
		"ADD_FLT MIN_FLT MAX_FLT PK_ADD_F16 PK_ADD_BF16") {
		add("ATOMIC_"+name, 4)
	}
	for _, compare := range []string{"", "_C"} {
		for _, offset := range []string{"", "_O"} {
			for _, level := range []string{"", "_CL", "_L", "_LZ", "_B", "_B_CL"} {
				add("SAMPLE"+compare+level+offset, 8)
				add("GATHER4"+compare+level+offset, 8)
			}
			for _, level := range []string{"_D", "_D_CL", "_CD", "_CD_CL"} {
				add("SAMPLE"+compare+level+offset, 16)
				add("SAMPLE"+compare+level+offset+"_G16", 10)
			}
		}
	}
	return bases
})

// Opcode gives the instruction of this form, or op.Invalid.
func (f ImageForm) Opcode() op.Code {
	name := strings.Replace(f.Base, "_nortn", "", 1)
	if f.Encoding == ImageGFX8 && !f.atomic() {
		f.Encoding = ImageGFX6
	}
	if f.Data < 0 || f.Data >= imageDataCounts || f.Data == 0 && !strings.HasPrefix(name, "IMAGE_SAMPLE") ||
		!validTuple(f.Address) {
		return op.Invalid
	}
	for _, base := range imageBases() {
		if base.name == name && f.Address <= base.maxAddress {
			return base.first + op.Code(((f.Address-1)*imageDataCounts+f.Data)*numImageEncodings+int(f.Encoding))
		}
	}
	return op.Invalid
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
	bases := imageBases()
	i := len(bases) - 1
	for bases[i].first > code {
		i--
	}
	n := int(code - bases[i].first)
	return &ImageForm{
		Base: bases[i].name, Encoding: ImageEncoding(n % numImageEncodings),
		Data: n / numImageEncodings % imageDataCounts, Address: n/numImageEncodings/imageDataCounts + 1,
	}
}

func (f *ImageForm) is(kind string) bool { return strings.HasPrefix(f.Base[len("IMAGE_"):], kind) }
func (f *ImageForm) atomic() bool        { return strings.HasPrefix(f.Base, "IMAGE_ATOMIC") }

// HasSampler reports whether the instruction takes a sampler.
func (f *ImageForm) HasSampler() bool { return f.is("SAMPLE") || f.is("GATHER") || f.is("GET_LOD") }

func (f *ImageForm) name() string {
	name := f.Base + "_V" + itoa(f.Data)
	if f.Data == 0 {
		name = f.Base + "_nortn"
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
	f.Base = rest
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
	case f.Encoding == ImageGFX12 && !f.HasSampler() && !f.is("MSAA"):
		s = "dmask dim cpol r128 a16 tfe"
	default:
		s = "dmask dim unorm cpol r128 a16 tfe lwe"
	}
	if !f.atomic() && !f.is("GET") {
		s += " d16"
	}
	return s
}

func describeImage(code op.Code, v variant) *Info {
	image := imageFormOf(code)
	f := form{
		name: image.name(), base: image.Base, encoding: MIMG, cost: CostVMEM, when: imageEncodings[image.Encoding].when,
	}
	data := "v" + itoa(32*image.Data)
	if image.Encoding == ImageGFX90A {
		data = "a" + data
	}
	switch {
	case image.atomic():
		f.shape, f.traits = "vdst:"+data+" = vdata:"+data+"@0 ", rmw|effects|Exact|AtomicReturn|varying
	case image.is("STORE"):
		f.shape, f.traits = "= vdata:"+data+" ", store|Exact
	case image.Data == 0:
		f.shape, f.traits = "= ", rmw
	case image.is("GET"):
		f.shape = "vdst:" + data + " = "
	default:
		f.shape, f.traits = "vdst:"+data+" = ", load
	}
	f.shape += image.addresses() + " srsrc:sreg_256_xnull "
	if image.HasSampler() {
		f.shape += "ssamp:rsrc "
		words := image.Base + "_"
		explicit := strings.Contains(words, "_L_") || strings.Contains(words, "_LZ_") ||
			strings.Contains(words, "_D_") || strings.Contains(words, "_CD_")
		if !explicit {
			f.traits |= NeedsWQM
		}
	}
	f.shape += image.controls() + " || exec"
	info := f.build(code, v)
	info.Image = image
	return info
}
