package emulator

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/google/uuid"
)

const (
	assignmentType = "Microsoft.Authorization/roleAssignments"
	definitionType = "Microsoft.Authorization/roleDefinitions"
)

func builtInRoles() map[string]string {
	return map[string]string{
		"Owner":                                "8e3af657-a8ff-443c-a75c-2fe8c4bcb635",
		"Contributor":                          "b24988ac-6180-42a0-ab88-20f7382dd24c",
		"Reader":                               "acdd72a7-3385-48ef-bd42-f606fba81ae7",
		"Network Contributor":                  "4d97b98b-1d4f-4787-a291-c67834d212e7",
		"Private DNS Zone Contributor":         "b12aa53e-6015-4669-85d0-8515ebb3ae7f",
		"Managed Identity Operator":            "f1a07417-d97a-45cb-824c-7a7467783830",
		"AcrPull":                              "7f951dda-4ed3-4680-a7ca-43fe172d538d",
		"AcrPush":                              "8311e382-0749-4cb8-b61a-304f252e45ec",
		"Monitoring Metrics Publisher":         "3913510d-42f4-4e42-8a64-420c390055eb",
		"Storage Blob Data Reader":             "2a2b9908-6ea1-4ae2-8e65-a410df84e7d1",
		"Storage Blob Data Contributor":        "ba92f5b4-2d11-453d-a403-e96b0029c9fe",
		"Container Registry Repository Reader": "b93aa761-3e63-49ed-ac28-beffa264f7ac",

		"Key Vault Secrets User":                   "4633458b-17de-408a-b874-0445c86b69e6",
		"Key Vault Crypto User":                    "12338af0-0e69-4776-bea7-57ae8d297424",
		"Key Vault Crypto Service Encryption User": "e147488a-f6f5-4113-8e2d-b22465e65bf6",

		"Azure Kubernetes Service RBAC Cluster Admin":       "b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b",
		"Azure Kubernetes Service RBAC Admin":               "3498e952-d568-435e-9b2c-8d77e338d7f7",
		"Azure Kubernetes Service Cluster User Role":        "4abbcc35-e782-43d8-92c5-2d3f1bd2253f",
		"Azure Kubernetes Service Cluster Admin Role":       "0ab0b1a8-8aac-4efd-b8c2-3ee1fb270be8",
		"Azure Kubernetes Fleet Manager RBAC Cluster Admin": "18ab4d3d-a1bf-4477-8ad9-8359bc988f69",
		"Azure Kubernetes Fleet Manager RBAC Admin":         "434fb43a-c01c-447e-9f67-c3ad923cfaba",
	}
}

// rolesWhere gives the built-in roles that match, by name.
func (c *call) rolesWhere(matches func(name, id string) bool) []any {
	roles, found := builtInRoles(), []any{}
	for _, name := range slices.Sorted(maps.Keys(roles)) {
		if matches(name, roles[name]) {
			found = append(found, object{
				"id": c.roleID(roles[name]), "name": roles[name], "type": definitionType,
				"properties": object{"roleName": name, "type": "BuiltInRole", "assignableScopes": []any{"/"}},
			})
		}
	}
	return found
}

func (c *call) roleID(guid string) string {
	id := "/providers/" + definitionType + "/" + guid
	if c.under(shapeSubscription) {
		return c.subscriptionID() + id
	}
	return id
}

func (c *call) listRoles() *reply {
	want := quotedAfter(c.query.Get("$filter"), "roleName eq ")
	return jsonReply(http.StatusOK, object{"value": c.rolesWhere(func(name, _ string) bool { return want == "" || strings.EqualFold(name, want) })})
}

func (c *call) getRole() *reply {
	for _, role := range c.rolesWhere(func(_, id string) bool { return strings.EqualFold(id, c.name()) }) {
		return encodedReply(http.StatusOK, encode(role))
	}
	return providerError(http.StatusNotFound, "RoleDefinitionDoesNotExist", "The specified role definition with ID '%s' does not exist.", c.name())
}

func (c *call) assignment() *reply {
	r := c.find(c.path)
	switch {
	case c.method == http.MethodPut:
		return c.putAssignment()
	case c.method == http.MethodGet && r == nil:
		return providerError(http.StatusNotFound, "RoleAssignmentNotFound", "The role assignment '%s' is not found.", c.name())
	case c.method == http.MethodGet:
		return c.show(http.StatusOK, r)
	case c.method == http.MethodDelete && r == nil:
		return emptyReply(http.StatusNoContent)
	case c.method == http.MethodDelete:
		c.remove(r)
		return c.show(http.StatusOK, r)
	}
	return nil
}

func (c *call) putAssignment() *reply {
	scope, properties := c.prefix(len(c.parts)-4), child(c.body, "properties")
	role, principal := nameOf(text(properties, "roleDefinitionId")), text(properties, "principalId")
	switch {
	case uuid.Validate(c.name()) != nil:
		return providerError(http.StatusBadRequest, "InvalidRoleAssignmentId", "The role assignment ID '%s' is not valid. It must be a GUID.", c.name())
	case uuid.Validate(role) != nil:
		return providerError(http.StatusBadRequest, "InvalidRoleDefinitionId", "The role definition ID '%s' is not valid.", role)
	case uuid.Validate(principal) != nil:
		return providerError(http.StatusBadRequest, "InvalidPrincipalId", "The Principal ID '%s' is not valid. Principal ID must be a GUID.", principal)
	}
	sameGrant, sameName := listOf("grant", scope+" "+role+" "+principal), listOf("grant-name", c.name())
	if same := c.lists[sameGrant]; len(same) > 0 {
		other := same[0]
		if other == c.find(c.path) {
			return c.show(http.StatusOK, other)
		}
		return providerError(http.StatusConflict, "RoleAssignmentExists",
			"The role assignment already exists. The ID of the existing role assignment is %s.", strings.ReplaceAll(nameOf(other.ID), "-", ""))
	}
	if len(c.lists[sameName]) > 0 {
		return providerError(http.StatusBadRequest, "RoleAssignmentUpdateNotPermitted", "Tenant ID, application ID, principal ID, and scope are not allowed to be updated.")
	}
	r := &record{
		ID: strings.TrimSuffix(scope, "/") + "/providers/" + assignmentType + "/" + c.name(), Kind: kindAssignment,
		Lists: []string{sameGrant, sameName, listOf("grantee", principal), listOf(kindAssignment, ""), dependantsOf(scope)},
	}
	if c.under(shapeGroup) && len(c.parts) > 8 {
		r.Lists = append(r.Lists, dependantsOf(c.groupID()))
	}
	properties["scope"], properties["roleDefinitionId"], properties["createdOn"] = scope, c.roleID(role), timestamp(c.now)
	setDefault(properties, "principalType", "ServicePrincipal")
	c.save(r, object{"id": r.ID, "name": c.name(), "type": assignmentType, "properties": properties})
	return c.show(http.StatusCreated, r)
}

// listAssignments gives those at and above the scope, and without atScope() those below it too.
func (c *call) listAssignments() *reply {
	filter := c.query.Get("$filter")
	candidates := c.lists[listOf(kindAssignment, "")]
	if principal := cmp.Or(quotedAfter(filter, "assignedTo("), quotedAfter(filter, "principalId eq ")); principal != "" {
		candidates = c.lists[listOf("grantee", principal)]
	}
	scope, below := c.prefix(len(c.parts)-3), !strings.Contains(strings.ToLower(filter), "atscope()")
	var found []*record
	for _, r := range candidates {
		granted := parentOf(parentOf(r.ID))
		if isWithin(scope, granted) || (below && isWithin(granted, scope)) {
			found = append(found, r)
		}
	}
	return c.page(found)
}

func isWithin(inner, outer string) bool {
	outer = strings.TrimSuffix(outer, "/")
	return len(inner) >= len(outer) && strings.EqualFold(inner[:len(outer)], outer) && (len(inner) == len(outer) || inner[len(outer)] == '/')
}
