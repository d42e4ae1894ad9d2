package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spdkit/spdkit/model"
	"github.com/spdkit/spdkit/pipeline"
)

type stepsCmd struct{}

func (stepsCmd) Help() string { return examples("steps", "steps --json") }

func (stepsCmd) Run(a *app) error {
	type preset struct {
		Name  string `json:"name"`
		Steps string `json:"steps"`
	}
	result := struct {
		Steps   []pipeline.Description `json:"steps"`
		Methods []preset               `json:"methods"`
	}{Steps: pipeline.Steps()}
	for _, name := range model.Methods() {
		p, err := model.Options{Method: name}.Build("", false)
		if err != nil {
			return err
		}
		result.Methods = append(result.Methods, preset{name, p.String()})
	}
	return a.print(result, func(w io.Writer) {
		for _, s := range result.Steps {
			fmt.Fprintf(w, "%s: %s to %s\n  %s\n", s.Name, s.From, s.To, s.Help)
			for _, o := range s.Options {
				if o.Choices != nil {
					o.Help += " (" + strings.Join(o.Choices, ", ") + ")"
				}
				fmt.Fprintf(w, "  %s\t%s\n", strings.TrimSuffix(o.Name+"="+o.Default, "="), o.Help)
			}
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, "A list, as in logistic(c=[0.1,1,10]), is chosen from by cross-validation. The methods are:")
		for _, m := range result.Methods {
			fmt.Fprintf(w, "  %s\t%s\n", m.Name, m.Steps)
		}
	})
}
