package numeric

import (
	"math/big"

	"github.com/litrun/litrun/checks/internal/source"
)

// MaxBits bounds a computed value; repeated squaring would otherwise exhaust memory.
const MaxBits = 1 << 20

// Values maps the names of numeric variables to their values, which are never changed in place.
type Values map[string]*big.Int

// A node is a literal, a variable or an operation.
type node struct {
	text        source.Cursor
	literal     *big.Int
	format      Format // of a variable
	apply       operation
	left, right *node
}

// An operation returns nil if it has no result.
type operation func(a, b *big.Int) *big.Int

func function(name string) operation {
	switch name {
	case "add", "+":
		return func(a, b *big.Int) *big.Int { return new(big.Int).Add(a, b) }
	case "sub", "-":
		return func(a, b *big.Int) *big.Int { return new(big.Int).Sub(a, b) }
	case "mul":
		return func(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }
	case "div":
		return func(a, b *big.Int) *big.Int {
			if b.Sign() == 0 {
				return nil
			}
			return new(big.Int).Quo(a, b)
		}
	case "min":
		return pick(-1)
	case "max":
		return pick(1)
	}
	return nil
}

func pick(order int) operation {
	return func(a, b *big.Int) *big.Int {
		if a.Cmp(b) == order {
			return a
		}
		return b
	}
}

// Eval returns the value of the block's expression, or an error for each undefined variable.
func (b *Block) Eval(values Values) (*big.Int, []*source.Error) {
	var errs []*source.Error
	v := b.expr.eval(values, &errs)
	if v == nil && errs == nil {
		errs = b.overflow()
	}
	return v, errs
}

// Text returns the value of the block's expression in its format.
func (b *Block) Text(values Values) (string, []*source.Error) {
	v, errs := b.Eval(values)
	if errs != nil {
		return "", errs
	}
	text, ok := b.Format.Text(v)
	if !ok {
		return "", b.overflow()
	}
	return text, nil
}

func (b *Block) overflow() []*source.Error {
	return []*source.Error{source.Errorf(b.pos, "unable to substitute variable or numeric expression: overflow error")}
}

func (n *node) eval(values Values, errs *[]*source.Error) *big.Int {
	switch {
	case n.literal != nil:
		return n.literal
	case n.apply == nil:
		v := values[n.text.Text]
		if v == nil {
			*errs = append(*errs, n.text.Errorf("undefined variable: %s", n.text.Text))
		}
		return v
	}
	a, b := n.left.eval(values, errs), n.right.eval(values, errs)
	if a == nil || b == nil {
		return nil
	}
	if v := n.apply(a, b); v != nil && v.BitLen() <= MaxBits {
		return v
	}
	return nil
}

// impliedFormat returns the format that the variables of n agree on.
func (n *node) impliedFormat() (Format, *source.Error) {
	if n.apply == nil {
		return n.format, nil
	}
	left, err := n.left.impliedFormat()
	if err != nil {
		return left, err
	}
	right, err := n.right.impliedFormat()
	switch {
	case err != nil || left == Format{}:
		return right, err
	case right != Format{} && left != right:
		return left, n.text.Errorf(
			"implicit format conflict between '%s' (%v) and '%s' (%v), need an explicit format specifier",
			n.left.text.Text, left, n.right.text.Text, right)
	}
	return left, nil
}
