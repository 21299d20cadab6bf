package mirtext

import (
	"slices"

	"github.com/litrun/litrun/backend/internal/mir"
)

// The YAML fields of a function, listed once for both reading and writing.

// header is a function's fields as plain values.
type header struct {
	name       string
	alignment  int
	properties [len(propertyKeys)]struct{ value, present bool }
}

// propertyKeys are in llc's order. One without a property belongs to other targets and is always false.
var propertyKeys = [...]struct {
	key      string
	property mir.Properties
	// computed marks what the parser works out from the body unless it is stated.
	computed bool
}{
	{key: "exposesReturnsTwice", property: mir.ExposesReturnsTwice},
	{key: "legalized", property: mir.Legalized},
	{key: "regBankSelected", property: mir.RegBankSelected},
	{key: "selected", property: mir.Selected},
	{key: "failedISel", property: mir.FailedISel},
	{key: "tracksRegLiveness", property: mir.TracksRegLiveness},
	{key: "hasWinCFI"},
	{"noPhis", mir.NoPhis, true},
	{"isSSA", mir.IsSSA, true},
	{"noVRegs", mir.NoVRegs, true},
	{"hasFakeUses", mir.HasFakeUses, true},
	{key: "callsEHReturn"},
	{key: "callsUnwindInit"},
	{key: "hasEHContTarget"},
	{key: "hasEHScopes"},
	{key: "hasEHFunclets"},
	{key: "isOutlined"},
	{key: "debugInstrRef"},
	{key: "failsVerification", property: mir.FailsVerification},
	{key: "tracksDebugUserValues", property: mir.TracksDebugUserValues},
}

func (h *header) fields() []mir.Field {
	fields := make([]mir.Field, 0, len(propertyKeys)+2)
	fields = append(fields, mir.Field{Key: "name", Value: &h.name}, mir.Field{Key: "alignment", Value: &h.alignment})
	for i, p := range propertyKeys {
		field := mir.Field{Key: p.key, Value: &h.properties[i].value, Present: &h.properties[i].present}
		if !p.computed {
			field.Default = "false"
		}
		fields = append(fields, field)
	}
	return fields
}

// unusedLists belong to features that this backend lacks; they must be empty.
var unusedLists = []string{"entry_values", "callSites", "debugValueSubstitutions", "constants"}

func flag(key string, value *bool) mir.Field {
	return mir.Field{Key: key, Value: value, Default: "false"}
}

func number[T int | int64](key string, value *T) mir.Field {
	return mir.Field{Key: key, Value: value, Default: "0"}
}

func text(key string, value *string) mir.Field {
	return mir.Field{Key: key, Value: value, Default: "''"}
}

func frameFields(f *mir.FrameFacts) []mir.Field {
	return []mir.Field{
		flag("isFrameAddressTaken", &f.FrameAddressTaken),
		flag("isReturnAddressTaken", &f.ReturnAddressTaken),
		flag("hasStackMap", new(bool)),
		flag("hasPatchPoint", new(bool)),
		number("stackSize", &f.StackSize),
		number("offsetAdjustment", new(int)),
		number("maxAlignment", &f.MaxAlignment),
		flag("adjustsStack", &f.AdjustsStack),
		flag("hasCalls", &f.HasCalls),
		text("stackProtector", new(string)),
		text("functionContext", new(string)),
		{Key: "maxCallFrameSize", Value: &f.MaxCallFrameSize, Default: "4294967295"},
		number("cvBytesOfCalleeSavedRegisters", new(int)),
		flag("hasOpaqueSPAdjustment", new(bool)),
		flag("hasVAStart", new(bool)),
		flag("hasMustTailInVarArgFunc", new(bool)),
		flag("hasTailCall", &f.HasTailCall),
		flag("isCalleeSavedInfoValid", &f.CalleeSavedInfoValid),
		number("localFrameSize", &f.LocalFrameSize),
		text("savePoint", new(string)),
		text("restorePoint", new(string)),
	}
}

var stackKinds = []string{
	mir.StackDefault: "default", mir.StackSpill: "spill-slot", mir.StackVariable: "variable-sized",
}

// stackEntry is a stack object with the fields that the text adds.
type stackEntry struct {
	*mir.StackObject
	id   int
	kind string
}

func (e *stackEntry) fields(fixed bool) []mir.Field {
	stack, restored := "default", true
	fields := []mir.Field{
		{Key: "id", Value: &e.id},
		text("name", &e.Name),
		{Key: "type", Value: &e.kind, Default: "default"},
		number("offset", &e.Offset),
		number("size", &e.Size),
		number("alignment", &e.Align),
		{Key: "stack-id", Value: &stack, Default: "default"},
		flag("isImmutable", &e.Immutable),
		flag("isAliased", &e.Aliased),
		text("callee-saved-register", new(string)),
		{Key: "callee-saved-restored", Value: &restored, Default: "true"},
		{Key: "local-offset", Value: new(int), Present: new(bool)},
		text("debug-info-variable", new(string)),
		text("debug-info-expression", new(string)),
		text("debug-info-location", new(string)),
	}
	return slices.DeleteFunc(fields, func(f mir.Field) bool {
		switch f.Key {
		case "name":
			return fixed
		case "isImmutable", "isAliased":
			return !fixed || e.Kind == mir.StackSpill
		}
		return f.Key == "size" && e.Kind == mir.StackVariable
	})
}
