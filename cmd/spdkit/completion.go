package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// The scripts ask "spdkit __complete WORD..." for the candidates for the last
// word, and offer file names when there are none.
var completionScripts = map[string]string{
	"bash": `_spdkit() {
	local IFS=$'\n'
	COMPREPLY=($(spdkit __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _spdkit spdkit
`,
	"zsh": `#compdef spdkit
_spdkit() {
	local -a candidates
	candidates=(${(f)"$(spdkit __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
	if (( $#candidates )); then compadd -a candidates; else _files; fi
}
if [[ $funcstack[1] == _spdkit ]]; then _spdkit; else compdef _spdkit spdkit; fi
`,
	"fish": `function __spdkit_candidates
	set -l word (commandline -ct)
	set -l candidates (spdkit __complete (commandline -opc)[2..] "$word" 2>/dev/null)
	if set -q candidates[1]
		printf '%s\n' $candidates
	else
		__fish_complete_path "$word"
	end
end
complete -c spdkit -f -a '(__spdkit_candidates)'
`,
}

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of bash, zsh and fish."`
}

func (completionCmd) Help() string {
	return examples(
		"completion bash > ~/.local/share/bash-completion/completions/spdkit",
		`completion zsh > "${fpath[1]}/_spdkit"`,
		"completion fish > ~/.config/fish/completions/spdkit.fish")
}

func (c *completionCmd) Run(a *app) error {
	script := completionScripts[c.Shell]
	return a.print(map[string]string{"shell": c.Shell, "script": script}, func(w io.Writer) {
		io.WriteString(w, strings.ReplaceAll(script, "\t", "    "))
	})
}

type completeCmd struct {
	Words []string `arg:""`
}

func (c *completeCmd) Run(a *app) error {
	before, word := c.Words[:len(c.Words)-1], c.Words[len(c.Words)-1]
	// What precedes an equals sign or a comma stays, as in --method=lem,le.
	kept := word[:strings.LastIndexAny(word, "=,")+1]
	if flag, _, ok := strings.Cut(word, "="); ok && flag != "" {
		before = append(slices.Clone(before), flag)
	} else if word == "=" { // Bash makes it a word of its own.
		kept, word = "", ""
	}
	for _, candidate := range candidates(a.parsed.Model.Node, before, strings.HasPrefix(word, "-")) {
		if strings.HasPrefix(kept+candidate, word) {
			fmt.Fprintln(a.stdout, kept+candidate)
		}
	}
	return nil
}

// candidates lists what may follow the given words under node.
func candidates(node *kong.Node, words []string, wantFlag bool) (list []string) {
	var pending *kong.Flag // The flag whose value comes next.
	arguments := 0
	for _, word := range words {
		switch {
		case word == "=":
		case pending != nil:
			pending = nil
		case strings.HasPrefix(word, "-"):
			for _, f := range slices.Concat(node.AllFlags(true)...) {
				if !f.IsBool() && (word == "--"+f.Name || word == "-"+string(f.Short)) {
					pending = f
				}
			}
		default:
			if i := slices.IndexFunc(node.Children, func(n *kong.Node) bool { return n.Name == word }); i >= 0 {
				node = node.Children[i]
			} else {
				arguments++
			}
		}
	}
	switch {
	case pending != nil:
		return choices(pending.Value)
	case wantFlag:
		for _, f := range slices.Concat(node.AllFlags(true)...) {
			list = append(list, "--"+f.Name)
		}
	case arguments < len(node.Positional):
		return choices(node.Positional[arguments])
	default:
		for _, child := range node.Children {
			if !child.Hidden {
				list = append(list, child.Name)
			}
		}
	}
	return list
}

// choices lists the values in the enum or choices tag of v.
func choices(v *kong.Value) []string {
	values := vars()
	list := v.Enum + os.Expand(v.Tag.Get("choices"), func(name string) string { return values[name] })
	return strings.Fields(strings.ReplaceAll(list, ",", " "))
}
