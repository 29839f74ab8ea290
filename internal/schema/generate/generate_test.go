package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func writeSDK(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, source := range map[string]string{
		"constants.go": `const version1 string = "2030-01-02-preview"
			const (ModeA Mode = "A"; ModeB Mode = "B")`,
		"models.go": `type ManagedCluster struct {
				// READ-ONLY; Prose that stays behind.
				ETag *string
				Inner []*ManagedCluster
			}
			type AgentPool struct { Modes map[string]*Mode }`,
		"models_serde.go": `func (m *ManagedCluster) UnmarshalJSON() {
				switch key { case "eTag": read(&m.ETag); case "inner": read(&m.Inner) }
			}
			func (a *AgentPool) UnmarshalJSON() { switch key { case "modes": read(&a.Modes) } }`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("package sdk\n"+source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestGenerate(t *testing.T) {
	table, err := generate(writeSDK(t), `
		[dropped]
		cluster.key string
		[newer]
		nodepool.modes.*=B
		[secret]
		cluster.key`)
	if err != nil {
		t.Fatal(err)
	}
	_, got, _ := strings.Cut(table, "\n")
	want := `cluster: object
	eTag: string readonly
	inner: list
		*: any
	key: string secret
nodepool: object
	modes: map
		*: string
			A:
			B: 2030-01-02-preview
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestStaleAmendmentsAreRefused(t *testing.T) {
	for amendments, want := range map[string]string{
		"[preview]\ncluster.gone":        "amendments.txt:2: cluster.gone: no such field",
		"[preview]\ncluster.gone.too":    `no field "gone"`,
		"[dropped]\ncluster.eTag string": "the SDK has this",
		"[previews]\ncluster.eTag":       "unknown section",
	} {
		if _, err := generate(writeSDK(t), amendments); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", amendments, err, want)
		}
	}
}
