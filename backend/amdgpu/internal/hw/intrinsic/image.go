package intrinsic

import (
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

const imagePrefix = "llvm.amdgcn.image."

// Dim is the shape of an image.
type Dim struct {
	Name string
	// Encoding is the value of an instruction's dim operand.
	Encoding          int
	Coords, Gradients int
	// Array is the "da" bit of the older encodings.
	Array, MSAA bool
}

var dims = [...]Dim{
	{"1d", 0, 1, 2, false, false},
	{"2d", 1, 2, 4, false, false},
	{"3d", 2, 3, 6, false, false},
	{"cube", 3, 3, 4, true, false},
	{"1darray", 4, 2, 2, true, false},
	{"2darray", 5, 3, 4, true, false},
	{"2dmsaa", 6, 3, 4, false, true},
	{"2darraymsaa", 7, 4, 4, true, true},
}

// Sets of dims, a bit for each.
const (
	allDims    = 0xff
	plainDims  = 0x3f
	gatherDims = 0x2a
	msaaDims   = 0xc0
)

// Image describes an image intrinsic. Its arguments are, in order: data, the mask, the address (offset, bias,
// compare value, gradients, coordinates, then level or clamp), the resource, the sampler and its unorm bit, the
// texture fail control and the cache policy. An index of an argument that it lacks is -1.
type Image struct {
	// Op is the name between "image." and the dimension, such as "sample.c.lz".
	Op string
	// Base names the instruction family, such as "IMAGE_SAMPLE_C_LZ".
	Base string
	Dim  *Dim

	Store, Atomic, AtomicX2, Sampler, Gather4, MSAA, NoReturn, HasD16 bool
	// Coordinates is false only for getresinfo; LodOrClampOrMip says that one more value follows them.
	Coordinates, LodOrClampOrMip bool

	NumData, NumGradients, NumVAddrs, NumArgs       int
	DMask, Offset, Bias, ZCompare, Lod, Mip         int
	VAddrStart, GradientStart, CoordStart, VAddrEnd int
	Rsrc, Samp, Unorm, TexFailCtrl, CachePolicy     int

	desc target.IntrinsicDesc
}

// ImageOf describes an image intrinsic, and gives nil for any other.
func ImageOf(id target.Intrinsic) *Image {
	if id < firstImage {
		return nil
	}
	return &images().list[id-firstImage]
}

type imageTable struct {
	list   []Image
	byName map[string]target.Intrinsic
}

var images = sync.OnceValue(func() *imageTable {
	t := &imageTable{list: make([]Image, 0, 800), byName: make(map[string]target.Intrinsic, 800)}
	t.add("load", allDims, "")
	t.add("load.mip", plainDims, "")
	t.add("store", allDims, "")
	t.add("store.mip", plainDims, "")
	t.add("msaa.load", msaaDims, "")
	t.add("msaa.load.x", msaaDims, "")
	t.add("getresinfo", allDims, "")
	t.add("getlod", plainDims, "")
	const atomics = "swap cmpswap add sub smin umin smax umax and or xor inc dec fmin fmax " +
		"add.flt min.flt max.flt pk.add.f16 pk.add.bf16"
	for name := range strings.FieldsSeq(atomics) {
		t.add("atomic."+name, allDims, "")
	}
	for _, compare := range []string{"", ".c"} {
		for _, level := range []string{"", ".cl", ".l", ".lz", ".b", ".b.cl", ".d", ".d.cl", ".cd", ".cd.cl"} {
			for _, offset := range []string{"", ".o"} {
				t.add("sample"+compare+level+offset, plainDims, "")
				t.add("sample"+compare+level+offset, plainDims, ".nortn")
				if !strings.Contains(level, "d") {
					t.add("gather4"+compare+level+offset, gatherDims, "")
				}
			}
		}
	}
	return t
})

func (t *imageTable) add(op string, shapes int, suffix string) {
	words := strings.Split(op, ".")
	base := "IMAGE_" + strings.ToUpper(strings.Join(words, "_")) + strings.ReplaceAll(suffix, ".", "_")
	if rest, ok := strings.CutPrefix(base, "IMAGE_GET"); ok {
		base = "IMAGE_GET_" + rest
	}
	for i := range dims {
		if shapes>>i&1 == 0 {
			continue
		}
		image := Image{Op: op, Base: base, Dim: &dims[i], NoReturn: suffix != ""}
		image.desc.Name = imagePrefix + op + "." + dims[i].Name + suffix
		image.describe(words)
		t.byName[image.desc.Name] = firstImage + target.Intrinsic(len(t.list))
		t.list = append(t.list, image)
	}
}

func (m *Image) describe(words []string) {
	kind := words[0]
	has := func(word string) bool { return slices.Contains(words[1:], word) }
	m.Store, m.Atomic, m.AtomicX2 = kind == "store", kind == "atomic", has("cmpswap")
	m.Gather4, m.MSAA = kind == "gather4", kind == "msaa"
	m.Sampler = kind == "sample" || m.Gather4 || kind == "getlod"
	m.Coordinates = kind != "getresinfo"
	m.HasD16 = !m.Atomic && kind != "getlod" && m.Coordinates
	m.LodOrClampOrMip = has("l") || has("cl") || has("mip") || !m.Coordinates
	gradients := has("d") || has("cd")

	next := 0
	take := func(present bool) int {
		if !present {
			return -1
		}
		next++
		return next - 1
	}
	take(m.Store || m.Atomic)
	take(m.AtomicX2)
	m.NumData = next
	m.DMask = take(!m.Atomic)
	m.VAddrStart = next
	m.Offset, m.Bias, m.ZCompare = take(has("o")), take(has("b")), take(has("c"))
	m.GradientStart = next
	if gradients {
		m.NumGradients = m.Dim.Gradients
	}
	next += m.NumGradients
	m.CoordStart = next
	if m.Coordinates {
		next += m.Dim.Coords
	}
	m.Lod, m.Mip = take(has("l") || has("cl")), take(has("mip") || !m.Coordinates)
	m.VAddrEnd, m.NumVAddrs = next, next-m.VAddrStart
	m.Rsrc, m.Samp, m.Unorm = take(true), take(m.Sampler), take(m.Sampler)
	m.TexFailCtrl, m.CachePolicy = take(true), take(true)
	m.NumArgs = next

	for _, i := range []int{m.DMask, m.Unorm, m.TexFailCtrl, m.CachePolicy} {
		if i >= 0 {
			m.desc.ImmArgs |= 1 << i
		}
	}
	switch {
	case m.Atomic:
		m.desc.Flags = effects | divergent
	case m.NoReturn:
		m.desc.Flags = effects
	case m.Store:
		m.desc.Flags = writes
	case m.Coordinates && kind != "getlod":
		m.desc.Flags = reads
	}
	// Implicit derivatives read neighbouring lanes.
	if m.Sampler && !m.Gather4 && !gradients && !has("l") && !has("lz") {
		m.desc.Flags |= convergent
	}
}
