package resource

import (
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
	if cluster := body.Get[string](child, memberClusterPath); cluster != "" {
		body.Put(r.Intent, memberClusterPath, cluster)
	}
	return r
}
