package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// Counts counts functions, once for each command, and the instructions of those that both compilers print.
type Counts struct {
	Same         int `json:"same"`
	Differs      int `json:"differs"`
	Refused      int `json:"refused"`
	Failed       int `json:"failed"`
	Instructions int `json:"instructions"`
	Against      int `json:"instructions_against"`
}

func (c *Counts) add(f Function) {
	*map[Outcome]*int{Same: &c.Same, Differs: &c.Differs, Refused: &c.Refused, Failed: &c.Failed}[f.Outcome]++
	c.Instructions += f.Instructions
	c.Against += f.Against
}

// A Row is the counts of one pass on one subtarget, or on all.
type Row struct {
	Pass      string `json:"pass"`
	Subtarget string `json:"subtarget"`
	Counts
}

// allSubtargets stands in the row that sums up a pass.
const allSubtargets = "all"

// A Report is a whole comparison.
type Report struct {
	Counts
	Skipped   int        `json:"skipped_commands"`
	Rows      []*Row     `json:"rows"`
	Functions []Function `json:"functions"` // those that are not the same
}

// Add counts a function.
func (r *Report) Add(f Function) {
	r.add(f)
	for _, subtarget := range [...]string{allSubtargets, f.Subtarget} {
		row := &Row{Pass: f.Pass, Subtarget: subtarget}
		i, found := slices.BinarySearchFunc(r.Rows, row, func(a, b *Row) int {
			return cmp.Or(cmp.Compare(a.Pass, b.Pass), cmp.Compare(a.rank(), b.rank()),
				cmp.Compare(a.Subtarget, b.Subtarget))
		})
		if !found {
			r.Rows = slices.Insert(r.Rows, i, row)
		}
		r.Rows[i].add(f)
	}
	if f.Outcome != Same {
		r.Functions = append(r.Functions, f)
	}
}

// rank puts the sum first, and gfx900 before gfx1010.
func (r *Row) rank() int {
	if r.Subtarget == allSubtargets {
		return 0
	}
	return len(r.Subtarget)
}

// Print writes the table and the totals.
func (r *Report) Print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "pass\tsubtarget\tfunctions\tsame\tdiffer\trefused\tfailed\tinstructions")
	for _, row := range r.Rows {
		pass, total := "", row.Same+row.Differs+row.Refused+row.Failed
		if row.Subtarget == allSubtargets {
			pass = row.Pass
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%d (%.1f%%)\t%d\t%d\t%d\t%s\n", pass, row.Subtarget, total,
			row.Same, percent(row.Same, total), row.Differs, row.Refused, row.Failed, row.change())
	}
	_ = table.Flush() // as for any other line of the report
	fmt.Fprintln(w)
	if r.Skipped > 0 {
		fmt.Fprintf(w, "commands skipped, as the other compiler fails or prints no function: %d\n", r.Skipped)
	}
	fmt.Fprintf(w, "%d same, %d differ, %d refused, %d failed; instructions %s\n", r.Same, r.Differs, r.Refused,
		r.Failed, r.change())
}

func (c Counts) change() string {
	return fmt.Sprintf("%+d (%+.1f%%)", c.Instructions-c.Against, percent(c.Instructions-c.Against, c.Against))
}

func percent(part, whole int) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
