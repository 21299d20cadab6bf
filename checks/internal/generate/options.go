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

type options struct {
	kind    *kind
	version int

	tool, march, function, globals, namePrefix     string
	functions, replacements, globalNames, hexNames []*regexp.Regexp
	filters                                        []filter

	disabled, generatedFuncs, noUnused, fixedStack          bool
	extraScrub, keepSP, scrubRIP, keepMemShuffle            bool
	preserve, signature, scrubAttrs, checkAttrs, resetNames bool
	unique, sort                                            bool
}

// A flag is an option of LLVM's scripts. At most one of its fields after kinds is set; with none, it has no bearing
// on the checks, and is not recorded.
type flag struct {
	names   string
	kinds   []*kind
	on, off *bool
	text    *string
	regexes *[]*regexp.Regexp
	parse   func(name, value string) error
}

// flags lists the options of a generator in the order of a NOTE line.
func (o *options) flags() []flag {
	asm := []*kind{asmKind}
	ir := []*kind{irKind}
	irAndCC := []*kind{irKind, ccKind}
	scripts := []*kind{mirKind, asmKind, irKind, ccKind, analysisKind, trackingKind, mcKind}
	ignore := func(_, _ string) error { return nil }
	all := []flag{
		{names: "--tool", kinds: []*kind{irKind, mirKind, mcKind}, text: &o.tool},
		{names: "--function", kinds: []*kind{asmKind, irKind, mirKind, analysisKind, trackingKind}, text: &o.function},
		{names: "--functions --function", kinds: []*kind{ccKind}, regexes: &o.functions},
		{names: "--print-fixed-stack", kinds: []*kind{mirKind}, on: &o.fixedStack},
		{names: "--extra_scrub", kinds: asm, on: &o.extraScrub},
		{names: "--x86_extra_scrub", kinds: []*kind{ccKind}, on: &o.extraScrub},
		{names: "--no_x86_scrub_sp", kinds: asm, on: &o.keepSP},
		{names: "--x86_scrub_sp", kinds: asm, off: &o.keepSP},
		{names: "--x86_scrub_rip", kinds: asm, on: &o.scrubRIP},
		{names: "--no_x86_scrub_rip", kinds: asm, off: &o.scrubRIP},
		{names: "--no_x86_scrub_mem_shuffle", kinds: asm, on: &o.keepMemShuffle},
		{names: "--tool", kinds: asm, text: &o.tool},
		{names: "--default-march", kinds: []*kind{asmKind, mcKind}, text: &o.march},
		{names: "--unique", kinds: []*kind{mcKind}, on: &o.unique},
		{names: "--sort", kinds: []*kind{mcKind}, on: &o.sort},
		{names: "-p --preserve-names", kinds: ir, on: &o.preserve},
		{names: "--function-signature", kinds: irAndCC, on: &o.signature},
		{names: "--scrub-attributes", kinds: ir, on: &o.scrubAttrs},
		{names: "--check-attributes", kinds: irAndCC, on: &o.checkAttrs},
		{names: "--check-globals", kinds: irAndCC, text: &o.globals},
		{names: "--reset-variable-names", kinds: irAndCC, on: &o.resetNames},
		{names: "--include-generated-funcs", kinds: scripts, on: &o.generatedFuncs},
		{names: "--disable", kinds: scripts, on: &o.disabled},
		{names: "--enable", kinds: scripts, off: &o.disabled},
		{names: "--replace-value-regex", kinds: scripts, regexes: &o.replacements},
		{names: "--prefix-filecheck-ir-name", kinds: scripts, text: &o.namePrefix},
		{names: "--global-value-regex", kinds: scripts, regexes: &o.globalNames},
		{names: "--global-hex-value-regex", kinds: scripts, regexes: &o.hexNames},
		{names: "--filter --filter-out --filter-out-after", kinds: append(scripts, plainKind), parse: o.addFilter},
		{names: "--no-generate-body-for-unused-prefixes", kinds: scripts, on: &o.noUnused},
		{names: "--version", kinds: kinds, parse: o.setVersion},
		{names: "--force-update -u --update-only -v --verbose", kinds: kinds},
		{
			names: "--tool-binary --opt-binary --llc-binary --llvm-mc-binary --llvm-mca-binary", kinds: kinds,
			parse: ignore,
		},
		{names: "--clang --opt --llvm-bin", kinds: kinds, parse: ignore},
	}
	return slices.DeleteFunc(all, func(f flag) bool { return !slices.Contains(f.kinds, o.kind) })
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
	if err := errors.Join(o.parse(args), o.parseText(d.args)); err != nil {
		return nil, err
	}
	if o.globals == "" {
		o.globals = o.defaultGlobals()
	}
	return o, nil
}

// applyBodyOptions gives each line the options that the UTC_ARGS lines above it have made.
func (u *updater) applyBodyOptions() error {
	current := u.options
	for i := range u.lines {
		l := &u.lines[i]
		if before, args, found := strings.Cut(l.text, argsKeyword); found && isCommentStart(before) {
			current = new(*current)
			if err := current.parseText(args); err != nil {
				return fmt.Errorf("line %d: %w", l.number, err)
			}
		}
		l.options, l.disabled = current, current.disabled
	}
	return nil
}

func (o *options) defaultGlobals() string {
	if o.version >= 4 {
		return "smart"
	}
	return "none"
}

// lookUp returns the flag that a word names, or is the beginning of alone, and its full name.
func (o *options) lookUp(word string) (flag, string, error) {
	var found flag
	var names []string
	for _, f := range o.flags() {
		for name := range strings.FieldsSeq(f.names) {
			if name == word {
				return f, name, nil
			}
			if strings.HasPrefix(name, word) {
				found, names = f, append(names, name)
			}
		}
	}
	if len(names) != 1 {
		return flag{}, "", fmt.Errorf("%s is not implemented for the checks of %s", word, o.kind.script)
	}
	return found, names[0], nil
}

func (o *options) parse(args []string) error {
	for len(args) > 0 {
		word, value, joined := strings.Cut(args[0], "=")
		args = args[1:]
		if word == "--" || !strings.HasPrefix(word, "-") { // a script takes these for the names of tests
			continue
		}
		f, name, err := o.lookUp(word)
		if err != nil {
			return err
		}
		n := slices.IndexFunc(append(slices.Clip(args), "-"), func(arg string) bool {
			return strings.HasPrefix(arg, "-")
		})
		values := []string{value}
		switch {
		case f.on != nil:
			*f.on = true
		case f.off != nil:
			*f.off = false
		case joined, f.text == nil && f.regexes == nil && f.parse == nil:
		case f.text == &o.globals && n == 0:
			values[0] = "all"
		case len(args) == 0:
			return fmt.Errorf("%s needs a value", name)
		case f.regexes != nil:
			values, args = args[:max(n, 1)], args[max(n, 1):]
		default:
			values, args = args[:1], args[1:]
		}
		if err := f.set(name, values); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if !slices.Contains([]string{"", "none", "smart", "all"}, o.globals) {
		return fmt.Errorf("--check-globals is none, smart or all, not %s", o.globals)
	}
	return nil
}

func (f flag) set(name string, values []string) error {
	switch {
	case f.text != nil:
		*f.text = values[0]
	case f.parse != nil:
		return f.parse(name, values[0])
	case f.regexes != nil:
		for _, value := range values {
			re, err := regexp.Compile(value)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(*f.regexes, func(old *regexp.Regexp) bool { return old.String() == value }) {
				*f.regexes = append(slices.Clip(*f.regexes), re)
			}
		}
	}
	return nil
}

// parseText parses the words of UTC_ARGS. A backslash is kept, as regexes are written there without escaping.
func (o *options) parseText(text string) error {
	var words []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		word := ""
		for text != "" && text[0] != ' ' && text[0] != '\t' {
			piece := text[:1]
			rest := text[1:]
			closed := true
			if piece == `"` || piece == "'" {
				piece, rest, closed = strings.Cut(rest, piece)
			}
			if !closed {
				return errors.New("a quote in " + argsKeyword + " is not closed")
			}
			word, text = word+piece, rest
		}
		words = append(words, word)
	}
	return o.parse(words)
}

func quoteArg(re *regexp.Regexp) string {
	return `"` + strings.ReplaceAll(re.String(), `"`, `"'"'"`) + `"`
}

// note returns the NOTE line, without its comment sign.
func (o *options) note() string {
	var args []string
	for _, f := range o.flags() {
		name := strings.Fields(f.names)[0]
		switch {
		case f.on == &o.resetNames, f.on == &o.signature && o.version > 1:
		case f.text == &o.globals && o.globals == o.defaultGlobals():
		case f.on != nil && *f.on, f.text == &o.globals && o.globals == "all" && o.version < 4:
			args = append(args, name)
		case f.text != nil && *f.text != "":
			args = append(args, name, *f.text)
		case f.regexes != nil && *f.regexes != nil:
			args = append(args, name)
			for _, re := range *f.regexes {
				args = append(args, quoteArg(re))
			}
		case name == "--filter":
			for _, f := range o.filters {
				args = append(args, f.flag, quoteArg(f.re))
			}
		case name == "--version" && o.version > 1 && !o.kind.unversioned:
			args = append(args, name, strconv.Itoa(o.version))
		}
	}
	if args == nil {
		return advert + o.kind.script
	}
	return advert + o.kind.script + " " + argsKeyword + " " + strings.Join(args, " ")
}

// wants reports whether the checks of a function are to be rewritten.
func (o *options) wants(name string) bool {
	return !o.disabled && (o.function == "" || o.function == name)
}
