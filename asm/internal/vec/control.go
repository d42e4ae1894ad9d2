package vec

import "fmt"

// Cond is a comparison. It is made anew wherever it is tested.
type Cond struct {
	test string // LT, GE, LE, GT, EQ, NE, any or none
	args []operand
}

// Not returns the opposite of c.
func (c Cond) Not() Cond {
	c.test = map[string]string{"LT": "GE", "GE": "LT", "LE": "GT", "GT": "LE", "EQ": "NE", "NE": "EQ", "any": "none", "none": "any"}[c.test]
	return c
}

func (f *Func) newLabel(name string) string {
	f.labels++
	return fmt.Sprint(name, f.labels)
}

func (f *Func) place(label string) { f.code = append(f.code, instruction{op: "label", label: label}) }

func (f *Func) branch(c Cond, label string) {
	f.code = append(f.code, instruction{op: c.test, args: c.args, label: label})
}

// If runs then where c holds.
func (f *Func) If(c Cond, then func()) {
	end := f.newLabel("end")
	f.branch(c.Not(), end)
	then()
	f.place(end)
}

// IfElse runs then where c holds, and otherwise the other.
func (f *Func) IfElse(c Cond, then, otherwise func()) {
	other, end := f.newLabel("else"), f.newLabel("end")
	f.branch(c.Not(), other)
	then()
	f.branch(Cond{test: "jump"}, end)
	f.place(other)
	otherwise()
	f.place(end)
}

// Do repeats body for as long as what it returns holds.
func (f *Func) Do(body func() Cond) {
	loop := f.newLabel("loop")
	f.place(loop)
	f.branch(body(), loop)
}

// Repeat runs body for as long as what test returns holds, which may be never.
func (f *Func) Repeat(test func() Cond, body func()) {
	f.If(test(), func() { f.Do(func() Cond { body(); return test() }) })
}

// While is Repeat for a comparison of registers that body changes.
func (f *Func) While(c Cond, body func()) { f.Repeat(func() Cond { return c }, body) }

// For runs body for i = from, from + step, … while i < to or, for a negative step, while
// i ≥ to. The bounds are each an Int or an int.
func (f *Func) For(from, to any, step int, body func(i Int)) {
	i := f.Var(from)
	c := i.Less(to)
	if step < 0 {
		c = c.Not()
	}
	f.While(c, func() {
		body(i)
		i.Advance(step)
	})
}
