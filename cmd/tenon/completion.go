package main

import (
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tenon/tenon"
)

// The scripts hand the line back to tenon, so that they never go out of date. With no candidate, the shell offers files.
var completionScripts = map[string]string{
	"bash": `_tenon() {
  local line=${COMP_LINE:0:COMP_POINT}
  local word=${line##* }
  mapfile -t COMPREPLY < <(tenon completion -line "$line" 2>/dev/null)
  # Bash ends a word at "=".
  if [[ $word == *=* && $COMP_WORDBREAKS == *=* ]]; then COMPREPLY=("${COMPREPLY[@]#*=}"); fi
}
complete -o default -F _tenon tenon
`,
	"zsh": `#compdef tenon
_tenon() {
  local -a found=(${(f)"$(tenon completion -line "${words[1,CURRENT-1]} $PREFIX" 2>/dev/null)"})
  if (( $#found )); then compadd -- $found; else _files; fi
}
compdef _tenon tenon
`,
	"fish": `complete -c tenon -a '(tenon completion -line (commandline -cp | string collect) 2>/dev/null)'
`,
}

const completionName = "completion"

// newCompletionCommand is a function because the command reads the list that holds it.
func newCompletionCommand() *command {
	return &command{
		name:     completionName,
		synopsis: "bash|zsh|fish",
		summary:  "Print a script that completes tenon's arguments\nLoad it with: source <(tenon completion bash)",
		setup: func(flags *flag.FlagSet) func(*invocation) error {
			line := flags.String("line", "", "print what may complete the last word of `TEXT`; the scripts use this")
			return func(in *invocation) error {
				if *line != "" {
					return in.print(func(w io.Writer) {
						for _, word := range complete(*line) {
							fmt.Fprintln(w, word)
						}
					})
				}
				script := completionScripts[strings.Join(in.operands, " ")]
				if script == "" {
					return usageError("expected bash, zsh or fish")
				}
				return in.print(func(w io.Writer) { fmt.Fprint(w, script) })
			}
		},
	}
}

// complete returns the words that the last word of a command line may become.
func complete(line string) []string {
	words := strings.Fields(line)
	if len(words) == 0 {
		return nil
	}
	if strings.HasSuffix(line, " ") {
		words = append(words, "")
	}
	last := words[len(words)-1]
	return slices.DeleteFunc(candidates(words[min(1, len(words)-1):len(words)-1], last), func(word string) bool {
		return !strings.HasPrefix(word, last)
	})
}

func candidates(before []string, word string) (found []string) {
	if len(before) == 0 || before[0] == "help" {
		for _, c := range allCommands() {
			found = append(found, c.name)
		}
		return found
	}
	c := findCommand(before[0])
	if c == nil || slices.Contains(before, "--") || c.verbatim && len(before) > 1 {
		return nil
	}
	name, _, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
	if !hasValue {
		name = strings.TrimLeft(before[len(before)-1], "-")
	}
	switch {
	case c == optCommand && (name == "passes" || name == "p"):
		for _, p := range tenon.Passes().Passes() {
			found = append(found, word[:strings.LastIndexAny(word, "=,(")+1]+p.Name)
		}
	case strings.HasPrefix(word, "-"):
		dashes := word[:len(word)-len(strings.TrimLeft(word, "-"))]
		flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
		c.setup(flags)
		flags.VisitAll(func(f *flag.Flag) { found = append(found, dashes+f.Name) })
	case c == explainCommand && len(before) == 1:
		return topicNames()
	case c.name == completionName:
		return []string{"bash", "fish", "zsh"}
	}
	return found
}
