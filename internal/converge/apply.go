package converge

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"aksrest/internal/arm"
	"aksrest/internal/body"
	"aksrest/internal/fault"
	"aksrest/internal/resource"
)

// apply reads, decides and writes until the goal is met. After any setback it
// starts from a new reading, as a rerun would; so a lost answer needs no other care.
func (j *job) apply(ctx context.Context) error {
	if j.cameWithCluster(ctx) {
		return nil
	}
	var setbacks setbacks
	for current := false; ; current = true {
		s, d, err := j.lookAndDecide(ctx, current)
		if err != nil {
			j.changes = d.changes
			return err
		}
		if d.method == "" {
			return j.conclude(ctx, s, d)
		}
		if !j.wrote() || j.result.Action != Create {
			j.result.Action, j.result.Reason, j.changes = d.action, d.reason, d.changes
		}
		for _, name := range setbacks.refusedFields {
			j.DropEchoed(d.body, name)
		}
		err = j.write(ctx, d, s)
		if err == nil {
			return nil
		}
		if done, err := j.absorb(ctx, &setbacks, d, s, err); done {
			return err
		}
	}
}

// lookAndDecide waits until no operation is in the way, and decides on a
// reading that a write may be built on.
func (j *job) lookAndDecide(ctx context.Context, current bool) (sighting, decision, error) {
	for {
		s, err := j.look(ctx, current)
		if err != nil {
			return s, decision{}, err
		}
		if j.obstacle(s) != "" {
			if j.isUnderWay(s) {
				j.leftRunning = true
				return s, decision{action: Unchanged, reason: "its operation is already running"}, nil
			}
			if s, err = j.awaitIdle(ctx, s); err != nil {
				return s, decision{}, err
			}
		}
		d, err := j.decide(ctx, s)
		if err != nil || d.action != Update || s.current {
			return s, d, err
		}
		current = true
	}
}

// obstacle says which operation must end before the next decision, or gives "".
func (j *job) obstacle(s sighting) string {
	state := resource.State(s.live)
	switch {
	case j.Goal == resource.ToEnsure && !resource.IsDeleting(state):
		return ""
	case j.Goal == resource.ToExist:
		return "" // its pools and its member wait for it themselves
	case !j.Goal.Deletes():
		if j.Kind.Name == resource.Member && s.live != nil && resource.IsSucceeded(state) && len(j.Compare(s.live)) == 0 && j.reasonToRewrite(s) == "" {
			return "" // joined already; what its cluster does now is no matter
		}
		return j.Obstacle(s.live, s.guard)
	case resource.IsDeleting(state):
		return "it is " + state
	case s.live != nil && j.Kind.Name == resource.Nodepool:
		return j.Obstacle(nil, s.guard) // a DELETE takes over from the pool's own operation, not from the cluster's
	}
	return ""
}

// isUnderWay tells whether, not waiting, there is nothing left to do: what is
// in flight is what was asked for.
func (j *job) isUnderWay(s sighting) bool {
	state := resource.State(s.live)
	switch {
	case !j.NoWait || j.hasDependants || !resource.IsBusy(state):
		return false
	case j.Goal == resource.ToStart:
		return state == "Starting"
	case j.Goal == resource.ToStop:
		return state == "Stopping"
	case j.Goal.Deletes() || resource.IsDeleting(state):
		return j.Goal.Deletes() && resource.IsDeleting(state)
	}
	return len(j.Compare(s.live)) == 0 && j.Refusal(s.live) == nil
}

// awaitIdle waits by reading, since writes refill at one a minute.
func (j *job) awaitIdle(ctx context.Context, s sighting) (sighting, error) {
	for obstacle := j.obstacle(s); obstacle != ""; obstacle = j.obstacle(s) {
		address, guarded := j.Guard()
		onGuard := guarded && (j.Kind.Name == resource.Nodepool || !resource.IsBusy(resource.State(s.live)))
		if !onGuard {
			address = j.Address()
		}
		j.inFlight = resource.IsBusy(resource.State(s.live))
		j.report(Waiting, "waiting, as "+obstacle)
		if j.Goal.Deletes() && resource.IsDeleting(resource.State(s.live)) {
			j.result.Action = Delete
		}
		err := j.watcher.until(ctx, address, j, func(tree body.Object) bool {
			s.current = false
			if onGuard {
				s.guard, s.orphan = tree, tree == nil
			}
			if !onGuard || j.Kind.Name == resource.Nodepool {
				s.live = j.Within(tree)
			}
			return j.obstacle(s) != obstacle
		})
		if err != nil {
			return s, err
		}
	}
	j.inFlight = false
	return s, nil
}

// cameWithCluster settles a pool that its cluster's PUT has dealt with.
func (j *job) cameWithCluster(ctx context.Context) bool {
	parent := j.parent()
	if !j.Inline || parent == nil {
		return false
	}
	if parent.leftRunning {
		j.result.Action = parent.result.Action
		return true
	}
	if parent.result.Action != Create || len(parent.result.Operations) != 1 {
		return false
	}
	s, err := j.look(ctx, false)
	if err != nil || resource.IsFailed(resource.State(s.live)) {
		return false
	}
	j.result.Action = Create
	if s.live != nil {
		j.warnOfDropped(s.live)
	}
	return true
}

// conclude records a resource that needs no further write.
func (j *job) conclude(ctx context.Context, s sighting, d decision) (err error) {
	if j.result.Live = s.live; j.wrote() {
		// An answer was lost, but the write was not.
		last := &j.result.Operations[len(j.result.Operations)-1]
		if !j.leftRunning && last.Outcome == "Running" {
			last.End, last.Outcome = time.Now(), "Succeeded"
		}
	} else if j.result.Reason = d.reason; d.reason != "" {
		j.tell(Event{Type: Note, Text: d.reason})
	}
	if j.KeepLive && !j.Inline && j.Kind.Name == resource.Nodepool && s.live != nil && s.live["type"] == nil && !s.current {
		j.result.Live, err = j.mirror.refresh(ctx, j.Address())
	}
	return err
}

func (j *job) wrote() bool { return len(j.result.Operations) > 0 }

func (j *job) warnOfDropped(live body.Object) {
	for _, path := range j.Dropped(live) {
		j.tell(Event{Type: Warning, Text: fmt.Sprintf("Azure's answer lacks %s, so it may have been ignored; check the field and the API version", path)})
	}
}

// setbacks is what a job has learnt from writes that did not go through.
type setbacks struct {
	pause         arm.Backoff
	refusedFields []string
	failedRuns    int
	since         time.Time
}

// absorb rides out a failed write if waiting can cure it, or else ends the job.
func (j *job) absorb(ctx context.Context, past *setbacks, d decision, s sighting, err error) (done bool, _ error) {
	const mostFailedRuns, patienceForNamedPrincipal = 5, 3 * time.Minute
	failure := arm.AsError(err)
	if past.since.IsZero() {
		past.since = time.Now()
	}
	if failure.Status == 0 && failure.Code != "" { // the operation ran, and lost to another
		past.failedRuns++
	}
	switch field := failure.UnknownField(); {
	case failure.HasCode("RoleAssignmentExists"), failure.IsAbsent() && d.method == http.MethodDelete:
		j.result.Action = Unchanged
		return true, nil
	case failure.Status == http.StatusForbidden && j.Kind.Name == resource.Grant && d.method == http.MethodPut && fault.ClassOf(err) == fault.Denied:
		return true, j.MissingGrant(err)
	case field != "" && d.action == Update && !slices.Contains(past.refusedFields, field) && j.DropEchoed(d.body, field):
		past.refusedFields = append(past.refusedFields, field)
		j.tell(Event{Type: Note, Text: fmt.Sprintf("Azure refused %s, a field from its own answer; sending the rest", field)})
		return false, nil
	case failure.Cure() == arm.AfterReady && s.orphan:
		return true, fault.Newf(fault.NotFound, "cluster %s was not found: %w", j.MemberCluster(), err).WithHint("check the cluster's name or id")
	case failure.Cure() == arm.AfterRead && j.HasCondition():
		return true, fault.Newf(fault.Differs, "the condition on the write does not hold: %w", err)
	case failure.Cure() == arm.Never, past.failedRuns > mostFailedRuns,
		failure.Cure() == arm.AfterReady && j.NamesPrincipal() && time.Since(past.since) > patienceForNamedPrincipal:
		return true, err
	}
	err = past.pause.Wait(ctx, err)
	return err != nil, err
}
