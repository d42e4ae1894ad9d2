package main

// #include "const.h"
import "C"

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/spdkit/spdkit/internal/memory"
	"github.com/spdkit/spdkit/kernels"
	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

// handle is a model, with a copy for each engine that has run it.
type handle struct {
	*model.Model
	mu     sync.Mutex
	copies map[*kernels.Engine]*model.Model
}

// handles maps each spdkit_model to its handle.
var (
	handles    sync.Map
	lastHandle atomic.Uintptr
)

func (c call) keep(dst *C.spdkit_model, m *model.Model) {
	id := C.spdkit_model(lastHandle.Add(1))
	view[C.spdkit_model](unsafe.Pointer(dst), 1)[0] = id
	handles.Store(id, &handle{Model: m, copies: map[*kernels.Engine]*model.Model{c.engine: m}})
}

func handleOf(id C.spdkit_model) *handle {
	h, ok := handles.Load(id)
	require(ok, "%w: the model was never fitted, or has been released", model.ErrOption)
	return h.(*handle)
}

// model returns the model on the call's engine.
func (c call) model(id C.spdkit_model) *model.Model {
	h := handleOf(id)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.copies[c.engine] == nil {
		h.copies[c.engine] = must(h.On(c, c.engine))
	}
	return h.copies[c.engine]
}

// data returns the items after a preprocessing.
func (c call) data(x *C.items, p model.Preprocessing) (raw model.Data) {
	require(x != nil, "the items are NULL")
	if x.sets != nil {
		raw.Sets = setsOf(x.sets)
	}
	if x.matrices != nil {
		raw.SPD = must(c.batch(x.matrices))
	}
	if x.vectors != nil {
		raw.Vectors = vectorsOf(x.vectors)
	}
	raw.Groups, p.Samples = integers(x.groups, raw.Len()), ""
	return must(p.Apply(raw))
}

func storeJSON(dst **C.char, value any) error {
	view[*C.char](unsafe.Pointer(dst), 1)[0] = C.CString(string(must(json.Marshal(value))))
	return nil
}

//export spdkit_steps
func spdkit_steps(state *C.spdkit_call, dst **C.char) C.int {
	return run(state, func(call) error { return storeJSON(dst, pipeline.Steps()) })
}

//export spdkit_outline
func spdkit_outline(state *C.spdkit_call, dst **C.char, steps *C.text) C.int {
	return run(state, func(call) error {
		p := must(pipeline.Parse(C.GoString(steps)))
		takes := slices.DeleteFunc([]model.Kind{model.Sets, model.SPD, model.Vectors}, func(kind model.Kind) bool { return !p.Takes(kind) })
		var last pipeline.Declaration
		for _, s := range p.Steps() {
			last = s.Declare(last.To)
		}
		return storeJSON(dst, map[string]any{"takes": takes, "gives": p.Gives(), "labels": p.NeedsLabels(), "pixels": p.Has(pipeline.KeepsMean),
			"groups": p.Has(pipeline.UsesGroups), "last": last.Name, "probabilities": last.Traits&pipeline.GivesProbabilities != 0})
	})
}

//export spdkit_fit
func spdkit_fit(state *C.spdkit_call, dst *C.spdkit_model, options *C.text, x *C.items, labels *C.integers) C.int {
	return run(state, func(c call) error {
		var given struct {
			Pipeline      string
			Seed          uint64
			Classes       []string
			Columns       []string
			Preprocessing model.Preprocessing
		}
		decoder := json.NewDecoder(strings.NewReader(C.GoString(options)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&given); err != nil {
			return fmt.Errorf("%w: %v", model.ErrOption, err)
		}
		must(pipeline.Parse(given.Pipeline))
		data := c.data(x, given.Preprocessing)
		c.keep(dst, must(model.Fit(c, data, integers(labels, data.Len()),
			model.Options{Engine: c.engine, Pipeline: given.Pipeline, Seed: given.Seed, Classes: given.Classes, Columns: given.Columns, Preprocessing: given.Preprocessing})))
		return nil
	})
}

//export spdkit_describe
func spdkit_describe(state *C.spdkit_call, dst **C.char, id C.spdkit_model) C.int {
	return run(state, func(call) error {
		m := handleOf(id)
		return storeJSON(dst, map[string]any{"method": m.Method(), "steps": m.Steps(), "kind": m.Kind(), "dim": m.Dim(), "classes": m.Classes(), "columns": m.Columns(), "parameters": m.Parameters(),
			"preprocessing": m.Preprocessing(), "warnings": append([]string{}, m.Report().Warnings...), "probabilities": m.Has(pipeline.GivesProbabilities)})
	})
}

//export spdkit_predict
func spdkit_predict(state *C.spdkit_call, classes *C.int64_t, scores *C.double, id C.spdkit_model, x *C.items) C.int {
	return run(state, func(c call) error {
		m := c.model(id)
		data, names := c.data(x, m.Preprocessing()), m.Classes()
		if scores != nil { // The caller's array takes no memory until it is filled, so it has not been counted.
			memory.Must("scoring every item for every class", 2, data.Len(), len(names))
		}
		p := must(m.Predict(c, data))
		if scores != nil {
			table(scores, len(p.Names), len(names)).Copy(p.Scores)
		}
		if classes != nil {
			places := map[string]int{}
			for place, name := range slices.Backward(names) {
				places[name] = place
			}
			for i, name := range p.Names {
				p.Labels[i] = places[name]
			}
			storeIntegers(classes, p.Labels)
		}
		return nil
	})
}

//export spdkit_transform
func spdkit_transform(state *C.spdkit_call, out *C.double, shape *C.int64_t, id C.spdkit_model, x *C.items) C.int {
	return run(state, func(c call) error {
		m := c.model(id)
		data := c.data(x, m.Preprocessing())
		if out == nil {
			data = data.Range(0, 1)
			data.Groups = nil // A group of one cannot be recentred.
		}
		y := must(m.Transform(c, data, model.TransformOptions{}))
		rows, cols := 0, 0
		switch y.Kind() {
		case model.Sets:
			rows, cols = y.Sets.Dims(0)
		case model.SPD:
			rows, cols = y.SPD.Dim(), y.SPD.Dim()
		default:
			_, rows = y.Vectors.Dims()
		}
		switch storeIntegers(shape, []int{rows, cols}); {
		case out == nil:
		case y.SPD != nil:
			return c.store(out, y.SPD)
		case y.Vectors != nil:
			table(out, y.Len(), rows).Copy(y.Vectors)
		default:
			for i, dst := range slices.Collect(slices.Chunk(doubles(out, y.Len(), rows, cols), rows*cols)) {
				n, _ := y.Sets.Dims(i)
				require(n == rows, "set %d has %d samples and the first has %d, so the results make no array", i, n, rows)
				copy(dst, must(y.Sets, c.Err()).Set(dst, i))
			}
		}
		return nil
	})
}

//export spdkit_write
func spdkit_write(state *C.spdkit_call, dst *unsafe.Pointer, size *C.int64_t, id C.spdkit_model) C.int {
	return run(state, func(call) error {
		// Go ends the process if a growing buffer, or its C.malloc, finds no memory. So the file is
		// measured first, and then written once into memory from calloc, which may fail.
		var length byteCount
		m, result := handleOf(id), view[unsafe.Pointer](unsafe.Pointer(dst), 1)
		storeIntegers(size, []int{int(*must(&length, m.Write(&length)))})
		memory.Must("the model's file", int(length)/8)
		file := C.calloc(C.size_t(length), 1)
		require(file != nil, "%w for the %d bytes of the model's file", errNoMemory, length)
		if err := m.Write(bytes.NewBuffer(view[byte](file, int(length))[:0])); err != nil {
			C.free(file)
			return err
		}
		result[0] = file
		return nil
	})
}

// byteCount is a writer that only counts.
type byteCount int

func (n *byteCount) Write(p []byte) (int, error) {
	*n += byteCount(len(p))
	return len(p), nil
}

var errNoMemory = errors.New("there is no memory")

var errFile = errors.New("cannot save the model")

//export spdkit_save
func spdkit_save(state *C.spdkit_call, path *C.text, id C.spdkit_model) C.int {
	return run(state, func(c call) error {
		if err := handleOf(id).Save(c, C.GoString(path)); err != nil {
			return fmt.Errorf("%w: %w", errFile, err)
		}
		return nil
	})
}

//export spdkit_read
func spdkit_read(state *C.spdkit_call, dst *C.spdkit_model, file *C.memory, size C.int64_t) C.int {
	return run(state, func(c call) error {
		require(size > 0, "%w: it is empty", model.ErrFormat)
		c.keep(dst, must(model.Read(c, bytes.NewReader(view[byte](unsafe.Pointer(file), int(size))), int64(size), model.LoadOptions{Engine: c.engine})))
		return nil
	})
}

//export spdkit_release
func spdkit_release(id C.spdkit_model) { handles.Delete(id) }
