package array

import (
	"bytes"
	"math"
	"slices"
	"testing"
)

func TestDecodeTypes(t *testing.T) {
	for _, c := range []struct {
		typ  Type
		raw  string
		want float64
	}{
		{Type{'i', 1, false}, "\xfe", -2},
		{Type{'i', 2, true}, "\xff\x00", -256},
		{Type{'u', 4, false}, "\x00\x00\x00\x80", 1 << 31},
		{Type{'i', 8, false}, "\xfd\xff\xff\xff\xff\xff\xff\xff", -3},
		{Type{'f', 2, false}, "\x00\xbe", -1.5},
		{Type{'f', 2, true}, "\x00\x01", 0x1p-24},
		{Type{'f', 2, true}, "\x7c\x00", math.Inf(1)},
		{Type{'f', 4, true}, "\x3f\xc0\x00\x00", 1.5},
		{Type{'f', 8, true}, "\x3f\xf8\x00\x00\x00\x00\x00\x00", 1.5},
	} {
		a, err := Decode(bytes.NewReader([]byte(c.raw)), c.typ, nil)
		if err != nil || a.Floats()[0] != c.want {
			t.Errorf("%+v: got %v, %v; want %v", c.typ, a, err, c.want)
		}
	}
}

func TestDecodeWidensOnlyWhenItMust(t *testing.T) {
	for _, odd := range []int{-1, 0, chunk, 2*chunk + 4} {
		values := make([]float64, 2*chunk+5)
		for i := range values {
			if values[i] = float64(i % 256); i == odd {
				values[i] = 0.5
			}
		}
		var raw bytes.Buffer
		if err := Encode(&raw, values); err != nil {
			t.Fatal(err)
		}
		a, err := Decode(&raw, Type{'f', 8, false}, []int{len(values)})
		if err != nil || !slices.Equal(a.Floats(), values) || (a.Byte != nil) != (odd < 0) {
			t.Errorf("fraction at %d: wrong values or storage (%v)", odd, err)
		}
	}
}

func TestReverseAxes(t *testing.T) {
	a := &Array{Shape: []int{2, 3, 2}, Int: []int64{0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121}}
	a.ReverseAxes()
	if want := []int64{0, 100, 10, 110, 20, 120, 1, 101, 11, 111, 21, 121}; !slices.Equal(a.Int, want) {
		t.Errorf("got %v, want %v", a.Int, want)
	}
}

func TestLimits(t *testing.T) {
	for _, shape := range [][]int{{-1}, {1 << 20, 1 << 20}, {0, 1 << 30, 1 << 30}, make([]int, MaxDims+1)} {
		if _, err := Count(shape); err == nil {
			t.Errorf("%v was accepted", shape)
		}
	}
	if _, err := (&Array{Float: []float64{1.5}}).Ints(); err == nil {
		t.Error("Ints accepted a fraction")
	}
}
