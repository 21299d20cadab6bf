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

type junitSuite struct {
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Skipped  int        `xml:"skipped,attr"`
	Time     seconds    `xml:"time,attr"`
	Cases    junitCases `xml:"testcase"`
}

// junitCases are written one at a time, as each has its test's output.
type junitCases []*Record

func (cases junitCases) MarshalXML(encoder *xml.Encoder, start xml.StartElement) error {
	for _, t := range cases {
		if err := encoder.EncodeElement(t.junitCase(), start); err != nil {
			return err
		}
	}
	return nil
}

type junitSuites struct {
	XMLName xml.Name      `xml:"testsuites"`
	Time    seconds       `xml:"time,attr"`
	Suites  []*junitSuite `xml:"testsuite"`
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
	for i := range r.Tests {
		t := &r.Tests[i]
		name, _ := t.junitNames()
		if suites[name] == nil {
			suites[name] = &junitSuite{Name: name}
			doc.Suites = append(doc.Suites, suites[name])
		}
		suite := suites[name]
		switch {
		case t.Code.IsFailure():
			suite.Failures++
		case t.didNotRun():
			suite.Skipped++
		}
		suite.Tests++
		suite.Time += seconds(t.Elapsed)
		suite.Cases = append(suite.Cases, t)
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("", "  ")
	fmt.Fprint(w, xml.Header)
	defer fmt.Fprintln(w)
	return encoder.Encode(doc)
}

func (t *Record) junitNames() (suite, file string) {
	suite, file, _ = strings.Cut(t.Name, " :: ")
	return strings.ReplaceAll(suite, ".", "-"), file
}

func (t *Record) junitCase() junitCase {
	suite, file := t.junitNames()
	dir, base := path.Split(file)
	class := cmp.Or(strings.ReplaceAll(strings.TrimSuffix(dir, "/"), ".", "_"), suite)
	c := junitCase{Class: suite + "." + class, Name: base, Time: seconds(t.Elapsed)}
	details := t.loadDetails()
	var retries []junitMessage
	for i, retry := range details.Retried {
		message := fmt.Sprintf("attempt %d failed", i+1)
		retries = append(retries, junitMessage{Message: message, Type: string(engine.Fail), Text: retry.Output})
	}
	switch {
	case t.Code.IsFailure():
		c.Failure = &junitMessage{Message: t.headline(details), Type: string(t.Code), Text: details.Output}
		c.Rerun = retries
	case t.didNotRun():
		c.Skipped = &junitMessage{Message: t.headline(details)}
	case t.Code == engine.Updated:
		c.Output = "updated: the test failed, and passes now that it is rewritten"
	case t.Cached:
		c.Output = "cached: the test passed before with the same inputs"
	default:
		c.Flaky = retries
	}
	return c
}

// headline is one line on why a test failed or did not run.
func (t *Record) headline(details Details) string {
	text := details.Output
	if len(details.Problems) > 0 {
		text = details.Problems[0].Message
	}
	text, _, _ = strings.Cut(text, "\n")
	return cmp.Or(text, map[engine.Code]string{
		engine.Excluded: "Test not selected", engine.Skipped: "The run ended early",
	}[t.Code], string(t.Code))
}
