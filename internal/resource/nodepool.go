package resource

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"aksrest/internal/body"
	"aksrest/internal/fault"
	"aksrest/internal/param"
	"aksrest/internal/schema"
)

const (
	nodeLabelsPath      = "properties.nodeLabels"
	criticalAddonsTaint = "CriticalAddonsOnly=true:NoSchedule"
)

func nodepoolKind() *Kind {
	return &Kind{
		Name: Nodepool, Noun: "node pool", APIVersion: schema.Stable, provider: managedClusters, collection: "agentPools",
		derive: derivePool,
		settle: func(d *draft) {
			settlePool(d, d.ID.Name, body.Get[body.Object](d.body, "properties"), body.Get[body.Object](d.intent, "properties"))
		},
		check: func(v view) {
			checkPoolName(v, "", v.id.Name, v.is("properties.osType", "Windows"))
			checkPool(v.sub("properties"))
		},
		expand: func(d *draft, r *Resource) {
			r.needsAutoscaler = d.values.On("update-cluster-autoscaler")
			r.lookups = append(r.lookups, fillFromSnapshots)
		},
		fixed: isFixedInPool, ignores: poolIgnores,
	}
}

func derivePool(d *draft) {
	values := d.values
	if values.On("only-critical-addons") {
		taints, _ := values["node-taints"].Data.([]any)
		if !slices.Contains(taints, any(criticalAddonsTaint)) {
			value := values["node-taints"]
			if !value.Stated {
				value = param.Value{Stated: true, Origin: values["only-critical-addons"].Origin}
			}
			value.Data = append(slices.Clip(taints), criticalAddonsTaint)
			values["node-taints"] = value
		}
	}
	if values.Stated("enable-managed-gpu") {
		mode := "Unmanaged"
		if values.On("enable-managed-gpu") {
			mode = "Managed"
		}
		values.Derive("gpu-management-mode", mode, "enable-managed-gpu")
	}
	if values.Text("priority") == "Spot" {
		values.Default("eviction-policy", "Delete")
		values.Default("spot-max-price", json.Number("-1"))
	}
	// These modes take no description of nodes.
	if oneOf(values.Text("mode"), "ManagedSystem", "Machines") {
		maps.DeleteFunc(values, func(_ string, value param.Value) bool { return !value.Stated })
	}
	// Zero leaves the choice to AKS.
	for _, name := range []string{"max-pods", "node-osdisk-size"} {
		if body.IsEmpty(values[name].Data) {
			delete(values, name)
		}
	}
	deriveAutoscaler(d)
	deriveVirtualMachines(d)
}

func deriveAutoscaler(d *draft) {
	values := d.values
	if values.On("update-cluster-autoscaler") {
		if values.Stated("enable-cluster-autoscaler") {
			d.refusef("update-cluster-autoscaler", "give only one of them", "the autoscaler cannot be updated and also turned on or off")
		}
		if !values.On("min-count") && !values.On("max-count") {
			d.refusef("update-cluster-autoscaler", "give --min-count and --max-count", "there are no new bounds for the autoscaler")
		}
	}
	if values["enable-cluster-autoscaler"].Data == false {
		for _, bound := range []string{"min-count", "max-count"} {
			if !values.Stated(bound) {
				values.Derive(bound, nil, "enable-cluster-autoscaler")
			}
		}
	}
}

// deriveVirtualMachines moves size, count and bounds to where a pool of that type has them.
func deriveVirtualMachines(d *draft) {
	values := d.values
	live := body.Get[body.Object](d.Live, "properties")
	if !d.hasPlace("virtual-machines-scale") || values.Text("vm-set-type") != "VirtualMachines" && live["type"] != "VirtualMachines" {
		return
	}
	liveScale := body.Get[body.Object](live, "virtualMachinesProfile.scale")
	wasAutoscaled := !body.IsEmpty(liveScale["autoscale"])
	mode, other, places := "manual", "autoscale", map[string]string{"node-vm-size": "size", "node-count": "count"}
	if values.On("enable-cluster-autoscaler") || wasAutoscaled && !values.Stated("enable-cluster-autoscaler") {
		mode, other, places = other, mode, map[string]string{"node-vm-size": "size", "min-count": "minCount", "max-count": "maxCount"}
		if d.updating() && values.Stated("node-count") {
			d.refusef("node-count", "change its bounds, or turn the autoscaler off", "the pool is autoscaled, so it cannot be scaled by hand")
		}
	} else if values.On("min-count") || values.On("max-count") {
		return // left where they are, the bounds break their rule
	}
	current := slices.Concat(body.Items[body.Object](liveScale, mode), body.Items[body.Object](liveScale, other))
	entry, stated := body.Object{}, body.Object{}
	for name, key := range places {
		switch value := values[name]; {
		case value.Stated:
			entry[key], stated[key] = value.Data, value.Data
		case len(current) > 0 && current[0][key] != nil:
			stated[key] = current[0][key]
		case len(current) > 0 && key == "count":
			stated[key] = current[0]["minCount"]
		case value.Data != nil:
			entry[key] = value.Data
		}
	}
	if d.updating() && len(entry) == 0 && !values.Stated("enable-cluster-autoscaler") {
		return
	}
	if len(current) > 1 {
		d.refusef("node-count", "use --set properties.virtualMachinesProfile.scale…", "the pool has several sizes, so it is not clear which to change")
	}
	intent := body.Object{mode: []any{stated}}
	if values.Stated("enable-cluster-autoscaler") {
		intent[other] = nil
	}
	values["virtual-machines-scale"] = param.Value{Data: body.Object{mode: []any{entry}}, Intent: intent, Stated: true, Origin: values["vm-set-type"].Origin}
	for _, name := range []string{"node-vm-size", "node-count", "min-count", "max-count", "enable-cluster-autoscaler"} {
		delete(values, name)
	}
	values.Default("enable-cluster-autoscaler", false)
}

// settlePool tidies a pool's properties, in its body and in its intent.
func settlePool(d *draft, name string, pool, intent body.Object) {
	for _, tree := range []body.Object{pool, intent} {
		if zones, isList := tree["availabilityZones"].([]any); isList {
			zones = slices.DeleteFunc(zones, func(zone any) bool {
				text, isText := zone.(string)
				return zone == nil || isText && strings.TrimSpace(text) == ""
			})
			if tree["availabilityZones"] = zones; len(zones) == 0 {
				delete(tree, "availabilityZones")
			}
		}
	}
	if d.updating() {
		return
	}
	if !strings.EqualFold(body.Get[string](pool, "scaleSetPriority"), "Spot") {
		for _, key := range []string{"scaleSetEvictionPolicy", "spotMaxPrice"} {
			if pool[key] != nil {
				d.findings.Notef("node pool %s is not Spot, so its eviction policy and price are dropped", name)
				delete(pool, key)
				delete(intent, key)
			}
		}
	}
	if pool["enableAutoScaling"] == true && pool["minCount"] != nil && intent["count"] == nil && pool["count"] != nil {
		pool["count"] = pool["minCount"]
	}
}

func isFixedInPool(change Change, _ body.Object) bool {
	for _, key := range []string{
		"vmSize", "osDiskType", "maxPods", "availabilityZones", "scaleSetPriority", "spotMaxPrice", "hostGroupID", "osType",
		"osDiskSizeGB", "vnetSubnetID", "podSubnetID", "scaleSetEvictionPolicy", "kubeletConfig", "linuxOSConfig",
		"kubeletDiskType", "enableNodePublicIP", "enableEncryptionAtHost", "enableUltraSSD", "gpuInstanceProfile",
		"gpuProfile.driver", "proximityPlacementGroupID", "capacityReservationGroupID", "type",
	} {
		if change.under("properties." + key) {
			return true
		}
	}
	return false
}

func poolIgnores(r *Resource, path body.Path, live body.Object) bool {
	if len(path) != 2 {
		return false
	}
	stated, have := body.Lookup(r.Intent, path), body.Lookup(live, path)
	switch path[1].Key {
	case "count":
		// A stopped pool reports no nodes.
		return r.isAutoscaled(live) || r.Goal != ToUpdate && IsStopped(live) && body.IsEmpty(have)
	case "scaleSetPriority":
		return have == nil && strings.EqualFold(body.Get[string](r.Intent, "properties.scaleSetPriority"), "Regular")
	case "osDiskSizeGB", "maxPods":
		return stated != nil && body.IsEmpty(stated)
	}
	return false
}

// isAutoscaled tells whether the autoscaler is on once the intent is met.
func (r *Resource) isAutoscaled(live body.Object) bool {
	const path = "properties.enableAutoScaling"
	if stated, found := body.Find(r.Intent, path); found {
		return stated == true
	}
	return body.Get[bool](live, path)
}

// Refusal gives the reason why an update must not be made to live, or nil.
func (r *Resource) Refusal(live body.Object) error {
	if r.Kind.Name != Nodepool || r.Goal != ToUpdate {
		return nil
	}
	_, countStated := body.Find(r.Intent, "properties.count")
	switch scale, _ := body.Find(live, "properties.virtualMachinesProfile.scale.autoscale"); {
	case countStated && r.isAutoscaled(live):
		return fault.Newf(fault.Differs, "%s is autoscaled, so it cannot be scaled by hand", r).
			WithHint("change its bounds with `aksrest nodepool update %s --min-count N --max-count N`, or give that --disable-cluster-autoscaler", r.CommandFlags())
	case r.needsAutoscaler && !r.isAutoscaled(live) && body.IsEmpty(scale):
		return fault.Newf(fault.Differs, "the autoscaler of %s is off", r).WithHint("turn it on with --enable-cluster-autoscaler")
	}
	return nil
}

// fillFromSnapshots gives each pool that starts from a snapshot the snapshot's version, size and OS, unless it has its own.
func fillFromSnapshots(ctx context.Context, azure Azure, tree body.Object) error {
	for _, pool := range append(Profiles(tree), body.Get[body.Object](tree, "properties")) {
		id := body.Get[string](pool, "creationData.sourceResourceId")
		if !isOfType(id, "Microsoft.ContainerService/snapshots") || pool["vmSize"] != nil && pool["osSKU"] != nil && pool["orchestratorVersion"] != nil {
			continue
		}
		snapshot, err := azure.Read(ctx, Address{Path: id, APIVersion: schema.Stable})
		if err != nil {
			return err
		}
		for key, from := range map[string]string{"orchestratorVersion": "kubernetesVersion", "vmSize": "vmSize", "osSKU": "osSku"} {
			if value := body.Get[string](snapshot, "properties."+from); pool[key] == nil && value != "" {
				pool[key] = value
			}
		}
		if version := body.Get[string](tree, "properties.kubernetesVersion"); version != "" {
			delete(pool, "orchestratorVersion")
		} else if pool["name"] != nil && pool["orchestratorVersion"] != nil {
			body.Put(tree, "properties.kubernetesVersion", pool["orchestratorVersion"])
		}
	}
	return nil
}
