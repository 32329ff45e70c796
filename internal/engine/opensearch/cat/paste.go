package cat

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// colour matches the codes that a terminal's log keeps, and that grep and jq can be told to write.
var colour = regexp.MustCompile("\x1b\\[[0-9;?]*[a-zA-Z]")

func splitLines(text string) []string {
	if strings.Contains(text, "\x1b") {
		text = colour.ReplaceAllString(text, "")
	}
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n"), "\n")
}

// prompt matches a shell's, bare or with a command: "$", "PS C:\>", "[ops@n1 ~]# exit", "ops@n1:~$ ls".
var prompt = regexp.MustCompile(`^\s*(([^"]*[^-"])?[$#%>❯]\s*$|(\(\S+\) )?(\[\S+@[^\]]*\]|\S+@\S+:\S*)[$#] |[$❯➜] )`)

// blankSurroundings empties the lines that were copied along with the reply: requests, prompts, code fences,
// and the replies to other requests, as Kibana's console or a terminal shows several in a row.
func (s *schema) blankSurroundings(lines []string) {
	ours := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, s.api) })
	foreign := false
	for i, line := range lines {
		request, trimmed := strings.Contains(line, "_cat/"), strings.TrimSpace(line)
		if request {
			foreign = ours >= 0 && !strings.Contains(line, s.api)
		}
		if request || foreign || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "#") {
			lines[i] = ""
		}
	}
	for _, fromEdge := range []iter.Seq2[int, string]{slices.All(lines), slices.Backward(lines)} {
		for i, line := range fromEdge {
			if strings.TrimSpace(line) != "" && !prompt.MatchString(line) {
				break
			}
			lines[i] = ""
		}
	}
}
