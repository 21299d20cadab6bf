package amdgpu_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"github.com/litrun/litrun/backend/amdgpu"
)

var openCLCount = flag.Uint64("opencl", 6, "how many random OpenCL kernels to take through clang and judge")

// A kernelWriter writes an OpenCL kernel without undefined behaviour or races. Its variables are unsigned: a to d
// differ by lane, u and w start out the same in all, and each lane has its own array t and its own words of out.
type kernelWriter struct {
	*generator
	text   strings.Builder
	loops  int  // around the next statement
	ending bool // no barrier follows
}

const kernelHead = `__attribute__((noinline)) static uint mix(uint x, uint y) { return x > y ? x - y : x * 5 + y; }
kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void f(global uint *restrict out, global const uint *restrict in, uint u, uint w) {
  local uint shared[64];
  uint id = __builtin_amdgcn_workitem_id_x(), a = id, b = in[id], c = in[64 + id] & 7, d = 1, t[4] = {1, 2, 3, 4};
  out += 4 * id;
`

// exchange stands outside all conditions, as every lane must reach a barrier.
const exchange = "shared[id] = %s; SYNC; %s ^= shared[%s & 63]; SYNC;\n"

const synchronize = `#define SYNC __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"); __builtin_amdgcn_s_barrier(); \
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup")
`

func randomKernel(seed uint64) string {
	k := &kernelWriter{generator: &generator{Rand: rand.New(rand.NewPCG(seed, 1))}}
	k.text.WriteString(synchronize + kernelHead)
	for range k.IntN(3) {
		k.statements()
		k.write(exchange, k.expression(1), k.place(), k.expression(1))
	}
	k.write("out[0] = a;\n") // so that a kernel that always returns early has a result too
	k.ending = true
	k.statements()
	k.statements()
	k.write("done: out[0] = a ^ t[b & 3]; out[1] = b + u; out[2] = c - w; out[3] += d;\n}\n")
	return k.text.String()
}

func (k *kernelWriter) write(format string, args ...any) { fmt.Fprintf(&k.text, format, args...) }

func (k *kernelWriter) place() string { return k.word("a b c d a b u w t[c&3] t[u&3] out[3]") }

func (k *kernelWriter) expression(depth int) string {
	if depth == 0 {
		return pick(k.generator, k.place(), k.place(), k.place(), fmt.Sprint(k.IntN(70), "u"))
	}
	form := k.word("(X+Y) (X-Y) (X*Y) (X^Y) (X&Y) (X|Y) (X<<(Y&31)) (X>>(Y&31)) (X/(Y|1)) (X%7u+Y) (X<Y?a:w) " +
		"mix(X,Y) in[(X+Y)&127] (uint)((ulong)X*Y>>20) (uint)((char)X+(short)Y)")
	return strings.NewReplacer("X", k.expression(k.IntN(depth)), "Y", k.expression(k.IntN(depth))).Replace(form)
}

func (k *kernelWriter) condition() string {
	if k.oneIn(4) {
		return "(" + k.condition() + k.word("&& ||") + k.condition() + ")"
	}
	return "(" + k.expression(k.IntN(2)) + " & 3)" + k.word("== != < >") + k.word("1 2")
}

func (k *kernelWriter) statements() {
	k.depth++
	for range 1 + k.IntN(3) {
		if k.depth > 3 || k.oneIn(2) {
			k.write("%s %s %s;\n", k.place(), k.word("= += ^="), k.expression(2))
			continue
		}
		pick(k.generator, k.conditional, k.conditional, k.repetition, k.selection, k.jump)()
	}
	k.depth--
}

func (k *kernelWriter) conditional() {
	k.write("if (%s) {\n", k.condition())
	k.statements()
	if k.oneIn(2) {
		k.write("} else {\n")
		k.statements()
	}
	k.write("}\n")
}

func (k *kernelWriter) repetition() {
	k.write("for (uint i = 0, n = %s & 3; i <= n; i++) {\nd += i;\n", k.expression(1))
	k.loops++
	k.statements()
	k.loops--
	k.write("}\n")
}

func (k *kernelWriter) selection() {
	k.write("switch (%s & 7) {\n", k.expression(1))
	for _, label := range k.Perm(8)[:1+k.IntN(4)] {
		k.write("case %d:\n", label)
		k.statements()
		k.write("%s\n", pick(k.generator, "break;", "break;", ""))
	}
	k.write("default: d++;\n}\n")
}

// jump leaves a loop, or the kernel once no barrier can follow.
func (k *kernelWriter) jump() {
	var ways []string
	if k.loops > 0 {
		ways = append(ways, "break", "continue")
	}
	if k.ending {
		ways = append(ways, "return", "goto done")
	}
	if ways != nil {
		k.write("if (%s) %s;\n", k.condition(), pick(k.generator, ways...))
	}
}

// The seeds take turns with the processors, and with clang's -O1 to -O3.
func TestRandomOpenCLKernels(t *testing.T) {
	version, _ := exec.CommandContext(t.Context(), "clang", "--version").Output()
	if !bytes.Contains(version, []byte("version 21.")) {
		t.Skip("needs clang 21")
	}
	for turn, cpu := range processors {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			for seed := *firstSeed + uint64(turn); seed < *firstSeed+*openCLCount; seed += uint64(len(processors)) {
				source := randomKernel(seed)
				v, _ := compileAndJudge(t.Context(), cpu, kernelIR(t, source, cpu, 1+seed/3%3))
				if v.Outcome != amdgpu.Agrees {
					t.Errorf("seed %d: %+v\n%s", seed, v, source)
				}
			}
		})
	}
}

func kernelIR(t *testing.T, source, cpu string, level uint64) string {
	t.Helper()
	clang := exec.CommandContext(t.Context(), "clang", "-target", "amdgcn-amd-amdhsa", "-mcpu="+cpu, "-nogpulib", "-w",
		fmt.Sprint("-O", level), "-S", "-emit-llvm", "-x", "cl", "-", "-o", "-")
	clang.Stdin = strings.NewReader(source)
	var complaints strings.Builder
	clang.Stderr = &complaints
	module, err := clang.Output()
	if err != nil {
		t.Fatalf("clang: %v\n%s%s", err, &complaints, source)
	}
	return string(module)
}
