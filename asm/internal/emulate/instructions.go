package emulate

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// translator writes the new file. Nothing that it puts in an instruction's place changes the
// flags or a general register, unless that instruction does.
//
// The real vector registers hold nothing from one instruction to the next. Within one, Y0 to Y2
// are its sources, Y5 is a mask, Y6 and Y7 are spare, and Y8 and Y9 are the halves of its result.
type translator struct {
	strings.Builder
	base int // where the emulated registers start in the frame
}

// The places of the emulated registers, from base.
const (
	masksAt   = 32 * 64
	savedAt   = masksAt + 8*8 // AX and BX, while they are borrowed
	frameSize = savedAt + 16
)

// tables has the shifts that bring bit i of a mask to the sign of element i, and the numbers 0 to 3.
const tables = `#define FOUR(name, at, a, b, c, d) DATA name+at(SB)/8, $a; DATA name+(at+8)(SB)/8, $b; DATA name+(at+16)(SB)/8, $c; DATA name+(at+24)(SB)/8, $d
FOUR(bitToSign<>, 0, 63, 62, 61, 60)
FOUR(bitToSign<>, 32, 59, 58, 57, 56)
GLOBL bitToSign<>(SB), RODATA|NOPTR, $64
FOUR(counting<>, 0, 0, 1, 2, 3)
GLOBL counting<>(SB), RODATA|NOPTR, $32
`

var (
	errUnknown = errors.New("package emulate does not know this instruction, or this form of it")

	vectorRegister = regexp.MustCompile(`^[XYZ]\d+$`)
	maskRegister   = regexp.MustCompile(`^K\d$`)
	anyRegister    = regexp.MustCompile(`\b([XYZ]\d+|K\d)\b`)
	address        = regexp.MustCompile(`^([\w<>]*?)([+-]?\d*)(\(.*)$`)

	// plain are the instructions that AVX2 has too, and in which each element of the result depends
	// only on the same element of the sources.
	plain = regexp.MustCompile(`^V((ADD|SUB|MUL|DIV|MIN|MAX|SQRT|ANDN?|X?OR)PD|P(ADD|SUB|ANDN?|X?OR)Q)$`)
	fused = regexp.MustCompile(`^VFN?M(ADD|SUB)(132|213|231)PD$`)
	// AVX2 spells its integer logic without the width of an element.
	logic  = regexp.MustCompile(`^(VP(?:ANDN?|X?OR))Q$`)
	onMask = regexp.MustCompile(`^K(MOV|AND|OR|XOR|SHIFTR|ORTEST)([BWDQ])$`)
)

func (t *translator) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

// begin starts a routine. Every bit of its registers is set, so one that is read before it is
// written gives NaN.
func (t *translator) begin(name string, locals, arguments int) {
	t.base = locals
	t.line("TEXT ·%s(SB), 0, $%d-%d", name, locals+frameSize, arguments)
	t.line("VPCMPEQQ Y0, Y0, Y0")
	for at := 0; at < savedAt; at += 32 {
		t.line("VMOVUPD Y0, %d(SP)", t.base+at)
	}
}

// place returns the address of a byte of an operand that is in memory or an emulated register.
func (t *translator) place(operand string, offset int) string {
	switch {
	case vectorRegister.MatchString(operand):
		return fmt.Sprintf("%d(SP)", t.base+64*number(operand[1:])+offset)
	case maskRegister.MatchString(operand):
		return fmt.Sprintf("%d(SP)", t.base+masksAt+8*number(operand[1:]))
	}
	m := address.FindStringSubmatch(operand)
	if m[2] != "" {
		offset += number(m[2])
	}
	return fmt.Sprintf("%s%+d%s", m[1], offset, m[3])
}

// borrow lends AX and BX to the lines that use writes.
func (t *translator) borrow(use func()) {
	t.line("MOVQ AX, %d(SP); MOVQ BX, %d(SP)", t.base+savedAt, t.base+savedAt+8)
	use()
	t.line("MOVQ %d(SP), AX; MOVQ %d(SP), BX", t.base+savedAt, t.base+savedAt+8)
}

func inMemory(operand string) bool { return strings.Contains(operand, "(") }

func (t *translator) instruction(op string, args []string) error {
	switch {
	case op == "CALL" || op == "BYTE" || op == "WORD" || op == "LONG" || op == "QUAD" || op == "VZEROALL":
		return errUnknown // each could use the vector registers without naming them
	case op[0] == 'J':
		t.line("%s at%s", op, args[0])
	case op == "VZEROUPPER":
		t.line("VZEROUPPER")
		for i := range 16 {
			t.clearFrom(fmt.Sprint("Z", i), 16)
		}
	case !slices.ContainsFunc(args, anyRegister.MatchString):
		t.line("%s %s", op, strings.Join(args, ", "))
	case onMask.MatchString(op):
		m := onMask.FindStringSubmatch(op)
		return t.maskInstruction(m[1], 8<<strings.Index("BWDQ", m[2]), args)
	default:
		return t.vectorInstruction(op, args)
	}
	return nil
}

// maskInstruction works on the low bits of its operands, and clears the others in its result.
func (t *translator) maskInstruction(op string, bits int, args []string) error {
	dst := args[len(args)-1]
	if slices.ContainsFunc(args, inMemory) || !maskRegister.MatchString(dst) {
		return errUnknown
	}
	t.line("VPCMPEQQ X7, X7, X7; VPSRLQ $%d, X7, X7; VMOVQ X7, X7", 64-bits)
	for i, arg := range args {
		if maskRegister.MatchString(arg) {
			arg = t.place(arg, 0)
		}
		if arg[0] != '$' {
			t.line("VMOVQ %s, X%d; VPAND X7, X%[2]d, X%[2]d", arg, i)
		}
	}
	switch op {
	case "ORTEST": // ZF if no bit is set, and CF if all are
		t.line("VPOR X1, X0, X0; VPTEST X7, X0")
		return nil
	case "SHIFTR":
		t.line("VPSRLQ %s, X1, X0", args[0])
	case "AND", "OR", "XOR":
		t.line("VP%s X1, X0, X0", op)
	}
	t.line("VMOVQ X0, %s", t.place(dst, 0))
	return nil
}

// vector is an instruction on vectors.
type vector struct {
	op        string
	immediate string // "" if it has none
	sources   []string
	mask      string // "" if it has none
	dst       string
	zeroing   bool // the elements that are masked off become 0, and are not kept
	bytes     int  // of its widest register
}

func widthOf(operand string) int {
	if !vectorRegister.MatchString(operand) {
		return 0
	}
	return 16 << strings.IndexByte("XYZ", operand[0])
}

func (t *translator) vectorInstruction(op string, args []string) error {
	v := vector{dst: args[len(args)-1]}
	v.op, v.zeroing = strings.CutSuffix(op, ".Z")
	for i, arg := range args {
		v.bytes = max(v.bytes, widthOf(arg))
		switch {
		case arg[0] == '$':
			v.immediate = arg
		case inMemory(arg) && anyRegister.MatchString(arg), !inMemory(arg) && !anyRegister.MatchString(arg):
			return errUnknown // a gather, or a general register
		case i == len(args)-1:
		case maskRegister.MatchString(arg):
			v.mask = arg
		default:
			v.sources = append(v.sources, arg)
		}
	}
	if v.bytes == 0 {
		return errUnknown
	}
	if v.mask == "" && t.rearrange(v) {
		return nil
	}
	for half := range (v.bytes + 31) / 32 {
		if err := t.half(v, half); err != nil {
			return err
		}
	}
	if maskRegister.MatchString(v.dst) {
		t.storeSigns(v)
	} else if !inMemory(v.dst) {
		t.storeResult(v.dst)
	}
	return nil
}

// rearrange handles the instructions that move elements between halves, and reports whether v is one.
func (t *translator) rearrange(v vector) bool {
	switch {
	case v.op == "VBROADCASTSD":
		t.line("VBROADCASTSD %s, Y8; VMOVUPD Y8, Y9", t.place(v.sources[0], 0))
	case v.op == "VEXTRACTF64X4" && !inMemory(v.dst):
		t.line("VMOVUPD %s, Y8", t.place(v.sources[0], 32*number(v.immediate[1:])%v.bytes))
	case v.op == "VEXTRACTF64X2" && !inMemory(v.dst):
		t.line("VMOVUPD %s, X8", t.place(v.sources[0], 16*number(v.immediate[1:])%v.bytes))
	case v.op == "VMOVSD" && inMemory(v.dst):
		t.line("VMOVSD %s, X8; VMOVSD X8, %s", t.place(v.sources[0], 0), v.dst)
		return true
	default:
		return false
	}
	t.storeResult(v.dst)
	return true
}

// half computes one half of the result of v, or all of a narrow one. It stores it only if that is
// to memory, since a register might be a source of the other half.
func (t *translator) half(v vector, half int) error {
	// Lines are written for Y registers, and serve for X registers as well.
	emit := func(format string, args ...any) {
		text := fmt.Sprintf(format, args...)
		if v.bytes == 16 {
			text = strings.ReplaceAll(text, " Y", " X")
			text = strings.ReplaceAll(text, "(Y", "(X")
		}
		t.line("%s", text)
	}
	offset, result := 32*half, fmt.Sprint("Y", 8+half)
	if v.mask != "" {
		emit("VPBROADCASTQ %s, Y5; VPSLLVQ bitToSign<>+%d(SB), Y5, Y5", t.place(v.mask, 0), offset)
	}
	var sources string
	for i, source := range v.sources {
		sources += fmt.Sprintf("Y%d, ", i)
		if v.mask == "" || !inMemory(source) {
			emit("VMOVUPD %s, Y%d", t.place(source, offset), i)
			continue
		}
		// Elements that are masked off must not be read. QEMU's VMASKMOVPD reads them.
		t.borrow(func() {
			emit("LEAQ %s, AX; VMOVUPD Y5, Y6; VMOVUPD counting<>(SB), Y7", t.place(source, offset))
			emit("VXORPD Y%d, Y%[1]d, Y%[1]d; VGATHERQPD Y6, (AX)(Y7*8), Y%[1]d", i)
		})
	}
	switch unpacks := v.op == "VUNPCKLPD" || v.op == "VUNPCKHPD"; {
	case v.op == "VMOVUPD" && inMemory(v.dst) && v.mask != "":
		emit("VMASKMOVPD Y0, Y5, %s", t.place(v.dst, offset))
		return nil
	case v.op == "VMOVUPD" && inMemory(v.dst):
		emit("VMOVUPD Y0, %s", t.place(v.dst, offset))
		return nil
	case v.op == "VMOVUPD" || v.op == "VPMOVQ2M":
		emit("VMOVUPD Y0, %s", result)
	case v.op == "VBLENDMPD" && v.mask != "" && !v.zeroing:
		emit("VBLENDVPD Y5, Y0, Y1, %s", result)
		return nil
	case fused.MatchString(v.op):
		emit("VMOVUPD %s, %s; %s %s%[2]s", t.place(v.dst, offset), result, v.op, sources)
	case plain.MatchString(v.op) || unpacks && v.mask == "":
		emit("%s %s%s", logic.ReplaceAllString(v.op, "$1"), sources, result)
	case (v.op == "VCMPPD" || v.op == "VPSLLQ" || v.op == "VPSRLQ") && v.immediate != "":
		emit("%s %s, %s%s", v.op, v.immediate, sources, result)
	default:
		return errUnknown
	}
	switch {
	case v.mask == "":
	case v.zeroing || maskRegister.MatchString(v.dst):
		emit("VXORPD Y6, Y6, Y6; VBLENDVPD Y5, %s, Y6, %[1]s", result)
	default:
		emit("VMOVUPD %s, Y6; VBLENDVPD Y5, %s, Y6, %[2]s", t.place(v.dst, offset), result)
	}
	return nil
}

// storeResult sets a vector register. As on the CPU, the rest of the Z register of an X or Y is cleared.
func (t *translator) storeResult(dst string) {
	t.line("VMOVUPD Y8, %s", t.place(dst, 0))
	if dst[0] == 'Z' {
		t.line("VMOVUPD Y9, %s", t.place(dst, 32))
	} else {
		t.clearFrom(dst, widthOf(dst))
	}
}

func (t *translator) clearFrom(register string, offset int) {
	t.line("VXORPD Y6, Y6, Y6; VMOVUPD Y6, %s", t.place(register, 32))
	if offset == 16 {
		t.line("VMOVUPD X6, %s", t.place(register, 16))
	}
}

// storeSigns sets a mask register to the signs of the result.
func (t *translator) storeSigns(v vector) {
	t.borrow(func() {
		t.line("VMOVMSKPD Y8, AX")
		if v.bytes == 64 { // AX += 16·BX
			t.line("VMOVMSKPD Y9, BX; LEAQ (BX)(BX*1), BX; LEAQ (AX)(BX*8), AX")
		}
		t.line("MOVQ AX, %s", t.place(v.dst, 0))
	})
}
