package interp

import (
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
)

// Cause is why a program stopped early.
type Cause uint8

// The causes.
const (
	// Unsupported means that the interpreter lacks something.
	Unsupported Cause = iota
	// Undefined means that the program may do anything on these inputs.
	Undefined
	// Endless means that the steps ran out.
	Endless
	// Fault means that the program broke a rule of the machine.
	Fault
)

// Stop is the error of a program that cannot be prepared or run to its end.
type Stop struct {
	Cause Cause
	What  string
}

func (s *Stop) Error() string { return s.What }

// Halt abandons the preparation or the run; Catch turns that into a value.
func Halt(cause Cause, format string, args ...any) {
	panic(&Stop{cause, fmt.Sprintf(format, args...)})
}

// Catch runs do, and gives the reason if it halts. Any other panic is the interpreter's own failing, and says so.
func Catch(do func()) (stop *Stop) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Stop:
			stop = cause
		default:
			stop = &Stop{Unsupported, fmt.Sprintf("internal error of the judge%s: %v", panicSite(), cause)}
		}
	}()
	do()
	return nil
}

// panicSite must be called by a deferred function while the panic unwinds.
func panicSite() string {
	var pcs [16]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(3, pcs[:])])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf(" at %s:%d", filepath.Base(frame.File), frame.Line)
		}
	}
	return ""
}
