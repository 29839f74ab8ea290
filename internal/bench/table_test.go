//go:build bench

package bench

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// table is the result, in Markdown.
type table struct{ rows []string }

// check adds a row that has a target, and fails the test on a miss.
func (b *table) check(t *testing.T, work, target string, met bool, measured string) {
	t.Helper()
	verdict := "met"
	if !met || t.Failed() {
		verdict = "MISSED"
		defer t.Errorf("%s: got %s, want %s", work, measured, target)
	}
	b.add(work, target, measured, verdict)
}

func (b *table) add(work, target, measured, verdict string) {
	b.rows = append(b.rows, fmt.Sprintf("| %s | %s | %s | %s |", work, target, measured, verdict))
}

func (b *table) String() string {
	return "| work | target | measured | |\n|---|---|---|---|\n" + strings.Join(b.rows, "\n")
}

func machine() string {
	model := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // without it, the architecture will do
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); found != nil {
		model = string(found[1])
	}
	return fmt.Sprintf("%d cores of %s, %s, %s", runtime.NumCPU(), model, runtime.GOOS, runtime.Version())
}
