package vec

import (
	"fmt"
	"maps"
	"slices"
)

func (in instruction) reads() (regs []*register) {
	for _, o := range in.args {
		regs = append(regs, o.reg, o.base, o.index)
	}
	return slices.DeleteFunc(regs, func(r *register) bool { return r == nil })
}

// coalesce turns t = op(…); v = t into v = op(…), where t has no other use.
func (f *Func) coalesce() {
	mentions := map[*register]int{}
	for _, in := range f.code {
		for _, r := range append(in.reads(), in.dst) {
			mentions[r]++
		}
	}
	var code []instruction
	for _, in := range f.code {
		if last := len(code) - 1; in.op == "move" && in.args[0].reg != nil && code[last].dst == in.args[0].reg && mentions[code[last].dst] == 2 {
			code[last].dst = in.dst
		} else {
			code = append(code, in)
		}
	}
	f.code = code
}

// liveAfter returns, for each instruction, the registers whose values are needed later.
func (f *Func) liveAfter() []map[*register]bool {
	labels, after, before := map[string]int{}, make([]map[*register]bool, len(f.code)), make([]map[*register]bool, len(f.code)+1)
	for i, in := range f.code {
		if in.op == "label" {
			labels[in.label] = i
		}
	}
	for changed := true; changed; {
		changed = false
		for i, in := range slices.Backward(f.code) {
			after[i] = map[*register]bool{}
			if in.op != "jump" {
				maps.Copy(after[i], before[i+1])
			}
			if in.op != "label" && in.label != "" {
				maps.Copy(after[i], before[labels[in.label]])
			}
			live := maps.Clone(after[i])
			delete(live, in.dst)
			for _, r := range in.reads() {
				live[r] = true
			}
			changed, before[i] = changed || len(live) != len(before[i]), live
		}
	}
	return after
}

// allocate numbers the registers in the order of their first definition. Each takes that
// of an operand if it can, which spares a move on the two-operand instructions.
func (f *Func) allocate(routine string) {
	clashes := map[*register][]*register{}
	for i, live := range f.liveAfter() {
		for r := range live {
			if dst := f.code[i].dst; dst != nil && r != dst && r.class == dst.class {
				clashes[dst], clashes[r] = append(clashes[dst], r), append(clashes[r], dst)
			}
		}
	}
	counts := [...]int{general: len(x86General), vector: f.Registers, predicate: 7}
	if f.Arch == "arm64" {
		counts[general] = 16
	}
	for _, in := range f.code {
		if in.dst == nil || in.dst.number >= 0 {
			continue
		}
		var choices []int
		for _, o := range in.args {
			if o.reg != nil && o.reg.class == in.dst.class {
				choices = append(choices, o.reg.number)
			}
		}
		for number := range counts[in.dst.class] {
			choices = append(choices, number)
		}
		free := slices.IndexFunc(choices, func(number int) bool {
			return !slices.ContainsFunc(clashes[in.dst], func(r *register) bool { return r.number == number })
		})
		if free < 0 {
			panic(fmt.Sprintf("%s needs more than %d registers, at a %s", routine, counts[in.dst.class], in.op))
		}
		in.dst.number = choices[free]
	}
}
