package resource

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"aksrest/internal/body"
	"aksrest/internal/document"
	"aksrest/internal/fault"
	"aksrest/internal/param"
	"aksrest/internal/schema"
)

// overlays is all that reaches past the parameters.
type overlays struct {
	ownTemplate      *body.Template
	vars             map[string]*document.Node
	patches          []*document.Node
	sets             []assignment
	headers          map[string]string
	apiVersion       string
	apiVersionOrigin fault.Origin
}

// assignment is one --set or --set-string.
type assignment struct {
	path   body.Path
	value  any
	origin fault.Origin
}

// fieldsWithVars lets a var that names a parameter state that parameter.
func (d *draft) fieldsWithVars() []document.Field {
	fields := slices.Clip(d.Fields)
	for _, field := range d.Fields {
		if field.Key != "var" {
			continue
		}
		for _, pair := range Pairs(field.Value, d.findings) {
			if decl := d.parameter(pair.Key); decl != nil && decl.Serves(d.stage()) {
				fields = append(fields, pair)
				continue
			}
			if d.vars == nil {
				d.vars = map[string]*document.Node{}
			}
			d.vars[pair.Key] = pair.Value
		}
	}
	return fields
}

// Pairs reads words of the form name=value, or an object of scalars.
func Pairs(node *document.Node, findings *fault.Findings) []document.Field {
	var pairs []document.Field
	for _, word := range param.Words(node) {
		key, value, found := strings.Cut(word.Text, "=")
		switch {
		case word.Kind == document.Object:
			pairs = append(pairs, word.Fields...)
		case word.Kind == document.Null:
		case !found || key == "":
			findings.Add(fault.Usagef("a name and a value belong here").At(word.Origin).WithHint("write name=value"))
		default:
			text := &document.Node{Kind: document.String, Text: value, Origin: word.Origin}
			pairs = append(pairs, document.Field{Key: key, Value: text, Origin: word.Origin})
		}
	}
	return pairs
}

func (d *draft) readOverlays(fields []document.Field) {
	for _, field := range fields {
		node := field.Value
		if node.Kind == document.Null || node.Kind == document.String && node.Text == "" {
			continue
		}
		switch field.Key {
		case "template":
			d.readTemplate(node)
		case "patch":
			for _, word := range param.Words(node) {
				if patch := d.builder.document(word); patch != nil {
					d.patches = append(d.patches, patch)
				} else {
					d.gappy = true
				}
			}
		case "set", "set-string":
			for _, word := range param.Words(node) {
				d.readAssignment(word, field.Key == "set")
			}
		case "api-version":
			d.apiVersion, d.apiVersionOrigin = node.Text, node.Origin
			d.findings.Add(CheckAPIVersion(node.Text, node.Origin))
		case "header", "aks-custom-headers", "if-match", "if-none-match":
			d.readHeaders(field)
		}
	}
}

// CheckAPIVersion refuses what cannot be an API version.
func CheckAPIVersion(version string, origin fault.Origin) error {
	date := version[:min(len(version), len(time.DateOnly))]
	if _, err := time.Parse(time.DateOnly, date); err != nil || !consistsOf(version, letters+digits+"-") {
		return fault.Usagef("%q is not an API version", version).At(origin).WithHint("give one such as %s or %s", schema.Stable, schema.Preview)
	}
	return nil
}

func (d *draft) readTemplate(node *document.Node) {
	root := d.builder.document(node)
	if root == nil {
		d.broken = true
		return
	}
	template, err := body.NewTemplate(root)
	if err != nil {
		d.broken = true
		d.findings.Add(err)
		return
	}
	d.ownTemplate = template
}

func (d *draft) readAssignment(word *document.Node, typed bool) {
	path, text, err := body.ParseAssignment(word.Text)
	if err == nil && !utf8.ValidString(word.Text) {
		err = errors.New("it is not valid UTF-8")
	}
	if err != nil {
		d.gappy = true
		// The value may be a secret, so only what comes before it is shown.
		shown, _, _ := strings.Cut(word.Text, "=")
		d.findings.Add(fault.Usagef("cannot read %q: %w", shown, err).At(word.Origin).
			WithHint(`write path=value, with a path such as a.b[0].c, a.b[name=x].c or tags["a.b"]`))
		return
	}
	set := assignment{path: joinMapKeys(path, d.kind.Fields()), value: text, origin: word.Origin}
	if typed && text == "null" {
		set.value = nil
	} else if typed {
		set.value = body.Loose(text)
	}
	d.sets = append(d.sets, set)
}

// joinMapKeys reads tags.a.b as the one key "a.b", since a tag has no members.
func joinMapKeys(path body.Path, field *schema.Field) body.Path {
	for i, step := range path {
		if field == nil {
			break
		}
		if field.Type == schema.Map && field.Elem().Type == schema.String {
			var keys []string
			for _, rest := range path[i:] {
				if rest.Kind != body.ByKey {
					return path
				}
				keys = append(keys, rest.Key)
			}
			return path[:i].Key(strings.Join(keys, "."))
		}
		field = fieldAt(field, body.Path{step})
	}
	return path
}

func (d *draft) applyOverlays() {
	for _, node := range d.patches {
		patch := body.FromNode(node).(body.Object)
		forgetServerSide(patch)
		if d.updating() {
			d.seedLabels(patch)
		}
		body.Merge(d.body, patch, poolProfilesKey)
		body.Merge(d.intent, patch, poolProfilesKey)
	}
	for _, set := range d.sets {
		d.assign(set)
	}
}

// seedLabels lets a patch merge into the live node labels, which are otherwise replaced whole.
func (d *draft) seedLabels(patch body.Object) {
	if len(body.Get[body.Object](patch, nodeLabelsPath)) > 0 {
		d.seed(body.Keys(nodeLabelsPath + ".any"))
	}
	for _, pool := range Profiles(patch) {
		if name := body.Text(pool["name"]); name != "" && d.Live != nil && len(body.Get[body.Object](pool, "nodeLabels")) > 0 {
			d.seed(append(body.Keys(poolProfilesPath), body.Step{Kind: body.ByMatch, Key: "name", Value: name}).Key("nodeLabels").Key("any"))
		}
	}
}

func (d *draft) assign(set assignment) {
	// Typed at once, so that a later path can lead into a list or object given as text.
	value := set.value
	if loose, isLoose := value.(body.Loose); isLoose {
		value = typeLoose(string(loose), d.kind.FieldAt(set.path))
	}
	if d.updating() {
		d.seed(set.path)
	}
	present := len(set.path) - 1
	for present > 0 && body.Lookup(d.body, set.path[:present]) == nil {
		present--
	}
	path, err := body.Set(d.body, set.path, value)
	if err != nil {
		d.gappy = true
		d.findings.Add(fault.Usagef("cannot set %s: %w", set.path, err).At(set.origin).
			WithHint("see the body with --dry-run, and its fields with `aksrest explain %s`", d.kind.Name))
		return
	}
	d.assigned = append(d.assigned, assignment{path: path, origin: set.origin})
	d.state(path, value)
	// Removing what is not there must not leave the objects on the way to it.
	if value == nil && !d.updating() && present < len(path)-1 {
		_, _ = body.Set(d.body, path[:present+1], nil) // the body has just taken this path
	}
}

// state repeats in the intent what was set in the body. A list other than the
// pools is stated whole.
func (d *draft) state(path body.Path, value any) {
	for i, step := range path {
		if step.Kind == body.ByIndex && path[i-1].Key != poolProfilesKey {
			path, value = path[:i], body.Lookup(d.body, path[:i])
			break
		}
	}
	_, _ = body.Set(d.intent, path, body.Clone(value)) // the body took the same path
}

// seed lets an update edit inside a list or a map that is replaced whole, by
// starting from its live value. Without one, stand-ins keep the path valid.
func (d *draft) seed(path body.Path) {
	for i := 1; i < len(path); i++ {
		step, holder := path[i], path[:i]
		if step.Kind == body.ByKey && !isReplacedWhole(holder) {
			continue
		}
		value := body.Lookup(d.body, holder)
		if value == nil {
			value = withoutServiceOwned(body.Clone(body.Lookup(d.Live, holder)))
			stripReadOnly(value, fieldAt(d.kind.Fields(), holder))
		}
		if d.Live == nil && step.Kind != body.ByKey {
			value = withStandIns(value, step, holder[i-1].Key == poolProfilesKey)
		}
		if value != nil {
			_, _ = body.Set(d.body, holder, value) // a bad path is reported when it is set
			_, _ = body.Set(d.intent, holder, body.Clone(value))
		}
	}
}

func withStandIns(list any, step body.Step, pools bool) any {
	const mostStandIns = 1000
	items, _ := list.([]any)
	if step.Kind == body.ByMatch && body.IndexOf(items, step.Key, step.Value) < 0 {
		return append(items, body.Object{step.Key: step.Value})
	}
	for pools && step.Kind == body.ByIndex && len(items) <= min(step.Index, mostStandIns) {
		items = append(items, body.Object{"name": Pending(fmt.Sprintf("<pool-%d>", len(items)))})
	}
	for len(items) < min(step.Index, mostStandIns) {
		items = append(items, Pending("<live>"))
	}
	return items
}
