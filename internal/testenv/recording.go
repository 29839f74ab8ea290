package testenv

import (
	"encoding/json"
	"os"
	"testing"
)

// Recorded is one exchange of real traffic.
type Recorded struct {
	Request struct {
		Method, URL string
		Body        json.RawMessage
	}
	Response struct {
		Status  int
		Headers map[string]string
		Body    json.RawMessage
	}
}

// Recording reads one of the reference data's recordings, such as "fleet/member-create".
func Recording(t testing.TB, name string) []Recorded {
	t.Helper()
	data, err := os.ReadFile(Shared(t, "recordings/"+name+".json"))
	var recording struct{ Exchanges []Recorded }
	if err == nil {
		err = json.Unmarshal(data, &recording)
	}
	if err != nil {
		t.Fatal(err)
	}
	return recording.Exchanges
}
