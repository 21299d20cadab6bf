package irlower

import (
	"slices"
	"strings"

	"github.com/litrun/litrun/backend/internal/ir"
)

// varargAlign is the alignment of each variable argument in its buffer.
const varargAlign = 4

// Variadics turns the variable arguments of a function, and of its calls, into one more: a pointer to a buffer on the
// caller's stack. A va_list is such a pointer.
func Variadics(f *ir.Function) {
	m := f.Module
	var list *ir.Param
	if f.Sig.VarArg {
		list = &ir.Param{Ty: m.PointerType(0), Index: len(f.Params), Func: f}
		list.Name = f.FreshName("varargs")
		f.Params = append(f.Params, list)
		f.Sig = withList(m, f.Sig)
	}
	if !f.Any(ir.OpCall.Only(), func(in *ir.Instr) bool {
		return in.Call.Sig.VarArg || strings.HasPrefix(in.IntrinsicName(), "va_")
	}) {
		return
	}
	var buffers []*ir.Instr
	f.Rewrite(ir.OpCall.Only(), func(b *ir.Builder, in *ir.Instr) ir.Value {
		switch {
		case in.IntrinsicIs("va_start") && list != nil:
			return b.Store(list, in.Args[0], m.Layout.Align(list.Ty))
		case in.IntrinsicIs("va_copy"):
			t := m.PointerType(0)
			return b.Store(b.Load(t, in.Args[1], m.Layout.Align(t)), in.Args[0], m.Layout.Align(t))
		case in.IntrinsicIs("va_end"):
			return in.Args[0]
		case in.Call.Sig.VarArg && in.IntrinsicName() == "" && !in.Flags.Has(ir.MustTail):
			buffers = append(buffers, passInBuffer(b, in))
		}
		return nil
	})
	slices.Reverse(buffers)
	f.Blocks[0].Insert(0, buffers...)
}

func withList(m *ir.Module, sig *ir.Type) *ir.Type {
	return m.FuncType(sig.Elem, append(slices.Clip(sig.Fields), m.PointerType(0)), false)
}

// passInBuffer stores a call's variable arguments, and gives the buffer, which is in no block yet.
func passInBuffer(b *ir.Builder, call *ir.Instr) *ir.Instr {
	buffer := &ir.Instr{
		Op: ir.OpAlloca, Ty: b.PointerType(b.Layout.AllocaAddrSpace), Args: []ir.Value{b.Int(ir.I32, 1)},
		Align: varargAlign,
	}
	fixed, size := len(call.Call.Sig.Fields), 0
	for i, arg := range call.CallArgs()[fixed:] {
		attrs := call.ArgAttrs(fixed + i)
		for _, name := range [...]string{"byval", "byref"} {
			if pointee, ok := attrs.Get(name); ok {
				arg = b.Load(pointee.Type, arg, max(int(attrs.Int("align")), 1))
			}
		}
		size += -size & (varargAlign - 1)
		b.Store(arg, b.Offset(buffer, b.Int(ir.I32, int64(size))), varargAlign)
		size += b.Layout.AllocSize(arg.Type())
	}
	buffer.Elem = b.ArrayType(max(size, 1), ir.I8)
	list := b.Cast(ir.OpAddrSpaceCast, b.PointerType(0), buffer)
	call.Args = append(call.Args[:fixed:fixed], list, call.Callee())
	call.Flags &^= ir.Tail
	details := *call.Call
	details.Sig = withList(b.Module, details.Sig)
	details.ArgAttrs = details.ArgAttrs[:min(len(details.ArgAttrs), fixed)]
	call.Call = &details
	return buffer
}
