package converge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"aksrest/internal/body"
	"aksrest/internal/resource"
)

// Spare takes out of a teardown each identity that a surviving cluster or fleet
// runs on, with its role assignments: a deleted identity cannot be brought back.
// An error says which lists could not be read; the rest of the answer holds.
func (e *Engine) Spare(ctx context.Context, catalog *resource.Catalog, graph []*resource.Resource) (rest []*resource.Resource, spared []Result, err error) {
	doomed := map[string]bool{}
	for _, r := range graph {
		doomed[strings.ToLower(r.Path())] = r.Kind.Name == resource.Cluster || r.Kind.Name == resource.Fleet
	}
	users, err := e.identityUsers(ctx, catalog, graph, doomed)
	rest = resource.Without(graph, func(r *resource.Resource) bool {
		user := users[strings.ToLower(r.IdentityAtStake())]
		if user == "" || doomed[strings.ToLower(r.ID.Parent)] {
			return false
		}
		_ = r.Identify(ctx, e.mirror) // only to show its id, which else has a placeholder
		spared = append(spared, Result{
			Subject: Subject{ID: r.Path(), Kind: r.Kind.Name, Name: r.Label()},
			Action:  Unchanged, Reason: fmt.Sprintf("it is kept, as %s still uses the identity", user),
		})
		return true
	})
	for i := range spared {
		spared[i].Index = len(rest) + i
	}
	return rest, spared, err
}

// identityUsers names a surviving cluster or fleet for each identity that has one, by id in lower case.
func (e *Engine) identityUsers(ctx context.Context, catalog *resource.Catalog, graph []*resource.Resource, doomed map[string]bool) (map[string]string, error) {
	if !slices.ContainsFunc(graph, func(r *resource.Resource) bool { return r.IdentityAtStake() != "" }) {
		return nil, nil
	}
	var subscriptions []string
	for _, r := range graph {
		if r.Kind.Name != resource.Grant && !slices.Contains(subscriptions, r.ID.Subscription) {
			subscriptions = append(subscriptions, r.ID.Subscription)
		}
	}
	users := map[string]string{}
	var errs []error
	for _, subscription := range subscriptions {
		for _, kind := range []*resource.Kind{catalog.Kind(resource.Fleet), catalog.Kind(resource.Cluster)} {
			all, err := e.mirror.List(ctx, resource.Address{Path: kind.ListPath(resource.ID{Subscription: subscription}), APIVersion: kind.APIVersion})
			errs = append(errs, err)
			for _, live := range all {
				if doomed[strings.ToLower(body.Get[string](live, "id"))] || resource.IsDeleting(resource.State(live)) {
					continue
				}
				for _, identity := range resource.IdentitiesOf(live) {
					users[strings.ToLower(identity)] = kind.Noun + " " + body.Get[string](live, "name")
				}
			}
		}
	}
	return users, errors.Join(errs...)
}
