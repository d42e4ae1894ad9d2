package main

import (
	"image"
	"image/png"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
)

// lineWith returns a command line that parses, with the given values.
func lineWith(command *kong.Node, given map[*kong.Value]string) []string {
	words := strings.Fields(command.FullPath())[1:]
	for _, v := range valuesOf(command) {
		value, ok := given[v]
		switch {
		case ok:
		case v.Flag != nil && !v.Required:
			continue
		case v.Enum != "":
			value = v.EnumSlice()[0]
		default:
			value = "absent-" + v.Name
		}
		if v.Flag != nil {
			value = "--" + v.Name + "=" + value
		}
		words = append(words, value)
	}
	return words
}

func TestNoCommandReplacesWhatItReadsOrWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.MkdirAll("folder/class/set", 0o700))
	const file = "folder/class/set/0.png"
	writeText(t, file, "precious")
	must(t, os.Link(file, "hard.npz"))
	if os.Symlink(file, "soft.npz") != nil || os.Symlink("new.npz", "dangling.npz") != nil || os.Symlink(".", "here") != nil {
		t.Skip("needs symbolic links")
	}
	refused := func(command *kong.Node, given map[*kong.Value]string, want string) {
		t.Helper()
		line := lineWith(command, given)
		if _, stderr, status := spdkit(t, "", line...); status != exitFailure || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d, %q", line, status, stderr)
		}
	}
	// The help is a second opinion on which values are files, and which are written.
	writes, isFile := regexp.MustCompile(`(?i)(^|: )(write|draw|save|where to)\b`), regexp.MustCompile(`^(FILE|DIR|.*\.[a-z]+)$`)
	pairs := 0
	for _, command := range newParser(new(commandLine)).Model.Leaves(true) {
		var inputs, outputs []*kong.Value
		for _, v := range valuesOf(command) {
			switch {
			case v.Flag != nil && !isFile.MatchString(v.Flag.PlaceHolder), v.Enum != "":
			case v.Flag != nil && (v.Flag.Short == 'o' || writes.MatchString(v.Help)):
				outputs = append(outputs, v)
			default:
				inputs = append(inputs, v)
			}
		}
		for i, out := range outputs {
			for _, in := range inputs {
				for _, names := range [][2]string{{file, "./" + file}, {file, "hard.npz"}, {"soft.npz", file}, {"folder", "soft.npz"}} {
					refused(command, map[*kong.Value]string{in: names[0], out: names[1]}, "would replace the input")
					pairs++
				}
			}
			for _, other := range outputs[:i] {
				for _, name := range []string{"new.npz", "here/new.npz", "dangling.npz"} {
					refused(command, map[*kong.Value]string{out: "new.npz", other: name}, "would replace each other")
				}
			}
		}
	}
	if pairs < 300 || readText(t, file) != "precious" {
		t.Errorf("after %d command lines the file holds %q", pairs, readText(t, file))
	}
}

func TestAnOutputMayLieInTheInputFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for i, name := range []string{"a.png", "b.png"} {
		f, err := os.Create(name)
		must(t, err)
		must(t, png.Encode(f, &image.Gray{Pix: slices.Repeat([]byte{byte(90 * i), 7}, 2), Stride: 2, Rect: image.Rect(0, 0, 2, 2)}))
		must(t, f.Close())
	}
	for range 2 {
		succeed(t, "embed . --size 2x2 -o out.npy --memprofile mem")
	}
}
