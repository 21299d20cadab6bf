package checks_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/litrun/litrun/checks"
)

// render prints the lines at fault, with what changed in «», and the label of each hunk.
func render(hunks []checks.Hunk) string {
	var b strings.Builder
	for _, h := range hunks {
		if h.Label != "" {
			fmt.Fprintf(&b, "@%s\n", h.Label)
		}
		for _, line := range h.Lines {
			if line.Kind == checks.Context {
				continue
			}
			b.WriteByte(" -+!"[line.Kind])
			pos := 0
			for _, s := range line.Changed {
				fmt.Fprintf(&b, "%s«%s»", line.Text[pos:s.Start], line.Text[s.Start:s.End])
				pos = s.End
			}
			b.WriteString(line.Text[pos:])
			if line.Note != "" {
				b.WriteString(" <- " + line.Note)
			}
			b.WriteByte('\n')
		}
	}
	return b.String()
}

func TestDiff(t *testing.T) {
	const chain = `CHECK-LABEL: name: f
CHECK: [[A:%[0-9]+]]:_(s32) = COPY $vgpr0
CHECK-NEXT: [[B:%[0-9]+]]:_(s32) = G_CONSTANT i32 1
CHECK-NEXT: [[C:%[0-9]+]]:_(s32) = G_ADD [[A]], [[B]]
CHECK-NEXT: $vgpr0 = COPY [[C]](s32)
CHECK-NEXT: SI_RETURN
`
	const good = "name: f\n%0:_(s32) = COPY $vgpr0\n%1:_(s32) = G_CONSTANT i32 1\n%2:_(s32) = G_ADD %0, %1\n" +
		"$vgpr0 = COPY %2(s32)\nSI_RETURN\n"
	edit := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(good) }
	for name, c := range map[string]struct{ checks, input, want string }{
		"inserted":        {chain, edit("%2:_", "%9:_(s64) = G_FREEZE %0\n%2:_"), "@f\n+%9:_(s64) = G_FREEZE %0\n"},
		"inserted at end": {chain, edit("SI_", "S_NOP 0\nS_NOP 1\nSI_"), "@f\n+S_NOP 0\n+S_NOP 1\n"},
		"dropped": {chain, edit("%1:_(s32) = G_CONSTANT i32 1\n", ""),
			"@f\n-[[B]]:_(s32) = G_CONSTANT i32 1\n"},
		"changed def": {chain, edit("i32 1", "i32 2"),
			"@f\n-[[B]]:_(s32) = G_CONSTANT i32 «1»\n+%1:_(s32) = G_CONSTANT i32 «2»\n"},
		"changed use": {chain, edit("%0, %1", "%0, %0"),
			"@f\n-[[C]]:_(s32) = G_ADD %0, %«1»\n+%2:_(s32) = G_ADD %0, %«0»\n"},
		"changed first": {chain, edit("COPY $vgpr0", "COPY $vgpr7"),
			"@f\n-[[A]]:_(s32) = COPY $«vgpr0»\n+%0:_(s32) = COPY $«vgpr7»\n"},
		"renamed function": {chain, edit("name: f", "name: g"), "@f\n-name: «f»\n+name: «g»\n"},
		"missing function": {chain + "CHECK-LABEL: g:\nCHECK-NEXT: ret 1", "g:\nret 2\n",
			"@f\n-name: f <- not found, so the 5 checks under it were not tried\n@g\n-ret «1»\n+ret «2»\n"},
		"two faults": {
			"CHECK: load r1\nCHECK-NEXT: add r2\nCHECK-NEXT: shift r3\nCHECK-NEXT: mul r4\nCHECK-NEXT: store r5",
			"load r1\nadd r9\nshift r3\nmul r8\nstore r5\n", "-add «r2»\n+add «r9»\n-mul «r4»\n+mul «r8»\n",
		},
		"near miss before a far match": {"CHECK: head\nCHECK-NEXT: pop r6",
			"head\npop r7\n" + strings.Repeat("nop\n", 30) + "pop r6\n", "-pop «r6»\n+pop «r7»\n"},
		"all blocks": {
			"CHECK-LABEL: f:\nCHECK: mov 1\nCHECK-LABEL: g:\nCHECK: mov 2", "f:\nmov 3\ng:\nmov 4\n",
			"@f\n-mov «1»\n+mov «3»\n@g\n-mov «2»\n+mov «4»\n",
		},
		"a capture is not filled from the failing line": {
			"CHECK: [[T:%.*]] = add\nCHECK-NEXT: mul [[X:%.*]], [[T]]\nCHECK-NEXT: ret [[X]]",
			"%t = add\nmul %t, %x\nret %x\n", "-mul [[X]], %«t»\n+mul %t, %«x»\n",
		},
		"near miss in spelling": {"CHECK: call g\nCHECK: retq", "call g\npop a\npop b\nret\n", "-«retq»\n+«ret»\n"},
		"before a check that matches anything": {
			"CHECK: f:\nCHECK-NEXT: add r1\nCHECK-NEXT: ret\nCHECK: {{.*}}", "f:\nadd r2\nret\n.end\n",
			"-add «r1»\n+add «r2»\n",
		},
		"a directive is no instruction's stand-in": {"CHECK: f:\nCHECK-NEXT: ret", "f:\n.size f\n", "-ret\n"},
		"not": {"CHECK: a\nCHECK-NOT: spill\nCHECK: z", "a\nx spill y\nz\n",
			"!x «spill» y <- CHECK-NOT: spill\n"},
		"dag": {"CHECK-DAG: load a\nCHECK-DAG: load b\nCHECK-DAG: ret", "load c\nload a\n",
			"-load «b» <- in any order\n+load «c»\n-ret <- in any order\n"},
		"count":     {"CHECK-COUNT-3: nop", "nop\nnop\n", "-nop <- found 2 of 3\n"},
		"same":      {"CHECK: f(\nCHECK-SAME: i32 %a", "f(i64 %a)\n", "-«i32» %a <- on the same line\n+f(«i64» %a)\n"},
		"undefined": {"CHECK: [[X]]", "a\n", "-[[X]] <- undefined variable: X\n"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := render(match(t, c.checks, c.input, checks.Options{}).Diff(t.Context())); got != c.want {
				t.Errorf("got\n%swant\n%s", got, c.want)
			}
		})
	}
}
