package intrinsic

import (
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/internal/mir/target"
)

func TestEveryIntrinsicIsFoundWithTypeSuffixes(t *testing.T) {
	for id := None + 1; id < firstImage+target.Intrinsic(len(images().list)); id++ {
		if got, _ := Lookup(Desc(id).Name + ".v4f32.p1"); got != id {
			t.Errorf("%s is found as %s", Desc(id).Name, Desc(got).Name)
		}
	}
}

func TestImageArguments(t *testing.T) {
	for name, immediates := range map[string]uint32{
		"llvm.amdgcn.image.store.mip.2d":       1<<1 | 1<<6 | 1<<7,
		"llvm.amdgcn.image.atomic.cmpswap.2d":  1<<5 | 1<<6,
		"llvm.amdgcn.image.getresinfo.2dmsaa":  1<<0 | 1<<3 | 1<<4,
		"llvm.amdgcn.image.sample.c.d.cl.o.3d": 1<<0 | 1<<15 | 1<<16 | 1<<17,
	} {
		if id, _ := Lookup(name); Desc(id).ImmArgs != immediates {
			t.Errorf("%s has the immediates %b, want %b", name, Desc(id).ImmArgs, immediates)
		}
	}
}

func TestEveryBufferIntrinsicIsDescribed(t *testing.T) {
	for id := range Listed() {
		name := Desc(id).Name
		structured := strings.HasPrefix(name, "llvm.amdgcn.struct.")
		want := structured || strings.HasPrefix(name, "llvm.amdgcn.raw.")
		b := BufferOf(id)
		if (b != nil) != want || want && b.Indexed != structured {
			t.Errorf("%s is described as %+v", name, b)
		}
	}
}
