package dataset

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func TestDataTables(t *testing.T) {
	const matrix = "spd 1 of 2: [2.5 1 1 3]"
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{"Covariance, 2024\r\n\r\n;a;b\r\na;2,5;1\r\nb;1;3\r\n", Options{}, matrix},
		{"Covariance, first run\n2,0,0\n0,3,0\n0,0,4\n", Options{}, "spd 1 of 3"},
		{",0,1\n0,2.5,1\n1,1,3\n", Options{}, matrix},
		{"\"a\" \"b\"\n\"a\" 2.5 1\n\"b\" 1 3\n", Options{}, matrix},
		{"ID,u,v,Class\n7,1,2,b\n8,3,4,a\n", Options{}, "vectors 2 of 2: [1 2 3 4] [1 0] [a b]"},
		{"u,kind\n1,b\n3,a\n", Options{LabelVar: "Kind"}, "vectors 2 of 1: [1 3] [1 0]"},
		{"2,1,3\n4,1,5\n", Options{}, "--kind vectors or --kind spd"},
		{"2,1,3\n4,1,5\n", Options{Kind: SPD}, "spd 2 of 2: [2 1 1 3 4 1 1 5]"},
		{".2,.1,.3\n", Options{Kind: SPD}, "--triangle strict"},
		{".2,.1,.3\n", Options{Triangle: "strict"}, "[1 0.2 0.1 0.2 1 0.3 0.1 0.3 1]"},
		{"2,1,3\n4,1,5\n6,1,7\n", Options{Prefer: SPD}, "is not symmetric"},
		{"1,2\n3,4\n", Options{}, "add --kind vectors"},
		{"1,2\n3,4,5\n", Options{}, "line 2 has 3 columns"},
		{"1,2,3\n3,4\n", Options{}, "line 2, column 3 is empty"},
		{"1,2\n3,inf\n", Options{}, "line 2, column 2 holds +Inf"},
	} {
		if got := describeLoad(written(t, "a.csv", c.text), c.opts); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func TestLabelFiles(t *testing.T) {
	data := written(t, "a.csv", "id,u,v\n7,1,2\n8,3,4\n9,5,6\n")
	const words, numbers = "[1 0 1] [a b c]", "[1 0 1] [-1 1]"
	for text, want := range map[string]string{
		"b c\na\nb c\n":                         words,
		"b c,a,b c":                             words,
		"Animals\n\nLABEL\nb c\na\nb c\n":       words,
		"species\nb c\na\nb c\n":                words,
		"Class;Id\na;8\nb c;9\nz;10\nb c;7.0":   words,
		"who,what\n9,1\n8,-1\n7,1\n":            numbers,
		"Title\noutcome\n1.0\n-1\n+1\n":         numbers,
		"a\nb\na\nb\n":                          "4 labels for 3 items",
		"id,class\n7,a\n8,b\n1,a\n":             `no row with the id "9"`,
		"id,class\n7,a\n7,b\n9,a\n":             "lines 2 and 3",
		"id,class\n7,a\n8,\n9,a\n":              "item 8 is missing",
		"id,age,sex\n7,1,a\n8,1,b\n9,1,a\n":     "--label-var",
		"id,class\n7,caf\xe9\n8,caf\xe8\n9,a\n": "not UTF-8",
	} {
		if got := describeLoad(data, Options{Labels: written(t, "y.csv", text)}); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestHeaderDoesNotStandInForALabel(t *testing.T) {
	data := written(t, "a.csv", "1,2\n3,4\n5,6\n7,8\n")
	for text, want := range map[string]string{
		"Label\na\nb\na\n":               "3 labels for 4 items",
		"outcome\n0\n1\n0\n":             "3 labels for 4 items",
		"who,outcome\np,0\nq,1\nr,0\n":   "3 labels for 4 items",
		"target\nother\ntarget\nother\n": "[1 0 1 0] [other target]",
		"rare\ncommon\ncommon\ncommon\n": "[1 0 0 0] [common rare]",
	} {
		if got := describeLoad(data, Options{Labels: written(t, "y.csv", text)}); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestSplits(t *testing.T) {
	for text, want := range map[string]string{
		"0,1\n2,3,0\n":                "[[0 1] [2 3 0]]",
		"Splits\n0;1;\r\n2;3;0\r\n":   "[[0 1] [2 3 0]]",
		"Split,g1,g2\n1,0,1\n2,2,3\n": "[[0 1] [2 3]]",
		"g1,g2,Split\n0,1,2\n2,3,1\n": "[[0 1] [2 3]]",
		"fold1,fold2\n0,1\n2,3\n":     "transpose",
		",1,0\n2,3,1\n0,1,2\n":        "line 1, column 1 is empty",
		"1,4\n":                       "no item 4",
		"1,1\n":                       "twice",
		"0,1,2,3\n":                   "gallery and probes",
		"0\n1\n":                      "one row",
	} {
		if got := fmt.Sprint(ReadSplits(t.Context(), written(t, "a.csv", text), 4, nil)); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestPairs(t *testing.T) {
	const want = "[{0 1 true} {2 3 false}] [1 0]"
	for text, want := range map[string]string{
		"0,1,1,10\n2,3,0,9\n": want,
		"Pairs\nId;Fold;A;B;SAME\n1;2;0;1;TRUE\n2;1;2;3;no\n": want,
		"0,1,1\n":          "[{0 1 true}] []",
		"0,4,1\n":          "no item 4",
		"0,1,2\n":          "use 1 or 0",
		"0,1,1,0\n0,2,1\n": "no fold",
		"p,q,r\n0,1,1\n":   "must include",
	} {
		if got := fmt.Sprint(ReadPairs(t.Context(), written(t, "a.csv", text), 4)); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func FuzzTables(f *testing.F) {
	for _, s := range []string{"t\nid;a;label\n7;1,5;x\n8;2;y\n", "2 1 3\n4 1 5\n", "a,b,same,fold\n0,1,1,0\n", ",0\n0,a\n1,b\n"} {
		f.Add(s, uint8(0))
	}
	r := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		text, separator := "", pick(r, ",", ",", ";", " ", "\t")
		for range 1 + r.IntN(6) {
			for range 1 + r.IntN(4) {
				text += pick(r, "", "", "0", "1", "2", "0.5", "1,5", "a", "b", "same", "id", "label", "NA", "\"1\"", "#", "\"", "Unnamed: 0", "time") + separator
			}
			text = strings.TrimSuffix(text, separator) + pick(r, "\n", "\n", "\n", "\n\n")
		}
		f.Add(text, uint8(r.IntN(4)))
	}
	path, data := written(f, "a.csv", ""), written(f, "b.csv", "1,2\n3,4\n5,6\n")
	f.Fuzz(func(t *testing.T, text string, kind uint8) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if d, err := Load(t.Context(), path, Options{Prefer: []Kind{"", SPD, Sets, Vectors}[kind%4]}); err == nil {
			if size := map[Kind]int{SPD: d.Dim * d.Dim, Vectors: d.Dim}[d.Kind]; d.N < 1 || len(d.Values) != d.N*size {
				t.Errorf("inconsistent data %+v", d)
			}
		}
		if d, err := Load(t.Context(), data, Options{Labels: path}); err == nil && len(d.Labels) != 3 {
			t.Errorf("labels %v for 3 items", d.Labels)
		}
		if splits, err := ReadSplits(t.Context(), path, 4, nil); err == nil && len(splits[0]) >= 4 {
			t.Errorf("split %v of 4 items", splits[0])
		}
		if pairs, _, err := ReadPairs(t.Context(), path, 4); err == nil && max(pairs[0].I, pairs[0].J) >= 4 {
			t.Errorf("pair %v of 4 items", pairs[0])
		}
	})
}

func TestColumnsThatCannotServe(t *testing.T) {
	notes := written(t, "a.csv", "f1,f2,notes\n1,2,fine\n3,4,odd\n5,6,fine\n")
	if got := describeLoad(notes, Options{}); !strings.Contains(got, `column 3 ("notes") holds no plain numbers`) {
		t.Error(got)
	}
	ids := written(t, "y.csv", "id\n0\n1\n2\n")
	if got := describeLoad(written(t, "b.csv", "1,2\n3,4\n5,6\n"), Options{Labels: ids}); !strings.Contains(got, "none of labels") {
		t.Error(got)
	}
	if d := load(t, written(t, "c.csv", "f1,f2,label\n1,2,cat\n3,4,\n5,6,\n"), Options{SpareLabels: true}); d.N != 3 || d.Labels != nil {
		t.Errorf("blank labels that can be spared: %+v", d)
	}
}
