package emulator

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

const powerField = "properties.powerState.code"

func isStopped(body object) bool { return textIs(body, powerField, "Stopped") }

// cluster serves everything on and below an existing cluster but its own GET and PUT.
func (c *call) cluster(cluster *record) *reply {
	if c.under(shapePool) {
		return c.pool(cluster, c.find(c.prefix(10)))
	}
	switch c.method + " " + strings.TrimPrefix(c.shape, shapeCluster) {
	case "PATCH ":
		return c.patchCluster(cluster)
	case "DELETE ":
		return c.deleteCluster(cluster)
	case "POST /stop":
		return c.switchCluster(cluster, plan{kind: ClusterStop, state: "Stopping"})
	case "POST /start":
		return c.switchCluster(cluster, plan{kind: ClusterStart, state: "Starting"})
	case "POST /abort":
		return c.abort(cluster)
	case "POST /listclusterusercredential":
		return c.clusterCredentials(cluster, "clusterUser")
	case "POST /listclusteradmincredential":
		return c.clusterCredentials(cluster, "clusterAdmin")
	case "GET /agentpools":
		return c.page(c.poolsOf(cluster))
	case "GET /upgradeprofiles/*":
		return jsonReply(http.StatusOK, upgradeProfile(cluster))
	case "GET /operations/*":
		return c.operationOf(cluster)
	}
	return nil
}

// poolDraft is a pool as a request would leave it, before anything is saved.
type poolDraft struct {
	record *record
	body   object
}

func (c *call) putCluster(cluster *record) *reply {
	if refusal := cmp.Or(c.checkLocation(cluster), c.checkClusterRequest(), c.checkClusterIdle(cluster), c.checkConditions(cluster)); refusal != nil {
		return refusal
	}
	var live object
	if cluster == nil {
		cluster = c.newResource(kindCluster, "Microsoft.ContainerService/managedClusters")
	} else if live = cluster.body(); isStopped(live) {
		return clusterStopped()
	}
	profiles := items(c.body, "properties.agentPoolProfiles")
	body := c.draftCluster(cluster, live)
	if refusal := cmp.Or(checkCluster(body), checkClusterChange(live, body), c.resolveIdentities(live, body)); refusal != nil {
		return refusal
	}
	pools, refusal := c.draftProfiles(cluster, body, profiles)
	if refusal != nil {
		return refusal
	}
	if refusal := cmp.Or(c.checkSystemPool(cluster, body, pools), c.checkQuotas(cluster, body, pools)); refusal != nil {
		return refusal
	}
	op := c.beginOnCluster(cluster, body, clusterPlan(live, body), pools)
	if live != nil {
		return c.accepted(c.show(http.StatusOK, cluster), op)
	}
	created := literal(string(c.view(cluster, c.preview())))
	delete(created, "eTag") // AKS never has one in a 201
	return c.accepted(jsonReply(http.StatusCreated, created), op)
}

func clusterPlan(live, body object) plan {
	const version = "properties.currentKubernetesVersion"
	switch {
	case live == nil:
		var recorded time.Duration
		if size := text(body, "properties."+hyperscaleField+".scalingSize"); size == "H2" {
			recorded = hyperscaleTime
		} else if size != "" {
			recorded = 2 * hyperscaleTime
		}
		return plan{kind: ClusterCreate, state: "Creating", recorded: recorded}
	case text(live, version) != text(body, version):
		return plan{kind: ClusterUpgrade, state: "Upgrading"}
	}
	return plan{kind: ClusterUpdate, state: "Updating"}
}

// draftProfiles turns agentPoolProfiles into pools. Only a create can add any.
func (c *call) draftProfiles(cluster *record, clusterBody object, profiles []any) ([]poolDraft, *reply) {
	var drafts []poolDraft
	for _, item := range profiles {
		profile, _ := item.(object)
		name := text(profile, "name")
		pool := c.find(cluster.ID + "/agentPools/" + name)
		if pool == nil && c.find(cluster.ID) != nil {
			return nil, jsonReply(http.StatusBadRequest, object{
				"code": "BadRequest", "target": "agentPoolProfiles",
				"message": "A new agent pool was introduced. Adding agent pools to an existing cluster is not allowed through managed cluster operations. Use the agent pool API.",
			})
		}
		if slices.ContainsFunc(drafts, func(d poolDraft) bool { return nameOf(d.record.ID) == name }) {
			return nil, invalidParameter("Agent pool name '%s' is used more than once.", name)
		}
		delete(profile, "name")
		draft, refusal := c.draftPool(cluster, clusterBody, pool, name, profile)
		if refusal != nil {
			return nil, refusal
		}
		drafts = append(drafts, draft)
	}
	return drafts, nil
}

// poolsAfter gives all of a cluster's pools as they would be with the drafts saved.
func (c *cloud) poolsAfter(cluster *record, drafts []poolDraft) []poolDraft {
	all := slices.Clone(drafts)
	for _, pool := range c.poolsOf(cluster) {
		if !slices.ContainsFunc(drafts, func(d poolDraft) bool { return d.record == pool }) {
			all = append(all, poolDraft{pool, pool.body()})
		}
	}
	return all
}

// beginOnCluster starts a cluster's operation, which takes all its pools along.
func (c *call) beginOnCluster(cluster *record, body object, p plan, drafts []poolDraft) *operation {
	op := c.begin(cluster, body, p)
	for _, pool := range c.poolsAfter(cluster, drafts) {
		c.saveInState(pool.record, pool.body, p.state, nil)
	}
	return op
}

// checkIdle refuses a write to a cluster or pool that is busy or being deleted. r may be nil.
func (c *call) checkIdle(r *record) *reply {
	if r == nil {
		return nil
	}
	if op := c.running(r); op != nil {
		noun, verb, _ := strings.Cut(strings.Replace(string(op.Kind), "background", "update", 1), "-")
		return inProgress(verb+" "+strings.NewReplacer("cluster", "managed cluster", "pool", "node pool").Replace(noun), op.ID)
	}
	if r.Condemned {
		return notAllowed("An earlier deletion of '%s' did not finish. The only allowed operation is deletion.", nameOf(r.ID))
	}
	return nil
}

func (c *call) checkClusterIdle(cluster *record) *reply {
	if cluster == nil {
		return nil
	}
	refusal := c.checkIdle(cluster)
	for _, pool := range c.poolsOf(cluster) {
		if refusal == nil && pool.Running != "" {
			refusal = c.checkIdle(pool)
		}
	}
	return refusal
}

func clusterStopped() *reply {
	return notAllowed("Operation is not allowed: the managed cluster is not currently running. Start it first.")
}

func (c *call) patchCluster(cluster *record) *reply {
	if refusal := cmp.Or(c.checkClusterIdle(cluster), c.checkConditions(cluster)); refusal != nil {
		return refusal
	}
	body := cluster.body()
	if isStopped(body) {
		return clusterStopped()
	}
	overlay(body, object{"tags": c.body["tags"]})
	op := c.beginOnCluster(cluster, body, plan{kind: ClusterUpdate, state: "Updating"}, nil)
	return c.accepted(c.show(http.StatusOK, cluster), op)
}

func (c *call) deleteCluster(cluster *record) *reply {
	if refusal := c.checkConditions(cluster); refusal != nil {
		return refusal
	}
	op := c.beginDelete(cluster, plan{kind: ClusterDelete, state: "Deleting"})
	for _, pool := range c.poolsOf(cluster) {
		c.preempt(pool)
		c.saveInState(pool, pool.body(), "Deleting", nil)
	}
	return c.accepted(emptyReply(http.StatusAccepted), op)
}

func (c *call) switchCluster(cluster *record, p plan) *reply {
	if refusal := c.checkClusterIdle(cluster); refusal != nil {
		return refusal
	}
	body := cluster.body()
	switch stopped := isStopped(body); {
	case stopped && p.kind == ClusterStop:
		return clusterStopped()
	case !stopped && p.kind == ClusterStart && text(body, stateField) == succeeded:
		return notAllowed("Operation is not allowed: the managed cluster is already running.")
	}
	return c.accepted(emptyReply(http.StatusAccepted), c.beginOnCluster(cluster, body, p, nil))
}

// abort has an operation of its own, which succeeds when the other is canceled.
func (c *call) abort(r *record) *reply {
	running := c.running(r)
	if running == nil {
		return aksError(http.StatusConflict, "OperationNotAllowed", "Cancel operation is not allowed: the last operation has already finished.")
	}
	op := c.newOperation(Abort, r.ID, running.Region, c.options.duration(Abort, 0))
	running.End, running.Outcome = op.End, canceled
	running.Error = &problem{"OperationCanceled", "The operation was aborted on request."}
	c.saveOperation(running)
	c.saveOperation(op)
	return c.accepted(c.show(http.StatusAccepted, r), op)
}

// operationOf serves operations/latest and operations/{id} below a cluster or pool.
func (c *call) operationOf(r *record) *reply {
	id := c.name()
	if strings.EqualFold(id, "latest") {
		id = r.Latest
	}
	op := c.all.Operations[id]
	if op == nil || op.Resource != r.ID {
		return aksError(http.StatusNotFound, "NotFound", "Could not find the operation %s.", c.name())
	}
	return c.status(op)
}

func (c *cloud) finishCluster(cluster *record, body object, op *operation) {
	if op.Kind == ClusterBackground {
		return
	}
	var power string
	if op.Outcome == succeeded {
		c.addProvisioned(body)
		power = map[OperationKind]string{ClusterStop: "Stopped", ClusterStart: "Running"}[op.Kind]
	}
	if power != "" {
		set(body, powerField, power)
	}
	for i, pool := range slices.Clone(c.poolsOf(cluster)) {
		if op.Halfway && i > 0 {
			c.remove(pool)
			continue
		}
		poolBody := pool.body()
		if power != "" {
			set(poolBody, powerField, power)
		}
		finishPool(child(poolBody, "properties"), op)
		c.saveInState(pool, poolBody, op.Outcome, op.Error)
	}
}
