package converge

import (
	"context"
	"net/http"

	"aksrest/internal/arm"
	"aksrest/internal/body"
	"aksrest/internal/fault"
	"aksrest/internal/resource"
)

// sighting is a resource as it was read, with the cluster that must be idle for it.
type sighting struct {
	live    body.Object // nil if absent
	guard   body.Object
	orphan  bool // that cluster is absent
	current bool // live is from its own GET, just now, so an update may be built on it
}

// view is an address that shows a resource: its own, or a pool's cluster's.
type view struct {
	address resource.Address
	within  func(host body.Object) body.Object // nil for its own
	// blinkered marks a cluster that did not show the pool before, so that its absence proves nothing.
	blinkered bool
}

func (v view) pick(tree body.Object) body.Object {
	if v.within == nil {
		return tree
	}
	return v.within(tree)
}

// look reads the resource. Unless current, what the run has already read will do.
func (j *job) look(ctx context.Context, current bool) (s sighting, err error) {
	if j.Kind.Name == resource.Grant {
		s.live, err = j.lookForGrant(ctx, current)
		s.current = true
		return s, err
	}
	read := j.mirror.Read
	if current {
		read = j.mirror.refresh
	}
	if address, guarded := j.Guard(); guarded && (j.Kind.Name == resource.Nodepool || !j.Goal.Deletes()) {
		// A caller may have rights on a pool or a fleet, and none on the cluster.
		s.guard, err = read(ctx, address)
		if s.orphan = err == nil && s.guard == nil; err != nil && arm.AsError(err).Status == 0 {
			return s, err
		}
		if err == nil && !current && j.goesByCluster() {
			s.live, err = j.lookWithin(ctx, s.guard)
			return s, err
		}
	}
	s.current = current || j.KeepLive && len(j.needs) == 0 && !j.mirror.has(j.Address())
	s.live, err = read(ctx, j.Address())
	return s, err
}

// goesByCluster holds for the pools of a run of many, as a pool's own GET has a small rate limit.
func (j *job) goesByCluster() bool {
	return j.Kind.Name == resource.Nodepool && (!j.KeepLive || j.Inline)
}

// lookWithin gives a pool as its cluster shows it. A create must not land on a
// pool that the cluster does not show yet, so that is checked while it is cheap.
func (j *job) lookWithin(ctx context.Context, cluster body.Object) (body.Object, error) {
	parent := j.parent()
	if live := j.Within(cluster); live != nil || cluster == nil || parent != nil && parent.created {
		return live, nil
	}
	return j.mirror.glance(ctx, j.Address())
}

func (j *job) lookForGrant(ctx context.Context, current bool) (body.Object, error) {
	if err := j.Identify(ctx, j.mirror); err != nil {
		if fault.ClassOf(err) == fault.NotFound && j.Goal.Deletes() {
			return nil, nil // without its principal, it cannot be told from another's
		}
		return nil, err
	}
	if !current {
		assignments, err := j.mirror.List(arm.Optional(ctx), j.Assignments(!j.mirror.isCrowded(j.Resource)))
		// Lists lag, which the PUT of a grant survives, and a deletion does not.
		if live := j.Assignment(assignments); live != nil || assignments != nil && !j.Goal.Deletes() || ctx.Err() != nil {
			return live, err
		}
	}
	live, err := j.mirror.refresh(ctx, j.Address())
	if arm.AsError(err).Status == http.StatusForbidden && !j.Goal.Deletes() {
		return nil, nil // the PUT will tell
	}
	return live, err
}

// awaitChange waits, by reading, until it is worth looking again. It watches a
// pool through its cluster where that shows what is awaited.
func (j *job) awaitChange(ctx context.Context, s sighting, awaited func(sighting) string) error {
	reason, state := awaited(s), resource.State(s.live)
	j.report(Waiting, "waiting, as "+reason)
	j.inFlight = resource.IsBusy(state)
	isPool := j.Kind.Name == resource.Nodepool
	guard, _ := j.Guard()
	switch blocked := j.Obstacle(nil, s.guard); {
	case j.inFlight && isPool && resource.State(j.Within(s.guard)) == state, !j.inFlight && blocked != "":
		shown := j.Within(s.guard)
		return j.watcher.until(ctx, guard, j, func(cluster body.Object) bool {
			pool := j.Within(cluster)
			return j.Obstacle(nil, cluster) != blocked || isPool && ((pool == nil) != (shown == nil) || resource.State(pool) != resource.State(shown))
		})
	default:
		return j.watcher.until(ctx, j.Address(), j, func(live body.Object) bool {
			s.live = live
			return awaited(s) != reason || resource.State(live) != state
		})
	}
}
