package npy

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/shareddata"
)

func file(descr, rest, data string) []byte {
	dict := "{'descr': " + descr + ", 'fortran_order': " + rest + "\n"
	return []byte(magic + "\x01\x00" + string([]byte{byte(len(dict)), 0}) + dict + data)
}

func read(b []byte) (*array.Array, error) { return Read(bytes.NewReader(b), int64(len(b))) }

func TestReadSpellings(t *testing.T) {
	numbers := &array.Array{Shape: []int{2, 3}, Byte: []uint8{1, 2, 3, 4, 5, 6}}
	for _, c := range []struct {
		file []byte
		want *array.Array
	}{
		{file("'|u1'", "True, 'shape': (2, 3), }", "\x01\x04\x02\x05\x03\x06"), numbers},
		{file("'|i1'", "False, 'shape': (2L, 3L)}", "\x01\x02\x03\x04\x05\x06"), numbers},
		{file("'|S2'", "False, 'shape': (2,), }", "a\x00bc"), &array.Array{Shape: []int{2}, Text: []string{"a", "bc"}}},
		{file("'>U1'", "False, 'shape': (), }", "\x00\x00\x00\xe9"), &array.Array{Text: []string{"é"}}},
	} {
		if got, err := read(c.file); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %v, %v", c.file, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, b := range map[string][]byte{
		"cut short":   file("'<f8'", "False, 'shape': (10000, 10000), }", "12345678"),
		"limit":       file("'<f8'", "False, 'shape': (1000000, 1000000), }", ""),
		"too much":    file("'|S0'", "False, 'shape': (100000000,), }", ""),
		"pickled":     file("'|O'", "False, 'shape': (1,), }", ""),
		"complex":     file("'<c8'", "False, 'shape': (1,), }", "12345678"),
		"structured":  file("[('a', '<f8')]", "False, 'shape': (1,), }", "12345678"),
		"header":      file("'<f8'", "False, 'shape': ", ""),
		"not a NumPy": []byte("1,2,3\n4,5,6\n"),
	} {
		if _, err := read(b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

var samples = map[string]*array.Array{
	"meta":  {Text: []string{`{"class":"café 🙂"}`}},
	"float": {Shape: []int{1, 2}, Float: []float64{0.1, -7}},
	"int":   {Shape: []int{2}, Int: []int64{-1, 1 << 40}},
	"byte":  {Shape: []int{2, 1, 1}, Byte: []uint8{0, 255}},
	"empty": {Shape: []int{0, 3}},
}

func archive(t testing.TB) []byte {
	var b bytes.Buffer
	w := NewArchiveWriter(&b)
	for name, a := range samples {
		if err := w.Add(name, a); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return b.Bytes()
}

func TestArchive(t *testing.T) {
	b := archive(t)
	z, err := OpenArchive(bytes.NewReader(b), int64(len(b)))
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range samples {
		got, err := z.Read(name)
		if err != nil || !slices.Equal(got.Shape, want.Shape) || !slices.Equal(got.Floats(), want.Floats()) || !slices.Equal(got.Text, want.Text) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if _, err := z.Read("other"); !errors.Is(err, ErrMissing) {
		t.Errorf("missing array: %v", err)
	}
	b[bytes.Index(b, []byte("\x9a\x99\x99\x99"))]++ // The lowest byte of 0.1.
	if _, err := z.Read("float"); !errors.Is(err, zip.ErrChecksum) {
		t.Errorf("altered array: %v", err)
	}
	z.files[0].UncompressedSize64 = 1 << 33
	if err := z.Variables()[0].Err; err == nil || !strings.Contains(err.Error(), "claims") {
		t.Errorf("false size: %v", err)
	}
}

func TestPublicFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "data/formats/npy/npyio"), "data_*_2x3_*.npy"))
	if len(paths) == 0 {
		t.Fatal("no files")
	}
	for _, path := range paths {
		b, _ := os.ReadFile(path)
		want := []float64{0, 1, 2, 3, 4, 5}
		if bytes.Contains(b, []byte("True")) { // The same bytes, declared column-major.
			want = []float64{0, 2, 4, 1, 3, 5}
		}
		if a, err := read(b); err != nil || !slices.Equal(a.Floats(), want) {
			t.Errorf("%s: got %v, %v", path, a, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(file("'>i2'", "True, 'shape': (2, 1, 2), }", "12345678"))
	f.Add(file("'<U1'", "False, 'shape': (2,), }", "a\x00\x00\x00b\x00\x00\x00"))
	f.Add(archive(f))
	f.Fuzz(func(t *testing.T, b []byte) {
		check := func(a *array.Array, err error) {
			if err == nil && a.Check() != nil {
				t.Error(a.Check())
			}
		}
		check(read(b))
		if z, err := OpenArchive(bytes.NewReader(b), int64(len(b))); err == nil {
			for _, v := range z.Variables() {
				check(z.Read(v.Name))
			}
		}
	})
}

func TestHeadersInAnySpellingAndRowsInEitherOrder(t *testing.T) {
	for dict, want := range map[string][]float64{
		`{'shape':(3,2), "fortran_order": False, 'descr': '|u1'}`:      {3, 4, 5, 6},
		"{ u'descr' : 'B' ,\n'fortran_order':True,'shape':(3L, 2L,),}": {2, 5, 3, 6},
	} {
		file := strings.NewReader(magic + "\x01\x00" + string([]byte{byte(len(dict)), 0}) + dict + "\x01\x02\x03\x04\x05\x06")
		f, err := Open(file, file.Size())
		if err != nil {
			t.Fatal(err)
		}
		if got, err := f.Rows(1, 3); err != nil || !slices.Equal(got.Floats(), want) {
			t.Errorf("%s: got %v, %v", dict, got, err)
		}
	}
}
