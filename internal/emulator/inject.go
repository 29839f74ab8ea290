package emulator

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const (
	defaultStall = 10 * time.Minute
	// noiseEvery is how often an operation that goes well reports an error anyway.
	noiseEvery = 5
	// undocumentedField is in AKS's answers and in none of its schemas.
	undocumentedField = "controlPlanePluginProfiles"
)

// failBefore injects the faults that keep a request from taking effect.
func (c *call) failBefore() *reply {
	for _, inject := range []func() *reply{c.failInTransit, c.failAtGateway, c.failInAKS, c.failInOtherProviders, c.failOnFields} {
		if failure := inject(); failure != nil {
			return failure
		}
	}
	return nil
}

func (c *call) failInTransit() *reply {
	if c.strikes(faultDropBefore) != nil {
		dropped := emptyReply(0)
		dropped.dropped = true
		return dropped
	}
	if f := c.strikes(faultHTML); f != nil {
		status := cmp.Or(f.status, http.StatusBadGateway)
		page := fmt.Appendf(nil, "<!DOCTYPE html>\n<html><head><title>%d %s</title></head>\n<body><h1>%[2]s</h1></body></html>\n", status, http.StatusText(status))
		return encodedReply(status, page).with("Content-Type", "text/html")
	}
	if f := c.strikes(faultServerError); f != nil {
		return armError(cmp.Or(f.status, http.StatusInternalServerError), "InternalServerError", "Encountered an internal server error.")
	}
	if f := c.strikes(faultThrottle); f != nil {
		if f.retryAfter < 0 {
			return c.armThrottled(0)
		}
		return c.armThrottled(f.retryAfter).retryAfter(f.retryAfter)
	}
	return nil
}

func (c *call) failAtGateway() *reply {
	switch {
	case c.strikes(faultExpiredToken) != nil:
		return armError(http.StatusUnauthorized, "ExpiredAuthenticationToken", "The access token expiry time is earlier than the current time.").
			with("WWW-Authenticate", `Bearer error="invalid_token", error_description="The access token has expired."`)
	case c.strikes(faultForbidden) != nil:
		return forbidden(c.method, c.path)
	case c.method == http.MethodPut && c.under(shapeGroup+"/providers") && c.strikes(faultPolicy) != nil:
		return jsonReply(http.StatusForbidden, object{"error": object{
			"code": "RequestDisallowedByPolicy", "target": c.name(),
			"message":        fmt.Sprintf("Resource '%s' was disallowed by policy.", c.name()),
			"additionalInfo": []any{object{"type": "PolicyViolation", "info": object{"policyAssignmentDisplayName": "Emulated policy"}}},
		}}).with("x-ms-failure-cause", "gateway")
	case !c.polls():
		return nil
	}
	if f := c.strikes(faultPollError); f != nil {
		return armError(cmp.Or(f.status, http.StatusBadGateway), "BadGatewayConnection", "The resource provider could not be reached; cannot fulfill the request.")
	}
	return nil
}

func forbidden(action, scope string) *reply {
	return armError(http.StatusForbidden, "AuthorizationFailed",
		"The client 'emulator' does not have authorization to perform action '%s' over scope '%s' or the scope is invalid.", action, scope)
}

func (c *call) failInAKS() *reply {
	conditional := c.request.Header.Get("If-Match") != "" || c.request.Header.Get("If-None-Match") != ""
	if conditional && !c.reads() && c.strikes(faultPrecondition) != nil {
		return preconditionFailed()
	}
	if !c.toAKS() || c.reads() || strings.HasSuffix(c.shape, "credential") {
		return nil
	}
	if cluster := c.find(c.resourceID()); cluster != nil && cluster.Running == "" {
		if f := c.strikes(faultBackground); f != nil {
			c.beginBackground(cluster, cmp.Or(f.lasts, c.options.duration(ClusterBackground, 0)))
		}
	}
	switch {
	case c.strikes(faultBusy) != nil:
		return inProgress("update managed cluster", c.newID())
	case c.strikes(faultETagMismatch) != nil:
		return aksError(http.StatusConflict, "EtagMismatch", "Operation is not allowed: Another operation is in progress.")
	case c.method == http.MethodPut && c.strikes(faultQuota) != nil:
		return aksError(http.StatusBadRequest, "QuotaExceeded", "Operation could not be completed as it results in exceeding approved Total Regional Cores quota.")
	}
	return nil
}

func (c *call) failInOtherProviders() *reply {
	joins := c.method == http.MethodPut && c.shape == shapeMember
	grants := c.method == http.MethodPut && strings.HasSuffix(c.shape, assignments+"/*")
	switch {
	case joins && c.strikes(faultUnseenCluster) != nil:
		return unseenCluster(text(c.body, clusterField))
	case joins && c.strikes(faultUnreadyCluster) != nil:
		return unreadyCluster(text(c.body, clusterField), "Updating")
	case grants && c.strikes(faultDenyGrants) != nil:
		return forbidden("Microsoft.Authorization/roleAssignments/write", c.path)
	case grants && c.strikes(faultUnseenIdentity) != nil:
		return providerError(http.StatusBadRequest, "PrincipalNotFound", "Principal %s does not exist in the directory %s.", text(c.body, "properties.principalId"), Tenant)
	}
	return nil
}

func (c *call) failOnFields() *reply {
	if !c.hasBody() {
		return nil
	}
	fieldOf := func(f *Fault) string { return cmp.Or(f.field, undocumentedField) }
	sent := func(f *Fault) (found bool) {
		visitObjects(c.body, func(o object) { found = found || o[fieldOf(f)] != nil })
		return found
	}
	if f := c.strikesIf(faultUnknownField, sent); f != nil {
		return unknownField(fieldOf(f))
	}
	if f := c.strikesIf(faultDropField, sent); f != nil {
		visitObjects(c.body["properties"], func(o object) { delete(o, f.field) })
		if f.field != "properties" {
			delete(c.body, f.field)
		}
	}
	return nil
}

// failAfter injects the faults that lose the answer to a request that took effect.
func (c *call) failAfter(answer *reply) *reply {
	if f := c.strikes(faultStall); f != nil {
		answer.stall = cmp.Or(f.lasts, defaultStall)
	}
	switch {
	case c.reads() || answer.status >= http.StatusBadRequest:
	case c.strikes(faultDropAfter) != nil:
		answer.dropped = true
	case c.strikes(faultGatewayTimeout) != nil:
		return armError(http.StatusGatewayTimeout, "GatewayTimeout", "The gateway did not receive a response from the resource provider in time.")
	}
	return answer
}

// decideOutcome lets the faults spoil an operation that is about to begin.
func (c *call) decideOutcome(op *operation) {
	f := c.strikes(faultFail)
	if f == nil && op.Kind == ClusterCreate {
		f = c.strikes(faultFailHalfway)
	}
	switch {
	case f != nil:
		op.Outcome, op.Halfway = failed, f.name == faultFailHalfway
		op.Error = &problem{cmp.Or(f.code, "AllocationFailed"), "The operation failed because the region lacks capacity or quota for it."}
	case c.strikes(faultCancel) != nil:
		op.Outcome = canceled
		op.Error = &problem{"AKSOperationPreempted", "This operation has been preempted by another operation."}
	case c.strikes(faultHang) != nil:
		op.End = time.Time{}
	case c.toAKS() && (c.strikes(faultNoise) != nil || op.Serial%noiseEvery == 0):
		op.Error = &problem{"NotLatestOperation", "Cannot proceed with the operation. Another step of it has taken over."}
	}
}
