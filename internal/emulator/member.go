package emulator

import (
	"cmp"
	"maps"
	"net/http"
	"strings"
)

const (
	clusterField = "properties.clusterResourceId"
	// firstWithLabels is the first API version whose members have labels.
	firstWithLabels = "2025-04-01"
)

// member serves a fleet's member, which may be absent.
func (c *call) member(fleet, member *record) *reply {
	switch {
	case c.method == http.MethodPut:
		return c.putMember(fleet, member)
	case member == nil && c.method == http.MethodDelete:
		return emptyReply(http.StatusNoContent)
	case member == nil:
		return c.resourceNotFound(c.parts[5:])
	case c.method == http.MethodGet:
		return c.show(http.StatusOK, member)
	case c.method == http.MethodPatch:
		body := member.body()
		if refusal := cmp.Or(c.checkSettled(member), c.checkConditions(member), c.applyToMember(body)); refusal != nil {
			return refusal
		}
		return c.savePatched(member, body)
	case c.method == http.MethodDelete:
		return c.deleteMember(fleet.body(), member)
	}
	return nil
}

// membershipsOf names the list of the members that stand for a cluster.
func membershipsOf(clusterID string) string { return listOf("membership", clusterID) }

func (c *call) putMember(fleet, member *record) *reply {
	if refusal := cmp.Or(c.checkSettled(fleet), c.checkSettled(member), c.checkConditions(member), c.checkJoin(member)); refusal != nil {
		return refusal
	}
	fleetBody, isNew := fleet.body(), member == nil
	p := plan{kind: MemberUpdate, state: "Updating", region: text(fleetBody, "location")}
	var body object
	if isNew {
		p.kind, p.state = MemberCreate, "Joining"
		member, body = c.newMember(fleet)
	} else {
		body = member.body()
	}
	if hasHub(fleetBody) {
		p.recorded = hubJoinTime
	}
	unset(body, "properties.group") // a PUT states the whole member
	if refusal := c.applyToMember(body); refusal != nil {
		return refusal
	}
	c.recordAuthor(body)
	op := c.begin(member, body, p)
	return c.accepted(c.show(statusOfPut(isNew), member), op)
}

func (c *call) newMember(fleet *record) (*record, object) {
	clusterID := text(c.body, clusterField)
	cluster := c.find(clusterID)
	parts := strings.Split(cluster.ID, "/")
	member := &record{
		ID: fleet.ID + "/members/" + c.name(), Kind: kindMember,
		Lists: []string{listOf(kindMember, fleet.ID), dependantsOf(fleet.ID), membershipsOf(clusterID)},
	}
	return member, object{
		"id": member.ID, "name": c.name(), "type": fleetType + "/members",
		"properties": object{"clusterResourceId": clusterID, "labels": object{
			"fleet.azure.com/subscription-id": parts[2],
			"fleet.azure.com/resource-group":  parts[4],
			"fleet.azure.com/cluster-name":    nameOf(cluster.ID),
			"fleet.azure.com/location":        text(literal(cluster.Envelope), "location"),
			"fleet.azure.com/member-name":     c.name(),
		}},
	}
}

// applyToMember takes the group and labels from the request, and keeps the service's own labels.
func (c *call) applyToMember(body object) *reply {
	if group := text(c.body, "properties.group"); group != "" {
		if !isName(group, 50, lowerAndDigits, "-") {
			return fleetRefusal("The group name '%s' is invalid: use 1 to 50 lowercase letters, digits and inner hyphens.", group)
		}
		set(body, "properties.group", group)
	}
	labels := child(c.body, "properties.labels")
	if c.version < firstWithLabels || (labels == nil && c.method == http.MethodPatch) {
		return nil
	}
	merged := object{}
	maps.Copy(merged, labels)
	for key, value := range child(body, "properties.labels") {
		if strings.HasPrefix(key, "fleet.azure.com/") {
			merged[key] = value
		}
	}
	set(body, "properties.labels", merged)
	return nil
}

func (c *call) checkJoin(member *record) *reply {
	id := text(c.body, clusterField)
	shape, cluster := shapeOf(strings.Split(strings.TrimPrefix(id, "/"), "/")), c.find(id)
	switch {
	case !isName(c.name(), 50, lowerAndDigits, "-"):
		return fleetRefusal("The member name '%s' is invalid: use 1 to 50 lowercase letters, digits and inner hyphens.", c.name())
	case shape != shapeCluster && shape != shapeArc:
		return fleetRefusal("clusterResourceId '%s' is not the id of a managed or connected cluster.", id)
	case member != nil && !textIs(member.body(), clusterField, id):
		return providerError(http.StatusBadRequest, "PropertyChangeNotAllowed", "Changing property 'clusterResourceId' is not allowed.")
	case cluster == nil:
		return unseenCluster(id)
	case member == nil && len(c.lists[membershipsOf(id)]) > 0:
		return providerError(http.StatusConflict, "ClusterAlreadyJoinedAnotherFleet", "The cluster '%s' has already joined a fleet as '%s'.", id, c.lists[membershipsOf(id)][0].ID)
	case cluster.Running != "":
		return unreadyCluster(id, text(cluster.body(), stateField))
	}
	return nil
}

func unseenCluster(id string) *reply {
	return providerError(http.StatusBadRequest, "DependentResourceNotFound", "The cluster '%s' was not found.", id)
}

func unreadyCluster(id, state string) *reply {
	return providerError(http.StatusConflict, "ManagedClusterNotInExpectedState", "The cluster '%s' is in state '%s' and cannot join yet.", id, state)
}

func (c *call) deleteMember(fleetBody object, member *record) *reply {
	if refusal := c.checkConditions(member); refusal != nil {
		return refusal
	}
	p := plan{kind: MemberDelete, state: "Leaving", region: text(fleetBody, "location")}
	if hasHub(fleetBody) {
		p.recorded = hubLeaveTime
	}
	op := c.beginDelete(member, p)
	return c.accepted(c.show(http.StatusAccepted, member), op)
}

// finishMember leaves the cluster Updating for a while, as a real join does.
func (c *cloud) finishMember(body object, op *operation) {
	cluster := c.find(text(body, clusterField))
	if op.Kind == MemberCreate && op.Outcome == succeeded && cluster != nil && cluster.Kind == kindCluster {
		c.beginBackground(cluster, c.options.duration(ClusterBackground, 0))
	}
}
