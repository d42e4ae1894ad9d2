package table

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func numbers(text string) ([]float64, error) {
	t, err := Read(func() io.Reader { return strings.NewReader(text) })
	if err != nil {
		return nil, err
	}
	var all []float64
	for _, row := range t.Rows {
		for column := range row.Cells {
			v, err := t.Number(row, column)
			if err != nil {
				return nil, err
			}
			all = append(all, v)
		}
	}
	return all, nil
}

func TestSpellings(t *testing.T) {
	for _, text := range []string{
		"1.5,2\n-3,4\n",
		"\ufeff1,5;2\r\n;\r\n−3;4;\r\n",
		"sep=|\n1.5|2\r-3|4",
		"\t1,5\t2\n\t-3\t4\n",
		"# a b\n 1.5e0   2\n-3   4\n",
		"1,5 2\n-3 4\n",
		"\"1,5\", \"2\"\n\n-3, 4\n",
		"\xff\xfe1\x00.\x005\x00,\x002\x00\n\x00-\x003\x00,\x004\x00",
	} {
		if got, err := numbers(text); err != nil || !slices.Equal(got, []float64{1.5, 2, -3, 4}) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"1,234\t5\n":     "thousands",
		"1.234;5,5\n":    "one decimal mark",
		"1,2\n\n3,,4\n":  "line 3, column 2 is empty",
		"1,0x10\n":       "not a number",
		"\n,,\n":         "is empty",
		"PK\x03\x04\x00": "not a text table",
	} {
		if _, err := numbers(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWriterDisarmsFormulas(t *testing.T) {
	var b strings.Builder
	w := NewWriter(&b)
	w.Row([]string{"=1+1", "@x", "-1", "-1+2", "\t+A1", "a,b"}, []float64{-0.1})
	want := "'=1+1,'@x,-1,'-1+2,'\t+A1,\"a,b\",-0.1\n"
	if err := w.Flush(); err != nil || b.String() != want {
		t.Errorf("got %q, %v; want %q", b.String(), err, want)
	}
}
