package body

import (
	"errors"
	"fmt"
	"strings"

	"aksrest/internal/document"
	"aksrest/internal/fault"
)

// Template is a JSON object with ${placeholders} in its strings and keys.
type Template struct {
	root *document.Node
	// Names holds each placeholder, with the first place where it stands.
	Names map[string]fault.Origin
}

// Values gives a placeholder's value, and whether it is set.
type Values func(name string) (any, bool)

// NewTemplate checks the placeholders' syntax and notes their names.
func NewTemplate(root *document.Node) (*Template, error) {
	if root.Kind != document.Object {
		return nil, fault.Usagef("a template must be a JSON object").At(root.Origin).
			WithHint("start from `aksrest template show KIND`")
	}
	template := &Template{root: root, Names: map[string]fault.Origin{}}
	return template, template.scan(root)
}

func (t *Template) scan(node *document.Node) error {
	err := t.scanText(node.Text, node.Origin)
	for _, item := range node.Items {
		err = errors.Join(err, t.scan(item))
	}
	for _, field := range node.Fields {
		err = errors.Join(err, t.scanText(field.Key, field.Origin), t.scan(field.Value))
	}
	return err
}

func (t *Template) scanText(text string, origin fault.Origin) error {
	if !strings.Contains(text, "${") {
		return nil
	}
	parts, err := SplitText(text)
	if err != nil {
		return fault.Usagef("%s: %w", Brief(text), err).At(origin).WithHint("write $${ for a literal ${")
	}
	for _, part := range parts {
		if _, known := t.Names[part.Text]; part.Placeholder && !known {
			t.Names[part.Text] = origin
		}
	}
	return nil
}

// Render fills the placeholders once, on the parsed tree, so that no value can
// change the structure. What is unset is dropped, with whatever that empties.
// whole fills a string that is one placeholder, and spliced any longer one.
func (t *Template) Render(whole, spliced Values) (Object, error) {
	r := renderer{whole: whole, spliced: spliced}
	tree, _ := r.object(t.root)
	if tree == nil {
		tree = Object{}
	}
	return tree, errors.Join(r.errs...)
}

type renderer struct {
	whole, spliced Values
	errs           []error
}

func (r *renderer) value(node *document.Node) (any, bool) {
	switch {
	case node.Kind == document.Object:
		return r.object(node)
	case node.Kind == document.List:
		items := make([]any, 0, len(node.Items))
		for _, item := range node.Items {
			if value, set := r.value(item); set {
				items = append(items, value)
			}
		}
		return items, len(items) > 0 || len(node.Items) == 0
	case node.Kind != document.String || !strings.Contains(node.Text, "${"):
		return FromNode(node), true
	}
	if name, whole := wholePlaceholder(node.Text); whole {
		value, set := r.whole(name)
		return Clone(value), set
	}
	return r.splice(node.Text, node.Origin), true
}

func (r *renderer) object(node *document.Node) (Object, bool) {
	if len(node.Fields) == 0 {
		return Object{}, true
	}
	var fields Object
	for _, field := range node.Fields {
		if name, whole := wholePlaceholder(field.Key); whole {
			if _, set := r.whole(name); !set {
				continue
			}
		}
		value, set := r.value(field.Value)
		if !set {
			continue
		}
		key := r.splice(field.Key, field.Origin)
		if _, taken := fields[key]; taken {
			r.errs = append(r.errs, fault.Usagef("two keys of one object both become %q", key).At(field.Origin).
				WithHint("give their parameters different values"))
		}
		if fields == nil {
			fields = Object{}
		}
		fields[key] = value
	}
	return fields, fields != nil
}

func (r *renderer) splice(text string, origin fault.Origin) string {
	if !strings.Contains(text, "${") {
		return text
	}
	parts, _ := SplitText(text) // NewTemplate has checked the syntax
	var spliced strings.Builder
	for _, part := range parts {
		if !part.Placeholder {
			spliced.WriteString(part.Text)
			continue
		}
		value, set := r.spliced(part.Text)
		switch value.(type) {
		case Object, []any:
			r.errs = append(r.errs, fault.Usagef("${%s} is a list or an object, so it cannot stand inside %s", part.Text, Brief(text)).
				At(origin).WithHint(`give it a string of its own: "${%s}"`, part.Text))
		}
		if !set {
			r.errs = append(r.errs, fault.Usagef("${%s} is not set, and %s needs it", part.Text, Brief(text)).
				At(origin).WithHint("give it by its flag, or as --var %s=VALUE", part.Text))
		}
		fmt.Fprint(&spliced, value)
	}
	return spliced.String()
}

// Source tells what put the value at path there: a placeholder, with the rest
// of the path inside its value, or else the template's own text at origin.
func (t *Template) Source(path Path) (placeholder string, rest Path, origin fault.Origin) {
	node, rest := Descend(t.root, path)
	text := node.Text
	if len(node.Fields) == 1 { // as in {"${id}": {}}
		text = node.Fields[0].Key
	}
	if name, whole := wholePlaceholder(text); whole {
		placeholder = name
	}
	return placeholder, rest, node.Origin
}

// Descend follows path into a document as far as it goes, and gives what is left of it.
func Descend(node *document.Node, path Path) (*document.Node, Path) {
	for ; len(path) > 0; path = path[1:] {
		var next *document.Node
		switch step := path[0]; step.Kind {
		case ByKey:
			next = node.Get(step.Key)
		case ByIndex:
			if step.Index < len(node.Items) {
				next = node.Items[step.Index]
			}
		case ByMatch:
			for _, item := range node.Items {
				if member := item.Get(step.Key); member != nil && member.Text == step.Value {
					next = item
				}
			}
		}
		if next == nil {
			break
		}
		node = next
	}
	return node, path
}
