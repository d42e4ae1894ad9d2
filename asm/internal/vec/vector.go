package vec

import (
	"math"
	"slices"
)

// Vec is a vector of float64, in a register or in memory. Operations return new registers.
type Vec struct {
	f *Func
	operand
}

// Mask is a truth value for each element of a vector.
type Mask Vec

// Bits returns the constant with the given bits in every element.
func (f *Func) Bits(bits uint64) Vec {
	if !slices.Contains(f.constants, bits) {
		f.constants = append(f.constants, bits)
	}
	return Vec{f, operand{symbol: constants, offset: f.B * slices.Index(f.constants, bits)}}
}

// Const returns the constant with x in every element.
func (f *Func) Const(x float64) Vec { return f.Bits(math.Float64bits(x)) }

// Zero returns a new register of zeros.
func (f *Func) Zero() Vec { return Vec{f, f.define(vector, "zero")} }

// Float reads a float64 argument into every element.
func (f *Func) Float(name string) Vec { return Vec{f, f.argument(name, "", 0)}.Splat() }

// Result returns the place of a float64 result, for SetFirst.
func (f *Func) Result(name string) Vec { return Vec{f, f.argument(name, "", 0)} }

// Copy returns v in a new register.
func (v Vec) Copy() Vec { return Vec{v.f, v.f.define(vector, "move", v.operand)} }

// Splat returns the first number of v, which is in memory, in every element.
func (v Vec) Splat() Vec { return Vec{v.f, v.f.define(vector, "splat", v.operand)} }

// Set sets the register or the memory v to x.
func (v Vec) Set(x Vec) {
	if v.inMemory() {
		v.f.emit("store", x.held(), v.operand)
	} else {
		v.f.assign(v.operand, x.operand)
	}
}

// SetFirst stores only the first element of x in the memory v.
func (v Vec) SetFirst(x Vec) { v.f.emit("storeFirst", x.held(), v.operand) }

// Prefetch asks for the line of v in the cache of level 1 or 2.
func (v Vec) Prefetch(level int) { v.f.emit("prefetch", v.operand, operand{offset: level}) }

// held returns v in a register.
func (v Vec) held() operand {
	if v.inMemory() {
		return v.Copy().operand
	}
	return v.operand
}

// last returns v as the operand that x86 may take from memory.
func (v Vec) last() operand {
	if v.f.Arch == "amd64" {
		return v.operand
	}
	return v.held()
}

func (v Vec) with(op string, x Vec) Vec { return Vec{v.f, v.f.define(vector, op, v.held(), x.last())} }

func (v Vec) commuted(op string, x Vec) Vec {
	if v.inMemory() {
		v, x = x, v
	}
	return v.with(op, x)
}

// Add returns v + x.
func (v Vec) Add(x Vec) Vec { return v.commuted("add", x) }

// Sub returns v − x.
func (v Vec) Sub(x Vec) Vec { return v.with("sub", x) }

// Mul returns v·x.
func (v Vec) Mul(x Vec) Vec { return v.commuted("mul", x) }

// Div returns v/x.
func (v Vec) Div(x Vec) Vec { return v.with("div", x) }

// Min returns the lesser of v and x, and either if one is NaN.
func (v Vec) Min(x Vec) Vec { return v.commuted("min", x) }

// Max returns the greater of v and x, and either if one is NaN.
func (v Vec) Max(x Vec) Vec { return v.commuted("max", x) }

// And returns the bits of v & x.
func (v Vec) And(x Vec) Vec { return v.commuted("and", x) }

// Or returns the bits of v | x.
func (v Vec) Or(x Vec) Vec { return v.commuted("or", x) }

// Xor returns the bits of v ^ x.
func (v Vec) Xor(x Vec) Vec { return v.commuted("xor", x) }

// AddBits adds v and x as integers.
func (v Vec) AddBits(x Vec) Vec { return v.commuted("addBits", x) }

// Shift moves the bits of v left by n places, or right by −n.
func (v Vec) Shift(n int) Vec {
	return Vec{v.f, v.f.define(vector, "shift", v.held(), operand{offset: n})}
}

// Sqrt returns √v.
func (v Vec) Sqrt() Vec { return Vec{v.f, v.f.define(vector, "sqrt", v.held())} }

// Abs returns |v|.
func (v Vec) Abs() Vec { return v.And(v.f.Bits(1<<63 - 1)) }

// Sign returns the sign bit of v.
func (v Vec) Sign() Vec { return v.And(v.f.Bits(1 << 63)) }

// Neg returns −v.
func (v Vec) Neg() Vec { return v.Xor(v.f.Bits(1 << 63)) }

func (v Vec) fused(op string, a, b Vec) Vec {
	if a.inMemory() {
		a, b = b, a
	}
	return Vec{v.f, v.f.define(vector, op, v.held(), a.held(), b.last())}
}

// AddMul returns v + a·b, rounded once.
func (v Vec) AddMul(a, b Vec) Vec { return v.fused("addMul", a, b) }

// SubMul returns v − a·b, rounded once.
func (v Vec) SubMul(a, b Vec) Vec { return v.fused("subMul", a, b) }

// MulSub returns a·b − v, rounded once.
func (v Vec) MulSub(a, b Vec) Vec {
	if v.f.Arch == "arm64" {
		return v.Neg().AddMul(a, b)
	}
	return v.fused("mulSub", a, b)
}

// Gain sets v += a·b.
func (v Vec) Gain(a, b Vec) { v.Set(v.AddMul(a, b)) }

// Lose sets v −= a·b.
func (v Vec) Lose(a, b Vec) { v.Set(v.SubMul(a, b)) }

// Fold combines the elements of v by op. The result is the first element.
func (v Vec) Fold(op func(x, y Vec) Vec) Vec {
	for half := v.f.Lanes / 2; half > 0; half /= 2 {
		v = op(v, Vec{v.f, v.f.define(vector, "upper", v.held(), operand{offset: half})})
	}
	return v
}

// Sum returns the sum of the elements of v in every element.
func (v Vec) Sum() Vec { return Vec{v.f, v.f.define(vector, "splat", v.Fold(Vec.Add).operand)} }

func (f *Func) maskClass() class {
	if f.Name == "AVX512" {
		return predicate
	}
	return vector
}

// Less is v < x, and false for NaN.
func (v Vec) Less(x Vec) Mask {
	if v.inMemory() && !x.inMemory() {
		return Mask{v.f, v.f.define(v.f.maskClass(), "greater", x.operand, v.last())}
	}
	return Mask{v.f, v.f.define(v.f.maskClass(), "less", v.held(), x.last())}
}

// None returns a new mask that is false.
func (f *Func) None() Mask { return Mask{f, f.define(f.maskClass(), "zero")} }

// Set sets m = x.
func (m Mask) Set(x Mask) { m.f.assign(m.operand, x.operand) }

// And is m and x.
func (m Mask) And(x Mask) Mask {
	return Mask{m.f, m.f.define(m.reg.class, "and", m.operand, x.operand)}
}

// Any holds if m is true anywhere.
func (m Mask) Any() Cond { return Cond{"any", []operand{m.operand}} }

// Select returns x where m is true, and otherwise y.
func (m Mask) Select(x, y Vec) Vec {
	return Vec{m.f, m.f.define(vector, "select", m.operand, x.last(), y.held())}
}

// Keep returns x where m is true, and otherwise 0.
func (m Mask) Keep(x Vec) Vec { return Vec{m.f, m.f.define(vector, "keep", m.operand, x.last())} }

// Tail is the mask of the first n elements, where 0 < n < Lanes.
type Tail struct{ Mask }

// Tail returns the mask of the first n elements.
func (f *Func) Tail(n Int) Tail {
	// It is read where n elements of a constant of ones are left before one of zeros.
	pair := slices.Index(f.constants, 1<<64-1)
	if pair < 0 {
		pair, f.constants = len(f.constants), append(f.constants, 1<<64-1, 0)
	}
	zeros := Int{f, f.define(general, "address", operand{symbol: constants, offset: (pair + 1) * f.B})}
	bits := zeros.Plus(n.Times(-8)).At().Copy()
	if f.maskClass() == predicate {
		return Tail{Mask{f, f.define(predicate, "signs", bits.operand)}}
	}
	return Tail{Mask(bits)}
}

// Load returns those elements of the memory v, and zeros for the rest, which it does not read.
func (t Tail) Load(v Vec) Vec { return Vec{t.f, t.f.define(vector, "loadTail", t.operand, v.operand)} }

// Store sets those elements of the memory v from x.
func (t Tail) Store(v, x Vec) { t.f.emit("storeTail", t.operand, x.held(), v.operand) }
