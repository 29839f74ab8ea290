package converge

import (
	"context"
	"net/http"
	"time"

	"aksrest/internal/arm"
	"aksrest/internal/body"
	"aksrest/internal/fault"
	"aksrest/internal/resource"
)

// write sends what was decided, and follows it to its end.
func (j *job) write(ctx context.Context, d decision, s sighting) error {
	if j.slots != nil {
		select {
		case j.slots <- struct{}{}:
			defer func() { <-j.slots }()
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	j.report(Writing, progressVerb(d))
	answer, err := j.send(ctx, j.request(d, s))
	if err != nil {
		return err
	}
	if d.method != http.MethodDelete {
		j.result.Live = answer.Object()
	}
	if j.NoWait && !j.hasDependants && !j.isImmediate(d) {
		j.leftRunning = true
		j.result.Live = answer.Object()
		return nil
	}
	host, err := j.follow(ctx, d, answer)
	if err != nil || d.method == http.MethodDelete {
		return err
	}
	return j.takeOutcome(ctx, host, answer)
}

func (j *job) isImmediate(d decision) bool {
	return j.Kind.Immediate && (j.Kind.Name != resource.Group || d.method != http.MethodDelete)
}

func progressVerb(d decision) string {
	if d.verb != "" {
		return map[string]string{"start": "starting", "stop": "stopping"}[d.verb]
	}
	return map[Action]string{Create: "creating", Update: "updating", Delete: "deleting"}[d.action]
}

func (j *job) request(d decision, s sighting) arm.Request {
	address := j.Address()
	if d.verb != "" {
		address.Path += "/" + d.verb
	}
	request := arm.Request{Method: d.method, URL: address.URL(), Headers: map[string]string{}}
	if d.body != nil {
		request.Body = body.Encode(d.body)
	}
	if tag := resource.ETag(s.live); tag != "" && d.method == http.MethodPut && !j.HasCondition() {
		request.Headers["If-Match"] = tag
	}
	for name, value := range j.Headers {
		request.Headers[name] = value
	}
	return request
}

// send makes one try at a write, and records it as an operation.
func (j *job) send(ctx context.Context, request arm.Request) (*arm.Response, error) {
	j.mu.Lock()
	paced := j.result.Throttled
	j.mu.Unlock()
	record := Operation{Method: request.Method, Start: time.Now(), Outcome: "Running"}
	answer, err := j.client.Send(ctx, request)
	j.mu.Lock()
	record.Start = record.Start.Add(j.result.Throttled - paced) // waiting for our turn is not Azure's time
	j.mu.Unlock()
	switch failure := arm.AsError(err); {
	case err == nil:
		record.RequestID, record.CorrelationID = answer.RequestID, answer.CorrelationID
	case record.Start.After(time.Now()):
		return nil, err // cut short before its turn came
	case ctx.Err() == nil && (failure.Cure() != arm.AfterPause || failure.Status == http.StatusTooManyRequests):
		record.End, record.Outcome, record.RequestID, record.CorrelationID = time.Now(), "Refused", failure.RequestID, failure.CorrelationID
	}
	if last := len(j.result.Operations) - 1; last >= 0 && j.result.Operations[last].Outcome == "Running" {
		// Its answer was lost, and it did not do the job.
		j.result.Operations[last].End, j.result.Operations[last].Outcome = j.result.Operations[last].Start, "Refused"
	}
	j.result.Operations = append(j.result.Operations, record)
	j.inFlight = record.Outcome == "Running"
	return answer, err
}

// follow waits for the operation behind an answer, and gives the resource's
// host as it was read once it had settled, or nil if it was not.
func (j *job) follow(ctx context.Context, d decision, answer *arm.Response) (body.Object, error) {
	f := follower{job: j, answer: answer, deleting: d.method == http.MethodDelete, host: j.Host(), within: j.Within}
	f.achieved = func(live body.Object) bool {
		if d.verb != "" {
			return resource.IsStopped(live) == (d.verb == "stop")
		}
		return len(j.Compare(live)) == 0
	}
	err := f.run(ctx)
	return f.settledHost, err
}

// takeOutcome reads what a finished write has made, unless that is known already.
func (j *job) takeOutcome(ctx context.Context, host body.Object, answer *arm.Response) (err error) {
	immediate := j.Kind.Immediate && answer.Object() != nil
	switch {
	case immediate:
		host = answer.Object()
	case host == nil:
		if host, err = j.mirror.refresh(ctx, j.Host()); err != nil && (fault.ClassOf(err) != fault.Denied || !j.KeepLive) {
			return err
		}
	}
	j.mirror.replace(j.Host(), host)
	live := j.Within(host)
	if j.Kind.Name == resource.Nodepool && (j.KeepLive || live == nil) {
		if live, err = j.mirror.refresh(ctx, j.Address()); err != nil {
			return err
		}
	}
	switch state := resource.State(live); {
	case live == nil:
		return fault.Newf(fault.Failed, "the operation on %s succeeded, but it is gone again", j.Resource).WithHint("run the same command again")
	case resource.IsFailed(state):
		return failureIn(live, answer)
	}
	j.result.Live = live
	j.warnOfDropped(live)
	return nil
}

// failureIn gives the reason that a resource holds for its last bad end.
func failureIn(live body.Object, answer *arm.Response) error {
	reason := body.Get[body.Object](live, "properties.status.provisioningError")
	if reason == nil {
		reason = body.Get[body.Object](live, "properties.status.lastOperationError")
	}
	return arm.OperationError(resource.State(live), reason, answer)
}
