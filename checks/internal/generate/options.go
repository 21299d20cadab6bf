package generate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// latestVersion is that of new tests, as in LLVM 21.
const latestVersion = 5

// A kind is a generator and what tells it from the others.
type kind struct {
	script      string // as the NOTE line names it
	piece       string // what its output is cut into
	letter      string // by which the table of flags names it
	listsUnused bool   // even for RUN lines that allow unused prefixes
}

var (
	mirKind   = &kind{"utils/update_mir_test_checks.py", "MIR function", "m", false}
	asmKind   = &kind{"utils/update_llc_test_checks.py", "function", "a", true}
	irKind    = &kind{"utils/update_test_checks.py", "function", "i", true}
	plainKind = &kind{"litrun update", "text", "p", false}
)

func kinds() []*kind { return []*kind{mirKind, asmKind, irKind, plainKind} }

func (k *kind) new(u *updater) generator {
	switch k {
	case mirKind:
		return &mirGenerator{u}
	case asmKind:
		return &asmGenerator{updater: u}
	case irKind:
		return &irGenerator{updater: u}
	}
	return &plainGenerator{u}
}

type options struct {
	kind    *kind
	version int

	tool, march, function, globals string
	filters                        []filter
	globalNames                    []string

	disabled, generatedFuncs, noUnused, fixedStack          bool
	extraScrub, keepSP, scrubRIP, keepMemShuffle            bool
	preserve, signature, scrubAttrs, checkAttrs, resetNames bool
}

type filter struct {
	flag string
	re   *regexp.Regexp
}

// A flag is an option of LLVM's scripts. Exactly one of its fields after kinds is set.
type flag struct {
	names, kinds string
	on, off      *bool
	text         *string
	parse        func(name, value string) error
}

// flags lists the options in the order of a NOTE line.
func (o *options) flags() []flag {
	return []flag{
		{names: "--tool", kinds: "im", text: &o.tool},
		{names: "--function", kinds: "aim", text: &o.function},
		{names: "--print-fixed-stack", kinds: "m", on: &o.fixedStack},
		{names: "--extra_scrub", kinds: "a", on: &o.extraScrub},
		{names: "--no_x86_scrub_sp", kinds: "a", on: &o.keepSP},
		{names: "--x86_scrub_sp", kinds: "a", off: &o.keepSP},
		{names: "--x86_scrub_rip", kinds: "a", on: &o.scrubRIP},
		{names: "--no_x86_scrub_rip", kinds: "a", off: &o.scrubRIP},
		{names: "--no_x86_scrub_mem_shuffle", kinds: "a", on: &o.keepMemShuffle},
		{names: "--tool", kinds: "a", text: &o.tool},
		{names: "--default-march", kinds: "a", text: &o.march},
		{names: "-p --preserve-names", kinds: "i", on: &o.preserve},
		{names: "--function-signature", kinds: "i", on: &o.signature},
		{names: "--scrub-attributes", kinds: "i", on: &o.scrubAttrs},
		{names: "--check-attributes", kinds: "i", on: &o.checkAttrs},
		{names: "--check-globals", kinds: "i", text: &o.globals},
		{names: "--reset-variable-names", kinds: "i", on: &o.resetNames},
		{names: "--include-generated-funcs", kinds: "ai", on: &o.generatedFuncs},
		{names: "--disable", kinds: "aim", on: &o.disabled},
		{names: "--enable", kinds: "aim", off: &o.disabled},
		{names: "--global-value-regex", kinds: "i", parse: o.addGlobalName},
		{names: "--filter --filter-out --filter-out-after", kinds: "aimp", parse: o.addFilter},
		{names: "--no-generate-body-for-unused-prefixes", kinds: "aim", on: &o.noUnused},
		{names: "--version", kinds: "aimp", parse: o.setVersion},
	}
}

func (o *options) addGlobalName(_, value string) error {
	if !slices.Contains(o.globalNames, value) {
		o.globalNames = append(o.globalNames, value)
	}
	_, err := regexp.Compile(value)
	return err
}

func (o *options) addFilter(name, value string) error {
	re, err := regexp.Compile(value)
	if err == nil && !slices.ContainsFunc(o.filters, func(f filter) bool {
		return f.flag == name && f.re.String() == value
	}) {
		o.filters = append(o.filters, filter{name, re})
	}
	return err
}

func (o *options) setVersion(_, value string) (err error) {
	if o.version, err = strconv.Atoi(value); err != nil || o.version < 1 || o.version > latestVersion {
		return fmt.Errorf("versions 1 to %d are implemented, not %s", latestVersion, value)
	}
	return nil
}

// parseOptions reads the command line's options and then the test's own, which so have the last word.
func parseOptions(k *kind, args []string, d *document) (*options, error) {
	o := &options{kind: k, version: latestVersion}
	if d.generated {
		o.version = 1
	}
	own, err := splitArgs(d.args)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(o.parse(args), o.parse(own)); err != nil {
		return nil, err
	}
	if o.globals == "" {
		o.globals = o.defaultGlobals()
	}
	return o, nil
}

func (o *options) defaultGlobals() string {
	if o.version >= 4 {
		return "smart"
	}
	return "none"
}

func (o *options) parse(args []string) error {
	flags := o.flags()
	for len(args) > 0 {
		name, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		i := slices.IndexFunc(flags, func(f flag) bool {
			return slices.Contains(strings.Fields(f.names), name) && strings.Contains(f.kinds, o.kind.letter)
		})
		if i < 0 {
			return fmt.Errorf("%s is not implemented for the checks of %s", name, o.kind.script)
		}
		f := flags[i]
		switch {
		case f.on != nil:
			*f.on = true
			continue
		case f.off != nil:
			*f.off = false
			continue
		case joined:
		case name == "--check-globals" && (len(args) == 0 || strings.HasPrefix(args[0], "-")):
			value = "all"
		case len(args) == 0:
			return fmt.Errorf("%s needs a value", name)
		default:
			value, args = args[0], args[1:]
		}
		for name == "--global-value-regex" && len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			if err := f.parse(name, value); err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			value, args = args[0], args[1:]
		}
		if f.text != nil {
			*f.text = value
		} else if err := f.parse(name, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if !slices.Contains([]string{"", "none", "smart", "all"}, o.globals) {
		return fmt.Errorf("--check-globals is none, smart or all, not %s", o.globals)
	}
	return nil
}

// splitArgs cuts UTC_ARGS into words. A backslash is kept, as regexes are written there without escaping.
func splitArgs(text string) (words []string, err error) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		word := ""
		for text != "" && text[0] != ' ' {
			piece := text[:1]
			rest := text[1:]
			closed := true
			if piece == `"` || piece == "'" {
				piece, rest, closed = strings.Cut(rest, piece)
			}
			if !closed {
				return nil, errors.New("a quote in " + argsKeyword + " is not closed")
			}
			word, text = word+piece, rest
		}
		words = append(words, word)
	}
	return words, nil
}

func quoteArg(s string) string { return `"` + strings.ReplaceAll(s, `"`, `"'"'"`) + `"` }

// note returns the NOTE line, without its comment sign.
func (o *options) note() string {
	var args []string
	for _, f := range o.flags() {
		name := strings.Fields(f.names)[0]
		switch {
		case !strings.Contains(f.kinds, o.kind.letter), f.on == &o.resetNames, f.on == &o.signature && o.version > 1:
		case f.text == &o.globals && o.globals == o.defaultGlobals():
		case f.on != nil && *f.on, f.text == &o.globals && o.globals == "all" && o.version < 4:
			args = append(args, name)
		case f.text != nil && *f.text != "":
			args = append(args, name, *f.text)
		case name == "--global-value-regex" && o.globalNames != nil:
			args = append(args, name)
			for _, re := range o.globalNames {
				args = append(args, quoteArg(re))
			}
		case name == "--filter":
			for _, f := range o.filters {
				args = append(args, f.flag, quoteArg(f.re.String()))
			}
		case name == "--version" && o.version > 1 && o.kind != plainKind:
			args = append(args, name, strconv.Itoa(o.version))
		}
	}
	if args == nil {
		return advert + o.kind.script
	}
	return advert + o.kind.script + " " + argsKeyword + " " + strings.Join(args, " ")
}

// sparse reports whether the filters leave gaps between lines, so that NEXT cannot be used.
func (o *options) sparse() bool {
	return slices.ContainsFunc(o.filters, func(f filter) bool { return f.flag != "--filter-out-after" })
}

// filter returns the lines that pass. The first --filter or --filter-out that matches a line decides.
func (o *options) filter(lines []string) (kept []string) {
	if o.filters == nil {
		return lines
	}
	byDefault := !slices.ContainsFunc(o.filters, func(f filter) bool { return f.flag == "--filter" })
	for _, text := range lines {
		keep := byDefault
		decided := false
		last := false
		for _, f := range o.filters {
			switch {
			case !f.re.MatchString(text):
			case f.flag == "--filter-out-after":
				last = true
			case !decided:
				keep, decided = f.flag == "--filter", true
			}
		}
		if keep && (strings.TrimSpace(text) != "" || !o.sparse()) {
			kept = append(kept, text)
		}
		if last {
			break
		}
	}
	return kept
}
