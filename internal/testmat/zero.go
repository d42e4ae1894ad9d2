package testmat

import (
	"fmt"
	"reflect"
	"testing"
)

// ZeroValueWorks calls each exported method on a zero T and on one from construct, and reports
// those whose results, arguments afterwards or panics differ. samples returns new arguments on
// each call. A parameter gets the first that it can take, and failing that its own zero value.
func ZeroValueWorks[T any](t *testing.T, construct func() *T, samples func() []any) {
	t.Helper()
	outcome := func(receiver *T, method reflect.Method) (seen []any) {
		defer func() { seen = append(seen, fmt.Sprint(recover())) }()
		arguments := []reflect.Value{reflect.ValueOf(receiver)}
		for i := 1; i < method.Type.NumIn(); i++ {
			arguments = append(arguments, sampleOf(method.Type.In(i), samples()))
		}
		for _, v := range append(method.Func.Call(arguments), arguments[1:]...) {
			if v.Kind() != reflect.Func {
				seen = append(seen, v.Interface())
			}
		}
		return seen
	}
	for method := range reflect.TypeFor[*T]().Methods() {
		if got, want := outcome(new(T), method), outcome(construct(), method); !reflect.DeepEqual(got, want) {
			t.Errorf("%s on the zero value gave %v, want %v", method.Name, got, want)
		}
	}
}

func sampleOf(parameter reflect.Type, samples []any) reflect.Value {
	for _, sample := range samples {
		if v := reflect.ValueOf(sample); v.Type().AssignableTo(parameter) {
			return v
		}
	}
	return reflect.Zero(parameter)
}
