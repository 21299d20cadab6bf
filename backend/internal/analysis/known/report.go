package known

import (
	"fmt"
	"strings"

	"github.com/litrun/litrun/backend/internal/mir"
)

// Report lists what is known of each result in a function, as llc's print<gisel-value-tracking> does.
func (a *Analysis) Report(f *mir.Function) string {
	var text strings.Builder
	fmt.Fprintf(&text, "name: @%s\n", f.Name)
	for mi := range f.Instrs() {
		for _, r := range mi.Regs(0, mi.NumDefs()) {
			if !r.IsVirtual() || f.Type(r) == 0 {
				continue
			}
			home := "_"
			if info := f.RegInfo(r); info.Class != nil {
				home = info.Class.Name
			} else if info.Bank != nil {
				home = info.Bank.Name
			}
			fmt.Fprintf(&text, "  %%%d:%s KnownBits:%s SignBits:%d\n", r.Index(), home, a.Bits(r), a.SignBits(r))
		}
	}
	return text.String()
}

// String spells the bits from the highest, with a question mark for one that is unknown.
func (k Bits) String() string {
	text := make([]byte, k.Width())
	zero, one := k.Zero.Big(), k.One.Big()
	for i := range text {
		text[len(text)-1-i] = "?01!"[zero.Bit(i)+2*one.Bit(i)]
	}
	return string(text)
}
