package emulator

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const mostPools = 100

// pool serves everything on and below a pool, which may be absent.
func (c *call) pool(cluster, pool *record) *reply {
	route := c.method + " " + strings.TrimPrefix(c.shape, shapePool)
	switch {
	case route == "PUT ":
		return c.putPool(cluster, pool)
	case pool == nil && route == "DELETE ":
		return emptyReply(http.StatusNoContent)
	case pool == nil:
		return jsonReply(http.StatusNotFound, object{
			"code": "NotFound", "subcode": "GetAgentPool_NotFound",
			"message": fmt.Sprintf("Could not find the agentpool: %s in subscription: %s, resourceGroup: %s, resourceName: %s.", c.parts[9], c.parts[1], c.parts[3], c.parts[7]),
			"details": []any{object{"code": "Unspecified", "message": "Agent Pool not found"}},
		})
	}
	switch route {
	case "GET ":
		return c.show(http.StatusOK, pool)
	case "DELETE ":
		return c.deletePool(cluster, pool)
	case "POST /abort":
		return c.abort(pool)
	case "POST /upgradenodeimageversion":
		return c.upgradeImage(cluster, pool)
	case "GET /upgradeprofiles/*":
		return jsonReply(http.StatusOK, poolUpgradeProfile(cluster, pool))
	case "GET /operations/*":
		return c.operationOf(pool)
	}
	return nil
}

// checkClusterReady refuses a pool's write while the cluster itself is busy or stopped.
func (c *call) checkClusterReady(cluster *record, clusterBody object) *reply {
	if cluster.Running == "" && isStopped(clusterBody) {
		return clusterStopped()
	}
	return c.checkIdle(cluster)
}

func (c *call) putPool(cluster, pool *record) *reply {
	clusterBody := cluster.body()
	if refusal := cmp.Or(c.checkClusterReady(cluster, clusterBody), c.checkIdle(pool), c.checkConditions(pool)); refusal != nil {
		return refusal
	}
	if pool == nil && len(c.poolsOf(cluster)) >= mostPools {
		return invalidParameter("A cluster can have at most %d agent pools.", mostPools)
	}
	draft, refusal := c.draftPool(cluster, clusterBody, pool, c.name(), child(c.body, "properties"))
	if refusal != nil {
		return refusal
	}
	p := plan{kind: PoolCreate, state: "Creating"}
	if pool != nil {
		p = poolPlan(literal(pool.Properties), child(draft.body, "properties"))
		refusal = c.checkSystemPool(cluster, clusterBody, []poolDraft{draft})
	}
	if refusal := cmp.Or(refusal, c.checkQuotas(cluster, clusterBody, []poolDraft{draft})); refusal != nil {
		return refusal
	}
	p.region = text(clusterBody, "location")
	op := c.begin(draft.record, draft.body, p)
	return c.accepted(c.show(statusOfPut(pool == nil), draft.record), op)
}

func poolPlan(live, draft object) plan {
	changes := func(path string) bool { return !sameValue(get(live, path), get(draft, path)) }
	switch {
	case changes("powerState.code") && textIs(draft, "powerState.code", "Stopped"):
		return plan{kind: PoolScale, state: "Stopping"}
	case changes("powerState.code"):
		return plan{kind: PoolScale, state: "Starting"}
	case changes("currentOrchestratorVersion"), changes("vmSize"):
		return plan{kind: PoolUpgrade, state: "Upgrading"}
	case changes("count"), changes("virtualMachinesProfile"):
		return plan{kind: PoolScale, state: "Scaling"}
	}
	return plan{kind: PoolUpdate, state: "Updating"}
}

// draftPool gives a pool as the requested properties would leave it. pool is nil for a new one.
func (c *call) draftPool(cluster *record, clusterBody object, pool *record, name string, requested object) (poolDraft, *reply) {
	if refusal := c.checkPoolRequest(requested); refusal != nil {
		return poolDraft{}, refusal
	}
	var live, body object
	if pool == nil {
		pool = &record{ID: cluster.ID + "/agentPools/" + name, Kind: kindPool, Lists: []string{listOf(kindPool, cluster.ID), dependantsOf(cluster.ID)}}
		body = object{"id": pool.ID, "name": name, "type": "Microsoft.ContainerService/managedClusters/agentPools", "properties": object{}}
	} else {
		live, body = literal(pool.Properties), pool.body()
	}
	properties, clusterProperties := child(body, "properties"), child(clusterBody, "properties")
	c.applyToPool(properties, requested, clusterProperties)
	return poolDraft{pool, body}, cmp.Or(
		checkPool(name, properties, clusterProperties),
		checkScaling(properties, requested),
		c.checkPoolChange(live, properties, clusterProperties),
	)
}

func (c *call) deletePool(cluster, pool *record) *reply {
	clusterBody := cluster.body()
	if refusal := cmp.Or(c.checkClusterReady(cluster, clusterBody), c.checkConditions(pool)); refusal != nil {
		return refusal
	}
	anotherSystemPool := func(other poolDraft) bool { return other.record != pool && isSystemPool(other) }
	if needsSystemPool(clusterBody) && !slices.ContainsFunc(c.poolsAfter(cluster, nil), anotherSystemPool) {
		return notAllowed("There has to be at least one system agent pool.")
	}
	op := c.beginDelete(pool, plan{kind: PoolDelete, state: "Deleting", region: text(clusterBody, "location")})
	return c.accepted(emptyReply(http.StatusAccepted), op)
}

func (c *call) upgradeImage(cluster, pool *record) *reply {
	clusterBody := cluster.body()
	if refusal := cmp.Or(c.checkClusterReady(cluster, clusterBody), c.checkIdle(pool)); refusal != nil {
		return refusal
	}
	body := pool.body()
	set(body, "properties.nodeImageVersion", nodeImage(text(body, "properties.osSKU")))
	op := c.begin(pool, body, plan{kind: PoolUpgrade, state: "UpgradingNodeImageVersion", region: text(clusterBody, "location")})
	return c.accepted(c.show(http.StatusAccepted, pool), op)
}

// finishPool undoes a stop or start that did not succeed. After a success it
// plays the autoscaler, which brings the count within its bounds.
func finishPool(pool object, op *operation) {
	switch state := text(pool, "provisioningState"); {
	case op.Outcome != succeeded && state == "Stopping":
		set(pool, "powerState.code", "Running")
	case op.Outcome != succeeded && state == "Starting":
		set(pool, "powerState.code", "Stopped")
	case op.Outcome == succeeded && enabled(pool, "enableAutoScaling") && pool["maxCount"] != nil:
		pool["count"] = number(min(max(integer(pool, "count"), integer(pool, "minCount")), integer(pool, "maxCount")))
	}
}
