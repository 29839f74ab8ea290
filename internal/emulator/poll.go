package emulator

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// groupPollInterval is what ARM asks of those who wait for a group's deletion.
const groupPollInterval = 15 * time.Second

func subscriptionOf(id string) string {
	return strings.Join(strings.SplitN(id, "/", 4)[:3], "/")
}

func (op *operation) isArc() bool { return op.Kind == ArcCreate || op.Kind == ArcDelete }

// signedQuery stands for ARM's signature. Its order is not alphabetical and its
// api-version is not the request's, so a client that rebuilds it is found out.
func (op *operation) signedQuery() string {
	if op.isArc() {
		return "api-version=2021-10-01"
	}
	sum := sha256.Sum256([]byte(op.ID))
	return fmt.Sprintf("api-version=2016-03-30&t=%d&c=%x&s=%x&h=%x", op.Start.Unix(), sum[:8], sum[8:24], sum[24:])
}

func (op *operation) statusPath() string {
	if op.isArc() {
		return fmt.Sprintf("/providers/Microsoft.Kubernetes/locations/%s/operationStatuses/%s*%X", strings.ToUpper(op.Region), op.ID, sha256.Sum256([]byte(op.ID)))
	}
	return op.regionPath() + "/operations/" + op.ID
}

func (op *operation) resultPath() string {
	switch {
	case op.isArc():
		return op.statusPath()
	case op.Kind == GroupDelete:
		return subscriptionOf(op.Resource) + "/operationresults/" + op.ID
	}
	return op.regionPath() + "/operationresults/" + op.ID
}

func (op *operation) regionPath() string {
	return subscriptionOf(op.Resource) + "/providers/Microsoft.ContainerService/locations/" + op.Region
}

// accepted adds the headers by which a client follows op.
func (c *call) accepted(answer *reply, op *operation) *reply {
	if op.Kind != GroupDelete {
		answer.with("Azure-AsyncOperation", c.origin+op.statusPath()+"?"+op.signedQuery())
	}
	if answer.status == http.StatusAccepted {
		answer.with("Location", c.origin+op.resultPath()+"?"+op.signedQuery())
	}
	return c.paced(answer, op)
}

func (c *call) paced(answer *reply, op *operation) *reply {
	switch {
	case op.Done:
	case c.options.RetryAfter > 0:
		answer.retryAfter(c.options.RetryAfter)
	case op.Kind == GroupDelete:
		answer.retryAfter(min(max(op.End.Sub(op.Start), time.Second), groupPollInterval))
	}
	return answer
}

func (c *call) poll() *reply {
	id, _, _ := strings.Cut(c.name(), "*")
	op := c.all.Operations[id]
	if op != nil && !op.Vanished && c.strikes(faultPollVanish) != nil {
		op.Vanished = true
		c.saveOperation(op)
	}
	switch {
	case op == nil || op.Vanished:
		return aksError(http.StatusNotFound, "NotFound", "Could not find the operation %s.", id)
	case c.request.URL.RawQuery != op.signedQuery():
		return armError(http.StatusBadRequest, "InvalidAsyncOperationSignature", "The signature of the operation's URL does not match. Send the URL exactly as it was given.")
	case c.shape == shapeStatus || c.shape == shapeArcStatus:
		return c.paced(c.status(op), op)
	}
	return c.result(op)
}

// status answers as Azure-AsyncOperation does: 200, whatever became of the operation.
func (c *call) status(op *operation) *reply {
	body := object{"name": op.ID, "status": op.progress(c.now), "startTime": timestamp(op.Start)}
	if op.Done {
		body["status"], body["endTime"] = op.Outcome, timestamp(op.End)
	}
	if op.Error != nil && (op.Done || op.Outcome == succeeded) {
		body["error"] = op.Error
	}
	if op.isArc() {
		body["id"], body["name"], body["resourceId"], body["properties"] = op.statusPath(), c.name(), op.Resource, nil
	}
	return jsonReply(http.StatusOK, body)
}

// result answers as Location does: 202 until the end, then the final answer.
func (c *call) result(op *operation) *reply {
	switch {
	case !op.Done:
		return c.paced(emptyReply(http.StatusAccepted).with("Location", c.origin+op.resultPath()+"?"+op.signedQuery()), op)
	case op.Outcome != succeeded:
		return jsonReply(http.StatusBadRequest, object{"error": op.Error})
	case op.Kind == GroupDelete:
		return emptyReply(http.StatusOK)
	}
	return emptyReply(http.StatusNoContent)
}

// progress gives the free text that AKS puts in place of a status.
func (op *operation) progress(now time.Time) string {
	stages := []string{"InProgress"}
	switch op.Kind {
	case ClusterCreate:
		stages = append(stages, "ProvisioningControlPlane", "CreatingAgentPools: 0/1 nodes completed", "ReconcilingAddons")
	case ClusterUpdate, ClusterUpgrade:
		stages = append(stages, "ReconcilingAddons")
	case PoolCreate:
		stages = append(stages, "CreatingAgentPools: 0/1 nodes completed")
	case PoolUpgrade:
		stages = append(stages, "RollingUpgradeUpgradingNodes: 0/1 nodes completed; 0 errors")
	}
	if !op.End.After(op.Start) {
		return stages[0]
	}
	share := float64(now.Sub(op.Start)) / float64(op.End.Sub(op.Start))
	return stages[min(max(int(share*float64(len(stages))), 0), len(stages)-1)]
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
