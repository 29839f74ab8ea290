package converge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"aksrest/internal/arm"
	"aksrest/internal/body"
	"aksrest/internal/fault"
	"aksrest/internal/resource"
)

// job is one resource's part in a run.
type job struct {
	*Engine
	*resource.Resource
	result        *Result
	id            string // as it was at the start; a grant learns its own later
	needs         []*job
	hasDependants bool
	slots         chan struct{}
	quiet         bool
	done          chan struct{}

	changes     []resource.Change // that were made, or planned
	leftRunning bool              // its operation was not waited for

	mu       sync.Mutex // guards result's counters and doing, which the watcher also reports to
	doing    string     // the last word on its progress
	inFlight bool       // Azure is at work on it
}

func (j *job) run(ctx context.Context, step func(*job, context.Context) error) {
	defer close(j.done)
	for _, need := range j.needs {
		<-need.done
	}
	if at := slices.IndexFunc(j.needs, (*job).blocks); at >= 0 {
		j.result.Action, j.result.Reason = Skipped, fmt.Sprintf("%s was not done", j.needs[at].Resource)
	} else {
		j.result.Start = time.Now()
		j.result.Action = Unchanged
		j.finish(ctx, step(j, arm.WithTrace(ctx, j)))
	}
	j.tell(Event{Type: Finished, Result: j.result})
}

func (j *job) blocks() bool { return j.result.Action == Failed || j.result.Action == Skipped }

func (j *job) finish(ctx context.Context, err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.result.End, j.result.ID = time.Now(), j.Path()
	for _, change := range j.changes {
		j.result.Changes = append(j.result.Changes, Change{
			Path: change.Path.String(), Fixed: change.Fixed,
			Old: resource.Show(change.Old, change.Path, j.ShowSecrets), New: resource.Show(change.New, change.Path, j.ShowSecrets),
		})
	}
	if !j.KeepLive {
		j.result.Live = nil
	}
	switch _, fromAzure := errors.AsType[*arm.Error](err); {
	case err == nil:
		return
	case ctx.Err() != nil && errors.Is(err, context.Cause(ctx)):
		err = &unfinished{cause: err, what: j.describeUnfinished()}
	case fromAzure:
		err = fault.Newf(fault.ClassOf(err), "%s: %w", j.Resource, err)
	}
	j.result.Action, j.result.Err = Failed, err
}

func (j *job) describeUnfinished() string {
	state := "is not done"
	if j.inFlight {
		state = "has an operation that is still running"
	}
	if j.doing == "" {
		return fmt.Sprintf("%s %s", j.Resource, state)
	}
	return fmt.Sprintf("%s %s (%s)", j.Resource, state, j.doing)
}

func (j *job) tell(event Event) {
	if !j.quiet || event.Type == Waiting {
		event.Subject = Subject{Index: j.result.Index, ID: j.id, Kind: j.result.Kind, Name: j.result.Name}
		j.emit(event)
	}
}

// report tells of progress, once for each change.
func (j *job) report(kind EventType, text string) {
	j.mu.Lock()
	repeated := j.doing == text
	j.doing = text
	j.mu.Unlock()
	if !repeated {
		j.tell(Event{Type: kind, Text: text})
	}
}

// Retrying is for arm.Trace.
func (j *job) Retrying(why string, pause time.Duration, throttled bool) {
	j.mu.Lock()
	j.result.Retries++
	if throttled {
		j.result.Throttled += pause
	}
	j.mu.Unlock()
	j.report(Waiting, why)
}

// Paced is for arm.Trace.
func (j *job) Paced(pause time.Duration) {
	j.mu.Lock()
	j.result.Throttled += pause
	j.mu.Unlock()
	if pause > 2*time.Second {
		j.report(Waiting, "pacing requests to stay under Azure's rate limit")
	}
}

// sighting is a resource as it was read, with the cluster that must be idle for it.
type sighting struct {
	live    body.Object // nil if absent
	guard   body.Object
	orphan  bool // that cluster is absent
	current bool // live is from its own GET, just now, so an update may be built on it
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
	// A pool's own GET has a small rate limit, so a run of many makes do with their clusters'.
	ownGet := j.Kind.Name != resource.Nodepool || current || j.KeepLive && !j.Inline
	if address, guarded := j.Guard(); guarded && (j.Kind.Name == resource.Nodepool || !j.Goal.Deletes()) {
		s.guard, err = read(ctx, address)
		s.orphan = err == nil && s.guard == nil
		if err != nil && (!ownGet || fault.ClassOf(err) != fault.Denied) {
			return s, err
		}
	}
	if !ownGet {
		s.live = j.Within(s.guard)
		return s, nil
	}
	s.current = current || j.KeepLive && len(j.needs) == 0 && !j.mirror.has(j.Address())
	s.live, err = read(ctx, j.Address())
	return s, err
}

func (j *job) lookForGrant(ctx context.Context, current bool) (body.Object, error) {
	if err := j.Identify(ctx, j.mirror); err != nil {
		if fault.ClassOf(err) == fault.NotFound && j.Goal.Deletes() {
			return nil, nil // without its principal, it cannot be told from another's
		}
		return nil, err
	}
	if !current {
		assignments, err := j.mirror.List(ctx, j.Assignments(!j.mirror.isCrowded(j.Resource)))
		if err == nil || ctx.Err() != nil {
			return j.Assignment(assignments), err
		}
	}
	live, err := j.mirror.refresh(ctx, j.Address())
	if arm.AsError(err).Status == http.StatusForbidden && !j.Goal.Deletes() {
		return nil, nil // the PUT will tell
	}
	return live, err
}

// needsNew tells whether something that the resource needs is, or would be, created in this run.
func (j *job) needsNew() bool {
	return slices.ContainsFunc(j.needs, func(need *job) bool { return need.result.Action == Create })
}

// parent gives the job of a pool's cluster, or nil.
func (j *job) parent() *job {
	for _, need := range j.needs {
		if need.Path() == j.ParentPath() {
			return need
		}
	}
	return nil
}
