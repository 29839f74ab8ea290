package emulator

import (
	"net/http"
	"strings"
)

const (
	identityType = "Microsoft.ManagedIdentity/userAssignedIdentities"
	kubeletField = "identityProfile.kubeletidentity"
)

func (c *call) putIdentity(identity *record) *reply {
	if refusal := c.checkLocation(identity); refusal != nil {
		return refusal
	}
	if name := c.name(); len(name) < 3 || len(name) > 128 || !madeOf(name, lettersAndDigits+"-_") {
		return providerError(http.StatusBadRequest, "BadRequest", "The identity name '%s' is invalid: use 3 to 128 letters, digits, hyphens and underscores.", name)
	}
	isNew := identity == nil
	var properties object
	if isNew {
		identity = c.newResource(kindIdentity, identityType)
		properties = object{"tenantId": Tenant, "principalId": c.newID(), "clientId": c.newID()}
	} else {
		properties = literal(identity.Properties)
	}
	body := c.envelope(identity, identityType)
	setDefault(body, "tags", object{})
	body["properties"] = properties
	c.save(identity, body)
	return c.show(statusOfPut(isNew), identity)
}

// identityAt gives the properties of a user-assigned identity, or refuses its id.
func (c *call) identityAt(id string) (object, *reply) {
	identity := c.find(id)
	if identity == nil || identity.Kind != kindIdentity {
		return nil, armError(http.StatusBadRequest, "FailedIdentityOperation", "Identity operation for resource '%s' failed: the user-assigned identity '%s' was not found.", c.path, id)
	}
	return literal(identity.Properties), nil
}

// resolveIdentities fills in the ids of a resource's identities. live is nil for a new resource.
func (c *call) resolveIdentities(live, body object) *reply {
	if body["identity"] == nil {
		return nil
	}
	types := strings.ToLower(text(body, "identity.type"))
	resolved := object{"type": get(body, "identity.type")}
	respell(resolved, "type", "None", "SystemAssigned", "UserAssigned")
	if strings.Contains(types, "systemassigned") {
		resolved["tenantId"], resolved["principalId"] = Tenant, get(live, "identity.principalId")
		setDefault(resolved, "principalId", c.newID())
	}
	if strings.Contains(types, "userassigned") {
		assigned := object{}
		for id := range child(body, "identity.userAssignedIdentities") {
			identity, refusal := c.identityAt(id)
			if refusal != nil {
				return refusal
			}
			assigned[id] = object{"principalId": identity["principalId"], "clientId": identity["clientId"]}
		}
		if len(assigned) == 0 {
			return armError(http.StatusBadRequest, "MissingIdentityIds", "The identity ids must not be null or empty for 'UserAssigned' identity type.")
		}
		resolved["userAssignedIdentities"] = assigned
	}
	body["identity"] = resolved
	return c.resolveKubeletIdentity(live, body)
}

func (c *call) resolveKubeletIdentity(live, body object) *reply {
	const field = "properties." + kubeletField
	kubelet := child(body, field)
	if kubelet == nil || textIs(live, field+".resourceId", text(kubelet, "resourceId")) && live != nil {
		return nil
	}
	if get(body, "identity.userAssignedIdentities") == nil {
		return aksError(http.StatusBadRequest, "CustomKubeletIdentityOnlySupportedOnUserAssignedMSICluster", "A kubelet identity needs a user-assigned control plane identity.")
	}
	identity, refusal := c.identityAt(text(kubelet, "resourceId"))
	kubelet["objectId"], kubelet["clientId"] = identity["principalId"], identity["clientId"]
	return refusal
}
