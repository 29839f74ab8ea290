package emulator

import (
	"net/http"
	"strings"
	"unicode/utf8"
)

// This file holds what ARM does alike for every resource that lives in a group.

func (c *call) canonicalGroupID() string {
	return "/subscriptions/" + c.parts[1] + "/resourceGroups/" + c.parts[3]
}

// newResource makes the record of the top-level resource that the request names.
func (c *call) newResource(k kind, resourceType string) *record {
	group, subscription := c.canonicalGroupID(), c.subscriptionID()
	if k == kindCluster {
		group = strings.Replace(group, "/resourceGroups/", "/resourcegroups/", 1) // as AKS spells it
	}
	return &record{
		ID: group + "/providers/" + resourceType + "/" + c.name(), Kind: k,
		Lists: []string{listOf(k, group), listOf(k, subscription), resourcesOf(group), resourcesOf(subscription), dependantsOf(group)},
	}
}

// envelope gives the members that every such resource has, from the request.
func (c *call) envelope(r *record, resourceType string) object {
	body := object{"id": r.ID, "name": nameOf(r.ID), "type": resourceType, "location": c.location(), "properties": object{}}
	overlay(body, object{"tags": c.body["tags"]})
	return body
}

func (c *call) location() string {
	return strings.ToLower(strings.ReplaceAll(text(c.body, "location"), " ", ""))
}

// checkLocation accepts any name that could be a region. r may be nil.
func (c *call) checkLocation(r *record) *reply {
	switch location := c.location(); {
	case location == "":
		return armError(http.StatusBadRequest, "LocationRequired", "The location property is required for this definition.")
	case !madeOf(location, lowerAndDigits):
		code := "LocationNotAvailableForResourceType"
		if c.shape == shapeGroup {
			code = "LocationNotAvailableForResourceGroup"
		}
		return armError(http.StatusBadRequest, code, "The provided location '%s' is not available.", location)
	case r != nil && text(literal(r.Envelope), "location") != location:
		return armError(http.StatusConflict, "InvalidResourceLocation",
			"The resource '%s' already exists in location '%s' and cannot be created in location '%s'.", c.name(), text(literal(r.Envelope), "location"), location)
	}
	return nil
}

// checkConditions applies If-Match and If-None-Match. r may be nil.
func (c *call) checkConditions(r *record) *reply {
	match, noneMatch := c.request.Header.Get("If-Match"), c.request.Header.Get("If-None-Match")
	switch {
	case noneMatch != "" && (noneMatch != "*" || match != ""):
		return aksError(http.StatusBadRequest, "BadRequest", "If-None-Match must be '*' and cannot be combined with If-Match.")
	case noneMatch != "" && r != nil, match != "" && r == nil:
		return preconditionFailed()
	case match != "" && match != "*" && strings.Trim(match, `"`) != strings.Trim(text(r.body(), eTagField(r.Kind)), `"`):
		return preconditionFailed()
	}
	return nil
}

func checkTags(value any) *reply {
	tags, isObject := value.(object)
	if value != nil && !isObject {
		return armError(http.StatusBadRequest, "InvalidRequestContent", "The request content was invalid: 'tags' must be an object.")
	}
	if len(tags) > 50 {
		return armError(http.StatusBadRequest, "InvalidTag", "Too many tags specified. Requested tag count: '%d'. Maximum number of tags allowed: '50'.", len(tags))
	}
	for name, value := range tags {
		content, isText := value.(string)
		switch {
		case strings.ContainsAny(name, `<>%&\?/`):
			return armError(http.StatusBadRequest, "InvalidTagNameCharacters", `The tag name '%s' has reserved characters '<,>,%%,&,\,?,/'.`, name)
		case !isText && value != nil, utf8.RuneCountInString(content) > 256:
			return armError(http.StatusBadRequest, "InvalidTagValue", "The value of tag '%s' must be a string of at most 256 characters.", name)
		}
	}
	return nil
}

// recordAuthor keeps the systemData that Fleet and Arc return.
func (c *call) recordAuthor(body object) {
	fill(body, object{"systemData": object{
		"createdAt": timestamp(c.now), "createdBy": "emulator", "createdByType": "Application",
		"lastModifiedBy": "emulator", "lastModifiedByType": "Application",
	}})
	set(body, "systemData.lastModifiedAt", timestamp(c.now))
}

func statusOfPut(isNew bool) int {
	if isNew {
		return http.StatusCreated
	}
	return http.StatusOK
}

const (
	lowerLetters     = "abcdefghijklmnopqrstuvwxyz"
	lowerAndDigits   = lowerLetters + "0123456789"
	lettersAndDigits = lowerAndDigits + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func madeOf(s, allowed string) bool { return strings.Trim(s, allowed) == "" }

// isName tells whether s fits in longest and has its inner characters at neither end.
func isName(s string, longest int, anywhere, inner string) bool {
	return s != "" && len(s) <= longest && madeOf(s, anywhere+inner) && strings.Trim(s, inner) == s
}
