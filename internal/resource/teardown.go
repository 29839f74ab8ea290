package resource

import (
	"maps"
	"slices"
	"strings"

	"aksrest/internal/body"
)

// Teardown turns the graph that applies a spec into the one that destroys it.
// Existing clusters stay, and pools go with their cluster.
func Teardown(graph []*Resource) []*Resource {
	doomed := map[*Resource]*Resource{}
	deleted := map[string]bool{}
	var reversed []*Resource
	for _, r := range graph {
		if r.Goal == ToExist || r.Kind.Name == Nodepool && deleted[strings.ToLower(r.ParentPath())] {
			continue
		}
		deletion := *r
		deletion.Goal, deletion.Needs, deletion.Headers, deletion.Spares = ToDelete, nil, nil, nil
		if r.Kind.Name == Group {
			deletion.Goal = ToDiscard
		}
		for _, need := range r.Needs {
			if later := doomed[need]; later != nil {
				later.Needs = append(later.Needs, &deletion)
			}
		}
		doomed[r], deleted[r.key()] = &deletion, true
		reversed = append(reversed, &deletion)
	}
	slices.Reverse(reversed)
	return reversed
}

// Without gives a graph less the resources that drop accepts; nothing waits for them any more.
func Without(graph []*Resource, drop func(*Resource) bool) []*Resource {
	dropped := map[*Resource]bool{}
	var rest []*Resource
	for _, r := range graph {
		if dropped[r] = drop(r); !dropped[r] {
			r.Needs = slices.DeleteFunc(r.Needs, func(need *Resource) bool { return dropped[need] })
			rest = append(rest, r)
		}
	}
	return rest
}

// IdentityAtStake gives the id of the user-assigned identity that r is, or is a role of; else "".
func (r *Resource) IdentityAtStake() string {
	switch {
	case r.Kind.Name == Identity:
		return r.Path()
	case r.grant != nil && r.grant.principal.field == "":
		return r.grant.principal.source.Path
	}
	return ""
}

// IdentitiesOf gives the ids of the user-assigned identities that a live cluster or fleet runs on.
func IdentitiesOf(live body.Object) []string {
	ids := slices.Collect(maps.Keys(body.Get[body.Object](live, "identity.userAssignedIdentities")))
	if kubelet := body.Get[string](live, kubeletIdentityPath+".resourceId"); kubelet != "" {
		ids = append(ids, kubelet)
	}
	return ids
}

// Pruned gives the deletion of a live pool or member that no spec entry names.
func (c *Catalog) Pruned(parent *Resource, child body.Object) *Resource {
	kind := c.Kind(Nodepool)
	if parent.Kind.Name == Fleet {
		kind = c.Kind(Member)
	}
	r := &Resource{
		Kind: kind, Goal: ToDelete, APIVersion: parent.APIVersion, Intent: body.Object{}, Needs: []*Resource{parent},
		ID: ID{Subscription: parent.ID.Subscription, Group: parent.ID.Group, Parent: parent.ID.Name, Name: body.Get[string](child, "name")},
	}
	if cluster := ClusterOfMember(child); cluster != "" {
		body.Put(r.Intent, memberClusterPath, cluster)
	}
	return r
}
