package shell

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/runner/internal/linediff"
	"github.com/litrun/litrun/runner/internal/observe"
	"github.com/litrun/litrun/runner/internal/pyregex"
)

// maxDiffLines bounds the memory for a comparison, which takes about 150 bytes a line.
const maxDiffLines = 4_000_000

// A differ is one run of the diff builtin.
type differ struct {
	call    *Call
	input   plainfile.Files
	set     map[string]string
	context int
	ignore  *pyregex.Regexp
	differs bool
}

func diff(ctx context.Context, _ *State, call *Call) (int, *Error) {
	d := &differ{call: call, input: plainfile.For(ctx)}
	if err := d.run(); err != nil {
		return complain(call, "diff", err)
	}
	if d.differs {
		return 1, nil
	}
	return 0, nil
}

func (d *differ) run() (err error) {
	var names []string
	if d.set, names, err = options(d.call.Args, "wburI:U:", "--strip-trailing-cr"); err != nil {
		return err
	}
	if d.context, err = strconv.Atoi(cmp.Or(d.set["-U"], "3")); err != nil || d.context < 0 {
		return fmt.Errorf("invalid '-U' argument: %s", d.set["-U"])
	}
	if pattern, ok := d.set["-I"]; ok {
		if d.ignore, err = pyregex.Compile(`\A(?:` + pattern + ")"); err != nil {
			return err
		}
	}
	switch {
	case len(names) != 2:
		return errors.New("missing or extra operand")
	case !hasAny(d.set, "-r"):
		return d.files(names[0], names[1])
	case slices.Contains(names, "-"):
		return errors.New("cannot recursively compare '-'")
	}
	return d.trees(resolve(d.call.Dir, names[0]), resolve(d.call.Dir, names[1]))
}

func (d *differ) report(format string, args ...any) {
	d.differs = true
	fmt.Fprintf(d.call.Stdout, format, args...)
}

func (d *differ) trees(left, right string) error {
	paths := [2]string{left, right}
	var kinds [2]string
	for i, path := range paths {
		d.call.host.trace.Note(observe.Stat, path)
		switch info, err := os.Stat(path); {
		case err != nil:
			return err
		case info.IsDir():
			kinds[i] = "directory"
		case info.Size() == 0:
			kinds[i] = "regular empty file"
		default:
			kinds[i] = "regular file"
		}
	}
	if !slices.Contains(kinds[:], "directory") {
		return d.files(left, right)
	}
	if kinds[0] != kinds[1] {
		d.report("File %s is a %s while file %s is a %s\n", left, kinds[0], right, kinds[1])
		return nil
	}
	owners := map[string][]string{}
	var names []string
	for _, dir := range paths {
		d.call.host.trace.Note(observe.List, dir)
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
			owners[entry.Name()] = append(owners[entry.Name()], dir)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if len(owners[name]) == 1 {
			d.report("Only in %s: %s\n", owners[name][0], name)
		} else if err := d.trees(filepath.Join(left, name), filepath.Join(right, name)); err != nil {
			return err
		}
	}
	return nil
}

func (d *differ) files(left, right string) error {
	names := [2]string{left, right}
	var data [2][]byte
	for i, name := range names {
		if name == "-" {
			name = "/dev/stdin"
		} else {
			names[i] = resolve(d.call.Dir, name)
		}
		file, err := d.call.open(name)
		if err != nil {
			return err
		}
		data[i], err = d.input.ReadAll(file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	if bytes.Equal(data[0], data[1]) {
		return nil
	}
	if max(bytes.Count(data[0], []byte("\n")), bytes.Count(data[1], []byte("\n"))) > maxDiffLines {
		d.call.host.shortage = fmt.Errorf("more than %d lines, the limit for files that differ", maxDiffLines)
		return d.call.host.shortage
	}
	isText := utf8.Valid(data[0]) && utf8.Valid(data[1])
	var lines [2][]string
	for i := range data {
		for line := range strings.Lines(string(data[i])) {
			if isText {
				var err error
				if line, err = d.normalize(line); err != nil {
					return err
				}
			}
			if line != "" {
				lines[i] = append(lines[i], line)
			}
		}
	}
	if hunks := linediff.Hunks(lines[0], lines[1], d.context); len(hunks) > 0 {
		format := linediff.Context
		if !isText || hasAny(d.set, "-u", "-U") {
			format = linediff.Unified
		}
		d.report("%s", format(names[0], names[1], hunks))
	}
	return nil
}

// normalize returns line as the options compare it, or "" if it is ignored.
func (d *differ) normalize(line string) (string, error) {
	if d.ignore != nil {
		if ignored, err := d.ignore.Search(line); ignored || err != nil {
			return "", err
		}
	}
	switch {
	case hasAny(d.set, "-w"):
		return strings.Join(strings.Fields(line), "") + "\n", nil
	case hasAny(d.set, "-b"):
		return strings.Join(strings.Fields(line), " ") + "\n", nil
	case hasAny(d.set, "--strip-trailing-cr"):
		return strings.ReplaceAll(line, "\r\n", "\n"), nil
	}
	return line, nil
}
