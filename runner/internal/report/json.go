package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/litrun/litrun/internal/textfile"
	"github.com/litrun/litrun/runner/internal/causes"
	"github.com/litrun/litrun/runner/internal/engine"
)

// A head is all of a JSON report but its tests, which are written and read one at a time.
type head struct {
	Version   [3]int         `json:"__version__"`
	Elapsed   float64        `json:"elapsed"`
	Shard     *Shard         `json:"shard,omitempty"`
	NoExecute bool           `json:"no_execute,omitempty"`
	Causes    []causes.Cause `json:"causes"`
	Baseline  *Comparison    `json:"baseline,omitempty"`
	Skipped   []string       `json:"skipped,omitempty"`  // selected, but not run to their end
	Excluded  []string       `json:"excluded,omitempty"` // in this shard, but left out by --exclude-xfail
}

// WriteJSON writes r in lit's format, which lists only the tests that have a verdict, with more fields.
func (r *Report) WriteJSON(w io.Writer) error {
	h := head{
		Version: r.Version, Elapsed: r.Elapsed, Shard: r.Shard, NoExecute: r.NoExecute,
		Causes: append([]causes.Cause{}, r.Causes...), Baseline: r.Baseline,
	}
	var listed []*Record
	for i := range r.Tests {
		switch t := &r.Tests[i]; {
		case t.Code == engine.Skipped:
			h.Skipped = append(h.Skipped, t.Name)
		case t.Code != engine.Excluded:
			listed = append(listed, t)
		case r.Shard != nil:
			h.Excluded = append(h.Excluded, t.Name)
		}
	}
	var piece bytes.Buffer
	if err := newEncoder(&piece, "").Encode(h); err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%s,\n  \"tests\": [", bytes.TrimSuffix(piece.Bytes(), []byte("\n}\n")))
	const indent = "    "
	encoder, separator := newEncoder(&piece, indent), ""
	for _, t := range listed {
		piece.Reset()
		if err := encoder.Encode(Entry{Record: *t, Details: t.loadDetails(), Marks: t.loadMarks()}); err != nil {
			return err
		}
		fmt.Fprintf(out, "%s\n%s%s", separator, indent, bytes.TrimSpace(piece.Bytes()))
		separator = ","
	}
	fmt.Fprint(out, "\n  ]\n}\n")
	return out.Flush()
}

func newEncoder(w io.Writer, prefix string) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetIndent(prefix, "  ")
	encoder.SetEscapeHTML(false)
	return encoder
}

// Read reads a JSON report of litrun's or lit's, without the details of its tests.
func Read(path string) (*Report, error) {
	return read(path, func(e *Entry) Record { return e.Record })
}

// Read reads a JSON report of litrun's or lit's, and keeps the details of its tests.
func (s *Spool) Read(path string) (*Report, error) { return read(path, s.Keep) }

func read(path string, keep func(*Entry) Record) (*Report, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	r, err := decode(json.NewDecoder(textfile.NewReader(file)), keep)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is empty or cut short")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a JSON report: %w", path, err)
	}
	return r, nil
}

func decode(decoder *json.Decoder, keep func(*Entry) Record) (*Report, error) {
	r := &Report{}
	var skipped, excluded []string
	fields := map[json.Token]any{
		"__version__": &r.Version, "elapsed": &r.Elapsed, "shard": &r.Shard, "no_execute": &r.NoExecute,
		"skipped": &skipped, "excluded": &excluded,
	}
	err := within(decoder, '{', func() error {
		name, err := decoder.Token()
		switch {
		case err != nil:
			return err
		case name == "tests":
			return r.decodeTests(decoder, keep)
		case fields[name] != nil:
			return decoder.Decode(fields[name])
		}
		return decoder.Decode(new(json.RawMessage))
	})
	switch {
	case err != nil:
		return nil, err
	case decoder.More():
		return nil, errors.New("more follows its end")
	case r.Tests == nil:
		return nil, errors.New(`it has no "tests"`)
	}
	for _, name := range skipped {
		r.Tests = append(r.Tests, Record{Name: name, Code: engine.Skipped})
	}
	for _, name := range excluded {
		r.Tests = append(r.Tests, Record{Name: name, Code: engine.Excluded})
	}
	return r, nil
}

func (r *Report) decodeTests(decoder *json.Decoder, keep func(*Entry) Record) error {
	r.Tests = []Record{}
	return within(decoder, '[', func() error {
		var e Entry
		if err := decoder.Decode(&e); err != nil {
			return err
		}
		e.Standing = "" // it held against another baseline
		if e.Code.IsFailure() && e.Marks == nil {
			e.infer()
		}
		r.Tests = append(r.Tests, keep(&e))
		return nil
	})
}

// within reads an object or an array, and calls member for each of its members.
func within(decoder *json.Decoder, opening json.Delim, member func() error) error {
	first, err := decoder.Token()
	if err == nil && first != opening {
		return fmt.Errorf("expected %v at byte %d", opening, decoder.InputOffset())
	}
	for err == nil && decoder.More() {
		err = member()
	}
	if err == nil {
		_, err = decoder.Token()
	}
	return err
}

// WriteTrace writes r in Chrome's trace format, with a row for each worker.
func (r *Report) WriteTrace(w io.Writer) error {
	type event struct {
		Name     string `json:"name"`
		Phase    string `json:"ph"`
		Process  int    `json:"pid"`
		Thread   int    `json:"tid"`
		Start    int64  `json:"ts"`
		Duration int64  `json:"dur"`
	}
	var first float64
	for _, t := range r.Tests {
		if t.Start != 0 && (first == 0 || t.Start < first) {
			first = t.Start
		}
	}
	out := bufio.NewWriter(w)
	fmt.Fprint(out, `{"traceEvents": [`)
	encoder, separator := newEncoder(out, ""), ""
	for _, t := range r.Tests {
		if t.didNotRun() {
			continue
		}
		fmt.Fprint(out, separator)
		separator = ","
		err := encoder.Encode(event{
			Name: t.Name, Phase: "X", Process: t.Worker + 1, Thread: 1,
			Start: int64(max(t.Start-first, 0) * 1e6), Duration: int64(t.Elapsed * 1e6),
		})
		if err != nil {
			return err
		}
	}
	fmt.Fprintln(out, "]}")
	return out.Flush()
}

func (t *Record) didNotRun() bool {
	return t.Code == engine.Excluded || t.Code == engine.Skipped || t.Code == engine.Unsupported
}
