package matfile

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/shareddata"
)

var numbers = &array.Array{Shape: []int{3, 2}, Float: []float64{1, 2, 3, 4, 5, 6.5}}

func variable(name string, a *array.Array) []byte {
	var b bytes.Buffer
	if err := WriteVariable(&b, name, a); err != nil {
		panic(err)
	}
	return b.Bytes()
}

// structOf wraps an element as the field "f" of a struct "s".
func structOf(field []byte) []byte {
	b := appendElement(arrayHeader(classStruct, []int{1, 1}, "s"), typeInt32, []byte{2, 0, 0, 0})
	return appendElement(nil, typeMatrix, append(appendElement(b, typeInt8, []byte("f\x00")), field...))
}

func compressed(element []byte) []byte {
	var b bytes.Buffer
	w := zlib.NewWriter(&b)
	w.Write(element)
	w.Close()
	return append(appendTag(nil, typeCompressed, b.Len()), b.Bytes()...)
}

func file(elements ...[]byte) []byte {
	var b bytes.Buffer
	WriteHeader(&b)
	return append(b.Bytes(), slices.Concat(elements...)...)
}

// read returns the named variable, or the first if name is empty.
func read(b []byte, name string) ([]*array.Array, error) {
	f, err := Open(bytes.NewReader(b), int64(len(b)))
	if err != nil {
		return nil, err
	}
	if name == "" {
		name = f.Variables()[0].Name
	}
	return f.Read(name)
}

func TestReadBesideUnsupported(t *testing.T) {
	sparse := appendElement(nil, typeMatrix, arrayHeader(classSparse, []int{9, 9}, "sparse"))
	names := &array.Array{Shape: []int{2}, Text: []string{"é🙂", ""}}
	b := file(sparse, variable("a", numbers), compressed(structOf(structOf(variable("x", numbers)))), variable("names", names))
	for _, name := range []string{"a", "s.f.f"} {
		if got, err := read(b, name); err != nil || !slices.Equal(got[0].Shape, numbers.Shape) || !slices.Equal(got[0].Float, numbers.Float) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if got, err := read(b, "names"); err != nil || got[0].Text[0] != "é🙂" || got[1].Text[0] != "" {
		t.Errorf("names: got %v, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	good := variable("a", numbers)
	deep := good
	for range array.MaxNesting + 1 {
		deep = structOf(deep)
	}
	badSum := compressed(good)
	badSum[len(badSum)-1]++
	claim := appendTag(arrayHeader(classDouble, []int{10000, 10000}, "a"), typeDouble, 8e8)
	for _, c := range []struct {
		want    string
		element []byte
	}{
		{"cut short", good[:len(good)-8]},
		{"damaged", badSum},
		{"damaged", appendElement(nil, typeMatrix, claim)},
		{"damaged", compressed(append(appendTag(nil, typeMatrix, 9e8), claim...))},
		{"nested", deep},
	} {
		if _, err := read(file(c.element), ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestPublicFiles(t *testing.T) {
	dir := shareddata.Path(t, "data/formats/mat")
	var angles, upTo24 []float64
	for i := range 24 {
		angles, upTo24 = append(angles, float64(i)*math.Pi/4), append(upTo24, float64(i+1))
	}
	for _, c := range []struct {
		glob, name string
		numbers    []float64
		text       []string
		refusal    string
	}{
		{glob: "test3dmatrix_*", numbers: upTo24},
		{glob: "testdouble_[67]*", numbers: angles[:9]},
		{glob: "testminus_[67]*", numbers: []float64{-1}},
		{glob: "testmatrix_[67]*", numbers: []float64{1, 2, 3, 2, 0, 0, 3, 0, 0, 4, 0, 0, 5, 0, 0}},
		{glob: "*_endian.mat", name: "floats", numbers: []float64{2, 3, 3, 4}},
		{glob: "teststruct_*", name: "teststruct.doublefield", numbers: []float64{math.Sqrt2, math.E, math.Pi}},
		{glob: "teststringarray_[67]*", text: []string{"one", "two", "three"}},
		{glob: "teststructnest_*", name: "teststructnest.two.three", text: []string{"number 3"}},
		{glob: "*_4[._]*", refusal: "level 4"},
		{glob: "testhdf5*", refusal: "7.3"},
		{glob: "testcomplex_[67]*", refusal: "complex"},
		{glob: "testsparse*_[67]*", refusal: "sparse"},
		{glob: "testobject*", refusal: "object"},
		{glob: "testcellnest*", refusal: "itself a cell"},
	} {
		paths, _ := filepath.Glob(filepath.Join(dir, c.glob))
		if len(paths) == 0 {
			t.Errorf("no files match %s", c.glob)
		}
		for _, path := range paths {
			b, _ := os.ReadFile(path)
			got, err := read(b, c.name)
			if c.refusal != "" {
				if err == nil || !strings.Contains(err.Error(), c.refusal) {
					t.Errorf("%s: got %v, want %q", path, err, c.refusal)
				}
				continue
			}
			near := func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }
			if err != nil || !slices.EqualFunc(got[0].Floats(), c.numbers, near) || !slices.Equal(got[0].Text, c.text) {
				t.Errorf("%s: wrong values (%v)", path, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(file(variable("a", numbers), structOf(variable("x", numbers))))
	f.Add(file(compressed(variable("a", numbers))))
	f.Add(file(variable("a", &array.Array{Shape: []int{2}, Text: []string{"ab", "c"}})))
	f.Fuzz(func(t *testing.T, b []byte) {
		mat, err := Open(bytes.NewReader(b), int64(len(b)))
		if err != nil {
			return
		}
		for _, v := range mat.Variables() {
			arrays, _ := mat.Read(v.Name)
			for _, a := range arrays {
				if err := a.Check(); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

// Octave stores UTF-8 bytes column by column, and overstates the size of an array of up to four.
func TestOctaveCharacters(t *testing.T) {
	var header bytes.Buffer
	if err := WriteHeader(&header); err != nil {
		t.Fatal(err)
	}
	file := header.Bytes()
	for _, word := range []uint32{typeMatrix, 52, typeUint32, 8, classChar, 1, typeInt32, 8, 2, 2, 1<<16 | typeInt8, 'y', 4<<16 | typeUTF8} {
		file = binary.LittleEndian.AppendUint32(file, word)
	}
	file = append(file, "\xc3\xc3\xbc\xb6"...)
	f, err := Open(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := f.Read("y"); err != nil || !slices.Equal(got[0].Text, []string{"ü", "ö"}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// SciPy takes the length of a string for a count of characters, so no character may take two units.
func TestCharactersBeyondUTF16Units(t *testing.T) {
	b := file(variable("y", &array.Array{Shape: []int{2}, Text: []string{"𠮷田", "é"}}))
	cells, err := read(b, "y")
	if err != nil || cells[0].Text[0] != "𠮷田" || cells[1].Text[0] != "é" {
		t.Fatalf("got %v, %v", cells, err)
	}
	if want := appendElement(arrayHeader(classChar, []int{1, 2}, ""), typeUTF8, []byte("𠮷田")); !bytes.Contains(b, want) {
		t.Errorf("the file does not hold two characters in UTF-8: %q", b[128:])
	}
}
