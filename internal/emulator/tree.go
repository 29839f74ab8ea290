package emulator

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// object is a JSON object. The functions here address members by dotted paths.
type object = map[string]any

func decode(data []byte) (object, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var tree object
	if err := decoder.Decode(&tree); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) || tree == nil {
		return nil, errors.New("expected exactly one JSON object")
	}
	return tree, nil
}

// literal decodes JSON that the emulator wrote itself.
func literal[T string | json.RawMessage](data T) object {
	tree, err := decode([]byte(data))
	if err != nil {
		panic(fmt.Sprintf("emulator: own JSON is invalid: %v", err))
	}
	return tree
}

func encode(value any) []byte {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("emulator: not a JSON tree: %v", err))
	}
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
}

// withMember adds a member to an encoded object without decoding it.
func withMember(encoded []byte, name string, value []byte) []byte {
	opening := `,"` + name + `":`
	if len(encoded) == len("{}") {
		opening = opening[1:]
	}
	return slices.Concat(encoded[:len(encoded)-1], []byte(opening), value, []byte("}"))
}

func get(tree object, path string) any {
	for {
		name, rest, nested := strings.Cut(path, ".")
		if !nested {
			return tree[name]
		}
		tree, _ = tree[name].(object)
		path = rest
	}
}

func text(tree object, path string) string {
	value, _ := get(tree, path).(string)
	return value
}

func textIs(tree object, path, want string) bool { return strings.EqualFold(text(tree, path), want) }

func enabled(tree object, path string) bool { return get(tree, path) == true }

func child(tree object, path string) object {
	value, _ := get(tree, path).(object)
	return value
}

func items(tree object, path string) []any {
	value, _ := get(tree, path).([]any)
	return value
}

func integer(tree object, path string) int {
	value, _ := get(tree, path).(json.Number)
	n, _ := strconv.Atoi(string(value))
	return n
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

func set(tree object, path string, value any) {
	name, rest, nested := strings.Cut(path, ".")
	if !nested {
		tree[name] = value
		return
	}
	if child(tree, name) == nil {
		tree[name] = object{}
	}
	set(child(tree, name), rest, value)
}

// setDefault treats "" as absent, as AKS does.
func setDefault(tree object, path string, value any) {
	if present := get(tree, path); present == nil || present == "" {
		set(tree, path, value)
	}
}

func unset(tree object, paths ...string) {
	for _, path := range paths {
		if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
			delete(child(tree, path[:dot]), path[dot+1:])
		} else {
			delete(tree, path)
		}
	}
}

// fill adds the defaults that tree lacks.
func fill(tree, defaults object) {
	for name, value := range defaults {
		inner, nested := value.(object)
		if present := child(tree, name); nested && present != nil {
			fill(present, inner)
		} else {
			setDefault(tree, name, value)
		}
	}
}

// overlay lays a request over a resource: what is omitted or null stays, and
// lists and the maps that users own are replaced whole.
func overlay(live, request object) {
	for name, value := range request {
		inner, nested := value.(object)
		present, mergeable := live[name].(object)
		switch {
		case value == nil:
		case nested && mergeable && !replacedWhole(name):
			overlay(present, inner)
		default:
			live[name] = value
		}
	}
}

func replacedWhole(name string) bool {
	return name == "tags" || name == "nodeLabels" || name == "labels" || name == "userAssignedIdentities"
}

// prune drops nulls, empty lists and empty objects, as AKS does in its answers.
func prune(tree object) {
	for name, value := range tree {
		if inner, nested := value.(object); nested && name != "userAssignedIdentities" {
			prune(inner)
		}
		if isEmpty(value) {
			delete(tree, name)
		}
	}
}

func isEmpty(value any) bool {
	switch value := value.(type) {
	case object:
		return len(value) == 0
	case []any:
		return len(value) == 0
	default:
		return value == nil
	}
}

// visitObjects calls visit for every object in a JSON tree, outermost first.
func visitObjects(value any, visit func(object)) {
	switch value := value.(type) {
	case object:
		visit(value)
		for _, member := range value {
			visitObjects(member, visit)
		}
	case []any:
		for _, item := range value {
			visitObjects(item, visit)
		}
	}
}

// sameValue ignores case and the order of lists, and takes absent for zero.
func sameValue(a, b any) bool { return canonical(a) == canonical(b) }

func canonical(value any) string {
	if isEmpty(value) || value == false || value == "" || value == number(0) {
		return ""
	}
	switch value := value.(type) {
	case []any:
		parts := make([]string, len(value))
		for i, item := range value {
			parts[i] = canonical(item)
		}
		slices.Sort(parts)
		return strings.Join(parts, ",")
	case json.Number:
		if f, err := value.Float64(); err == nil {
			return strconv.FormatFloat(f, 'g', -1, 64)
		}
	}
	return strings.ToLower(string(encode(value)))
}

// respell gives an enum value the case in which Azure answers.
func respell(tree object, path string, spellings ...string) {
	for _, spelling := range spellings {
		if textIs(tree, path, spelling) {
			set(tree, path, spelling)
		}
	}
}

// include appends the values that a list of strings lacks.
func include(tree object, path string, values ...string) {
	list := items(tree, path)
	for _, value := range values {
		if !slices.Contains(list, any(value)) {
			list = append(list, value)
		}
	}
	set(tree, path, list)
}
