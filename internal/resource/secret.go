package resource

import (
	"net/url"
	"slices"
	"strings"

	"aksrest/internal/body"
)

// Mask stands in for a secret.
const Mask = "***"

// Show gives a copy of the tree at path as people may see it: plain JSON, with
// secrets masked unless showSecrets. It goes by names, so that it also covers
// fields and resources that the field table lacks.
func Show(tree any, path body.Path, showSecrets bool) any {
	secret := !showSecrets && slices.ContainsFunc(path, func(step body.Step) bool { return IsSecretName(step.Key) })
	if len(path) > 1 && isFreeForm(path[len(path)-2].Key) {
		secret = false
	}
	key := ""
	if len(path) > 0 {
		key = path[len(path)-1].Key
	}
	return show(tree, key, secret, showSecrets)
}

func show(tree any, key string, secret, showSecrets bool) any {
	switch value := tree.(type) {
	case body.Object:
		shown := make(body.Object, len(value))
		for name, member := range value {
			shown[name] = show(member, name, secret || !showSecrets && !isFreeForm(key) && IsSecretName(name), showSecrets)
		}
		return shown
	case []any:
		shown := make([]any, len(value))
		for i, item := range value {
			shown[i] = show(item, key, secret, showSecrets)
		}
		return shown
	case Pending:
		return string(value)
	case nil, bool:
		return tree
	case string:
		if !secret && !showSecrets && strings.HasSuffix(strings.ToLower(key), "proxy") {
			return maskUserInfo(value)
		}
	}
	if secret {
		return Mask
	}
	return tree
}

// isFreeForm tells the maps whose keys are the user's own words, and say nothing of their values.
func isFreeForm(key string) bool { return key == "tags" || key == "nodeLabels" || key == "labels" }

// IsSecretName tells whether a field or header of this name holds a secret.
func IsSecretName(name string) bool {
	name = strings.ToLower(name)
	for _, ending := range []string{
		"password", "secret", "token", "privatekey", "protectedsettings", "kubeconfig", "kubeconfigs",
		"connectionstring", "primarykey", "secondarykey", "sharedkey", "accesskey", "apikey", "api-key", "passwords",
	} {
		if strings.HasSuffix(name, ending) {
			return true
		}
	}
	return name == "keys" || strings.Contains(name, "authorization-") || name == "authorization" || name == "cookie"
}

func maskUserInfo(address string) string {
	at := strings.LastIndexByte(address, '@')
	if at < 0 {
		return address
	}
	if parsed, err := url.Parse(address); err == nil && parsed.User != nil {
		return parsed.Scheme + "://" + Mask + address[at:]
	}
	return Mask + address[at:]
}
