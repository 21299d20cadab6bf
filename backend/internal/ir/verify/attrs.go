package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/litrun/litrun/backend/internal/ir"
)

// A place is where an attribute stands.
type place uint8

const (
	onParameter place = 1 << iota
	onResult
	onFunction
)

var placeNames = map[place]string{onParameter: "parameters", onResult: "return values", onFunction: "functions"}

// An attrRule says where an attribute may stand and, if fits is set, on values of which types.
type attrRule struct {
	places place
	fits   func(*ir.Type) bool
}

func hasPointers(t *ir.Type) bool { return t.Scalar().IsPointer() }

func hasFloats(t *ir.Type) bool {
	for t.Kind == ir.ArrayKind {
		t = t.Elem
	}
	if t.Kind == ir.StructKind && len(t.Fields) > 0 {
		t = t.Fields[0]
	}
	return t.Scalar().IsFloat()
}

const onValue = onParameter | onResult

var attrRules = sync.OnceValue(func() map[string]attrRule {
	return map[string]attrRule{
		"zeroext":   {onValue, (*ir.Type).IsInt},
		"signext":   {onValue, (*ir.Type).IsInt},
		"range":     {onValue, func(t *ir.Type) bool { return t.Scalar().IsInt() }},
		"nofpclass": {onValue, hasFloats},
		"noundef":   {onValue, func(t *ir.Type) bool { return t != ir.Void }},
		"inreg":     {places: onValue},
		"returned":  {places: onParameter},
		"immarg":    {places: onParameter},

		"align":                   {onValue | onFunction, hasPointers},
		"noalias":                 {onValue, (*ir.Type).IsPointer},
		"nonnull":                 {onValue, (*ir.Type).IsPointer},
		"dereferenceable":         {onValue, (*ir.Type).IsPointer},
		"dereferenceable_or_null": {onValue, (*ir.Type).IsPointer},
		"byval":                   {onParameter, (*ir.Type).IsPointer},
		"byref":                   {onParameter, (*ir.Type).IsPointer},
		"sret":                    {onParameter, (*ir.Type).IsPointer},
		"nest":                    {onParameter, (*ir.Type).IsPointer},
		"nocapture":               {onParameter, (*ir.Type).IsPointer},
		"captures":                {onParameter, (*ir.Type).IsPointer},
		"readnone":                {onParameter | onFunction, (*ir.Type).IsPointer},
		"readonly":                {onParameter | onFunction, (*ir.Type).IsPointer},
		"writeonly":               {onParameter | onFunction, (*ir.Type).IsPointer},

		"alwaysinline": {places: onFunction},
		"cold":         {places: onFunction},
		"convergent":   {places: onFunction},
		"memory":       {places: onFunction},
		"minsize":      {places: onFunction},
		"noinline":     {places: onFunction},
		"norecurse":    {places: onFunction},
		"noreturn":     {places: onFunction},
		"nosync":       {places: onFunction},
		"nounwind":     {places: onFunction},
		"optnone":      {places: onFunction},
		"optsize":      {places: onFunction},
		"speculatable": {places: onFunction},
		"strictfp":     {places: onFunction},
		"willreturn":   {places: onFunction},
	}
})

var (
	valueConflicts = [][2]string{
		{"zeroext", "signext"}, {"readnone", "readonly"}, {"readnone", "writeonly"}, {"readonly", "writeonly"},
	}
	functionConflicts = [][2]string{{"noinline", "alwaysinline"}, {"optsize", "optnone"}, {"minsize", "optnone"}}
)

func (v *verifier) placed(attrs ir.Attrs, at place, conflicts [][2]string) {
	for _, a := range attrs {
		if rule, known := attrRules()[a.Name]; known && rule.places&at == 0 {
			v.failf("this attribute does not apply to %s: %s", placeNames[at], a.Name)
		}
	}
	for _, pair := range conflicts {
		if attrs.Has(pair[0]) && attrs.Has(pair[1]) {
			v.failf("Attributes '%s and %s' are incompatible!", pair[0], pair[1])
		}
	}
}

func (v *verifier) valueAttrs(attrs ir.Attrs, t *ir.Type, at place) {
	valid := &v.validOnValue
	if len(attrs) == 0 || attrs.Shares(valid.attrs) && t == valid.t && at == valid.at {
		return
	}
	v.placed(attrs, at, valueConflicts)
	ways := 0 // of passing the value
	for _, a := range attrs {
		fits := attrRules()[a.Name].fits
		if fits != nil && !fits(t) || a.Name == "range" && a.Type != t.Scalar() {
			v.failf("Attribute '%s' applied to incompatible type!", spell(a))
		}
		if slices.Contains([]string{"byval", "byref", "inalloca", "preallocated", "nest"}, a.Name) {
			ways++
		}
	}
	if attrs.Has("inreg") || attrs.Has("sret") {
		ways++
	}
	v.require(ways <= 1,
		"Attributes 'byval', 'inalloca', 'preallocated', 'inreg', 'nest', 'byref', and 'sret' are incompatible!")
	if len(v.problems) == 0 {
		valid.attrs, valid.t, valid.at = attrs, t, at
	}
}

func spell(a ir.Attr) string {
	switch {
	case a.Name == "align":
		return fmt.Sprint("align ", a.Int)
	case a.Name == "range":
		return fmt.Sprintf("range(%s %d, %d)", a.Type, a.Lo.Int64(), a.Hi.Int64())
	case a.Type != nil:
		return fmt.Sprintf("%s(%s)", a.Name, a.Type)
	case a.Int != 0:
		return fmt.Sprintf("%s(%d)", a.Name, a.Int)
	case a.Value != "":
		return fmt.Sprintf("%s(%s)", a.Name, a.Value)
	}
	return a.Name
}

var (
	truth         = []string{"", "true", "false"}
	denormalModes = []string{"", "ieee", "preserve-sign", "positive-zero", "dynamic"}

	attrValues = map[string][]string{
		"frame-pointer":           {"all", "non-leaf", "none", "reserved"},
		"approx-func-fp-math":     truth,
		"less-precise-fpmad":      truth,
		"no-infs-fp-math":         truth,
		"no-jump-tables":          truth,
		"no-nans-fp-math":         truth,
		"no-signed-zeros-fp-math": truth,
		"unsafe-fp-math":          truth,
	}
)

func (v *verifier) functionAttrs(attrs ir.Attrs) {
	if len(attrs) == 0 || attrs.Shares(v.validOnFunction) {
		return
	}
	v.placed(attrs, onFunction, functionConflicts)
	v.require(!attrs.Has("optnone") || attrs.Has("noinline"), "Attribute 'optnone' requires 'noinline'!")
	for _, a := range attrs {
		values, limited := attrValues[a.Name]
		valid := !limited || slices.Contains(values, a.Value)
		switch a.Name {
		case "denormal-fp-math", "denormal-fp-math-f32":
			output, input, _ := strings.Cut(a.Value, ",")
			valid = slices.Contains(denormalModes, output) && slices.Contains(denormalModes, input)
		case "warn-stack-size", "patchable-function-entry", "patchable-function-prefix":
			if _, err := strconv.ParseUint(a.Value, 10, 32); err != nil {
				v.failf("%q takes an unsigned integer: %s", a.Name, a.Value)
			}
		}
		if !valid {
			v.failf("invalid value for '%s' attribute: %s", a.Name, a.Value)
		}
	}
	if len(v.problems) == 0 {
		v.validOnFunction = attrs
	}
}
