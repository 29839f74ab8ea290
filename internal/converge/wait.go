package converge

import (
	"context"

	"aksrest/internal/body"
	"aksrest/internal/resource"
)

// Condition looks at a resource, nil if absent, and at the operation in its
// way, if any. It says what is still awaited, or gives "" when nothing is.
type Condition func(live body.Object, obstacle string) (awaited string, err error)

// Wait reads a resource until it meets a condition, and gives it as it then is.
func (e *Engine) Wait(ctx context.Context, r *resource.Resource, condition Condition) ([]Result, error) {
	alone := *r
	alone.Needs = nil
	return e.run(ctx, []*resource.Resource{&alone}, func(j *job, ctx context.Context) error { return j.await(ctx, condition) }, true)
}

func (j *job) await(ctx context.Context, condition Condition) error {
	var failure error
	met := func(host body.Object) bool {
		live := j.Within(host)
		var guard body.Object
		if j.Kind.Name == resource.Nodepool {
			guard = host
		}
		var awaited string
		j.result.Live, j.inFlight = live, resource.IsBusy(resource.State(live))
		if awaited, failure = condition(live, j.Obstacle(live, guard)); awaited != "" {
			j.report(Waiting, "waiting, as "+awaited)
		}
		return awaited == "" || failure != nil
	}
	host, err := j.mirror.refresh(ctx, j.Host())
	if err == nil && !met(host) {
		err = j.watcher.until(ctx, j.Host(), j, met)
	}
	if err == nil && failure == nil && j.Kind.Name == resource.Nodepool && j.result.Live != nil {
		j.result.Live, err = j.mirror.refresh(ctx, j.Address())
	}
	if err != nil {
		return err
	}
	return failure
}

// Failure gives the error of a resource whose last operation ended badly, or nil.
func Failure(live body.Object) error {
	if live == nil || !resource.IsFailed(resource.State(live)) {
		return nil
	}
	return failureIn(live, nil)
}

// Read gives a resource as it is now, or nil if it is absent.
func (e *Engine) Read(ctx context.Context, r *resource.Resource) (live body.Object, err error) {
	alone := *r
	alone.Needs = nil
	_, err = e.run(ctx, []*resource.Resource{&alone}, func(_ *job, ctx context.Context) (err error) {
		live, err = e.mirror.refresh(ctx, r.Address())
		return err
	}, false)
	return live, err
}
