package simulation

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"regexp"
	"testing"
)

// Each saboteur makes the commands act as a client with one bug would, and the
// simulation must name the promise which that bug breaks.
func TestTheSimulationCatchesBrokenLogic(t *testing.T) {
	for _, tc := range []struct {
		bug      string
		saboteur func(next http.RoundTripper) transportFunc
		breaks   error
	}{
		{"takes Failed for Succeeded", misread(`"(Failed|Canceled)"`, `"Succeeded"`), errFalseZero},
		{"does not wait", misread(`("status"|"provisioningState"):"[^"]*"`, `$1:"Succeeded"`), errFalseZero},
		{"replaces tags", missend(`"fromPolicy":"\w+",?`, ``), errUnnamed},
		{"resets the autoscaler's count", missend(`"count":\d+,("enableAutoScaling":true)`, `"count":1,$1`), errUnnamed},
		{"sees drift where there is none", misread(`"tier":"Standard"`, `"tier":"Free"`), errRewrote},
		{"does not know when it is done", misread(`"(status|provisioningState)":"Succeeded"`, `"$1":"Failed"`), errStuck},
	} {
		t.Run(tc.bug, func(t *testing.T) {
			t.Parallel()
			const mostSeeds = 200
			for seed := range uint64(mostSeeds) {
				if errors.Is(simulate(t, seed, &tally{counts: map[string]int{}}, tc.saboteur), tc.breaks) {
					t.Logf("caught by seed %d", seed)
					return
				}
			}
			t.Errorf("%d sequences did not find that %v", mostSeeds, tc.breaks)
		})
	}
}

func replaced(stream io.ReadCloser, pattern *regexp.Regexp, with string) io.ReadCloser {
	if stream == nil {
		return nil
	}
	data, _ := io.ReadAll(stream) // it is in memory
	return io.NopCloser(bytes.NewReader(pattern.ReplaceAll(data, []byte(with))))
}

func misread(pattern, with string) func(http.RoundTripper) transportFunc {
	return func(next http.RoundTripper) transportFunc {
		compiled := regexp.MustCompile(pattern)
		return func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err == nil {
				response.Body = replaced(response.Body, compiled, with)
			}
			return response, err
		}
	}
}

func missend(pattern, with string) func(http.RoundTripper) transportFunc {
	return func(next http.RoundTripper) transportFunc {
		compiled := regexp.MustCompile(pattern)
		return func(request *http.Request) (*http.Response, error) {
			request = request.Clone(request.Context())
			request.Body = replaced(request.Body, compiled, with)
			return next.RoundTrip(request)
		}
	}
}
