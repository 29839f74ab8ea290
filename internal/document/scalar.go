package document

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"aksrest/internal/fault"
)

// Scalar gives a Plain node, its Kind guessed as for an unquoted YAML scalar.
// Empty text is Null; yes, no, on, off and 010 are Strings.
func Scalar(text string, origin fault.Origin) *Node {
	return &Node{Kind: guess(text), Plain: true, Text: text, Origin: origin}
}

func guess(text string) Kind {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return Bool
	}
	if isNumber(text) {
		return Number
	}
	return String
}

// isNumber follows JSON's grammar.
func isNumber(text string) bool {
	text = strings.TrimPrefix(text, "-")
	rest, ok := cutDigits(text)
	if !ok || text[0] == '0' && len(text)-len(rest) > 1 {
		return false
	}
	if rest != "" && rest[0] == '.' {
		if rest, ok = cutDigits(rest[1:]); !ok {
			return false
		}
	}
	if len(rest) > 1 && (rest[0] == 'e' || rest[0] == 'E') {
		if rest = rest[1:]; rest[0] == '+' || rest[0] == '-' {
			rest = rest[1:]
		}
		rest, ok = cutDigits(rest)
	}
	return ok && rest == ""
}

func cutDigits(text string) (rest string, found bool) {
	i := 0
	for i < len(text) && '0' <= text[i] && text[i] <= '9' {
		i++
	}
	return text[i:], i > 0
}

// FromValue is the reverse of Node.Value, with keys sorted and origin on every
// node. It also takes int, int64, float64, []string and map[string]string, and
// panics on any other type.
func FromValue(tree any, origin fault.Origin) *Node {
	switch tree := tree.(type) {
	case nil:
		return &Node{Kind: Null, Text: "null", Origin: origin}
	case bool:
		return &Node{Kind: Bool, Text: strconv.FormatBool(tree), Origin: origin}
	case json.Number, int, int64:
		return &Node{Kind: Number, Text: fmt.Sprint(tree), Origin: origin}
	case float64:
		return &Node{Kind: Number, Text: strconv.FormatFloat(tree, 'f', -1, 64), Origin: origin}
	case string:
		return &Node{Kind: String, Text: tree, Origin: origin}
	case []any:
		return fromSlice(tree, origin)
	case []string:
		return fromSlice(tree, origin)
	case map[string]any:
		return fromMap(tree, origin)
	case map[string]string:
		return fromMap(tree, origin)
	default:
		panic(fmt.Sprintf("document: a %T is no part of a JSON tree", tree))
	}
}

func fromSlice[T any](items []T, origin fault.Origin) *Node {
	list := &Node{Kind: List, Items: make([]*Node, len(items)), Origin: origin}
	for i, item := range items {
		list.Items[i] = FromValue(item, origin)
	}
	return list
}

func fromMap[T any](members map[string]T, origin fault.Origin) *Node {
	object := &Node{Kind: Object, Fields: make([]Field, len(members)), Origin: origin}
	for i, key := range slices.Sorted(maps.Keys(members)) {
		object.Fields[i] = Field{Key: key, Value: FromValue(members[key], origin), Origin: origin}
	}
	return object
}
