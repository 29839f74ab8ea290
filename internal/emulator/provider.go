package emulator

import (
	"net/http"
	"strings"
)

const registered = "Registered"

// provider serves the registration routes. A provider has a record only once a
// fault has unregistered it; without one it counts as registered.
func (c *call) provider() *reply {
	switch {
	case c.method == http.MethodGet && len(c.parts) == 4:
		c.unregisterOnFault(c.parts[3])
	case c.method == http.MethodPost && len(c.parts) == 5 && strings.EqualFold(c.name(), "register"):
		if r := c.find(c.prefix(4)); r != nil && r.Running == "" && !isRegistered(r) {
			body := r.body()
			body["registrationState"] = "Registering"
			c.occupy(r, body, c.newOperation(ProviderRegister, r.ID, "", c.options.duration(ProviderRegister, 0)), "Updating")
		}
	default:
		return nil
	}
	body := object{"id": c.prefix(4), "namespace": c.parts[3], "registrationState": registered, "registrationPolicy": "RegistrationRequired"}
	if r := c.find(c.prefix(4)); r != nil {
		body["registrationState"] = text(r.body(), "registrationState")
	}
	return jsonReply(http.StatusOK, body)
}

func isRegistered(provider *record) bool {
	return provider == nil || text(provider.body(), "registrationState") == registered
}

func (c *call) unregisterOnFault(namespace string) *record {
	id := c.subscriptionID() + "/providers/" + namespace
	// A read counts only for a fault that asks for it, or when it reads the provider itself.
	applies := func(f *Fault) bool { return c.method == http.MethodPut || len(c.parts) == 4 || f.method != "" }
	if c.find(id) == nil && c.strikesIf(faultUnregistered, applies) != nil {
		c.save(&record{ID: id, Kind: kindProvider}, object{"registrationState": "NotRegistered", "refusesReads": c.reads() && len(c.parts) > 4})
	}
	return c.find(id)
}

func (c *call) checkRegistration() *reply {
	var namespace string
	switch {
	case strings.Contains(c.shape, "/providers/microsoft.authorization"):
		return nil
	case c.under(shapeGroup+"/providers") && len(c.parts) > 6:
		namespace = c.parts[5]
	case c.under(shapeSubscription+"/providers") && len(c.parts) == 5 && c.reads():
		namespace = c.parts[3]
	default:
		return nil
	}
	provider := c.unregisterOnFault(namespace)
	if isRegistered(provider) || (c.reads() && !enabled(provider.body(), "refusesReads")) {
		return nil
	}
	answer := jsonReply(http.StatusConflict, object{"error": object{
		"code":    "MissingSubscriptionRegistration",
		"message": "The subscription is not registered to use namespace '" + namespace + "'.",
		"details": []any{object{"code": "MissingSubscriptionRegistration", "target": namespace, "message": "Register the subscription for '" + namespace + "'."}},
	}})
	return answer.with("x-ms-failure-cause", "gateway")
}
