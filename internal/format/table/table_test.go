package table

import (
	"io"
	"slices"
	"strings"
	"testing"
)

func numbers(text string) ([]float64, error) {
	t, err := Open(func() io.Reader { return strings.NewReader(text) }, true)
	if err == nil {
		err = t.FindMark(0, []bool{true, true, true})
	}
	if err != nil {
		return nil, err
	}
	var all []float64
	for _, row := range t.Rows {
		for _, cell := range row.Cells {
			v, err := t.Number(cell)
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

func TestOneFormatForTheFile(t *testing.T) {
	for text, want := range map[string][]float64{
		"1.038;9,60\n":               {1038, 9.6},
		"1,038\t9.60\n":              {1038, 9.6},
		"1.038,960\n2,3\n":           {1.038, 960, 2, 3},
		"1.038\t9.604\n":             {1.038, 9.604},
		"1,038;9,604\n":              {1.038, 9.604},
		"1.038.000;2\n":              {1038000, 2},
		"-1\u00a0037,7;1 000\n":      {-1037.7, 1000},
		"1'037.7;\"2,000\"\n":        {1037.7, 2000},
		"10.377%,True,FALSE\n":       {0.10377, 1, 0},
		"10,377 %;−1.200,5\u202f%\n": {0.10377, -12.005},
	} {
		if got, err := numbers(text); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"1,234\t5\n":         "thousands",
		"1.23;5,5\n":         "one decimal mark",
		"1.038;1.250\n":      "1.038 with a decimal point and 1038 with a decimal comma",
		"1,038;2\n960;2\n":   "thousands",
		"1.038\t2\n960\t2\n": "thousands",
		"1,\"2\n3,4\n":       "line 1 opens a quotation",
		"1,5;12.34,5\n":      "not a number",
		"1,2\n\n3,,4\n":      "is empty; fill",
		"1,0x10\n":           "not a number",
		"\n,,\n":             "is empty",
		"PK\x03\x04\x00":     "not a text table",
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
