package vec

import (
	"fmt"
	"slices"
)

// neonPlain names the macros of neon_arm64.h, which encode what Go's assembler lacks.
var neonPlain = map[string]string{"add": "FADD", "sub": "FSUB", "mul": "FMUL", "div": "FDIV", "min": "FMIN", "max": "FMAX", "greater": "FCMGT"}

// R16 and V31 hold what one instruction of the vocabulary needs for a moment, and R17 the
// address of the constants.
func (f *Func) spellNEON(name string, argumentBytes int) {
	f.text = append(f.text, fmt.Sprintf("TEXT ·%s(SB), NOSPLIT, $0-%d", name, argumentBytes))
	if slices.ContainsFunc(f.code, func(in instruction) bool { return len(in.args) > 0 && in.args[0].symbol == constants }) {
		f.line("MOVD $%s(SB), R17", constants)
	}
	for _, in := range f.code {
		switch {
		case in.label != "":
			f.neonControl(in)
		case in.op == "result" || in.dst != nil && in.dst.class == general:
			f.neonInteger(in)
		default:
			f.neonVector(in)
		}
	}
	f.line("RET")
}

// neonOperand spells a general operand or an address, after any instruction that it needs.
func (f *Func) neonOperand(o operand) string {
	switch {
	case o.reg != nil:
		return fmt.Sprint("R", o.reg.number)
	case o.symbol == constants:
		return fmt.Sprintf("%d(R17)", o.offset)
	case o.base == nil:
		return f.x86Operand(o) // symbols and numbers are spelled alike
	case o.index != nil:
		f.line("ADD R%d<<%d, R%d, R16", o.index.number, o.scale/2, o.base.number)
		return fmt.Sprintf("%d(R16)", o.offset)
	}
	return fmt.Sprintf("%d(R%d)", o.offset, o.base.number)
}

func (f *Func) neonControl(in instruction) {
	switch in.op {
	case "label":
		f.text = append(f.text, in.label+":")
	case "jump":
		f.line("B %s", in.label)
	case "any", "none":
		m := in.args[0].reg.number
		f.line("VADDP V%d.D2, V%d.D2, V31.D2", m, m)
		f.line("FMOVD F31, R16")
		f.line("%s R16, %s", map[string]string{"any": "CBNZ", "none": "CBZ"}[in.op], in.label)
	default:
		f.line("CMP %s, %s", f.neonOperand(in.args[1]), f.neonOperand(in.args[0]))
		f.line("B%s %s", in.op, in.label)
	}
}

func (f *Func) neonInteger(in instruction) {
	a := f.neonOperand(in.args[0])
	if in.op == "result" {
		f.line("MOVD %s, %s", a, f.neonOperand(in.args[1]))
		return
	}
	switch dst := fmt.Sprint("R", in.dst.number); in.op {
	case "move":
		if dst != a {
			f.line("MOVD %s, %s", a, dst)
		}
	case "address":
		f.line("MOVD $%s, %s", a, dst)
	default:
		b := f.neonOperand(in.args[1])
		if in.op == "times" && in.args[1].reg == nil {
			f.line("MOVD %s, R16", b)
			b = "R16"
		}
		f.line("%s %s, %s, %s", map[string]string{"plus": "ADD", "minus": "SUB", "times": "MUL", "masked": "AND", "shifted": "ASR"}[in.op], b, a, dst)
	}
}

func (f *Func) neonVector(in instruction) {
	var d int
	var r [3]int
	var memory string
	if in.dst != nil {
		d = in.dst.number
	}
	for i, o := range in.args {
		if o.reg != nil {
			r[i] = o.reg.number
		} else if o.inMemory() && in.op != "prefetch" {
			memory = f.neonOperand(o)
		}
	}
	a, b, c := r[0], r[1], r[2]
	move := func(from, to int) {
		if from != to {
			f.line("VMOV V%d.B16, V%d.B16", from, to)
		}
	}
	switch in.op {
	case "move":
		if memory != "" {
			f.line("FMOVQ %s, F%d", memory, d)
		} else {
			move(a, d)
		}
	case "store":
		f.line("FMOVQ F%d, %s", a, memory)
	case "storeFirst":
		f.line("FMOVD F%d, %s", a, memory)
	case "storeTail": // a tail is always one element
		f.line("FMOVD F%d, %s", b, memory)
	case "loadTail":
		f.line("FMOVD %s, F%d", memory, d)
	case "prefetch": // left to the hardware
	case "splat":
		if memory != "" {
			f.line("FMOVD %s, F%d", memory, d)
			a = d
		}
		f.line("VDUP V%d.D[0], V%d.D2", a, d)
	case "upper":
		f.line("VDUP V%d.D[1], V%d.D2", a, d)
	case "zero":
		f.line("VMOVI $0, V%d.B16", d)
	case "and", "keep", "or", "xor":
		f.line("%s V%d.B16, V%d.B16, V%d.B16", map[string]string{"and": "VAND", "keep": "VAND", "or": "VORR", "xor": "VEOR"}[in.op], b, a, d)
	case "addBits":
		f.line("VADD V%d.D2, V%d.D2, V%d.D2", b, a, d)
	case "shift":
		n := in.args[1].offset
		f.line("%s $%d, V%d.D2, V%d.D2", map[bool]string{true: "VSHL", false: "VUSHR"}[n > 0], max(n, -n), a, d)
	case "sqrt":
		f.line("FSQRT(%d, %d)", a, d)
	case "less":
		f.line("FCMGT(%d, %d, %d)", a, b, d)
	case "addMul", "subMul", "select": // each overwrites its first operand
		t := d
		if d != a && (d == b || d == c) {
			t = 31
		}
		if move(a, t); in.op == "select" {
			f.line("VBSL V%d.B16, V%d.B16, V%d.B16", c, b, t)
		} else {
			f.line("%s V%d.D2, V%d.D2, V%d.D2", map[string]string{"addMul": "VFMLA", "subMul": "VFMLS"}[in.op], c, b, t)
		}
		move(t, d)
	default:
		f.line("%s(%d, %d, %d)", neonPlain[in.op], b, a, d)
	}
}
