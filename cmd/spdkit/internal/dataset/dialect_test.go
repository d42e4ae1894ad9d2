package dataset

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// dialect is one way in which a program or a person saves a table.
type dialect struct {
	separator, mark, thousands, lineEnd string
	index                               string // One of indexKinds.
	title, units, quoteAll, trailing    bool
}

var indexKinds = []string{"", "count", "shuffled", "time", "dates", "levels", "R", "Unnamed: 0"}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomDialect(r *rand.Rand) dialect {
	d := dialect{
		separator: pick(r, ",", ";", "\t", "|", " "), mark: pick(r, ".", ","), lineEnd: pick(r, "\n", "\r\n", "\r"), index: pick(r, indexKinds...),
		title: r.IntN(3) == 0, units: r.IntN(4) == 0, quoteAll: r.IntN(4) == 0, trailing: r.IntN(4) == 0,
	}
	d.thousands = pick(r, "", "", "'", "\u00a0", " ", map[string]string{".": ",", ",": "."}[d.mark])
	if d.separator == " " { // Programs write these, and cannot leave a cell empty.
		d.thousands, d.units, d.trailing, d.index = "", false, false, pick(r, "", "R")
	}
	d.units = d.units && d.index != "R"
	return d
}

var lastThree = regexp.MustCompile(`^(-?\d+)(\d{3})`)

// spell writes so many hundredths.
func (d dialect) spell(hundredths int) string {
	whole, fraction, _ := strings.Cut(fmt.Sprintf("%.2f", float64(hundredths)/100), ".")
	for d.thousands != "" && lastThree.MatchString(whole) {
		whole = lastThree.ReplaceAllString(whole, "${1}"+d.thousands+"${2}")
	}
	return whole + d.mark + fraction
}

// write returns the file of some rows under a header. order is the index that a shuffle left them.
func (d dialect) write(header []string, rows [][]string, order []int) string {
	var lines []string
	add := func(index []string, cells []string) {
		cells = slices.Concat(index, cells)
		for i, cell := range cells {
			if d.quoteAll || strings.Contains(cell, d.separator) {
				cells[i] = `"` + cell + `"`
			}
		}
		lines = append(lines, strings.Join(cells, d.separator)+map[bool]string{true: d.separator}[d.trailing])
	}
	corner, ok := map[string][]string{"": nil, "R": nil, "levels": {"", ""}, "Unnamed: 0": {"Unnamed: 0"}}[d.index]
	if !ok {
		corner = []string{""}
	}
	if d.title {
		lines = append(lines, "Exported data, from the second run of March", "")
	}
	add(corner, header)
	if d.units {
		add(make([]string, len(corner)), slices.Repeat([]string{"mV"}, len(header)))
	}
	for i, row := range rows {
		shuffled := []string{strconv.Itoa(order[i])}
		add(map[string][]string{
			"count": {strconv.Itoa(i)}, "shuffled": shuffled, "R": shuffled, "Unnamed: 0": shuffled, "time": {d.spell(25 * i)},
			"dates": {fmt.Sprintf("%02d.03.2024", i%28+1)}, "levels": {strconv.Itoa(i / 3), strconv.Itoa(i % 3)},
		}[d.index], row)
	}
	return strings.Join(lines, d.lineEnd) + d.lineEnd
}

func TestEveryDialectGivesTheSameTable(t *testing.T) {
	for seed := range uint64(600) {
		r := rand.New(rand.NewPCG(seed, 1))
		d, n, width := randomDialect(r), pick(r, 3, 7, 30, 100), 2+r.IntN(4)
		numeric, percent, truth := r.IntN(3) == 0 && !d.units, r.IntN(2*width), 1+r.IntN(2*width)
		var header, labels []string
		for j := range width {
			header = append(header, map[bool]string{false: fmt.Sprint("band", j), true: fmt.Sprint(8 + 2*j)}[numeric])
		}
		var want []float64
		rows := make([][]string, n)
		for i := range rows {
			for j := range width {
				hundredths := pick(r, 1, -1) * (100*r.IntN(pick(r, 10, 1000, 10_000_000)) + 1 + r.IntN(99))
				cell, v := d.spell(hundredths), float64(hundredths)/100
				if j == truth {
					v = float64(r.IntN(2))
					cell = pick(r, []string{"False", "True"}, []string{"FALSE", "TRUE"})[int(v)]
				} else if j == percent {
					cell, v = cell+pick(r, "%", "\u00a0%"), float64(hundredths)/10000
				}
				rows[i], want = append(rows[i], cell), append(want, v)
			}
			labels = append(labels, pick(r, "rest", "left hand", "a,b", "7"))
			rows[i] = append(rows[i], labels[i])
		}
		text := d.write(append(header, "label"), rows, r.Perm(n))
		got, err := Load(t.Context(), written(t, "a.csv", text), Options{Prefer: Vectors, NeedLabels: true})
		if err != nil || !slices.Equal(got.Values, want) || !slices.Equal(got.Columns, header) ||
			!slices.EqualFunc(got.Labels, labels, func(class int, label string) bool { return got.Classes[class] == label }) {
			t.Errorf("seed %d, %+v: %v\n%.300q", seed, d, err, text)
		}
	}
}

func TestEveryDialectGivesTheSameLists(t *testing.T) {
	const n = 40
	data := saved(t, "a.npy", Numbers("X", make([]float64, 2*n), n, 2))
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 2))
		d := randomDialect(r)
		d.units, d.mark = false, "."
		var labels, pairs, splits [][]string
		var classes, folds []int
		var galleries [][]int
		wantPairs, names := "", pick(r, []string{"0", "1"}, []string{"0.0", "1.0"}, []string{"False", "True"})
		for i := range n {
			classes, folds = append(classes, (i+i/7)%2), append(folds, i%3)
			a, b := r.IntN(n), r.IntN(n)
			labels = append(labels, []string{names[classes[i]]})
			pairs = append(pairs, []string{fmt.Sprint(a), fmt.Sprint(b), names[classes[i]], fmt.Sprint(folds[i])})
			wantPairs += fmt.Sprintf(" {%d %d %t}", a, b, classes[i] == 1)
		}
		for range 5 {
			galleries = append(galleries, r.Perm(n)[:4])
			splits = append(splits, strings.Fields(strings.Trim(fmt.Sprint(galleries[len(splits)]), "[]")))
		}
		text := d.write([]string{"a", "b", "same", "fold"}, pairs, r.Perm(n))
		if got := fmt.Sprint(ReadPairs(t.Context(), written(t, "p.csv", text), n)); got != fmt.Sprint("[", wantPairs[1:], "] ", folds, nil) {
			t.Errorf("seed %d: %.200s\n%.200q", seed, got, text)
		}
		header := []string{"V1", "V2", "V3", "V4"}
		if d.index != "R" && r.IntN(2) == 0 {
			header = []string{"0", "1", "2", "3"}
		}
		text = d.write(header, splits, r.Perm(5))
		if got := fmt.Sprint(ReadSplits(t.Context(), written(t, "s.csv", text), n, nil)); got != fmt.Sprint(galleries, nil) {
			t.Errorf("seed %d: %.200s\n%.200q", seed, got, text)
		}
		// An index that is out of order has two readings.
		text = d.write([]string{"label"}, labels, r.Perm(n))
		path := written(t, "y.csv", text)
		got, err := Load(t.Context(), data, Options{Labels: path, WantGroups: true, Groups: written(t, "g.csv", strings.Replace(text, "label", "subject", 1))})
		if slices.Contains([]string{"shuffled", "R", "Unnamed: 0", "dates"}, d.index) {
			if err == nil || !strings.Contains(err.Error(), "remove th") {
				t.Errorf("seed %d: %v\n%.200q", seed, err, text)
			}
		} else if err != nil || !slices.Equal(got.Labels, classes) || !slices.Equal(got.Groups, classes) {
			t.Errorf("seed %d: %v\n%.200q", seed, err, text)
		}
	}
}

func TestNoColumnIsDroppedOrInvented(t *testing.T) {
	for text, want := range map[string]string{
		// The structure.
		",u,v\n0.0,1.5,2\n0.25,3,4\n":                       "[1.5 2 3 4]",
		",,u,v\n1,0,1.5,2\n1,1,3,4\n":                       "[1.5 2 3 4]",
		"subject,,u,v\n1,0,1.5,2\n1,1,3,4\n":                "[1.5 2 3 4]",
		",A,A\n,u,v\nt,,\n0.5,1.5,2\n0.75,3,4\n":            "[1.5 2 3 4]",
		"u,v\n,mV\n1.5,2\n3,4\n":                            "[1.5 2 3 4]",
		"u,v,\n1.5,2,7\n3,4,9\n":                            "[1.5 2 7 3 4 9]",
		"\"u\" \"v\"\n\"3\" 1.5 2\n\"1\" 3 4\n":             "[1.5 2 3 4]",
		"\"u\" \"label\"\n\"3\" 1.5 \"x\"\n\"1\" 3 \"y\"\n": "[1.5 3] [0 1] [x y]",
		"\"3\" 1.5 2\n\"1\" 3 4\n":                          "[1.5 2 3 4]",
		"8,10,label\n1.5,2,x\n3,4,y\n":                      "[1.5 2 3 4] [0 1]",
		",8,10\n0,1.5,2\n1,3,4\n":                           "[1.5 2 3 4]",
		"# 8,10,12\n1.5,2,1\n3,4,1\n":                       "[1.5 2 1 3 4 1]",
		"8,10,12\n1.5,2,1\n3,4.5,1\n":                       "line 1 may be headings",
		"u,v\n1.5,2,3\n0.5,4,5\n":                           "line 1 may be a title, or 2 headings for 3 columns",
		"u,v\n1,5,2,5\n3,5,4,5\n":                           "2 headings for 4 columns",
		"u\n1,5\n2,5\n":                                     "one column with decimal commas",
		"0 1 2\n7 1.5 2 1\n4 3 4 1\n":                       "[1.5 2 1 3 4 1]",
		",A,A\n,8,10\n0,1.5,2\n0,3,4\n":                     "[1.5 2 3 4]",
		"A,A,B\n8,10,8\n1.5,2,1\n3,4.5,1\n":                 "line 2 may be headings",
		"Run one, left\n\n1,5,2\n3,5,4\n":                   "[1 5 2 3 5 4]",
		// A first row with gaps is no title and no row of units.
		"date,u,v\n2024-01-01,,\n2024-01-02,1.5,2\n2024-01-03,3,4\n": `line 2, column 2 ("u") is empty`,
		"u,v,label\nNA,NA,x\n1.5,2,x\n3,4,y\n":                       `line 2, column 1 ("u") holds "NA"`,
		"p,1.5\nq,3,4\nr,5,6\n":                                      "line 2 has 3 columns, but line 1 has 2",
		",1.5,2\n3.5,4,5\n0.5,6,7\n":                                 "line 1, column 1 is empty",
		// The format of numbers.
		"u;v\n1.5;9,60\n2.5;3,25\n":          `line 2, column 2 ("v") holds "9,60", but the decimal mark is a point`,
		"u;v\n1.038;9,60\n960;3,25\n":        "[1038 9.6 960 3.25]",
		"u;v\n1.038;960\n960;1.250\n":        "--decimal point or --decimal comma",
		"id;u\n1.1;10,377\n1.2;10,393\n":     "[10.377 10.393]",
		"u,v\n10.377%,1\n10.393%,True\n":     "[0.10377 1 0.10393 1]",
		"u;v\n10,377 %;1,5 %\n1,0 %;2,5 %\n": "[0.10377 0.015 0.01 0.025]",
		"u;v\n1.037,7;960,4\n1,5;2\n":        "[1037.7 960.4 1.5 2]",
		// The roles.
		"u,v\n$10.3,1\n$11.4,2\n":                    `column 1 ("u") holds no plain numbers, starting with "$10.3" on line 2`,
		"u;v\n10,3 mV;1,5 mV\n11,4 mV;2,5 mV\n":      `column 1 ("u") holds no plain numbers, starting with "10,3 mV"`,
		"u,v\nEUR 10,1\nEUR 11,2\n":                  `column 1 ("u") holds no plain numbers`,
		"u,v\n3:25,1\n4:10,2\n":                      `column 1 ("u") holds no plain numbers`,
		"u,v\n9 60,1\n3 25,2\n":                      `column 1 ("u") holds no plain numbers`,
		"u,v\nTrial 10,1\nTrial 12,2\n":              "vectors 2 of 1: [1 2]",
		"u,v\nsub-01,1\nsub-07,2\n":                  "vectors 2 of 1: [1 2]",
		"v,u\n1,5 Jan 2024\n2,2024-01-06 10:00:00\n": "vectors 2 of 1: [1 2]",
		"time,v\n0.41,1\nNA,2\n0.35,3\n":             `line 3, column 1 ("time") holds "NA"`,
		"index,v\n0.41,1\nNA,2\n0.35,3\n":            `line 3, column 1 ("index") holds "NA"`,
		"u,label\n1.5,x\n\n2.5,NA\n3.5,y\n":          `line 4: the label of item 1 is missing ("NA")`,
		"u,label\n1.5,x\n2.5,-\n":                    "is missing",
		"u,label\n1.5,+\n2.5,-\n3.5,Na\n4.5,none\n":  "[+ - Na none]",
	} {
		if got := describeLoad(written(t, "a.csv", text), Options{Prefer: Vectors}); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got := describeLoad(written(t, "a.csv", "count;u;v;label\n1.038;9,60;11,92;x\n960;3,25;12,10;y\n"), Options{}); !strings.Contains(got, "[1038 9.6 11.92 960 3.25 12.1]") {
		t.Errorf("counts beside fractions: %s", got)
	}
	for mark, want := range map[string]string{"point": "[1.038 960 960 1.25]", "comma": "[1038 960 960 1250]"} {
		if got := describeLoad(written(t, "a.csv", "u;v\n1.038;960\n960;1.250\n"), Options{Prefer: Vectors, Decimal: mark}); !strings.Contains(got, want) {
			t.Errorf("--decimal %s: got %q, want %q", mark, got, want)
		}
	}
}

func TestAnIndexDoesNotReorderLabels(t *testing.T) {
	const plain, counted, shuffled, ids = "u\n1.5\n2.5\n3.5\n", ",u\n0,1.5\n1,2.5\n2,3.5\n", ",u\n2,1.5\n0,2.5\n1,3.5\n", "id,u\n0,1.5\n1,2.5\n2,3.5\n"
	const inOrder, byID, two = "[0 1 2] [a b c]", "[1 2 0] [a b c]", "remove that column to keep the file's order, or head it \"id\""
	for _, c := range [][3]string{
		{plain, ",label\n2,a\n0,b\n1,c\n", two},
		{plain, "2,a\n0,b\n1,c\n", two},
		{plain, "label,rank\na,2\nb,0\nc,1\n", two},
		{plain, "\"x\"\n\"3\" \"a\"\n\"1\" \"b\"\n\"2\" \"c\"\n", two},
		{counted, ",label\n2,a\n0,b\n1,c\n", two},
		{shuffled, ",label\n0,a\n1,b\n2,c\n", two},
		{shuffled, ",label\n2,a\n0,b\n1,c\n", inOrder},
		{shuffled, ",label\n1,c\n2,a\n0,b\n", inOrder},
		{plain, "label,note\na,ok\nb,ok\nc,\n", inOrder},
		{plain, ",0\n0,a\n1,b\n2,c\n", inOrder},
		{plain, "id,label\n2,a\n0,b\n1,c\n", byID},
		{ids, "2,a\n0,b\n1,c\n", byID},
		{plain, "id,label\n0,a\n1,n/a\n2,c\n", "line 3: the label of item 1 is missing"},
	} {
		if got := describeLoad(written(t, "a.csv", c[0]), Options{Prefer: Vectors, Labels: written(t, "y.csv", c[1])}); !strings.Contains(got, c[2]) {
			t.Errorf("%q with %q: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestAMatrixWithABadFirstCellKeepsItsFirstRow(t *testing.T) {
	const refused = "line 1 may name the rows and columns"
	for text, want := range map[string]string{
		",0.5,0.7\n0.5,3,1\n0.7,1,4\n":                                           refused,
		"n/a,0.7,-0.5\n0.7,3,1\n-0.5,1,4\n":                                      refused,
		"#DIV/0!,0,0\n0,3,1\n0,1,4\n":                                            refused,
		"about 2,0.7,0.5\n0.7,3,1\n0.5,1,4\n":                                    refused,
		"name,0.5,0.7\n0.5,3,1\n0.7,1,4\n":                                       "[3 1 1 4]",
		",12,8\n12,3,1\n8,1,4\n":                                                 "[3 1 1 4]",
		",u,0.5\nu,3,1\n0.5,1,4\n":                                               "[3 1 1 4]",
		",0.5,1,1.5,2\n0.5,3,0,0,0\n1,0,4,0,0\n1.5,0,0,5,0\n2,0,0,0,6\n":         "[3 0 0 0 0 4",
		",2,1.5,1,0.5\n2,3,0,0,0\n1.5,0,4,0,0\n1,0,0,5,0\n0.5,0,0,0,6\n":         "[3 0 0 0 0 4",
		",0.8,0.4,0.2,0.1\n0.8,3,0,0,0\n0.4,0,4,0,0\n0.2,0,0,5,0\n0.1,0,0,0,6\n": refused,
	} {
		if got := describeLoad(written(t, "a.csv", text), Options{Prefer: SPD}); !strings.Contains(got, want) {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
