package resource

import (
	"maps"
	"slices"

	"aksrest/internal/body"
	"aksrest/internal/document"
	"aksrest/internal/fault"
	"aksrest/internal/param"
)

// draft is a resource on its way from parameters, through its template and
// overlays, to a checked body.
type draft struct {
	Input
	overlays
	builder  *Builder
	findings *fault.Findings
	kind     *Kind
	values   param.Values
	template *body.Template

	body, intent body.Object
	assigned     []assignment // by --set, with the paths resolved
	// broken is set when the body is not all that was stated, so that rules would mislead.
	broken bool

	cluster *draft   // of a pool that a cluster's entry names
	inline  []*draft // the pools in a cluster's body
	apart   []*draft // a cluster's other pools
}

func (b *Builder) newDraft(kind *Kind, in Input) *draft {
	d := &draft{Input: in, builder: b, findings: &b.Findings, kind: kind, body: body.Object{}, intent: body.Object{}}
	if len(in.Fields) == 0 && in.Goal >= ToExist {
		return d
	}
	var overlayFields []document.Field
	d.values, overlayFields = kind.Params().Read(d.fieldsWithVars(), d.stage(), d.findings)
	d.readOverlays(overlayFields)
	for name, data := range in.Derived {
		d.values.Default(name, data)
	}
	return d
}

// compose makes the create body and the intent. prepare, which may be nil,
// runs before anything is derived.
func (b *Builder) compose(kind *Kind, in Input, prepare func(*draft)) *draft {
	d := b.newDraft(kind, in)
	if prepare != nil {
		prepare(d)
	}
	if d.template = d.ownTemplate; d.template == nil {
		d.template = kind.Template()
	}
	if kind.located && !d.updating() {
		d.values.Default("location", d.defaultLocation())
	}
	d.checkPlaces()
	d.run(kind.derive)
	d.render()
	d.run(kind.shape)
	d.applyOverlays()
	return d
}

func (d *draft) run(hook func(*draft)) {
	if hook != nil {
		hook(d)
	}
}

func (d *draft) updating() bool { return d.Goal == ToUpdate }

func (d *draft) stage() param.Stage {
	if d.updating() {
		return param.Update
	}
	return param.Create
}

func (d *draft) defaultLocation() any {
	if d.DefaultLocation != "" {
		return param.ShortLocation(d.DefaultLocation)
	}
	return Pending("<location>")
}

// refusef reports a parameter that cannot be used as given.
func (d *draft) refusef(name, hint, format string, args ...any) {
	d.findings.Add(fault.Usagef(format, args...).At(d.values[name].Origin).WithHint("%s", hint))
}

func (d *draft) hasPlace(name string) bool {
	_, found := d.template.Names[name]
	return found
}

// checkPlaces holds a user's template against the parameters: none may be lost
// or left undeclared.
func (d *draft) checkPlaces() {
	for _, name := range slices.Sorted(maps.Keys(d.vars)) {
		switch origin := d.vars[name].Origin; {
		case d.hasPlace(name):
		case d.ownTemplate == nil:
			d.findings.Add(fault.Usagef("the built-in template has no ${%s}", name).At(origin).
				WithHint("--var fills a --template; to set a field, use --set"))
		default:
			d.findings.Warn(fault.Usagef("the template has no ${%s}", name).At(origin).
				WithHint("did you mean %s?", fault.Nearest(name, slices.Sorted(maps.Keys(d.template.Names)))))
		}
	}
	if d.ownTemplate == nil {
		return
	}
	for _, decl := range d.kind.Params().Decls {
		if d.values[decl.Name].Node != nil && !decl.Steers && decl.Name != "location" && !d.hasPlace(decl.Name) && !d.hasPlace(decl.Into) {
			d.refusef(decl.Name, "put the placeholder into the template, or use --set", "the template has no ${%s}, so the value would be lost", decl.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(d.template.Names)) {
		if _, known := d.lookup(name); !known && d.kind.Params().Find(name) == nil {
			d.broken = true
			d.findings.Add(fault.Usagef("${%s} is not a parameter of a %s", name, d.kind.Noun).At(d.template.Names[name]).
				WithHint("did you mean ${%s}? Else give --var %s=VALUE, or write $${ for a literal ${",
					fault.Nearest(name, d.kind.Params().Keys(d.stage())), name))
		}
	}
}

// lookup gives what a placeholder stands for.
func (d *draft) lookup(name string) (param.Value, bool) {
	if value, set := d.values[name]; set {
		return value, true
	}
	if d.ownTemplate == nil {
		return param.Value{}, false
	}
	if decl := d.kind.Params().Find(name); decl != nil && decl.Name != name && decl.Off != name {
		return d.lookup(decl.Name)
	}
	if node, set := d.vars[name]; set {
		return param.Value{Data: body.Loose(node.Text), Stated: true, Origin: node.Origin}, true
	}
	if text, set := d.Vars[name]; set {
		return param.Value{Data: body.Loose(text), Stated: true}, true
	}
	text := map[string]string{
		"name": d.ID.Name, "resource-group": d.ID.Group, "subscription": d.ID.Subscription,
		"cluster-name": d.ID.Parent, "fleet-name": d.ID.Parent,
	}[name]
	return param.Value{Data: text, Stated: true, Origin: d.Origin}, text != ""
}

func (d *draft) render() {
	all := func(name string) (any, bool) {
		value, set := d.lookup(name)
		return value.Data, set
	}
	stated := func(name string) (any, bool) {
		value, set := d.lookup(name)
		if value.Intent != nil {
			return value.Intent, true
		}
		return value.Data, set && value.Stated
	}
	var err error
	if d.intent, err = d.template.Render(stated, all); err != nil && !d.broken {
		d.broken = true
		d.findings.Add(err)
	}
	if d.updating() {
		d.body = body.Clone(d.intent)
	} else {
		d.body, _ = d.template.Render(all, all)
	}
	if d.ownTemplate != nil {
		d.adoptTemplate()
	}
	// No tags are no statement at create; in an update they clear, as they do in az.
	for _, path := range []string{"tags", "properties.tags"} {
		if tags, isMap := d.values["tags"].Data.(body.Object); isMap && len(tags) == 0 && body.Get[body.Object](d.intent, path) != nil {
			d.remove(path)
			if d.updating() {
				d.put(path, nil)
			}
		}
	}
}

// adoptTemplate gives a user's template its location, and drops what is left
// in it from being saved off a live resource.
func (d *draft) adoptTemplate() {
	forgetServerSide(d.body)
	forgetServerSide(d.intent)
	location, set := d.values["location"]
	if location.Stated {
		d.put("location", location.Data)
		d.assigned = append(d.assigned, assignment{path: body.Keys("location"), origin: location.Origin})
	} else if set && d.body["location"] == nil {
		d.body["location"] = location.Data
	}
}

// put states a field.
func (d *draft) put(keys string, value any) {
	body.Put(d.body, keys, value)
	body.Put(d.intent, keys, body.Clone(value))
}

func (d *draft) remove(keys string) {
	body.Remove(d.body, keys)
	body.Remove(d.intent, keys)
}

func (d *draft) resource() *Resource {
	r := &Resource{
		Kind: d.kind, ID: d.ID, Goal: d.Goal, Origin: d.Origin, APIVersion: d.apiVersion, Headers: d.headers,
		Body: d.body, Intent: d.intent, Values: d.values, unchecked: d.builder.Unchecked,
	}
	if r.APIVersion == "" {
		r.APIVersion = d.kind.APIVersion
	}
	return r
}
