package resource

import (
	"maps"
	"slices"

	"aksrest/internal/body"
	"aksrest/internal/document"
	"aksrest/internal/fault"
	"aksrest/internal/param"
)

const (
	scalePath     = "properties.virtualMachinesProfile.scale"
	autoscalePath = scalePath + ".autoscale"
)

// deriveVirtualMachines moves size, count and bounds to where a pool of that type has them.
func deriveVirtualMachines(d *draft) {
	const autoscaler = "enable-cluster-autoscaler"
	values := d.values
	isOfMachines := values.Text("vm-set-type") == "VirtualMachines" || oneOf(body.Get[string](d.Live, "properties.type"), "VirtualMachines")
	if !isOfMachines || !d.hasPlace("virtual-machines-scale") {
		return
	}
	live := body.Get[body.Object](d.Live, scalePath)
	mode, other, places := "manual", "autoscale", map[string]string{"node-vm-size": "size", "node-count": "count"}
	if values.On(autoscaler) || !body.IsEmpty(live["autoscale"]) && !values.Stated(autoscaler) {
		mode, other, places = other, mode, map[string]string{"node-vm-size": "size", "min-count": "minCount", "max-count": "maxCount"}
		if d.updating() && values.Stated("node-count") {
			d.findings.Add(fault.Newf(fault.Differs, "node pool %s is autoscaled, so it cannot be scaled by hand", d.ID.Name).
				WithHint("change its bounds with --min-count and --max-count, or give --disable-cluster-autoscaler"))
		}
	} else if values.On("min-count") || values.On("max-count") {
		return // left where they are, the bounds break their rule
	}
	if d.updating() && !values.Stated(autoscaler) && !slices.ContainsFunc(slices.Collect(maps.Keys(places)), values.Stated) {
		return
	}
	current := slices.Concat(body.Items[body.Object](live, mode), body.Items[body.Object](live, other))
	if len(current) > 1 {
		d.findings.Add(fault.Usagef("node pool %s has several sizes, so it is not clear which to change", d.ID.Name).
			WithHint("name one: --set '%s.%s[0].…'", scalePath, mode))
	}
	entry, stated, node := scaleEntry(values, places, current)
	intent := body.Object{}
	if len(stated) > 0 {
		intent[mode] = []any{stated}
	}
	if values.Stated(autoscaler) {
		intent[other] = nil
		node.Origin = values[autoscaler].Origin
	}
	list := &document.Node{Kind: document.List, Items: []*document.Node{node}, Origin: node.Origin}
	values["virtual-machines-scale"] = param.Value{
		Data: body.Object{mode: []any{entry}}, Intent: intent, Stated: true,
		Node: &document.Node{Kind: document.Object, Fields: []document.Field{{Key: mode, Value: list}}, Origin: node.Origin},
	}
	for _, name := range []string{"node-vm-size", "node-count", "min-count", "max-count", autoscaler} {
		delete(values, name)
	}
	values.Default(autoscaler, false)
}

// scaleEntry gives the one entry of a scale list, for the create body and for
// the intent, and a node with the origin of each member. What is not stated
// comes from the current entry, if there is one.
func scaleEntry(values param.Values, places map[string]string, current []body.Object) (entry, intent body.Object, node *document.Node) {
	entry, intent = body.Object{}, body.Object{}
	node = &document.Node{Kind: document.Object, Origin: values["vm-set-type"].Origin}
	for name, key := range places {
		switch value := values[name]; {
		case value.Stated:
			entry[key], intent[key] = value.Data, value.Data
			node.Fields = append(node.Fields, document.Field{Key: key, Value: &document.Node{Origin: value.Origin}})
		case len(current) > 0 && current[0][key] != nil:
			intent[key] = current[0][key]
		case len(current) > 0 && key == "count":
			intent[key] = current[0]["minCount"]
		case value.Data != nil:
			entry[key] = value.Data
		}
	}
	return entry, intent, node
}
