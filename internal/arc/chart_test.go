package arc

import (
	"strings"
	"testing"
)

func TestCharts(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	for _, tc := range []struct {
		name       string
		parse      func(string) (Chart, error)
		text, want string
	}{
		{"the service's path gains v2", serviceChart, "r.invalid/a/agents:1.36.1", "oci://r.invalid/a/v2/agents --version 1.36.1"},
		{"but only once", serviceChart, "oci://r.invalid/a/v2/agents:1.36.1", "oci://r.invalid/a/v2/agents --version 1.36.1"},
		{"a port is no tag", serviceChart, "127.0.0.1:5000/agents:1.36.1", "oci://127.0.0.1:5000/v2/agents --version 1.36.1 --plain-http"},
		{"the service must name a version", serviceChart, "r.invalid:5000/agents", ""},
		{"its version cannot be a flag", serviceChart, "r.invalid/agents:--debug", ""},
		{"nor can it name a file", serviceChart, "/tmp/chart:1.36.1", ""},
		{"the user's reference stands", ParseChart, "oci://r.invalid/agents:2.0.0-rc.1", "oci://r.invalid/agents --version 2.0.0-rc.1"},
		{"a digest", ParseChart, "oci://r.invalid/agents" + digest, "oci://r.invalid/agents" + digest},
		{"only loopback goes without TLS", ParseChart, "oci://localhost.invalid/agents", "oci://localhost.invalid/agents"},
		{"a URL is no reference", ParseChart, "https://r.invalid/agents.tgz", ""},
		{"a folder needs its Chart.yaml", ParseChart, ".", ""},
	} {
		chart, err := tc.parse(tc.text)
		if got := strings.Join(chart.arguments(), " "); got != tc.want || (err != nil) != (tc.want == "") {
			t.Errorf("%s: got %q (%v), want %q", tc.name, got, err, tc.want)
		}
	}
}
