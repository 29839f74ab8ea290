package emulator

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
)

const (
	succeeded = "Succeeded"
	failed    = "Failed"
	canceled  = "Canceled"

	stateField = "properties.provisioningState"
)

// operation is a long-running operation, whose outcome is fixed when it begins.
type operation struct {
	ID       string        `json:"id"`
	Serial   int64         `json:"serial"`
	Kind     OperationKind `json:"kind"`
	Resource string        `json:"resource"`
	Region   string        `json:"region,omitempty"`
	Start    time.Time     `json:"start"`
	End      time.Time     `json:"end,omitzero"` // zero: never
	Done     bool          `json:"done,omitempty"`
	Outcome  string        `json:"outcome"`
	Error    *problem      `json:"error,omitempty"`    // beside Succeeded it is mere noise
	Halfway  bool          `json:"halfway,omitempty"`  // a create that loses its later pools
	Vanished bool          `json:"vanished,omitempty"` // its status can no longer be read
}

type problem struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// plan says how an operation looks while it runs.
type plan struct {
	kind     OperationKind
	state    string        // the provisioningState meanwhile
	region   string        // of a pool or member, which has no location of its own
	recorded time.Duration // its real time, where that is not the kind's usual one
}

// newID makes up a GUID that depends only on the seed and on what came before.
func (c *cloud) newID() string {
	return derivedID(fmt.Sprint(c.options.Seed, " ", c.count("id")))
}

func derivedID(from string) string { return uuid.NewSHA1(uuid.NameSpaceURL, []byte(from)).String() }

func (c *cloud) newOperation(k OperationKind, resource, region string, takes time.Duration) *operation {
	return &operation{
		ID: c.newID(), Serial: c.count("operation"), Kind: k, Resource: resource, Region: region,
		Start: c.now, End: c.now.Add(takes), Outcome: succeeded,
	}
}

// begin saves body as r's and starts the operation that the request asks for.
func (c *call) begin(r *record, body object, p plan) *operation {
	op := c.newOperation(p.kind, r.ID, cmp.Or(p.region, text(body, "location")), c.options.duration(p.kind, p.recorded))
	c.decideOutcome(op)
	c.occupy(r, body, op, p.state)
	return op
}

func (c *cloud) occupy(r *record, body object, op *operation, state string) {
	r.Running, r.Latest = op.ID, op.ID
	r.Condemned = r.Condemned || op.Kind.deletes()
	if r.Kind == kindFleet || r.Kind == kindMember {
		set(body, "properties.status", object{"lastOperationId": op.ID})
	}
	c.saveInState(r, body, state, nil)
	c.saveOperation(op)
}

// beginDelete takes over from whatever runs on r, unless that is a delete already.
func (c *call) beginDelete(r *record, p plan) *operation {
	if running := c.running(r); running != nil && running.Kind.deletes() {
		return running
	}
	c.preempt(r)
	return c.begin(r, r.body(), p)
}

func (c *cloud) running(r *record) *operation { return c.all.Operations[r.Running] }

func (c *cloud) preempt(r *record) {
	op := c.running(r)
	if op == nil {
		return
	}
	r.Running = ""
	op.Done, op.End = true, c.now
	if !op.Kind.deletes() {
		op.Outcome = canceled
		op.Error = &problem{"AKSOperationPreemptedByDelete", "This operation has been preempted by Deleting operation."}
	}
	c.saveOperation(op)
}

// remove deletes a resource at once, with all that depends on it.
func (c *cloud) remove(r *record) {
	for _, dependant := range slices.Clone(c.lists[dependantsOf(r.ID)]) {
		c.remove(dependant)
	}
	c.preempt(r)
	c.drop(r)
}

// settle ends the operations that are due, each at its own time.
func (c *cloud) settle() {
	for op := c.nextDue(c.now); op != nil; op = c.nextDue(c.now) {
		then := *c
		then.now = op.End
		then.finish(op)
	}
}

func (c *cloud) finish(op *operation) {
	op.Done = true
	c.saveOperation(op)
	r := c.find(op.Resource)
	if r == nil || r.Running != op.ID {
		return
	}
	r.Running = ""
	if op.Kind.deletes() && op.Outcome == succeeded {
		c.remove(r)
		return
	}
	body := r.body()
	switch r.Kind {
	case kindCluster:
		c.finishCluster(r, body, op)
	case kindPool:
		finishPool(child(body, "properties"), op)
	case kindFleet:
		finishFleet(body, op)
	case kindMember:
		c.finishMember(body, op)
	case kindArc:
		finishArc(body)
	case kindProvider:
		body["registrationState"] = registered
	case kindGroup:
		c.saveInState(r, body, succeeded, nil) // a group outlives a failed delete unharmed
		return
	}
	c.saveInState(r, body, op.Outcome, op.Error)
}

// saveInState saves r with a provisioningState, the reason if that is a failure, and a new eTag.
func (c *cloud) saveInState(r *record, body object, state string, reason *problem) {
	set(body, stateField, state)
	reasonField := "properties.status.lastOperationError"
	if r.Kind == kindCluster || r.Kind == kindPool {
		reasonField = "properties.status.provisioningError"
		unset(body, "properties.status")
	}
	if reason != nil && state != succeeded && r.Kind != kindArc {
		set(body, reasonField, object{"code": reason.Code, "message": reason.Message})
	}
	c.renewETag(r, body)
	c.save(r, body)
}

func (c *cloud) renewETag(r *record, body object) {
	switch r.Kind {
	case kindFleet, kindMember:
		body["eTag"] = `"` + c.newID() + `"`
	case kindCluster, kindPool:
		set(body, eTagField(r.Kind), c.newID())
		if c.options.OmitETags {
			unset(body, eTagField(r.Kind))
		}
	}
}

func eTagField(k kind) string {
	if k == kindPool {
		return "properties.eTag"
	}
	return "eTag"
}

// beginBackground makes a healthy, idle cluster Updating though nobody asked.
func (c *cloud) beginBackground(cluster *record, takes time.Duration) {
	body := cluster.body()
	if text(body, stateField) == succeeded && !isStopped(body) {
		c.occupy(cluster, body, c.newOperation(ClusterBackground, cluster.ID, text(body, "location"), takes), "Updating")
	}
}
