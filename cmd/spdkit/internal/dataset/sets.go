package dataset

import (
	"fmt"

	"github.com/spdkit/spdkit/internal/format/array"
	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/model"
)

// newSets returns n sets, yet to be filled, of images of the given shape:
// either features, or height and width.
func newSets(n int, image []int) *Data {
	d := &Data{Kind: Sets, N: n, Dim: image[0], sets: make([]*array.Array, n)}
	if len(image) == 2 {
		d.Dim, d.Preprocessing = image[0]*image[1], model.Preprocessing{Height: image[0], Width: image[1]}
	}
	return d
}

// setsOf cuts a into n equal sets that share its storage.
func setsOf(a *array.Array, n int, image []int) *Data {
	memory.Must("holding the sets", n, 20) // The words of an Array and its shape.
	d := newSets(n, image)
	bytes, floats := len(a.Byte)/n, len(a.Float)/n // One is 0, and its slices stay nil.
	for i := range d.sets {
		d.sets[i] = &array.Array{Shape: []int{a.Len() / n / d.Dim, d.Dim}, Byte: a.Byte[i*bytes:][:bytes], Float: a.Float[i*floats:][:floats]}
	}
	return d
}

// groupSets gathers the images in a into the sets that ids name, one for each
// image. Sets are ordered as classes are.
func (l *loader) groupSets(a *array.Array, ids []string) (*Data, error) {
	if err := l.checkNumbers(a); err != nil {
		return nil, err
	}
	shape := l.shape(a)
	if len(a.Shape) > 3 {
		return nil, fmt.Errorf("is %s, but beside \"set\" it must hold single images or vectors", shape)
	}
	if len(a.Shape) == 3 || a.Shape[0] != len(ids) || a.Shape[1] == len(ids) {
		l.upright(a)
	}
	if a.Shape[0] != len(ids) {
		return nil, fmt.Errorf("is %s, but \"set\" has %d entries; it needs one for each image", shape, len(ids))
	}
	owners, names := index(ids)
	d := newSets(len(names), a.Shape[1:])
	d.Names, l.grouped = names, true
	members := make([][]int, d.N)
	for image, set := range owners {
		members[set] = append(members[set], image)
	}
	for i, images := range members {
		d.sets[i] = &array.Array{
			Shape: []int{len(images), d.Dim},
			Byte:  gather(a.Byte, images, d.Dim),
			Float: gather(a.Float, images, d.Dim),
		}
	}
	// There may be a label or a group for each image rather than each set.
	for _, list := range []*[]string{&l.labels, &l.groups} {
		if len(*list) != len(ids) {
			continue
		}
		ofSets := mapped(members, func(images []int) string { return (*list)[images[0]] })
		for image, set := range owners {
			if other := (*list)[image]; other != ofSets[set] && (list == &l.groups || !l.SkipLabels) {
				return nil, fmt.Errorf("has images labelled %q and %q in set %s; a set has one label, and one group", ofSets[set], other, names[set])
			}
		}
		*list = ofSets
	}
	return d, nil
}

// gather returns the given ascending rows, without a copy if they are adjacent.
func gather[T any](values []T, rows []int, width int) []T {
	if values == nil {
		return nil
	}
	if first, last := rows[0], rows[len(rows)-1]; last-first+1 == len(rows) {
		return values[first*width : (last+1)*width]
	}
	picked := memory.Make[T]("gathering the sets", len(rows), width)[:0]
	for _, row := range rows {
		picked = append(picked, values[row*width:][:width]...)
	}
	return picked
}
