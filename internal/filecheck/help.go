package filecheck

import (
	"fmt"
	"strings"
)

const versionText = "FileCheck (litrun), compatible with LLVM version 22\n"

func helpText() string {
	var b strings.Builder
	b.WriteString(`Usage: FileCheck [flags] CHECK-FILE

Matches standard input against the directives in CHECK-FILE. Exits with 0 on a match, 1 on a mismatch or a bad flag,
and 2 if a file is unreadable, empty or malformed. Flags take one dash or two, and are also read from FILECHECK_OPTS.

  llc test.ll -o - | FileCheck test.ll --check-prefixes=CHECK,GFX10 --diff

`)
	for _, f := range flags() {
		usage := dashed(f.name)
		if f.placeholder != "" && f.name != "D" {
			usage += "="
		}
		if f.help != "" {
			fmt.Fprintf(&b, "  %-32s %s\n", usage+f.placeholder, f.help)
		}
	}
	return b.String()
}

// Suites match on how the first and the last line begin.
const dumpHelpText = `The following description was requested by -dump-input=help.

A dump shows the input between <<<<<< and >>>>>>, with a row of marks under a line for each search that touched it.
-dump-input-filter and -dump-input-context choose the lines; -v adds the matches, and -vv every search.
-diff shows all wrong lines instead, where the dump stops at the first after each label.

  - 12:       line 12 of the input; a blank stands for its line feed
  - next:7    a result of the CHECK-NEXT on line 7 of the check file; next:7'2 is its third
  - not:imp1  a result of the first -implicit-check-not
  - ^~~       a match
  - !~~       a match that is forbidden, on the wrong line, or dropped for overlapping another
  - X~~       the text searched in vain
  - ?         the text most like the pattern that was not found
  - .         lines left out
  - colors    green is right, red wrong, magenta a guess, cyan a dropped match or text that nothing matched
`
