package llvmtools

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/litrun/litrun/internal/plainfile"
	"github.com/litrun/litrun/internal/textfile"
)

// SplitFile writes each part of a file, which starts at a line like `;--- name` or `//--- name`, into a folder.
func SplitFile(ctx context.Context, args []string, dir string, _ []string, stdin io.Reader, _, stderr io.Writer) int {
	if err := splitFile(plainfile.For(ctx), args, dir, stdin); err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	return 0
}

func splitFile(files plainfile.Files, args []string, dir string, stdin io.Reader) error {
	fail := func(cause any) error { return fmt.Errorf("split-file: error: %v", cause) }
	var operands []string
	leadingLines := false
	for _, arg := range args {
		switch flag := strings.TrimLeft(arg, "-"); flag {
		case arg, "":
			operands = append(operands, arg)
		case "leading-lines", "no-leading-lines":
			leadingLines = flag == "leading-lines"
		default:
			return fail("unknown option " + arg)
		}
	}
	if len(operands) != 2 || operands[1] == "" {
		return errors.New("usage: split-file [--leading-lines] <file> <directory>")
	}
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(dir, path)
	}
	name, out := operands[0], resolve(operands[1])
	var data []byte
	var err error
	if name == "-" {
		data, err = files.ReadAll(stdin)
	} else {
		data, err = files.Read(resolve(name))
	}
	if err != nil {
		return fail(err)
	}
	parts, err := splitParts(name, data)
	if err != nil {
		return err
	}
	if info, err := os.Stat(out); err == nil && info.Mode().IsRegular() {
		_ = files.Remove(out) // if it stays, writing the first part says so
	}
	for _, p := range parts {
		if leadingLines {
			p.text = append(bytes.Repeat([]byte("\n"), p.line), p.text...)
		}
		path := filepath.Join(out, p.name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), files.Write(path, p.text)); err != nil {
			return fail(err)
		}
	}
	return nil
}

type part struct {
	name string
	line int // of the separator
	text []byte
}

func splitParts(file string, data []byte) ([]part, error) {
	var parts []part
	var faults []error
	seen := map[string]bool{}
	number := 0
	_, text := textfile.CutMark(string(data))
	for line := range bytes.Lines([]byte(text)) {
		number++
		comment := 1
		if bytes.HasPrefix(line, []byte("//")) {
			comment = 2
		}
		rest, isSeparator := bytes.CutPrefix(line[comment:], []byte("--- "))
		if !isSeparator {
			if len(parts) > 0 {
				parts[len(parts)-1].text = append(parts[len(parts)-1].text, line...)
			}
			continue
		}
		name, fault := strings.TrimRight(string(rest), "\r\n"), ""
		switch {
		case name == "":
			fault = "empty part name"
		case name != strings.TrimSpace(name):
			fault = "part name cannot have leading or trailing space"
		case seen[name]:
			fault = fmt.Sprintf("'%s' occurs more than once", bytes.TrimSpace(line))
		}
		if fault != "" {
			faults = append(faults, fmt.Errorf("%s:%d: error: %s", file, number, fault))
		}
		seen[name] = true
		parts = append(parts, part{name: name, line: number})
	}
	if len(parts) == 0 {
		return nil, fmt.Errorf("split-file: error: %s: no part separator was found", file)
	}
	return parts, errors.Join(faults...)
}
