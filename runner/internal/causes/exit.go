package causes

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/litrun/litrun/checks"
)

// A signature finds, in what a program has printed, the words that tell one failure from another.
type signature struct {
	kind    Kind
	pattern *regexp.Regexp // its first group holds the words
	lead    string
}

// signatures are tried in order. The formats are those of glibc, macOS, LLVM 21, the sanitizers, Go, Rust and bash.
var signatures = sync.OnceValue(func() []signature {
	return []signature{
		{Crash, regexp.MustCompile("Assertion [`'‘](.*)['’] failed"), "assertion failed: "},
		{Crash, regexp.MustCompile(`Assertion failed: (.*?)(?:, function |, file |\n|$)`), "assertion failed: "},
		{Crash, regexp.MustCompile(`((?:.*\n)?UNREACHABLE executed.*)`), ""},
		{Crash, regexp.MustCompile(`SUMMARY: (\w+Sanitizer: .*)`), ""},
		{Crash, regexp.MustCompile(`\*\*\* (Bad machine code: .*?) \*\*\*`), ""},
		{Crash, regexp.MustCompile(`(LLVM ERROR: .*)`), ""},
		{Crash, regexp.MustCompile(`(?m)((?:^panic: |panicked:? ).*)`), ""},
		{MissingTool, regexp.MustCompile(`(?m)([^\s':/]+)'?: (?:command )?not found$`), "command not found: "},
		{MissingTool,
			regexp.MustCompile("(?m)(?:: line \\d+: \\S*/|unable to find `)([^\\s':/]+)(?:: No such file|' in PATH)"),
			"command not found: "},
	}
})

var (
	framePattern = sync.OnceValue(func() *regexp.Regexp {
		// "#3 0x7f12 f(int) (lib.so+0x1)" with a symbolizer, "3  lib.so 0x7f12 f(int) + 12" without.
		return regexp.MustCompile(
			`(?m)^\s*(?:#\d+|\d+\s+\S+)\s+0x[0-9a-f]+ (?:in )?((?:\(anonymous namespace\)|[^(\n/])+)`)
	})
	passPattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Running pass ['"]([^'"]+)`) })
	errorPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\berror: *(.+)`) })
)

// handlers are the frames that every crash has on top.
var handlers = []string{
	"PrintStackTrace", "SignalHandler", "RunSignalHandlers", "CleanupOnSignal", "CrashRecovery", "__restore_rt",
	"_sigtramp", "pthread_kill", "raise", "gsignal", "abort", "__assert", "report_fatal_error", "llvm_unreachable",
}

func topFrames(output string) (frames []string) {
	const enough = 2
	for _, m := range framePattern().FindAllStringSubmatch(output, -1) {
		name, _, _ := strings.Cut(strings.TrimSpace(m[1]), " + ")
		isHandler := slices.ContainsFunc(handlers, func(h string) bool { return strings.Contains(name, h) })
		if name != "" && !isHandler && len(frames) < enough {
			frames = append(frames, quote(name))
		}
	}
	return frames
}

// particulars are what differs between two reports of the same fault, with what stands for each.
var particulars = sync.OnceValue(func() []replacement {
	return []replacement{
		{regexp.MustCompile(`\(in function:? [^)]*\)|in function:? \S+( [^:]*\):)?`), ""},
		{regexp.MustCompile(`[^\s'"(=]*[/\\][^\s'":)]+(:\d+)*|[\w.-]+\.\w+:\d+(:\d+)?`), "FILE"},
		{regexp.MustCompile(`([%@])[\w.$-]+`), "${1}x"},
		{regexp.MustCompile(`\b(0x[0-9a-fA-F]+|t?\d+)\b`), "N"},
		{regexp.MustCompile(`\s+`), " "},
	}
})

type replacement struct {
	pattern *regexp.Regexp
	with    string
}

const maxMessage = 120

func abstract(message string) string {
	message = clip(message, 4*maxMessage)
	// Of an instruction that a message prints, only the opcode tells.
	if before, after, ok := strings.Cut(message, " = "); ok && strings.Contains(before, ": ") {
		instruction := parse(checks.DiffLine{Kind: checks.Actual, Text: after})
		message = before[:strings.LastIndex(before, ": ")] + ": " + instruction.title()
	}
	for _, r := range particulars() {
		message = r.pattern.ReplaceAllString(message, r.with)
	}
	return clip(strings.TrimSpace(message), maxMessage)
}

// exitEdit names the cause of a command's failure. The headline says which command, and how it ended.
func exitEdit(headline, output string) edit {
	text := headline + "\n" + output
	for _, s := range signatures() {
		m := s.pattern.FindStringSubmatch(text)
		switch {
		case m == nil:
		case s.lead != "": // source text, which is the same in each report
			return plainEdit(s.kind, s.lead+clip(m[1], maxMessage))
		default:
			return plainEdit(s.kind, abstract(strings.TrimPrefix(m[1], headline)))
		}
	}
	frames := topFrames(output)
	passes := passPattern().FindAllStringSubmatch(output, -1)
	switch {
	case frames != nil:
		return plainEdit(Crash, "a crash in "+strings.Join(frames, ", called by "))
	case passes != nil:
		return plainEdit(Crash, "a crash in the pass "+quote(passes[len(passes)-1][1]))
	case strings.Contains(headline, " was ended by signal "):
		return plainEdit(Crash, headline)
	}
	program, _, _ := strings.Cut(headline, " exited with status ")
	if program != "FileCheck" { // which only notes that the program has printed nothing
		output, _, _ = strings.Cut(output, "FileCheck error: ")
	}
	if m := errorPattern().FindStringSubmatch(output); m != nil {
		return plainEdit(Error, clip(program, maxMessage)+": "+abstract(m[1]))
	}
	if output = strings.TrimSpace(output); output != "" {
		line, _, _ := strings.Cut(output, "\n")
		if strings.HasPrefix(line, "Traceback") { // Python says what is wrong last
			line = output[strings.LastIndexByte(output, '\n')+1:]
		}
		headline += ": " + abstract(line)
	}
	return plainEdit(Error, clip(headline, 2*maxMessage))
}

func plainEdit(kind Kind, summary string) edit {
	return edit{kind: kind, key: summary, summary: summary}
}
