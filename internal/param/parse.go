package param

import (
	"fmt"

	"github.com/tidwall/gjson"
)

// ParseDecls reads a declaration file: a JSON array of groups, each {"group", "params"}.
// Every command does this, and with encoding/json it was a sixth of a dry run's CPU time.
// The files are our own, so their syntax is left to a test.
func ParseDecls(data []byte) (decls []*Decl, err error) {
	for _, group := range gjson.ParseBytes(data).All() {
		heading := group.Get("group").Str
		for _, entry := range group.Get("params").All() {
			decl := &Decl{Type: String, Group: heading}
			for key, value := range entry.All() {
				if !decl.field(key.Str).fill(value) {
					return nil, fmt.Errorf("parameter %q: %s is an unknown key, or has the wrong type", entry.Get("name").Str, key.Raw)
				}
			}
			decls = append(decls, decl)
		}
	}
	return decls, nil
}

// slot points at one field of a Decl.
type slot struct {
	text  *string
	flag  *bool
	list  *[]string
	pairs *map[string]string
}

func (d *Decl) field(key string) slot {
	switch key {
	case "name":
		return slot{text: &d.Name}
	case "aliases":
		return slot{list: &d.Aliases}
	case "short":
		return slot{text: &d.Short}
	case "type":
		return slot{text: (*string)(&d.Type)}
	case "off":
		return slot{text: &d.Off}
	case "offShort":
		return slot{text: &d.OffShort}
	case "values":
		return slot{list: &d.Values}
	case "closed":
		return slot{flag: &d.Closed}
	case "default":
		return slot{text: &d.Default}
	case "help":
		return slot{text: &d.Help}
	case "only":
		return slot{text: (*string)(&d.Only)}
	case "apiVersion":
		return slot{text: &d.APIVersion}
	case "implies":
		return slot{pairs: &d.Implies}
	case "defaults":
		return slot{pairs: &d.Defaults}
	case "needs":
		return slot{list: &d.Needs}
	case "note":
		return slot{text: &d.Note}
	case "into":
		return slot{text: &d.Into}
	case "steers":
		return slot{flag: &d.Steers}
	case "derived":
		return slot{flag: &d.Derived}
	case "onCluster":
		return slot{list: &d.OnCluster}
	}
	return slot{}
}

// fill tells whether the value is of its type.
func (s slot) fill(value gjson.Result) (fits bool) {
	switch {
	case s.text != nil:
		*s.text = value.Str
		return value.Type == gjson.String
	case s.flag != nil:
		*s.flag = value.Bool()
		return value.IsBool()
	case s.list != nil && value.IsArray():
	case s.pairs != nil && value.IsObject():
		*s.pairs = map[string]string{}
	default:
		return false
	}
	for key, item := range value.All() {
		switch {
		case item.Type != gjson.String:
			return false
		case s.list != nil:
			*s.list = append(*s.list, item.Str)
		default:
			(*s.pairs)[key.Str] = item.Str
		}
	}
	return true
}
