package dataset

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/gif"
	"image/png"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// rowsOf returns a header and twelve rows, in which # counts from 1, @ is shuffled, $ is odd and ~ is the half.
func rowsOf(header, row string) string {
	for i := range 12 {
		header += "\n" + strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i*5%12), "~", fmt.Sprint(i/6), "$", fmt.Sprintf("%02d", 2*i+1)).Replace(row)
	}
	return header
}

func TestOnlyFeaturesAreFeatures(t *testing.T) {
	vectors, set := Options{Prefer: Vectors, NeedLabels: true}, Options{Kind: Sets, Plain: true, SkipLabels: true}
	for _, c := range []struct {
		text string
		opts Options
		want string
	}{
		{rowsOf(",id,Subject,session,u,label", "#,1$,~,~,0.5,~"), vectors, "vectors 12 of 1"},
		{rowsOf("Lfd,u,label", "#,0.5,~"), vectors, "vectors 12 of 1"},
		{rowsOf("place,u,label", "@,0.5,~"), vectors, "--drop place or --keep place"},
		{rowsOf("place,u,label", "@,0.5,~"), Options{Prefer: Vectors, Keep: []string{"place"}}, "vectors 12 of 2"},
		{rowsOf("code,u,label", "1$,0.5,~"), vectors, "--drop code or --keep code"},
		{rowsOf("code,u,label", "1$,0.5,~"), Options{Prefer: Vectors, Drop: []string{"1"}}, "vectors 12 of 1"},
		{rowsOf("when,u,v", "202401$,0.5,#.5"), set, "sets 1 of 2"},
		{rowsOf("date,ID,Y", "2024-01-$,0.5,#.5"), set, "sets 1 of 2"},
		{rowsOf("u,Tag,time,Y", "0.5,$.01.2024,0.$,~"), set, "sets 1 of 2"},
		{rowsOf("# u,v,label", "0.5,#.5,~"), vectors, "[0 1]"},
		{rowsOf("0,1,label", "0.5,#.5,~"), vectors, "vectors 12 of 2"},
		{rowsOf("u,label", "0.5,A|~"), vectors, "[A|0 A|1]"},
		{"label,u\n\"# 1\",0.5\n\"x;y\",2\n", vectors, "[# 1 x;y]"},
		{"label,u\nb,1\n# 1,0.5\nc,2\n", vectors, "line 3 may be a comment"},
		{"0,1,2\n7,9,200\n1,2,3\n5,5,4\n9,9,1\n", set, "[[7 9 200 1 2 3 5 5 4 9 9 1]]"},
		{"0,1,2\n1,0,5\n2,5,0\n", Options{}, "spd 1 of 3"},
		{",Y,ID\nY,2,1\nID,1,3\n", Options{SkipLabels: true}, "spd 1 of 2: [2 1 1 3]"},
		{",70,81\n70,2,1\n81,1,3\n", Options{}, "spd 1 of 2: [2 1 1 3]"},
		{"Dxx,Dyy,Dzz,Dxy,Dxz,Dyz,FA\n4,5,6,1,2,3,0.5\n", Options{}, "[4 1 2 1 5 3 2 3 6]"},
		{".1,.2,.3,.1,.2,.0\n", Options{Prefer: SPD}, "--triangle lower-strict"},
		{".1,.2,.3,.4,.5,.6\n", Options{Triangle: "lower-strict"}, "[1 0.1 0.2 0.4 0.1 1 0.3 0.5"},
	} {
		if got := describeLoad(written(t, "a.csv", c.text), c.opts); !strings.Contains(got, c.want) {
			t.Errorf("%.50q: got %.200q, want %q", c.text, got, c.want)
		}
	}
}

func TestIDsThatCannotBeMatched(t *testing.T) {
	data := written(t, "a.csv", "1,2\n3,4\n5,6\n")
	for text, want := range map[string]string{"id,label\n101,a\n102,b\n110,a\n": "[0 1 0]", "id,label\n102,b\n101,a\n110,a\n": "out of order", ",id,label\n0,102,b\n1,101,a\n2,110,a\n": "out of order"} {
		if got := describeLoad(data, Options{Labels: written(t, "y.csv", text)}); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
	if got, err := ReadSplits(t.Context(), written(t, "s.csv", "0,1,2\n5,3,1\n4,0,2\n"), 9, nil); err != nil || len(got) != 2 {
		t.Errorf("splits under a numbered header: %v, %v", got, err)
	}
}

func inFolder(t *testing.T, name string, file []byte, height, width int) string {
	return describeLoad(filepath.Dir(written(t, name, string(file))), Options{Height: height, Width: width, Scale: 1})
}

// tiffOf returns a TIFF of one row of eight pixels, with some more tags, on so many pages.
func tiffOf(pixels string, pages int, more map[uint16]uint16) []byte {
	tags := map[uint16]uint16{256: 8, 257: 1, 258: 8, 259: 1, 262: 1, 273: 8, 278: 1, 279: uint16(len(pixels))}
	maps.Copy(tags, more)
	order := binary.LittleEndian
	file := append(order.AppendUint32([]byte("II*\x00"), uint32(8+len(pixels))), pixels...)
	for page := range pages {
		file = order.AppendUint16(file, uint16(len(tags)))
		for _, tag := range slices.Sorted(maps.Keys(tags)) {
			file = order.AppendUint32(order.AppendUint32(order.AppendUint16(order.AppendUint16(file, tag), 3), 1), uint32(tags[tag]))
		}
		file = order.AppendUint32(file, uint32(min(1, pages-1-page)*(len(file)+4)))
	}
	return file
}

func TestImagesAreReadRightOrRefused(t *testing.T) {
	const row, blankFax = "\x01\x02\x03\x04\x05\x06\x07\x08", "\x80\x08\x00\x80"
	for want, file := range map[string][]byte{
		"[[1 2 3 4 5 6 7 8]]":  tiffOf(row, 1, nil),
		"[[8 7 6 5 4 3 2 1]]":  tiffOf(row, 1, map[uint16]uint16{274: 2}),
		"several images":       tiffOf(row, 3, nil),
		"fill order":           tiffOf(row, 1, map[uint16]uint16{266: 2}),
		"colour planes":        tiffOf(row, 1, map[uint16]uint16{277: 3, 284: 2}),
		"[[0 0 0 0 0 0 0 0]]":  tiffOf(blankFax, 1, map[uint16]uint16{258: 1, 259: 4}),
		"[[255 255 255 255 25": tiffOf(blankFax, 1, map[uint16]uint16{258: 1, 259: 4, 262: 0}),
	} {
		if got := inFolder(t, "a.tif", file, 1, 8); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if got := inFolder(t, "a.pgm", []byte("P5 2 1 65535 \x01\x2c\x02\xbc"), 1, 2); !strings.Contains(got, "[[300 700]]") {
		t.Errorf("16 bits: %s", got)
	}
	if got := inFolder(t, "a.pgm", []byte("P5 1 1 255 aP5 1 1 255 a"), 1, 1); !strings.Contains(got, "several images") {
		t.Errorf("two images: %s", got)
	}
}

func TestAnimationsAreRefused(t *testing.T) {
	frame := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.Gray{Y: 7}, color.Gray{Y: 9}})
	frame.Pix[1] = 1
	gifOf := func(frames int) []byte {
		var file bytes.Buffer
		if err := gif.EncodeAll(&file, &gif.GIF{Image: slices.Repeat([]*image.Paletted{frame}, frames), Delay: slices.Repeat([]int{5}, frames)}); err != nil {
			t.Fatal(err)
		}
		return file.Bytes()
	}
	var still bytes.Buffer
	if err := png.Encode(&still, frame); err != nil {
		t.Fatal(err)
	}
	control := append([]byte("\x00\x00\x00\x1afcTL"), make([]byte, 26)...)
	control = binary.BigEndian.AppendUint32(control, crc32.ChecksumIEEE(control[4:]))
	const header, end = 33, 12 // The bytes before the first chunk that may be added, and after the last.
	head, body, tail := still.Bytes()[:header], still.Bytes()[header:still.Len()-end], still.Bytes()[still.Len()-end:]
	for i, c := range []struct {
		name string
		file []byte
		want string
	}{
		{"a.gif", gifOf(1), "[[7 9]]"},
		{"a.gif", gifOf(2), "several images"},
		{"a.png", slices.Concat(head, control, body, tail), "[[7 9]]"},
		{"a.png", slices.Concat(head, control, body, control, tail), "several images"},
		{"a.png", slices.Concat(head, body, control, tail), "several images"},
	} {
		if got := inFolder(t, c.name, c.file, 1, 2); !strings.Contains(got, c.want) {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestPartsOfAFileOnTheDisk(t *testing.T) {
	defer func(whole, part int) { wholeValues, partValues = whole, part }(wholeValues, partValues)
	wholeValues, partValues = 100, 70
	counted := func(n int, last float64) (values []float64) {
		for i := range n - 1 {
			values = append(values, float64(i*i%251))
		}
		return append(values, last)
	}
	for _, c := range []struct {
		out  Output
		opts Options
	}{
		{Numbers("X", counted(600, 7), 50, 4, 3), Options{}},
		{Numbers("X", counted(600, 0.5), 50, 4, 3), Options{}},
		{Numbers("X", counted(600, 0.5), 50, 3, 4), Options{Samples: "columns"}},
		{Numbers("X", counted(600, 7), 25, 2, 4, 3), Options{Height: 2, Width: 2, Mirror: true}},
		{Numbers("X", counted(600, 7), 20, 5, 6), Options{Triangle: "lower", Scale: 2}},
		{Numbers("X", counted(600, 7), 150, 4), Options{Prefer: Vectors}},
	} {
		path := saved(t, "a.npy", c.out)
		whole := load(t, path, c.opts)
		c.opts.InParts = true
		large, end := load(t, path, c.opts), 0
		for lo, hi := range large.Spans(1) {
			got, err := large.Part(lo, hi)
			want, _ := whole.Part(lo, hi)
			if end = hi; err != nil || !slices.Equal(got.Values, want.Values) || got.Kind == Sets && !slices.Equal(got.Sets().Set(nil, 1%got.N), want.Sets().Set(nil, 1%got.N)) {
				t.Fatalf("%v, items %d to %d: %v", c.out.Shape, lo, hi, err)
			}
		}
		if !large.OnDisk() || end != whole.N {
			t.Errorf("%v: %d of %d items", c.out.Shape, end, whole.N)
		}
	}
}
