package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/litrun/litrun/runner/internal/engine"
)

type junitSuites struct {
	XMLName xml.Name      `xml:"testsuites"`
	Time    seconds       `xml:"time,attr"`
	Suites  []*junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     seconds     `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
}

// Earlier attempts are in the elements that Maven's Surefire introduced.
type junitCase struct {
	Class   string         `xml:"classname,attr"`
	Name    string         `xml:"name,attr"`
	Time    seconds        `xml:"time,attr"`
	Failure *junitMessage  `xml:"failure"`
	Rerun   []junitMessage `xml:"rerunFailure"`
	Flaky   []junitMessage `xml:"flakyFailure"`
	Skipped *junitMessage  `xml:"skipped"`
	Output  string         `xml:"system-out,omitempty"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type seconds float64

func (s seconds) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "%.3f", float64(s)), nil }

// WriteJUnit writes r as JUnit XML, with lit's names for suites, classes and cases.
func (r *Report) WriteJUnit(w io.Writer) error {
	doc := junitSuites{Time: seconds(r.Elapsed)}
	suites := map[string]*junitSuite{}
	for _, t := range r.Tests {
		name, file, _ := strings.Cut(t.Name, " :: ")
		name = strings.ReplaceAll(name, ".", "-")
		if suites[name] == nil {
			suites[name] = &junitSuite{Name: name}
			doc.Suites = append(doc.Suites, suites[name])
		}
		suite := suites[name]
		dir, base := path.Split(file)
		c := junitCase{
			Class: name + "." + cmp.Or(strings.ReplaceAll(strings.TrimSuffix(dir, "/"), ".", "_"), name),
			Name:  base,
			Time:  seconds(t.Elapsed),
		}
		var retries []junitMessage
		for i, retry := range t.Retried {
			retries = append(retries,
				junitMessage{fmt.Sprintf("attempt %d failed", i+1), string(engine.Fail), retry.Output})
		}
		switch {
		case t.Code.IsFailure():
			c.Failure, c.Rerun = &junitMessage{t.headline(), string(t.Code), t.Output}, retries
			suite.Failures++
		case t.didNotRun():
			c.Skipped = &junitMessage{Message: t.headline()}
			suite.Skipped++
		case t.Code == engine.Updated:
			c.Output = "updated: the test failed, and passes now that it is rewritten"
		case t.Cached:
			c.Output = "cached: the test passed before with the same inputs"
		default:
			c.Flaky = retries
		}
		suite.Tests++
		suite.Time += c.Time
		suite.Cases = append(suite.Cases, c)
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	fmt.Fprint(w, xml.Header)
	defer fmt.Fprintln(w)
	return encoder.Encode(doc)
}

// headline is one line on why a test failed or did not run.
func (t *Record) headline() string {
	text := t.Output
	if len(t.Problems) > 0 {
		text = t.Problems[0].Message
	}
	text, _, _ = strings.Cut(text, "\n")
	return cmp.Or(text, map[engine.Code]string{
		engine.Excluded: "Test not selected", engine.Skipped: "The run ended early",
	}[t.Code], string(t.Code))
}
