package pipeline

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// registry lists the steps: the package's in the order of a usual pipeline, and then the program's.
	registry   []call
	registryMu sync.RWMutex
	validName  = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

func init() {
	Register(&ERP{}, &Xdawn{}, &Delay{}, &Orientations{}, &Cov{}, &Gaussian{},
		&Subspace{}, &Recenter{}, &FGDA{}, &LEML{}, &LEMLMap{}, &Log{}, &Sqrt{},
		&CSP{}, &Tangent{}, &PairLDA{}, &PCA{}, &ITML{}, &FixedRank{},
		&KNN{}, &MDM{}, &LDA{}, &PLS{}, &Ridge{}, &Logistic{}, &SVM{})
}

// Register makes the types of steps known to New, to Parse and so to model files. It panics if a name is taken,
// if that of a step or an option is not a word in lower case, or if a field is no option, which a file would lose.
func Register(steps ...Step) {
	registryMu.Lock()
	defer registryMu.Unlock()
	for _, s := range steps {
		c := call{step: s}.declare("")
		switch {
		case !validName.MatchString(c.Name) || slices.ContainsFunc(c.Options, func(o Option) bool { return !validName.MatchString(o.Name) }):
			panic(fmt.Sprintf("pipeline: the names of %T and its options must be words in lower case", s))
		case slices.ContainsFunc(registry, func(known call) bool { return known.Name == c.Name }):
			panic(fmt.Sprintf("pipeline: there is a step %s already", c.Name))
		case len(c.From) == 0 || c.To == "" || c.New == nil || len(c.Options) != reflect.TypeOf(s).Elem().NumField():
			panic(fmt.Sprintf("pipeline: %T must declare From, To, New and an option for each field", s))
		}
		registry = append(registry, c)
	}
}

// registered returns the steps that pass a test, with their defaults.
func registered(test func(c call) bool) []call {
	registryMu.RLock()
	defer registryMu.RUnlock()
	return slices.DeleteFunc(slices.Clone(registry), func(c call) bool { return !test(c) })
}

func anyStep(call) bool { return true }

func stepsThat(test func(c call) bool) string {
	return strings.ReplaceAll(spell(registered(test)), " | ", ", ")
}

// Description describes a step to a user.
type Description struct {
	Name    string   `json:"name"`
	From    string   `json:"from"`
	To      string   `json:"to"`
	Labels  bool     `json:"labels"` // It learns from labels, or from pairs.
	Help    string   `json:"help"`
	Options []Option `json:"options"`
}

// Steps describes every registered step.
func Steps() (steps []Description) {
	for _, c := range registered(anyStep) {
		options := append([]Option{}, c.declare("").Options...)
		steps = append(steps, Description{c.Name, nouns(c.From), c.To.Noun(), c.Learns > FromItems, c.Help, options})
	}
	return steps
}
