package partition

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

func TestFolds(t *testing.T) {
	labels := []int{7, 3, 7, 9, 3, 7}
	want := []Fold{
		{Train: []int{2, 3, 4, 5}, Held: []int{0, 1}},
		{Train: []int{0, 1, 3, 5}, Held: []int{2, 4}},
		{Train: []int{0, 1, 2, 3, 4}, Held: []int{5}},
	}
	if got := Folds(labels, 5, 0); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Folds([]int{1, 2, 3}, 5, 0); len(got) != 0 {
		t.Errorf("classes of one item: got %v", got)
	}
	labels = slices.Repeat([]int{0, 1, 2}, 20)
	seeded := Folds(labels, 4, 9)
	if !reflect.DeepEqual(seeded, Folds(labels, 4, 9)) || reflect.DeepEqual(seeded, Folds(labels, 4, 10)) {
		t.Error("the seed does not determine the folds")
	}
	var held []int
	for _, f := range seeded {
		held = append(held, f.Held...)
		for _, items := range Members(Pick(labels, f.Held)) {
			if len(items) != 5 {
				t.Errorf("a fold holds %d items of a class, want 5", len(items))
			}
		}
	}
	if distinct, _ := Classes(held); len(held) != 60 || len(distinct) != 60 {
		t.Errorf("held out %v, want each item once", held)
	}
}

func TestGroupFoldsKeepGroupsWholeAndSpreadTheClasses(t *testing.T) {
	var groups, labels []int
	for i := range 60 {
		groups, labels = append(groups, 100-i%12), append(labels, i%12/6) // A group has one class.
	}
	for _, k := range []int{2, 3, 12} {
		var held []int
		for _, f := range GroupFolds(groups, labels, k) {
			held = append(held, f.Held...)
			if slices.ContainsFunc(f.Held, func(i int) bool { return slices.Contains(Pick(groups, f.Train), groups[i]) }) {
				t.Errorf("k = %d: a group is on both sides", k)
			}
			if members := Members(Pick(labels, f.Held)); len(f.Held) != 60/k || k < 12 && len(members[0]) != 30/k {
				t.Errorf("k = %d: a fold holds out %v", k, members)
			}
		}
		if slices.Sort(held); !slices.Equal(held, Range(0, 60)) {
			t.Errorf("k = %d: held out %v", k, held)
		}
	}
}

func TestBalancedAccuracyOfSplitsWithOneClass(t *testing.T) {
	r := Recalls{}
	r.Add([]int{0, 0}, []int{0, 0})
	r.Add([]int{0, 0}, []int{0, 1})
	r.Add([]int{1}, []int{0})
	if got := r.Balanced(); got != 0.375 {
		t.Errorf("got %v", got)
	}
}

func TestAUCCountsWinsAndTies(t *testing.T) {
	scores, positive := []float64{1, 2, 2, 3, math.Inf(1), math.Inf(1)}, func(i int) bool { return i%2 == 1 }
	if got := AUC(scores, positive); got != 6.0/9 { // 1½ + 2 + 2½
		t.Errorf("got %v", got)
	}
	if got := AUC(scores[:1], positive); !math.IsNaN(got) {
		t.Errorf("one kind gives %v", got)
	}
}
