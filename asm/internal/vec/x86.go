package vec

import (
	"fmt"
	"strings"
)

// BP is the frame pointer, and dynamic linking takes R15.
var x86General = []string{"AX", "BX", "CX", "DX", "SI", "DI", "R8", "R9", "R10", "R11", "R12", "R13", "R14"}

var x86Plain = map[string]string{
	"add": "VADDPD", "sub": "VSUBPD", "mul": "VMULPD", "div": "VDIVPD", "min": "VMINPD", "max": "VMAXPD",
	"or": "VORPD", "xor": "VXORPD", "addBits": "VPADDQ",
}

func (f *Func) x86Name(r *register) string {
	switch {
	case r.class == general:
		return x86General[r.number]
	case r.class == predicate:
		return fmt.Sprint("K", r.number+1)
	case f.Lanes == 8:
		return fmt.Sprint("Z", r.number)
	}
	return fmt.Sprint("Y", r.number)
}

func (f *Func) x86Operand(o operand) string {
	switch {
	case o.reg != nil:
		return f.x86Name(o.reg)
	case o.symbol == constants:
		return fmt.Sprintf("%s+%d(SB)", o.symbol, o.offset)
	case o.symbol != "":
		return fmt.Sprintf("%s+%d(FP)", o.symbol, o.offset)
	case o.base == nil:
		return fmt.Sprint("$", o.offset)
	}
	text := strings.TrimPrefix(fmt.Sprintf("%d(%s)", o.offset, f.x86Name(o.base)), "0")
	if o.index != nil {
		text += fmt.Sprintf("(%s*%d)", f.x86Name(o.index), o.scale)
	}
	return text
}

func (f *Func) spellX86(name string, argumentBytes int) {
	frame := 0
	if f.flushes {
		frame = 8
	}
	f.text = append(f.text, fmt.Sprintf("TEXT ·%s(SB), NOSPLIT, $%d-%d", name, frame, argumentBytes))
	if f.flushes {
		// Flush to zero, denormals are zero, and every exception masked and already flagged.
		f.line("STMXCSR (SP)")
		f.line("LDMXCSR %s", f.x86Operand(f.Bits(0x9fff).operand))
	}
	for _, in := range f.code {
		var dst string
		var args [3]string
		if in.dst != nil {
			dst = f.x86Name(in.dst)
		}
		for i, o := range in.args {
			args[i] = f.x86Operand(o)
		}
		switch {
		case in.label != "":
			f.x86Control(in, args[0], args[1])
		case in.op == "result" || in.dst != nil && in.dst.class == general:
			f.x86Integer(in, dst, args[0], args[1])
		default:
			f.x86Vector(in, dst, args[0], args[1], args[2])
		}
	}
	if f.flushes {
		f.line("LDMXCSR (SP)")
	}
	f.line("VZEROUPPER")
	f.line("RET")
}

func (f *Func) x86Control(in instruction, a, b string) {
	jump := "J" + in.op
	switch in.op {
	case "label":
		f.text = append(f.text, in.label+":")
		return
	case "jump":
		jump = "JMP"
	case "any", "none":
		f.line("%s %s, %s", map[int]string{4: "VTESTPD", 8: "KORTESTB"}[f.Lanes], a, a)
		jump = map[string]string{"any": "JNE", "none": "JEQ"}[in.op]
	default:
		f.line("CMPQ %s, %s", a, b)
	}
	f.line("%s %s", jump, in.label)
}

func (f *Func) x86Integer(in instruction, dst, a, b string) {
	immediate := strings.HasPrefix(b, "$")
	op := map[string]string{"plus": "ADDQ", "minus": "SUBQ", "times": "IMULQ", "masked": "ANDQ", "shifted": "SARQ"}[in.op]
	switch {
	case in.op == "result":
		f.line("MOVQ %s, %s", a, b)
	case in.op == "address":
		f.line("LEAQ %s, %s", a, dst)
	case in.op == "times" && immediate:
		f.line("IMUL3Q %s, %s, %s", b, a, dst)
	case in.op == "plus" && dst != a && immediate:
		f.line("LEAQ %s(%s), %s", b[1:], a, dst)
	case in.op == "plus" && dst != a:
		f.line("LEAQ (%s)(%s*1), %s", a, b, dst)
	case dst == b && dst != a && in.op == "minus":
		f.line("NEGQ %s", dst)
		f.line("ADDQ %s, %s", a, dst)
	case dst == b:
		f.line("%s %s, %s", op, a, dst)
	default:
		if dst != a {
			f.line("MOVQ %s, %s", a, dst)
		}
		if op != "" {
			f.line("%s %s, %s", op, b, dst)
		}
	}
}

func (f *Func) x86Vector(in instruction, dst, a, b, c string) {
	wide, mask := f.Lanes == 8, in.dst != nil && in.dst.class == predicate
	either := func(condition bool, yes, no string) string { return map[bool]string{true: yes, false: no}[condition] }
	switch in.op {
	case "move":
		if dst != a {
			f.line("%s %s, %s", either(mask, "KMOVW", "VMOVUPD"), a, dst)
		}
	case "store":
		f.line("VMOVUPD %s, %s", a, b)
	case "storeFirst":
		f.line("VMOVSD X%s, %s", a[1:], b)
	case "prefetch":
		f.line("PREFETCHT%d %s", in.args[1].offset-1, a)
	case "splat":
		f.line("VBROADCASTSD %s, %s", either(in.args[0].inMemory(), a, "X"+a[1:]), dst)
	case "zero":
		f.line("%s %s, %s, %s", either(mask, "KXORW", "VXORPD"), dst, dst, dst)
	case "and":
		f.line("%s %s, %s, %s", either(mask, "KANDW", "VANDPD"), b, a, dst)
	case "signs":
		f.line("VPMOVQ2M %s, %s", a, dst)
	case "sqrt":
		f.line("VSQRTPD %s, %s", a, dst)
	case "shift":
		n := in.args[1].offset
		f.line("%s $%d, %s, %s", either(n > 0, "VPSLLQ", "VPSRLQ"), max(n, -n), a, dst)
	case "addMul", "subMul", "mulSub": // ±a ± b·c
		op := map[string]string{"addMul": "VFMADD", "subMul": "VFNMADD", "mulSub": "VFMSUB"}[in.op]
		switch {
		case dst != a && dst == b:
			f.line("%s132PD %s, %s, %s", op, c, a, dst)
		case dst != a && dst == c:
			f.line("%s132PD %s, %s, %s", op, b, a, dst)
		default:
			if dst != a {
				f.line("VMOVUPD %s, %s", a, dst)
			}
			f.line("%s231PD %s, %s, %s", op, c, b, dst)
		}
	case "upper":
		switch in.args[1].offset {
		case 4:
			f.line("VEXTRACTF64X4 $1, %s, Y%s", a, dst[1:])
		case 2:
			f.line("%s $1, Y%s, X%s", either(wide, "VEXTRACTF64X2", "VEXTRACTF128"), a[1:], dst[1:])
		default:
			f.line("VUNPCKHPD X%s, X%s, X%s", a[1:], a[1:], dst[1:])
		}
	case "less", "greater":
		f.line("VCMPPD $%s, %s, %s, %s", either(in.op == "less", "0x11", "0x1e"), b, a, dst)
	case "select":
		f.line(either(wide, "VBLENDMPD %[2]s, %[3]s, %[1]s, %[4]s", "VBLENDVPD %s, %s, %s, %s"), a, b, c, dst)
	case "keep":
		f.line(either(wide, "VMOVUPD.Z %s, %s, %s", "VANDPD %s, %s, %s"), b, a, dst)
	case "loadTail":
		f.line("%s %s, %s, %s", either(wide, "VMOVUPD.Z", "VMASKMOVPD"), b, a, dst)
	case "storeTail":
		f.line("%s %s, %s, %s", either(wide, "VMOVUPD", "VMASKMOVPD"), b, a, c)
	default:
		f.line("%s %s, %s, %s", x86Plain[in.op], b, a, dst)
	}
}
