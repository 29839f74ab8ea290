package emulator

import (
	"cmp"
	"net/http"
	"strings"
)

const (
	fleetType = "Microsoft.ContainerService/fleets"
	hubField  = "properties.hubProfile"
)

// fleet serves everything on and below an existing fleet but its own GET and PUT.
func (c *call) fleet(fleet *record) *reply {
	if c.shape == shapeMember {
		return c.member(fleet, c.find(c.path))
	}
	switch c.method + " " + strings.TrimPrefix(c.shape, shapeFleet) {
	case "PATCH ":
		return c.patchFleet(fleet)
	case "DELETE ":
		return c.deleteFleet(fleet)
	case "POST /listcredentials":
		return c.hubCredentials(fleet)
	case "GET /members":
		return c.page(c.lists[listOf(kindMember, fleet.ID)])
	}
	return nil
}

func hasHub(fleetBody object) bool { return child(fleetBody, hubField) != nil }

func fleetRefusal(format string, args ...any) *reply {
	return providerError(http.StatusBadRequest, "InvalidParameter", format, args...)
}

// checkSettled refuses a write to a fleet, member or Arc cluster that is busy. r may be nil.
func (c *call) checkSettled(r *record) *reply {
	if r == nil || r.Running == "" {
		return nil
	}
	return providerError(http.StatusConflict, "OperationNotAllowed",
		"Operation is not allowed because there's an in-progress operation on '%s' (operation ID: %s).", nameOf(r.ID), r.Running)
}

func (c *call) putFleet(fleet *record) *reply {
	if !isName(c.name(), 63, lowerAndDigits, "-") {
		return fleetRefusal("The fleet name '%s' is invalid: use 1 to 63 lowercase letters, digits and inner hyphens.", c.name())
	}
	if refusal := cmp.Or(c.checkLocation(fleet), c.checkSettled(fleet), c.checkConditions(fleet)); refusal != nil {
		return refusal
	}
	var live, body object
	p := plan{kind: FleetUpdate, state: "Updating"}
	if fleet == nil {
		fleet, p = c.newResource(kindFleet, fleetType), plan{kind: FleetCreate, state: "Creating"}
		body = c.envelope(fleet, fleetType)
	} else {
		live, body = fleet.body(), fleet.body()
	}
	unset(c.body, hubField+".fqdn", hubField+".portalFqdn", hubField+".kubernetesVersion")
	overlay(body, object{"tags": c.body["tags"], "identity": c.body["identity"], "properties": c.body["properties"]})
	if hasHub(body) {
		setDefault(body, hubField+".agentProfile.vmSize", defaultVMSize)
	}
	if refusal := cmp.Or(checkHub(child(live, hubField), child(body, hubField)), c.resolveIdentities(live, body)); refusal != nil {
		return refusal
	}
	if hasHub(body) && !hasHub(live) {
		p.recorded = hubCreateTime
	}
	c.recordAuthor(body)
	op := c.begin(fleet, body, p)
	return c.accepted(c.show(statusOfPut(live == nil), fleet), op)
}

// checkHub takes nil for no hub.
func checkHub(live, hub object) *reply {
	private, prefix := enabled(hub, "apiServerAccessProfile.enablePrivateCluster"), text(hub, "dnsPrefix")
	switch {
	case prefix != "" && !isName(prefix, 54, lettersAndDigits, "-"):
		return fleetRefusal("hubProfile.dnsPrefix '%s' must be 1 to 54 letters, digits and inner hyphens.", prefix)
	case private && prefix != "":
		return fleetRefusal("A private hub cannot have hubProfile.dnsPrefix.")
	case private && text(hub, "agentProfile.subnetId") == "":
		return fleetRefusal("A private hub needs hubProfile.agentProfile.subnetId.")
	case live == nil:
		return nil
	}
	for _, path := range []string{
		"dnsPrefix", "agentProfile.vmSize", "agentProfile.subnetId",
		"apiServerAccessProfile.enablePrivateCluster", "apiServerAccessProfile.enableVnetIntegration", "apiServerAccessProfile.subnetId",
	} {
		if !sameValue(get(live, path), get(hub, path)) {
			return providerError(http.StatusBadRequest, "PropertyChangeNotAllowed", "Changing property 'hubProfile.%s' is not allowed.", path)
		}
	}
	return nil
}

func (c *call) patchFleet(fleet *record) *reply {
	body := fleet.body()
	overlay(body, object{"tags": c.body["tags"], "identity": c.body["identity"]})
	if refusal := cmp.Or(c.checkSettled(fleet), c.checkConditions(fleet), c.resolveIdentities(fleet.body(), body)); refusal != nil {
		return refusal
	}
	return c.savePatched(fleet, body)
}

// savePatched ends a PATCH that needs no operation.
func (c *call) savePatched(r *record, body object) *reply {
	c.recordAuthor(body)
	c.renewETag(r, body)
	c.save(r, body)
	return c.show(http.StatusOK, r)
}

func (c *call) deleteFleet(fleet *record) *reply {
	if refusal := c.checkConditions(fleet); refusal != nil {
		return refusal
	}
	p := plan{kind: FleetDelete, state: "Deleting"}
	if hasHub(fleet.body()) {
		p.recorded = hubDeleteTime
	}
	op := c.beginDelete(fleet, p)
	return c.accepted(c.show(http.StatusAccepted, fleet), op)
}

func finishFleet(body object, op *operation) {
	if op.Outcome != succeeded || !hasHub(body) {
		return
	}
	hub := child(body, hubField)
	host := strings.ToLower(cmp.Or(text(hub, "dnsPrefix"), "hub")) + "-" + derivedID(op.ID)[:8]
	fill(hub, object{
		"fqdn":              host + ".hcp." + op.Region + hostSuffix,
		"portalFqdn":        host + ".portal.hcp." + op.Region + hostSuffix,
		"kubernetesVersion": runningVersion(defaultVersion),
	})
}
