package emulate

import (
	"math"
	"regexp"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/amdgpu/internal/hw/addrspace"
	"github.com/litrun/litrun/backend/internal/interp"
	"github.com/litrun/litrun/backend/internal/mir/op"
)

// swizzledBit, in the last dword of a buffer descriptor, gives each lane memory of its own: it marks the stack's.
const swizzledBit = 1 << 23

// addressMask has the bits of a buffer's base.
const addressMask = 1<<48 - 1

// resource is a buffer's descriptor.
type resource struct {
	base, stride uint64
	// records counts bytes, or elements for an access with an index.
	records  uint64
	swizzled bool
}

func newResource(low, high uint64) resource {
	return resource{
		base: low & addressMask, stride: low >> 48 & 0x3fff,
		records: high & math.MaxUint32, swizzled: high>>32&swizzledBit != 0,
	}
}

func (m *machine) resource(o operand) resource {
	return newResource(m.read(o.part(0, 2), 0), m.read(o.part(2, 2), 0))
}

// drawDescriptor gives one that mostly covers all memory, and now and then little.
func drawDescriptor(in *interp.Inputs, base uint64) interp.Value {
	records := uint64(math.MaxUint32)
	if in.IntN(4) == 0 {
		records = 4 << in.IntN(8)
	}
	return interp.Concat(interp.Word(64, base|in.Uint64N(16)<<52), interp.Word(64, records))
}

// locate gives the address of an access, or one in nothingLoaded if it is out of range.
func (r resource) locate(index, offset uint64, indexed bool, size int) interp.Address {
	offset &= math.MaxUint32
	inRange := offset+uint64(size) <= r.records
	if indexed {
		inRange = index < r.records
	}
	if !inRange && r.records != math.MaxUint32 {
		return interp.Address{Space: nothingLoaded}
	}
	return interp.Address{Space: addrspace.Global, At: r.base + r.stride*index + offset}
}

var bufferName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(
		`^(RAW|STRUCT|S|G_AMDGPU|G_AMDGPU_S)(?:_PTR)?_BUFFER_(LOAD|STORE|ATOMIC)(?:_([US])?(BYTE|SHORT)|_(\w+))?$`)
})

// buffer gives the step of an unformatted buffer access, as an intrinsic or as a generic instruction, or nil.
func (m *machine) buffer(o *interp.Op, name string) interp.Step {
	if strings.Contains(name, "format") || strings.Contains(name, "tbuffer") {
		return m.formatted(o, name)
	}
	g := bufferName().FindStringSubmatch(strings.ToUpper(strings.ReplaceAll(name, ".", "_")))
	if g == nil || len(o.Out) > 1 {
		return nil
	}
	family := g[1]
	action := g[2]
	atomic := atomicCodes[g[5]]
	if (g[5] != "") != (action == "ATOMIC") {
		return nil
	}
	// The operands are the data, the descriptor, perhaps an index, and offsets.
	data := int(bit(action != "LOAD") + bit(atomic == op.G_ATOMIC_CMPXCHG))
	descriptor := o.In[data]
	index, indexed := o.NewReg().Fill(interp.Word(32, 0)), family == "STRUCT"
	offsets := o.In[data+1 : len(o.In)-1]
	switch family {
	case "STRUCT":
		index, offsets = offsets[0], offsets[1:]
	case "G_AMDGPU":
		offsets = offsets[1:4]
		if o.Imm(len(o.In)-1) != 0 {
			index, indexed = o.In[data+1], true
		}
	}
	at := func(i, _ int) (interp.Address, bool) {
		sum, ok := uint64(0), descriptor[i].Defined() && index[i].Defined()
		for _, r := range offsets {
			sum, ok = sum+r[i].Uint(), ok && r[i].Defined()
		}
		r := newResource(descriptor[i].Slice(0, 64).Uint(), descriptor[i].Slice(64, 64).Uint())
		m.oddBuffer = m.oddBuffer || r.swizzled || !descriptor[i].Defined()
		// Generations differ on an access that is partly in range, and on whether the scalar offset counts.
		a := r.locate(index[i].Uint(), sum, indexed, 1)
		ok = ok && a == r.locate(index[i].Uint(), sum, indexed, (o.Accessed.Size()+7)/8)
		if a.Space == nothingLoaded {
			first := offsets[0][i].Uint()
			ok = ok && action != "ATOMIC" && (indexed || r.records <= first && first <= sum && sum < 1<<31)
			if action == "STORE" {
				a.Space = nothingStored
			}
		}
		// A scalar load ignores the low bits of its address.
		scalar := family == "S" || family == "G_AMDGPU_S"
		return a, ok && !r.swizzled && sum&math.MaxUint32 < math.MaxUint32-64 && (!scalar || (r.base|sum)%4 == 0)
	}
	t := o.Src[0]
	if action == "LOAD" {
		t = o.Dst[0]
	}
	o.Accessed, o.Ranges = t, nil
	if g[4] != "" {
		o.Accessed = interp.Scalar(dataNames[g[4]])
	}
	switch {
	case action == "STORE":
		return o.Store(at)
	case action == "LOAD":
		o.Code = op.G_ZEXTLOAD
		if g[3] == "S" {
			o.Code = op.G_SEXTLOAD
		}
		return o.Load(at)
	case atomic == op.G_ATOMIC_CMPXCHG:
		return o.Atomic(atomic, at, t, o.In[1], o.In[0])
	}
	return o.Atomic(atomic, at, t, o.In[0])
}
