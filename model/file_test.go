package model_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/format/npy"
	"github.com/spdkit/spdkit/model"
)

var create = flag.Bool("create", false, "write the fixtures that are missing; existing ones must never change")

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
		if _, err := os.Stat(path + ".npz"); err != nil && *create {
			parts := strings.Split(name, "_")
			m := fit(t, parts[0], model.Kind(parts[1]), len(parts) == 3)
			text, err := json.Marshal(outputsOf(t, m))
			must(t, errors.Join(err, m.Save(t.Context(), path+".npz"), os.WriteFile(path+".json", text, 0o644)))
		}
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
			a.Text[0] = `{"method": {}, "format_version": 2}`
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
