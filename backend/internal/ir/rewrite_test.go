package ir

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func straightLine(t *testing.T) *Function {
	t.Helper()
	m, err := Parse("f.ll", []byte(`define i32 @f(i32 %x) {
  %a = mul i32 %x, 2
  %1 = add i32 %a, %a
  %b = mul i32 %1, 2
  %2 = xor i32 %b, %a
  ret i32 %2
}`))
	if err != nil {
		t.Fatal(err)
	}
	return m.Function("f")
}

func TestRewriteKeepsWhatItIsNotOffered(t *testing.T) {
	f := straightLine(t)
	f.Rewrite(OpMul.Only(), func(b *Builder, in *Instr) Value { return b.BinaryInt(OpShl, in.Args[0], 1) })
	f.Renumber()
	want := "%1 = shl i32 %x, 1\n  %2 = add i32 %1, %1\n  %3 = shl i32 %2, 1\n  %4 = xor i32 %3, %1\n  ret i32 %4"
	if got := NewPrinter(f.Module).Function(f); !strings.Contains(got, want) {
		t.Errorf("got\n%s", got)
	}
	if !f.MayHave(OpShl.Only()) || f.MayHave(Calls|Divisions) {
		t.Errorf("the opcodes are %b", f.opcodes)
	}
}

func TestRenumberFreesNames(t *testing.T) {
	f := straightLine(t)
	b := f.Named("b").(*Instr)
	f.Renumber()
	f.Replace(map[Value]Value{b: b.Args[0]})
	if !f.isTaken("b") {
		t.Error("a name is free within the pass that removes its value")
	}
	f.Renumber()
	if f.FreshName("b") != "b" || f.FreshName("a") != "a1" || f.Named("b") != nil {
		t.Error("the names are not those that are left")
	}
}

func TestUsesGrow(t *testing.T) {
	f := straightLine(t)
	a, b, uses := f.Named("a"), f.Named("b"), f.Uses()
	want := slices.Concat(uses.Of(b), uses.Of(a))
	uses.Replace(a, b)
	if !slices.Equal(uses.Of(b), want) || len(want) != 4 || len(uses.Of(a)) != 0 || len(uses.Of(f.Numbered(1))) != 1 {
		t.Errorf("the uses are %v, want %v", uses.Of(b), want)
	}
}

func TestTwinHasAllButThePlace(t *testing.T) {
	var in Instr
	own := []string{"entry", "Block", "Local"}
	for field, value := range reflect.ValueOf(&in).Elem().Fields() {
		if slices.Contains(own, field.Name) {
			continue
		}
		switch {
		case value.CanInt():
			value.SetInt(1)
		case value.CanUint():
			value.SetUint(1)
		case value.Kind() == reflect.String:
			value.SetString("s")
		case value.Kind() == reflect.Slice:
			value.Set(reflect.MakeSlice(field.Type, 1, 1))
		default:
			value.Set(reflect.New(field.Type.Elem()))
		}
	}
	if twin := in.Twin(); !reflect.DeepEqual(twin, &in) {
		t.Errorf("got %#v", twin)
	}
}

func TestReleasedMemoryLeavesNoTrace(t *testing.T) {
	reprint := func(src string) string {
		m, err := Parse("f.ll", []byte(src))
		if err != nil {
			return err.Error()
		}
		defer m.Release()
		return string(NewPrinter(m).AppendModule(nil, "f.ll"))
	}
	sources := []string{sample, "define void @f() {\n call void @later()\n br label %loop\n}", "declare i32 @f(i8)"}
	var first []string
	for i := range 4 * len(sources) {
		if got := reprint(sources[i%len(sources)]); i < len(sources) {
			first = append(first, got)
		} else if got != first[i%len(sources)] {
			t.Errorf("round %d gives\n%s", i, got)
		}
	}
	if !strings.Contains(first[1], "undefined value '%loop'") || strings.Contains(first[2], "later") {
		t.Errorf("got %q", first[1:])
	}
}

func TestBasesAlongAChain(t *testing.T) {
	m, err := Parse("f.ll", []byte("define void @f(ptr %p) {\n ret void\n}"))
	if err != nil {
		t.Fatal(err)
	}
	f := m.Function("f")
	b, bases := Before(f.Blocks[0].Terminator()), Bases{Layout: m.Layout}
	var pointer Value = f.Params[0]
	for i := range int64(30) {
		if base, offset := bases.Of(pointer); base != f.Params[0] || offset != 3*i {
			t.Errorf("step %d is %d from %v", i, offset, base)
		}
		pointer = b.Offset(pointer, m.Int(I64, 3))
	}
}
