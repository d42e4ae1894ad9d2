package pnm

import (
	"bytes"
	"image/color"
	"os"
	"strings"
	"testing"

	"github.com/spdkit/spdkit/internal/shareddata"
)

// Each image has the pixels 35 and 255.
var good = []string{
	"P5\n2 1\n255\n#\xff",
	"P5 # made by hand\n2 1 255 #\xff\n",
	"P5\n2 1\n65535\n##\xff\xff",
	"P2\r\n2 1\r\n51\r\n7 51\r\n",
	"P3 2 1 255 35 35 35 255 255 255",
	"P6 2 1 255\n###\xff\xff\xff",
}

func TestDecode(t *testing.T) {
	for _, s := range good {
		m, err := Decode(strings.NewReader(s))
		if err != nil {
			t.Errorf("%q: %v", s, err)
			continue
		}
		for x, want := range []uint8{35, 255} {
			if got := color.GrayModel.Convert(m.At(x, 0)); got != (color.Gray{want}) {
				t.Errorf("%q: pixel %d is %v", s, x, got)
			}
		}
	}
	for _, s := range []string{"P5 2 1 255 a", "P5 2 1 255\r\nab", "P5 2 1 255\r\na\n", "P5 1 1 9 a", "P2 1 1 9 1 2", "P5 0 1 255 ", "P5 99999 99999 255 a"} {
		if _, err := Decode(strings.NewReader(s)); err == nil {
			t.Errorf("%q was accepted", s)
		}
	}
}

func TestFaces(t *testing.T) {
	for name, whole := range map[string]bool{"face": true, "face-first-pixel-hash": true, "face-crlf-damaged": false} {
		b, _ := os.ReadFile(shareddata.Path(t, "data/formats/pgm/"+name+".pgm"))
		m, err := Decode(bytes.NewReader(b))
		if (err == nil) != whole {
			t.Fatalf("%s: %v", name, err)
		}
		if whole && color.GrayModel.Convert(m.At(0, 0)) != (color.Gray{b[len(b)-92*112]}) {
			t.Errorf("%s: the first pixel is %v", name, m.At(0, 0))
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, s := range good {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		m, err := Decode(strings.NewReader(s))
		if err != nil {
			return
		}
		c, err := DecodeConfig(strings.NewReader(s))
		if _, _, _, alpha := m.At(c.Width-1, c.Height-1).RGBA(); err != nil || alpha != 0xffff || m.Bounds().Dx() != c.Width {
			t.Errorf("the image %v disagrees with %v, %v", m.Bounds(), c, err)
		}
	})
}
