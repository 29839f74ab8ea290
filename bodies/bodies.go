// Package bodies embeds, for each kind of resource, the template of its request
// body (KIND.json) and the declarations of its parameters (KIND.params.json).
package bodies

import "embed"

//go:embed *.json
var files embed.FS

// Template gives a kind's built-in template, or nil if it has none.
func Template(kind string) []byte {
	data, _ := files.ReadFile(kind + ".json")
	return data
}

// Params gives a kind's parameter declarations, or nil if it has none.
func Params(kind string) []byte { return Template(kind + ".params") }
