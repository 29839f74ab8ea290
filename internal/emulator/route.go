package emulator

import (
	"net/http"
	"strings"
)

const (
	shapeSubscription = "/subscriptions/*"
	shapeGroup        = shapeSubscription + "/resourcegroups/*"

	aksProvider = "/providers/microsoft.containerservice"
	clusters    = aksProvider + "/managedclusters"
	fleets      = aksProvider + "/fleets"
	identities  = "/providers/microsoft.managedidentity/userassignedidentities"
	networks    = "/providers/microsoft.network/virtualnetworks"
	arcClusters = "/providers/microsoft.kubernetes/connectedclusters"
	assignments = "/providers/microsoft.authorization/roleassignments"
	definitions = "/providers/microsoft.authorization/roledefinitions"

	shapeCluster  = shapeGroup + clusters + "/*"
	shapePool     = shapeCluster + "/agentpools/*"
	shapeFleet    = shapeGroup + fleets + "/*"
	shapeMember   = shapeFleet + "/members/*"
	shapeIdentity = shapeGroup + identities + "/*"
	shapeNetwork  = shapeGroup + networks + "/*"
	shapeArc      = shapeGroup + arcClusters + "/*"
	shapeRegion   = shapeSubscription + aksProvider + "/locations/*"

	shapeStatus      = shapeRegion + "/operations/*"
	shapeResult      = shapeRegion + "/operationresults/*"
	shapeGroupResult = shapeSubscription + "/operationresults/*"
	shapeArcStatus   = "/providers/microsoft.kubernetes/locations/*/operationstatuses/*"
)

func (c *call) route() *reply {
	if refusal := c.checkRegistration(); refusal != nil {
		return refusal
	}
	for _, routes := range []func() *reply{c.routeAccess, c.routePolls, c.routeLookups, c.routeSubscription, c.routeGroup} {
		if answer := routes(); answer != nil {
			return answer
		}
	}
	return armError(http.StatusBadRequest, "NotEmulated", "The emulator does not serve %s %s.", c.method, c.path)
}

func (c *call) routePolls() *reply {
	if !c.polls() {
		return nil
	}
	return c.poll()
}

func (c *call) polls() bool {
	return c.reads() && (c.shape == shapeStatus || c.shape == shapeResult || c.shape == shapeGroupResult || c.shape == shapeArcStatus)
}

func (c *call) routeAccess() *reply {
	switch {
	case strings.HasSuffix(c.shape, assignments+"/*"):
		return c.assignment()
	case c.method != http.MethodGet:
		return nil
	case strings.HasSuffix(c.shape, assignments):
		return c.listAssignments()
	case strings.HasSuffix(c.shape, definitions):
		return c.listRoles()
	case strings.HasSuffix(c.shape, definitions+"/*"):
		return c.getRole()
	}
	return nil
}

func (c *call) routeSubscription() *reply {
	switch c.method + " " + c.shape {
	case "GET " + shapeSubscription + "/resourcegroups":
		return c.page(c.lists[listOf(kindGroup, c.subscriptionID())])
	case "PUT " + shapeGroup:
		return c.putGroup()
	case "GET " + shapeSubscription + "/resources":
		return c.listResources(c.subscriptionID())
	}
	if c.method == http.MethodGet {
		if k, ok := listedKind(strings.TrimPrefix(c.shape, shapeSubscription)); ok {
			return c.page(c.lists[listOf(k, c.subscriptionID())])
		}
	}
	if c.under(shapeSubscription + "/providers") {
		return c.provider()
	}
	return nil
}

func listedKind(shape string) (kind, bool) {
	switch shape {
	case clusters:
		return kindCluster, true
	case fleets:
		return kindFleet, true
	case identities:
		return kindIdentity, true
	case networks:
		return kindNetwork, true
	case arcClusters:
		return kindArc, true
	}
	return "", false
}

func (c *call) routeGroup() *reply {
	if !c.under(shapeGroup) {
		return nil
	}
	group := c.find(c.groupID())
	if group == nil {
		return armError(http.StatusNotFound, "ResourceGroupNotFound", "Resource group '%s' could not be found.", c.parts[3])
	}
	if group.Running != "" && c.hasBody() {
		return groupBeingDeleted(group)
	}
	if k, ok := listedKind(strings.TrimPrefix(c.shape, shapeGroup)); ok && c.method == http.MethodGet {
		return c.page(c.lists[listOf(k, group.ID)])
	}
	if len(c.parts) < 8 {
		return c.group(group)
	}
	if _, ok := listedKind(shapeOf(c.parts[4:7])); !ok {
		return nil
	}
	return c.routeResource(c.find(c.resourceID()))
}

// routeResource serves a resource in a group, which may be absent, and what lies below it.
func (c *call) routeResource(r *record) *reply {
	switch c.method + " " + c.shape {
	case "PUT " + shapeCluster:
		return c.putCluster(r)
	case "PUT " + shapeFleet:
		return c.putFleet(r)
	case "PUT " + shapeIdentity:
		return c.putIdentity(r)
	case "PUT " + shapeNetwork:
		return c.putNetwork(r)
	case "PUT " + shapeArc:
		return c.putArc(r)
	}
	itself := len(c.parts) == 8
	switch {
	case r == nil && itself && c.method == http.MethodDelete:
		return emptyReply(http.StatusNoContent)
	case r == nil:
		return c.resourceNotFound(c.parts[5:8])
	case r.Kind == kindArc:
		return c.arc(r)
	case itself && c.method == http.MethodGet:
		return c.show(http.StatusOK, r)
	case r.Kind == kindCluster:
		return c.cluster(r)
	case r.Kind == kindFleet:
		return c.fleet(r)
	case itself && c.method == http.MethodDelete:
		c.remove(r)
		return emptyReply(http.StatusOK)
	}
	return nil
}

func (c *call) resourceNotFound(typeAndName []string) *reply {
	return armError(http.StatusNotFound, "ResourceNotFound", "The Resource '%s' under resource group '%s' was not found.", strings.Join(typeAndName, "/"), c.parts[3])
}
