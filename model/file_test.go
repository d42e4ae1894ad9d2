package model_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/linalg"
	"github.com/spdkit/spdkit/model"
)

// fixtures has a file for each stored layout, named method_kind or method_kind_pairs.
var fixtures = []string{
	"leml_sets", "leml_spd", "aim_spd", "mdm_spd", "tangent-lr_spd", "cdl-lda_sets", "leml-cdl-pls_spd",
	"leml-cdl-lda_spd_pairs", "euclid_vectors", "fixedrank-flat_vectors",
}

func fixture(t testing.TB, name string) []byte {
	file, err := os.ReadFile("testdata/v1/" + name + ".npz")
	must(t, err)
	return file
}

func TestVersion1Files(t *testing.T) {
	for _, name := range fixtures {
		path := "testdata/v1/" + name
		m, err := model.Load(t.Context(), path+".npz", model.LoadOptions{})
		must(t, err)
		var want outputs
		text, err := os.ReadFile(path + ".json")
		must(t, errors.Join(err, json.Unmarshal(text, &want)))
		if got := outputsOf(t, m); !got.matches(want) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
	}
}

// The fixtures stand for the files that users already have, so nothing here writes
// them. A new layout gets new files in a new folder.
func TestVersion1FilesAreUnchanged(t *testing.T) {
	paths, err := filepath.Glob("testdata/v1/*")
	must(t, err)
	sum := sha256.New()
	for _, path := range paths {
		file, err := os.ReadFile(path)
		must(t, err)
		sum.Write(file)
	}
	const want = "090944b1aa3a128df4ecbcf7ad7da0e788df28ac494c7f70a5f4f4c959ff51e2"
	if got := fmt.Sprintf("%x", sum.Sum(nil)); got != want || len(paths) != 2*len(fixtures) {
		t.Errorf("the %d files have the digest %s; restore them", len(paths), got)
	}
}

// SetSym and CopySym write only the upper triangle of a batch's matrix.
func TestSavingIgnoresLowerTriangles(t *testing.T) {
	data, labels := sample(t, model.SPD, 1)
	full := data.SPD.(*linalg.Batch)
	upper := linalg.MakeBatch(full.Len(), full.Dim())
	for i := range full.Len() {
		upper.At(i).CopySym(full.At(i))
	}
	for _, name := range []string{"aim", "stein"} {
		m, err := model.Fit(t.Context(), model.Data{SPD: upper}, labels, model.Options{Method: name})
		must(t, err)
		var file bytes.Buffer
		must(t, m.Write(&file))
		loaded, err := read(t, file.Bytes())
		must(t, err)
		if got, want := outputsOf(t, loaded), outputsOf(t, fit(t, name, model.SPD, false)); !got.matches(want) {
			t.Errorf("%s gives %v, want %v", name, got, want)
		}
	}
}

func TestGalleryOfSmallSetsIsCompact(t *testing.T) {
	var file bytes.Buffer
	must(t, fit(t, "leml", model.Sets, false).Write(&file))
	for _, file := range [][]byte{file.Bytes(), fixture(t, "leml_sets")} {
		if !bytes.Contains(file, []byte("gallery_bases.npy")) {
			t.Error("the gallery is dense")
		}
	}
}

// rewrite returns the archive with each array as edit leaves it, if edit keeps it.
func rewrite(t testing.TB, file []byte, edit func(name string, a *array.Array) (keep bool)) []byte {
	in, err := npy.OpenArchive(bytes.NewReader(file), int64(len(file)))
	must(t, err)
	var result bytes.Buffer
	out := npy.NewArchiveWriter(&result)
	for _, v := range in.Variables() {
		a, err := in.Read(v.Name)
		must(t, err)
		a.Float, a.Byte = a.Floats(), nil
		if edit(v.Name, a) {
			must(t, out.Add(v.Name, a))
		}
	}
	must(t, out.Close())
	return result.Bytes()
}

func TestDamagedFiles(t *testing.T) {
	damages := map[string]func(a *array.Array) bool{
		"missing": func(*array.Array) bool { return false },
		"NaN": func(a *array.Array) bool {
			a.Text, a.Float = nil, slices.Repeat([]float64{math.NaN()}, a.Len())
			return true
		},
		"reshaped": func(a *array.Array) bool { a.Shape = append(a.Shape, 1, 1); return a.Text == nil },
	}
	for _, name := range fixtures {
		file := fixture(t, name)
		if _, err := read(t, file[:len(file)-30]); !errors.Is(err, model.ErrFormat) {
			t.Errorf("%s, truncated: %v", name, err)
		}
		var arrays []string
		rewrite(t, file, func(name string, _ *array.Array) bool { arrays = append(arrays, name); return true })
		for _, target := range arrays {
			for what, damage := range damages {
				bad := rewrite(t, file, func(name string, a *array.Array) bool { return name != target || damage(a) })
				if _, err := read(t, bad); !errors.Is(err, model.ErrFormat) {
					t.Errorf("%s with %s %s: %v", name, target, what, err)
				}
			}
		}
	}
}

func TestNewerVersion(t *testing.T) {
	file := rewrite(t, fixture(t, "leml_spd"), func(name string, a *array.Array) bool {
		if name == "meta" {
			a.Text[0] = `{"method": {}, "format_version": 4}`
		}
		return true
	})
	if _, err := read(t, file); !errors.Is(err, model.ErrVersion) {
		t.Errorf("got %v", err)
	}
}

// FuzzLoad edits the meta and one number of a valid file, since changes to its
// bytes would nearly all stop at the checksum. Whatever loads must be usable.
func FuzzLoad(f *testing.F) {
	for i, name := range fixtures {
		rewrite(f, fixture(f, name), func(name string, a *array.Array) bool {
			if name == "meta" {
				for _, value := range []float64{0, -1, 3, 1e300} {
					f.Add(uint8(i), a.Text[0], uint16(7*i), value)
				}
			}
			return true
		})
	}
	f.Fuzz(func(t *testing.T, which uint8, meta string, at uint16, value float64) {
		left := int(at)
		m, err := read(t, rewrite(t, fixture(t, fixtures[int(which)%len(fixtures)]), func(name string, a *array.Array) bool {
			if name == "meta" {
				a.Text[0] = strings.ToValidUTF8(meta, "?")
			} else if left >= 0 && left < len(a.Float) {
				a.Float[left] = value
			}
			left -= len(a.Float)
			return true
		}))
		if err != nil {
			if !errors.Is(err, model.ErrFormat) && !errors.Is(err, model.ErrVersion) {
				t.Fatal(err)
			}
			return
		}
		probes, _ := sample(t, m.Kind(), 2)
		if p, err := m.Predict(t.Context(), probes); err == nil && slices.ContainsFunc(p.Scores.RawMatrix().Data, math.IsNaN) {
			t.Error("a score is NaN")
		}
		// These may refuse, but must not panic.
		_, _ = m.Transform(t.Context(), probes, model.TransformOptions{})
		_ = m.Distances(t.Context(), &mat.Dense{}, probes, probes)
	})
}
