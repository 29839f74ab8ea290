package converge

import (
	"context"
	"errors"
	"net/http"
	"time"

	"aksrest/internal/arm"
	"aksrest/internal/body"
	"aksrest/internal/fault"
	"aksrest/internal/resource"
)

// follower follows one operation. The status URL decides, but everyone in the
// subscription shares its small rate limit. So the follower watches the
// resource, and reads the status seldom, and at once when the resource settles.
type follower struct {
	job      *job
	answer   *arm.Response
	deleting bool
	host     resource.Address // what to watch; with no path, nothing
	within   func(host body.Object) body.Object
	achieved func(live body.Object) bool

	op          *arm.Operation // nil when there is no status URL, or it is gone
	start       time.Time
	nextStatus  time.Time
	pause       arm.Backoff
	mustRetry   bool // the last status read failed
	misses      int  // status reads in a row that were refused for good
	eagerPause  time.Duration
	blind       bool // the resource cannot be watched
	state       string
	sawBusy     bool
	settled     bool // the resource looks as it would at the end
	live        body.Object
	settledHost body.Object
	status      arm.Status
}

func (f *follower) run(ctx context.Context) error {
	done, err := f.begin()
	if !done {
		err = f.loop(ctx)
	}
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		return err
	}
	record := &f.job.result.Operations[len(f.job.result.Operations)-1]
	record.AzureStart, record.AzureEnd = f.status.Start, f.status.End
	switch {
	case f.status.Done:
		record.Outcome = f.status.Text
	case err == nil:
		record.Outcome = "Succeeded"
	case resource.IsFailed(f.state):
		record.Outcome = f.state
	default:
		return err // we lost sight of it
	}
	record.End, f.job.inFlight = time.Now(), false
	return err
}

// begin looks at the first answer, which may be the last.
func (f *follower) begin() (done bool, err error) {
	f.start, f.blind = time.Now(), f.host.Path == ""
	f.state = resource.State(f.answer.Object())
	f.sawBusy = resource.IsBusy(f.state)
	f.op, err = f.job.client.Operation(f.answer)
	switch {
	case err != nil && f.blind:
		return true, err
	case err != nil:
		f.job.tell(Event{Type: Warning, Text: "the status URL is not read: " + err.Error()})
	case f.op != nil || f.sawBusy && !f.blind || f.answer.Status == http.StatusAccepted && !f.blind:
	case resource.IsFailed(f.state):
		return true, failureIn(f.answer.Object(), f.answer)
	default:
		return true, nil
	}
	f.schedule()
	return false, nil
}

func (f *follower) loop(ctx context.Context) error {
	var readings <-chan reading
	if !f.blind {
		watch := f.job.watcher.watch(ctx, f.host, f.job)
		defer watch.stop()
		readings = watch.readings
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		var due <-chan time.Time
		if f.op != nil {
			timer.Reset(max(time.Until(f.nextStatus), time.Until(f.op.NotBefore)))
			due = timer.C
		}
		var done bool
		var err error
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case read := <-readings:
			if done, err = f.see(read); f.blind {
				readings = nil
			}
		case <-due:
			done, err = f.poll(ctx)
		}
		if done {
			return err
		}
	}
}

// see takes in a reading of the resource.
func (f *follower) see(read reading) (done bool, _ error) {
	if read.err != nil {
		f.blind, f.settled, f.settledHost = true, false, nil
		f.schedule()
		return f.op == nil, read.err
	}
	f.live = f.within(read.tree)
	state := resource.State(f.live)
	if f.live == nil {
		state = "absent"
	}
	busy := f.live != nil && resource.IsBusy(state)
	f.sawBusy = f.sawBusy || busy
	f.settled, f.settledHost = !busy && (f.live == nil || !f.deleting || f.sawBusy), nil
	if f.settled && f.live != nil && f.sawBusy {
		f.settledHost = read.tree
	}
	// Another operation can follow ours so closely that the resource never looks idle.
	if changed := state != f.state; (changed && (f.settled || resource.IsBusy(f.state)) || f.settled && f.eagerPause == 0) && !f.mustRetry {
		f.nextStatus = time.Now()
	}
	if f.state = state; busy && f.status.Text == "" {
		f.job.report(Status, state)
	}
	// A resource that is gone needs no second opinion that Azure asked us to put off.
	if f.op == nil && f.settled || f.deleting && f.live == nil && time.Until(f.op.NotBefore) > 0 {
		return f.judgeByResource()
	}
	return false, nil
}

// proven tells whether the resource went from busy to what was asked for.
func (f *follower) proven() bool {
	if f.deleting {
		return f.settled && f.live == nil
	}
	return f.settledHost != nil && resource.IsSucceeded(f.state) && f.achieved(f.live)
}

// judgeByResource is for a settled resource whose status cannot be had.
func (f *follower) judgeByResource() (done bool, _ error) {
	switch {
	case f.live != nil && resource.IsFailed(f.state):
		return true, failureIn(f.live, f.answer)
	case f.deleting == (f.live == nil) && (f.deleting || f.sawBusy || f.achieved(f.live)):
		return true, nil
	case f.sawBusy || time.Since(f.start) > time.Minute:
		return true, fault.Newf(fault.Failed, "the operation on %s has no status to read, and left it %s", f.job.Resource, f.state).
			WithHint("run the same command again")
	}
	return false, nil
}

// poll reads the status once.
func (f *follower) poll(ctx context.Context) (done bool, _ error) {
	urgency := arm.Routine
	switch {
	case f.proven():
		urgency = arm.Useful
	case f.settled || f.blind:
		urgency = arm.Required
	}
	status, err := f.job.client.Poll(ctx, f.op, urgency)
	failure := arm.AsError(err)
	f.mustRetry = false
	switch short := errors.Is(err, arm.ErrShort); {
	case err == nil:
		f.status, f.misses, f.pause = status, 0, arm.Backoff{}
		if status.Done {
			return true, status.Err
		}
		f.job.report(Status, status.Text)
	case (short || failure.Status == http.StatusTooManyRequests) && f.proven():
		return true, nil
	case short:
	case failure.Status == 0 && failure.Cure() == arm.Never && (f.blind || ctx.Err() != nil || fault.ClassOf(err) == fault.Denied):
		return true, err
	default:
		return f.missStatus(ctx, err)
	}
	f.schedule()
	return false, nil
}

// missStatus plans another read after a failed one, or gives the status URL up.
func (f *follower) missStatus(ctx context.Context, err error) (done bool, _ error) {
	const mostMisses = 3
	if arm.AsError(err).Cure() != arm.AfterPause {
		f.misses++
	}
	if f.misses < mostMisses {
		f.nextStatus, f.mustRetry = time.Now().Add(f.pause.Next(ctx, err)), true
		return false, nil
	}
	if f.blind {
		return true, fault.Newf(fault.Failed, "the operation's status can no longer be read: %w", err).WithHint("look at the resource to learn how it ended")
	}
	f.op = nil
	f.job.tell(Event{Type: Note, Text: "the operation's status can no longer be read; going by the resource's own state"})
	if f.settled {
		return f.judgeByResource()
	}
	return false, nil
}

// schedule plans the next status read: often while the status alone can tell,
// and else three early ones and then one each 30 s, as az does.
func (f *follower) schedule() {
	const routine = 30 * time.Second
	age := time.Since(f.start)
	if f.settled || f.blind {
		f.eagerPause = min(max(2*f.eagerPause, 250*time.Millisecond), 2*time.Second+min(age/60, 3*time.Second))
		f.nextStatus = time.Now().Add(f.eagerPause)
		return
	}
	next := age.Truncate(routine) + routine
	for _, early := range []time.Duration{6 * time.Second, 1500 * time.Millisecond, 300 * time.Millisecond} {
		if age < early {
			next = early
		}
	}
	f.nextStatus = f.start.Add(next)
}
