package output

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// isControl reports whether r would steer a terminal, break a line or reorder one.
func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control)
}

// printable puts text on one line, with control characters spelled as Go spells them.
func printable(text string) string {
	var line strings.Builder
	for _, r := range text {
		if isControl(r) {
			line.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			line.WriteRune(r)
		}
	}
	return line.String()
}

// defuse keeps a CI runner from taking a line as a command. GitHub Actions
// obeys "::" at the start and "##[" anywhere; Azure Pipelines "##vso[" anywhere.
// It is done always, since a container often lacks the runner's variables.
func defuse(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", ": :", 1)
	}
	parts := strings.SplitAfter(line, "#")
	for i := 2; i < len(parts); i++ {
		next := strings.ToLower(parts[i])
		if parts[i-1] == "#" && (strings.HasPrefix(next, "[") || strings.HasPrefix(next, "vso[")) {
			parts[i] = " " + parts[i]
		}
	}
	return strings.Join(parts, "")
}

// safe makes anyone's text fit for one line of a terminal or a CI log.
func safe(text string) string { return defuse(printable(text)) }

// safeLines is safe for text that may keep its line breaks. It gives at least one line.
func safeLines(text string) []string {
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\t", "  ")
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = safe(line)
	}
	return lines
}

func width(text string) int { return runewidth.StringWidth(text) }

func pad(text string, cells int) string { return runewidth.FillRight(text, cells) }

// clip cuts text to a number of terminal cells.
func clip(text string, cells int) string {
	if cells <= 0 {
		return ""
	}
	return runewidth.Truncate(text, cells, "…")
}

// clipStart is clip for text whose end says the most.
func clipStart(text string, cells int) string {
	if excess := width(text) - cells; excess > 0 {
		return runewidth.TruncateLeft(text, excess+1, "…")
	}
	return text
}

// color is the parameter of an ANSI graphics sequence.
type color string

const (
	bold   color = "1"
	dim    color = "2"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

// painter colours text when it is true.
type painter bool

func (p painter) paint(c color, text string) string {
	if !p || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// elapsed writes a duration as people say it: 0.4s, 12s, 4m05s, 1h02m.
func elapsed(d time.Duration) string {
	seconds := int(d.Seconds())
	switch {
	case d < 10*time.Second:
		return fmt.Sprintf("%.1fs", max(d, 0).Truncate(100*time.Millisecond).Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", seconds)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%dh%02dm", seconds/3600, seconds/60%60)
}

// count gives "1 cluster" or "3 clusters".
func count(n int, noun string) string {
	switch stem, endsInY := strings.CutSuffix(noun, "y"); {
	case n == 1:
		return "1 " + noun
	case endsInY:
		return fmt.Sprintf("%d %sies", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// put leaves errors to Flush, which reports the first.
func put(w *bufio.Writer, parts ...string) {
	for _, part := range parts {
		_, _ = w.WriteString(part)
	}
}

func putf(w *bufio.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }
