package vec

// Int is a general register: a number or an address in bytes. Where a method takes
// any, that is an Int or an int.
type Int struct {
	f *Func
	operand
}

func integer(x any) operand {
	if n, ok := x.(int); ok {
		return operand{offset: n}
	}
	return x.(Int).operand
}

// Int reads an int argument. Reading one again is how to spare a register.
func (f *Func) Int(name string) Int {
	return Int{f, f.define(general, "move", f.argument(name, "", 0))}
}

// Base reads the address of a slice argument.
func (f *Func) Base(name string) Int {
	return Int{f, f.define(general, "move", f.argument(name, "_base", 0))}
}

// Len reads the length of a slice argument.
func (f *Func) Len(name string) Int {
	return Int{f, f.define(general, "move", f.argument(name, "_len", 8))}
}

// Var returns a new register that holds x.
func (f *Func) Var(x any) Int { return Int{f, f.define(general, "move", integer(x))} }

// Return stores x as the routine's int result.
func (f *Func) Return(x Int) { f.emit("result", x.operand, f.argument("ret", "", 0)) }

func (i Int) with(op string, x any) Int {
	return Int{i.f, i.f.define(general, op, i.operand, integer(x))}
}

// Plus returns i + x.
func (i Int) Plus(x any) Int { return i.with("plus", x) }

// Minus returns i − x.
func (i Int) Minus(x Int) Int { return i.with("minus", x) }

// Times returns i·x.
func (i Int) Times(x any) Int { return i.with("times", x) }

// Masked returns i & x.
func (i Int) Masked(x int) Int { return i.with("masked", x) }

// Shifted returns i >> x.
func (i Int) Shifted(x int) Int { return i.with("shifted", x) }

// Set sets i = x.
func (i Int) Set(x any) { i.f.assign(i.operand, integer(x)) }

// Advance sets i += x.
func (i Int) Advance(x any) { i.Set(i.Plus(x)) }

// Less is i < x.
func (i Int) Less(x any) Cond { return Cond{"LT", []operand{i.operand, integer(x)}} }

// Greater is i > x.
func (i Int) Greater(x any) Cond { return Cond{"GT", []operand{i.operand, integer(x)}} }

// Is is i = x.
func (i Int) Is(x any) Cond { return Cond{"EQ", []operand{i.operand, integer(x)}} }

// Twice returns 2·i as a term of At, where it costs nothing.
func (i Int) Twice() Int {
	i.scale = 2
	return i
}

// At returns the vector in memory at i plus the terms, of which one may be an Int. It is
// read wherever it is used, at the address that the registers then give.
func (i Int) At(terms ...any) Vec {
	at := operand{base: i.reg}
	for _, term := range terms {
		if x := integer(term); x.reg != nil {
			at.index, at.scale = x.reg, max(x.scale, 1)
		} else {
			at.offset += x.offset
		}
	}
	return Vec{i.f, at}
}
