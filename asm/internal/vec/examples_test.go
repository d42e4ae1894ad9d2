package vec

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/spdkit/spdkit/internal/guard"
)

func examples() []example {
	bits, float := math.Float64bits, math.Float64frombits
	pick := func(c bool, yes, no float64) float64 { return map[bool]float64{true: yes, false: no}[c] }
	return []example{
		binary("Add", Vec.Add, func(a, b float64) float64 { return a + b }),
		binary("Sub", Vec.Sub, func(a, b float64) float64 { return a - b }),
		binary("Mul", Vec.Mul, func(a, b float64) float64 { return a * b }),
		binary("Div", Vec.Div, func(a, b float64) float64 { return a / b }),
		binary("Min", Vec.Min, math.Min),
		binary("Max", Vec.Max, math.Max),
		binary("And", Vec.And, func(a, b float64) float64 { return float(bits(a) & bits(b)) }),
		binary("Or", Vec.Or, func(a, b float64) float64 { return float(bits(a) | bits(b)) }),
		binary("Xor", Vec.Xor, func(a, b float64) float64 { return float(bits(a) ^ bits(b)) }),
		binary("AddBits", Vec.AddBits, func(a, b float64) float64 { return float(bits(a) + bits(b)) }),
		unary("Copy", Vec.Copy, func(a float64) float64 { return a }),
		unary("Sqrt", Vec.Sqrt, math.Sqrt),
		unary("Abs", Vec.Abs, math.Abs),
		unary("Neg", Vec.Neg, func(a float64) float64 { return -a }),
		unary("Sign", Vec.Sign, func(a float64) float64 { return math.Copysign(0, a) }),
		unary("ShiftLeft", func(a Vec) Vec { return a.Shift(13) }, func(a float64) float64 { return float(bits(a) << 13) }),
		unary("ShiftRight", func(a Vec) Vec { return a.Shift(-5) }, func(a float64) float64 { return float(bits(a) >> 5) }),
		unary("Const", func(a Vec) Vec { return a.f.Const(3).Sub(a) }, func(a float64) float64 { return 3 - a }),
		unary("Zero", func(a Vec) Vec { return a.f.Zero().Sub(a) }, func(a float64) float64 { return 0 - a }),
		elementwise("AddMul", Vec.AddMul, func(a, b, c float64) float64 { return math.FMA(b, c, a) }),
		elementwise("SubMul", Vec.SubMul, func(a, b, c float64) float64 { return math.FMA(-b, c, a) }),
		elementwise("MulSub", Vec.MulSub, func(a, b, c float64) float64 { return math.FMA(b, c, -a) }),
		elementwise("Select", func(a, b, c Vec) Vec { return a.Less(b).Select(c, a) }, func(a, b, c float64) float64 { return pick(a < b, c, a) }),
		elementwise("Keep", func(a, b, c Vec) Vec { return a.Less(b).Keep(c) }, func(a, b, c float64) float64 { return pick(a < b, c, 0) }),
		elementwise("MaskAnd", func(a, b, c Vec) Vec { return a.Less(b).And(b.Less(c)).Keep(c) },
			func(a, b, c float64) float64 { return pick(a < b && b < c, c, 0) }),
		elementwise("MaskSet", func(a, b, c Vec) Vec {
			m, less := a.f.None(), a.Less(b)
			none := m.Select(a, b)
			m.Set(less)
			return m.And(less).Select(c, none)
		}, func(a, b, c float64) float64 { return pick(a < b, c, b) }),

		arithmetic("Plus", func(m, n Int) Int { return m.Plus(n) }, func(m, n int) int { return m + n }),
		arithmetic("PlusNumber", func(m, _ Int) Int { return m.Plus(-9) }, func(m, _ int) int { return m - 9 }),
		arithmetic("Minus", Int.Minus, func(m, n int) int { return m - n }),
		arithmetic("Times", func(m, n Int) Int { return m.Times(n) }, func(m, n int) int { return m * n }),
		arithmetic("TimesNumber", func(m, _ Int) Int { return m.Times(-7) }, func(m, _ int) int { return m * -7 }),
		arithmetic("Masked", func(m, _ Int) Int { return m.Masked(-4) }, func(m, _ int) int { return m & -4 }),
		arithmetic("Shifted", func(m, _ Int) Int { return m.Shifted(2) }, func(m, _ int) int { return m >> 2 }),
		condition("Less", func(m, n Int) Cond { return m.Less(n) }, func(m, n int) bool { return m < n }),
		condition("Greater", func(m, _ Int) Cond { return m.Greater(2) }, func(m, _ int) bool { return m > 2 }),
		condition("Is", func(m, n Int) Cond { return m.Is(n) }, func(m, n int) bool { return m == n }),
		arithmetic("For", func(m, n Int) Int {
			sum := m.f.Var(0)
			m.f.For(m, n, 2, func(i Int) { m.f.For(i, 1, -3, func(j Int) { sum.Advance(j) }) })
			return sum
		}, func(m, n int) (sum int) {
			for i := m; i < n; i += 2 {
				for j := i; j >= 1; j -= 3 {
					sum += j
				}
			}
			return sum
		}),
		anyLane, acrossLanes, addresses, tails, subnormals,
	}
}

func unary(name string, op func(a Vec) Vec, want func(a float64) float64) example {
	return binary(name, func(a, _ Vec) Vec { return op(a) }, func(a, _ float64) float64 { return want(a) })
}

func binary(name string, op func(a, b Vec) Vec, want func(a, b float64) float64) example {
	return elementwise(name, func(a, b, _ Vec) Vec { return op(a, b) }, func(a, b, _ float64) float64 { return want(a, b) })
}

// The states in which an operand can meet an instruction. Its spelling depends on them.
const (
	inMemory    = iota
	lastUse     // in a register that is free afterwards
	usedLater   // in a register that must be left alone
	overwritten // in the register that is set to the result
	states
)

// eachState calls f with every combination of states for n operands.
func eachState(n int, f func(state []int)) {
	for code := range 1 << (2 * n) {
		state := make([]int, n)
		for i := range state {
			state[i] = code >> (2 * i) % states
		}
		f(state)
	}
}

// elementwise stores, for each combination of states, the result and then the operands that are used later.
func elementwise(name string, op func(a, b, c Vec) Vec, want func(a, b, c float64) float64) example {
	return example{name, func(f *Func) {
		out := f.Base("out")
		eachState(3, func(state []int) {
			v := []Vec{f.Base("a").At(), f.Base("b").At(), f.Base("c").At()}
			for i := range v {
				if state[i] != inMemory {
					v[i] = v[i].Copy()
				}
			}
			stored := []Vec{op(v[0], v[1], v[2])}
			if i := slices.Index(state, overwritten); i >= 0 {
				v[i].Set(stored[0])
				stored[0] = v[i]
			}
			for i := range v {
				if state[i] == usedLater {
					stored = append(stored, v[i])
				}
			}
			for _, x := range stored {
				out.At().Set(x)
				out.Advance(f.B)
			}
		})
	}, func(t *testing.T, target Target, run routine) {
		rng := rand.New(rand.NewPCG(1, 2))
		special := []float64{1, -1, math.Inf(1), 0x1p-1060, math.NaN()}
		if name == "Min" || name == "Max" { // which promise nothing for NaN
			special = special[:4]
		}
		for range 50 {
			var v [3][]float64
			var result, all []float64
			for lane := range target.Lanes {
				for i := range v {
					v[i] = append(v[i], rng.NormFloat64())
					if rng.IntN(3) == 0 {
						v[i][lane] = special[rng.IntN(len(special))]
					}
				}
				result = append(result, want(v[0][lane], v[1][lane], v[2][lane]))
			}
			eachState(3, func(state []int) {
				all = append(all, result...)
				for i := range v {
					if state[i] == usedLater {
						all = append(all, v[i]...)
					}
				}
			})
			out := make([]float64, len(all))
			run(out, v[0], v[1], v[2], 0, 0, 0)
			expect(t, v, out, all)
		}
	}}
}

func expect(t *testing.T, given any, got, want []float64) {
	t.Helper()
	for i, x := range want {
		if math.Float64bits(got[i]) != math.Float64bits(x) && !(math.IsNaN(got[i]) && math.IsNaN(x)) {
			t.Fatalf("given %v, element %d is %v, want %v", given, i, got[i], x)
		}
	}
}

// arithmetic returns a hash of what elementwise would store.
func arithmetic(name string, op func(m, n Int) Int, want func(m, n int) int) example {
	return example{name, func(f *Func) {
		hash := f.Var(0)
		eachState(2, func(state []int) {
			v := []Int{f.Int("m"), f.Int("n")}
			result := op(v[0], v[1])
			if i := slices.Index(state, overwritten); i >= 0 {
				v[i].Set(result)
				result = v[i]
			}
			hash.Set(hash.Times(31).Plus(result))
			for i := range v {
				if state[i] == usedLater {
					hash.Set(hash.Times(31).Plus(v[i]))
				}
			}
		})
		f.Return(hash)
	}, func(t *testing.T, _ Target, run routine) {
		for pair := range 20 * 20 {
			v, hash := []int{pair/20 - 6, pair%20 - 6}, 0
			eachState(2, func(state []int) {
				hash = 31*hash + want(v[0], v[1])
				for i := range v {
					if state[i] == usedLater {
						hash = 31*hash + v[i]
					}
				}
			})
			if got, _ := run(nil, nil, nil, nil, v[0], v[1], 0); got != hash {
				t.Fatalf("wrong for %v", v)
			}
		}
	}}
}

// branches returns 5 where c holds and 2 where it does not, by three branches.
func branches(f *Func, c Cond) Int {
	taken := f.Var(0)
	f.IfElse(c, func() { taken.Set(1) }, func() { taken.Set(2) })
	f.If(c.Not(), func() { taken.Advance(-4) })
	taken.Advance(4)
	return taken
}

var wantBranches = map[bool]int{true: 5, false: 2}

func condition(name string, test func(m, n Int) Cond, want func(m, n int) bool) example {
	return arithmetic(name, func(m, n Int) Int { return branches(m.f, test(m, n)) }, func(m, n int) int { return wantBranches[want(m, n)] })
}

var anyLane = example{"Any", func(f *Func) {
	f.Return(branches(f, f.Zero().Less(f.Base("a").At()).Any()))
}, func(t *testing.T, target Target, run routine) {
	for set := range 1 << target.Lanes {
		a := make([]float64, target.Lanes)
		for i := range a {
			a[i] = float64(set >> i & 1)
		}
		if got, _ := run(nil, a, nil, nil, 0, 0, 0); got != wantBranches[set != 0] {
			t.Fatalf("wrong for %v", a)
		}
	}
}}

// powers returns 1, 2, 4, …, so that a sum tells which of them it has.
func powers(n int) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = math.Ldexp(1, i)
	}
	return x
}

var acrossLanes = example{"AcrossLanes", func(f *Func) {
	out, a := f.Base("out"), f.Base("a")
	out.At().Set(a.At().Copy().Sum())
	out.At(f.B).Set(a.At(8).Splat())
	out.At(2 * f.B).Set(f.Float("x"))
	out.At(3 * f.B).SetFirst(a.At())
	f.Result("first").SetFirst(a.At().Copy().Fold(Vec.Max))
}, func(t *testing.T, target Target, run routine) {
	n := target.Lanes
	a, out := powers(n), make([]float64, 4*n)
	_, most := run(out, a, nil, nil, 0, 0, -3)
	all := func(x float64) []float64 { return slices.Repeat([]float64{x}, n) }
	expect(t, a, append(out, most), slices.Concat(all(2*a[n-1]-1), all(2), all(-3), []float64{1}, all(0)[1:], a[n-1:]))
}}

var addresses = example{"Addresses", func(f *Func) {
	out, a, m := f.Base("out"), f.Base("a"), f.Int("m")
	a.At(4096).Prefetch(1)
	a.At(m).Prefetch(2)
	out.At().Set(a.At(m, -8))
	out.At(f.B).Set(a.At(m.Twice(), 8))
	f.Return(f.Len("a"))
}, func(t *testing.T, target Target, run routine) {
	n := target.Lanes
	a, out := powers(20), make([]float64, 2*n)
	length, _ := run(out, a, nil, nil, 3*8, 0, 0)
	expect(t, a, append(out, float64(length)), slices.Concat(a[2:2+n], a[7:7+n], []float64{20}))
}}

var tails = example{"Tails", func(f *Func) {
	tail := f.Tail(f.Int("n"))
	v := tail.Load(f.Base("a").At())
	f.Base("b").At().Set(v)
	tail.Store(f.Base("out").At(), v.Add(v))
}, func(t *testing.T, target Target, run routine) {
	from, to := guard.New(t, target.Lanes), guard.New(t, target.Lanes)
	faults := func(out, a, loaded []float64, n int) (faulted bool) {
		defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
		defer func() { faulted = recover() != nil }()
		run(out, a, loaded, nil, 0, n, 0)
		return false
	}
	for n := 1; n < target.Lanes; n++ {
		a, out, loaded := from.Place(powers(n), 0), to.Place(powers(n), 0), powers(target.Lanes)
		if faults(out, a, loaded, n) {
			t.Fatalf("a tail of %d went past its end", n)
		}
		expect(t, fmt.Sprint("a tail of ", n), slices.Concat(out, loaded), slices.Concat(powers(n + 1)[1:], a, make([]float64, target.Lanes-n)))
		if runtime.GOOS == "linux" && n > 1 && !(faults(out[1:], a, loaded, n) && faults(out, a[1:], loaded, n)) {
			t.Fatalf("the last element of a tail of %d is past a guard page, and did not fault", n)
		}
	}
}}

var subnormals = example{"FlushSubnormals", func(f *Func) {
	f.FlushSubnormals()
	f.Result("first").SetFirst(f.Float("x").Mul(f.Const(0x1p-60)))
}, func(t *testing.T, target Target, run routine) {
	x := []float64{0x1p-1000}
	_, inside := run(nil, nil, nil, nil, 0, 0, x[0])
	want := map[string]float64{"amd64": 0, "arm64": 0x1p-1060}[target.Arch]
	expect(t, "the product inside and afterwards", []float64{inside, x[0] * math.Ldexp(1, -60)}, []float64{want, 0x1p-1060})
}}
