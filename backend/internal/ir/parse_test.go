package ir

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const sample = `
target datalayout = "e-p:64:64-p3:32:32-p5:32:32-i64:64-v96:128-A5-G1-ni:7"
%pair = type { i8, %inner }
%inner = type <{ i16, i64 }>
@table = internal addrspace(3) global [2 x ptr] [ptr @later, ptr null], align 16
define amdgpu_ps float @f(i32 inreg %n, ptr addrspace(1) align 8, <2 x half> %v) #0 !dbg !1 {
  br label %loop
loop:
  %i = phi i32 [ 0, %1 ], [ %next, %loop ], !note !0
    #dbg_value(i32 %next, !1, !DIExpression(DW_OP_deref), !1)
  %next = add nuw i32 %i, 1
  %p = getelementptr inbounds %pair, ptr addrspace(1) %0, i32 %i, i32 1, i32 1
  %x = load volatile <3 x i32>, ptr addrspace(1) %p, !range !0
  %old = atomicrmw umax ptr addrspace(3) @late, i32 %n syncscope("agent") acq_rel
  %s = shufflevector <2 x half> %v, <2 x half> splat (half 1.0), <3 x i32> <i32 3, i32 poison, i32 0>
  call void asm sideeffect "s_nop $0", "i"(i32 1)
  %done = icmp uge i32 %next, %n
  br i1 %done, label %"the end", label %loop
"the end":
  %r = tail call fast float @llvm.fabs.f32(float 0x3FB99999A0000000)
  ret float %r
}
declare void @later()
@late = external addrspace(3) global i32
attributes #0 = { nounwind memory(argmem: read) "denormal-fp-math"="ieee,ieee" }
!0 = !{i32 0, i32 8}
!1 = distinct !DISubprogram(name: "f", flags: DIFlagA | DIFlagB, unit: null, line: 4)
`

func TestParse(t *testing.T) {
	m, err := Parse("sample.ll", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	f := m.Function("f")
	instr := func(name string) *Instr { return f.Named(name).(*Instr) }
	for name, ok := range map[string]bool{
		"calling convention": f.CallConv == CallAMDGPUPS,
		"attribute group": f.Attrs.Value("denormal-fp-math") == "ieee,ieee" &&
			f.Attrs.Value("memory") == "argmem: read",
		"parameter attributes": f.Params[0].Attrs.Has("inreg") && f.Params[1].Attrs.Int("align") == 8,
		"slots":                f.Numbered(0) == f.Params[1] && f.Numbered(1) == f.Blocks[0],
		"forward value":        instr("i").Incoming(f.Blocks[1]) == instr("next") && instr("next").Flags == NUW,
		"forward variable":     instr("old").Args[0] == m.Lookup("late") && instr("old").SyncScope == "agent",
		"forward function":     m.Globals[0].Init.(*Const).Elems[0] == m.Function("later"),
		"default alignment":    instr("x").Align == 16 && instr("old").Align == 4,
		"metadata":             instr("x").Metadata.Get("range").Const(1) == m.Int(I32, 8),
		"debug record":         instr("next").Debug[0].Args[0].(*MDValue).Value == instr("next"),
		"specialized node":     m.Metadata[1].Field("flags") == MDWord("DIFlagA | DIFlagB"),
		"shuffle":              instr("s").Ty.String() == "<3 x half>" && instr("s").Indices[1] == -1,
		"implicit declaration": instr("r").CalledFunction().Sig.String() == "float (float)" && len(m.Functions) == 3,
		"struct layout": m.Layout.AllocSize(instr("p").Elem) == 11 &&
			m.Layout.Offset(instr("p").Elem.Fields[1], 1) == 2,
		"uses":         len(f.Uses().Of(instr("next"))) == 2,
		"quoted block": f.Blocks[2].String() == `%"the end"` && f.Preds()[f.Blocks[2]][0] == f.Blocks[1],
		"line":         instr("next").Line == 11,
	} {
		if !ok {
			t.Errorf("%s is wrong", name)
		}
	}
}

func TestErrors(t *testing.T) {
	body := func(s string) string { return "define void @f(i32 %a) {\n" + s + "\nret void\n}" }
	for src, want := range map[string]string{
		body("%x = add i64 %a, 1"):                  "2:14: error: '%a' defined with type 'i32' but expected 'i64'",
		body("%x = add i32 %y, 1"):                  "2:14: error: use of undefined value '%y'",
		body("%a = add i32 1, 1"):                   "2:1: error: multiple definition of local value named 'a'",
		body("%x = fadd float 0.1, 1.0"):            "2:17: error: floating point constant invalid for type",
		body("%x = zext i32 %a to i8"):              "2:11: error: invalid cast opcode for cast from 'i32' to 'i8'",
		body("call void @g()"):                      "2:11: error: use of undefined value '@g'",
		body("store i8 0, ptr null, align 3"):       "2:29: error: alignment is not a power of two",
		"!0 = !{!7}":                                "1:8: error: use of undefined metadata '!7'",
		"%t = type { [2 x %t] }":                    "1:1: error: identified structure type 't' is recursive",
		"@g = global i8 0\n@g = global i8 0":        "2:1: error: redefinition of global '@g'",
		"@g = global " + strings.Repeat("{", 10000): "1:269: error: nesting deeper than 256 levels",
	} {
		if _, err := Parse("t.ll", []byte(src)); err == nil || err.Error() != "t.ll:"+want {
			t.Errorf("%.60q: got %v, want %s", src, err, want)
		}
	}
}

func TestConstantsPrintAsLLVMDoes(t *testing.T) {
	m, err := Parse("sample.ll", []byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	for src, want := range map[string]string{
		"i8 255":                               "-1",
		"i128 -18446744073709551617":           "-18446744073709551617",
		"half -2.0":                            "0xHC000",
		"float 16777216.0":                     "0x4170000000000000",
		"float 0.5":                            "5.000000e-01",
		"float 0x7FF4000000000000":             "0x7FF4000000000000",
		"<2 x i16> <i16 0, i16 0>":             "zeroinitializer",
		"<2 x i16> <i16 3, i16 3>":             "splat (i16 3)",
		"ptr inttoptr (i64 0 to ptr)":          "null",
		"ptr blockaddress(@f, %loop)":          "blockaddress(@f, %loop)",
		"i32 ptrtoint (ptr @later to i32)":     "ptrtoint (ptr @later to i32)",
		"ptr getelementptr (i8, ptr @f, i8 0)": "@f",
	} {
		v, end, err := m.ParseConstant(src + ", rest")
		if err != nil || end != len(src) || v.(interface{ String() string }).String() != want {
			t.Errorf("%s: got %v, %d, %v; want %s", src, v, end, err, want)
		}
	}
}

func TestHalfConversion(t *testing.T) {
	for bits := range uint64(1 << 16) {
		if back := FloatToBits(Half, FloatFromBits(Half, bits)); back != bits {
			t.Fatalf("%#x comes back as %#x", bits, back)
		}
	}
	for v, want := range map[float64]uint64{65519: 0x7bff, 65520: 0x7c00, 0x1p-25: 0, 0x1.8p-24: 2, math.Pi: 0x4248} {
		if got := FloatToBits(Half, v); got != want {
			t.Errorf("%g rounds to %#x, want %#x", v, got, want)
		}
	}
}

func TestCorpus(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("CORPUS"), "GlobalISel", "*.*"))
	if len(files) == 0 {
		t.Skip("no corpus")
	}
	embedded := regexp.MustCompile(`(?ms)\A(.*?)^(\.\.\.|---)`)
	for _, file := range files {
		src, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(file) != ".ll" {
			_, rest, found := strings.Cut(string(src), "\n--- |")
			if !found {
				continue
			}
			src = []byte(embedded.FindStringSubmatch(rest)[1])
		}
		src = []byte(strings.ReplaceAll(string(src), "CODE_OBJECT_VERSION", "500")) // the RUN lines do this with sed
		if _, err := Parse(file, src); err != nil {
			t.Error(err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Add("@a = alias i8, getelementptr (i8, ptr @b, i32 1)\n@b = constant [2 x i8] c\"a\\00\"")
	f.Fuzz(func(t *testing.T, src string) {
		_, err := Parse("fuzz.ll", []byte(src))
		var located *Error
		if err != nil && (!errors.As(err, &located) || located.Line < 1 || located.Column < 1) {
			t.Errorf("error without a position: %v", err)
		}
	})
}

func TestLayoutOfDeeplySharedStructs(t *testing.T) {
	src := "%s0 = type { i8, i16 }\n"
	for i := range 50 {
		src += fmt.Sprintf("%%s%d = type { %%s%d, %%s%[2]d }\n", i+1, i)
	}
	m, err := Parse("deep.ll", []byte(src+"@g = external global %s50"))
	if err != nil {
		t.Fatal(err)
	}
	if size := m.Layout.AllocSize(m.Globals[0].ValueType); size != 4<<50 {
		t.Errorf("the size is %d", size)
	}
}
