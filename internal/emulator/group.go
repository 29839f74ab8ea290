package emulator

import (
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"
)

func (c *call) putGroup() *reply {
	if !isGroupName(c.name()) {
		return armError(http.StatusBadRequest, "InvalidResourceGroup", "The provided resource group name '%s' is not valid.", c.name())
	}
	if refusal := c.checkLocation(nil); refusal != nil {
		return refusal
	}
	group, status := c.find(c.path), http.StatusOK
	if group == nil {
		status = http.StatusCreated
		group = &record{ID: c.canonicalGroupID(), Kind: kindGroup, Lists: []string{listOf(kindGroup, c.subscriptionID())}}
	} else if location := text(group.body(), "location"); location != c.location() {
		return armError(http.StatusConflict, "InvalidResourceGroupLocation",
			"Invalid resource group location '%s'. The Resource group already exists in location '%s'.", c.location(), location)
	}
	if group.Running != "" {
		return groupBeingDeleted(group)
	}
	c.saveInState(group, c.envelope(group, "Microsoft.Resources/resourceGroups"), succeeded, nil)
	return c.show(status, group)
}

func isGroupName(name string) bool {
	return utf8.RuneCountInString(name) <= 90 && !strings.HasSuffix(name, ".") && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_().", r)
	})
}

func groupBeingDeleted(group *record) *reply {
	return armError(http.StatusConflict, "ResourceGroupBeingDeleted",
		"The resource group '%s' is in deprovisioning state and cannot perform this operation.", nameOf(group.ID))
}

func (c *call) group(group *record) *reply {
	switch c.method + " " + c.shape {
	case "GET " + shapeGroup:
		return c.show(http.StatusOK, group)
	case "HEAD " + shapeGroup:
		return emptyReply(http.StatusNoContent)
	case "PATCH " + shapeGroup:
		body := group.body()
		overlay(body, object{"tags": c.body["tags"]})
		c.save(group, body)
		return c.show(http.StatusOK, group)
	case "DELETE " + shapeGroup:
		return c.accepted(emptyReply(http.StatusAccepted), c.beginDelete(group, plan{kind: GroupDelete, state: "Deleting"}))
	case "GET " + shapeGroup + "/resources":
		return c.listResources(group.ID)
	}
	return nil
}

// resourcesOf names the list of the top-level resources in a group or subscription.
func resourcesOf(owner string) string { return "resources " + keyOf(owner) }

func (c *call) listResources(owner string) *reply {
	filter := c.query.Get("$filter")
	wantType, wantName := quotedAfter(filter, "resourceType eq "), quotedAfter(filter, "name eq ")
	if strings.EqualFold(wantType, registryType) && wantName != "" {
		return jsonReply(http.StatusOK, object{"value": []any{c.registryNamed(wantName)}})
	}
	var found []*record
	for _, r := range c.lists[resourcesOf(owner)] {
		if (wantName == "" || strings.EqualFold(nameOf(r.ID), wantName)) && (wantType == "" || textIs(literal(r.Envelope), "type", wantType)) {
			found = append(found, r)
		}
	}
	return c.page(found)
}

// quotedAfter gives the quoted text that follows lead in an OData filter, or "".
func quotedAfter(filter, lead string) string {
	for at := range len(filter) - len(lead) {
		if strings.EqualFold(filter[at:at+len(lead)+1], lead+"'") {
			value, _, _ := strings.Cut(filter[at+len(lead)+1:], "'")
			return value
		}
	}
	return ""
}
