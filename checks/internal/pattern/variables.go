package pattern

import (
	"fmt"
	"maps"
	"math/big"
	"strings"

	"github.com/litrun/litrun/checks/internal/numeric"
	"github.com/litrun/litrun/checks/internal/source"
)

// Variables holds the values captured or defined so far.
type Variables struct {
	Strings map[string]string
	Numbers numeric.Values
}

// Clone returns a copy that can be changed.
func (v Variables) Clone() Variables {
	c := Variables{map[string]string{}, numeric.Values{}}
	maps.Copy(c.Strings, v.Strings)
	maps.Copy(c.Numbers, v.Numbers)
	return c
}

// ClearLocal forgets the variables whose names do not begin with "$".
func (v Variables) ClearLocal() {
	maps.DeleteFunc(v.Strings, func(name, _ string) bool { return name[0] != '$' })
	maps.DeleteFunc(v.Numbers, func(name string, _ *big.Int) bool { return name[0] != '$' })
}

// Set gives the variable that part defines the value that text spells.
func (v Variables) Set(part *Part, text string) {
	if part.Kind == Number {
		v.Numbers[part.Block.Defines] = part.Block.Format.Value(text)
	} else {
		v.Strings[part.Text] = text
	}
}

// Value returns the text that a substituting part of pat stands for.
func (v Variables) Value(pat *Pattern, part *Part) (string, []*source.Error) {
	if part.Kind == Number {
		return part.Block.Text(v.Numbers)
	}
	text, ok := v.Strings[part.Text]
	if !ok {
		return "", []*source.Error{source.Errorf(pat.PartPos(part), "undefined variable: %s", part.Text)}
	}
	return text, nil
}

// Define parses the definitions of -D, NAME=text or #%fmt,NAME=expr, and returns their values.
func (p *Parser) Define(definitions []string) (Variables, []*source.Error) {
	if len(definitions) == 0 {
		return Variables{}, nil
	}
	buf := &source.Buffer{Name: "Global defines"}
	var b strings.Builder
	cursors := make([]source.Cursor, len(definitions))
	for i, def := range definitions {
		fmt.Fprintf(&b, "Global define #%d: ", i+1)
		tail := "\n"
		if strings.HasPrefix(def, "#") && strings.Contains(def, "=") {
			b.WriteString(def + " (parsed as: [[")
			def, tail = strings.Replace(def, "=", ":", 1), "]])\n"
		}
		cursors[i] = source.Cursor{Pos: source.Pos{Buf: buf, Offset: b.Len()}, Text: def}
		b.WriteString(def + tail)
	}
	buf.Text = b.String()

	vars := Variables{}.Clone()
	var errs []*source.Error
	for i, c := range cursors {
		if !strings.Contains(definitions[i], "=") {
			errs = append(errs, c.Errorf("missing equal sign in global definition"))
		} else if c.Eat("#") {
			errs = append(errs, p.defineNumber(c, vars)...)
		} else if err := p.defineString(c, vars); err != nil {
			errs = append(errs, err)
		}
	}
	for _, err := range errs {
		err.Gap = true
	}
	return vars, errs
}

func (p *Parser) defineNumber(c source.Cursor, vars Variables) []*source.Error {
	block, err := p.Scope.Parse(c, 0, false)
	if err == nil && (!block.HasExpr() || block.Defines == "") {
		err = c.Errorf("missing value in numeric variable definition")
	}
	if err != nil {
		return []*source.Error{err}
	}
	value, errs := block.Eval(vars.Numbers)
	if errs == nil {
		vars.Numbers[block.Defines] = value
	}
	return errs
}

func (p *Parser) defineString(c source.Cursor, vars Variables) *source.Error {
	left := c.Skip(strings.IndexByte(c.Text, '='))
	rest := left
	name, err := rest.Variable()
	if err != nil {
		return err
	}
	if name.At("@") || rest.Text != "" {
		return left.Errorf("invalid name in string variable definition '%s'", left.Text)
	}
	if _, defined := vars.Strings[name.Text]; !defined { // the first definition stands
		vars.Strings[name.Text] = c.Text[1:]
	}
	return p.Scope.DeclareString(name)
}
