package signin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

const (
	metadataHost = "169.254.169.254"
	probeTimeout = time.Second
)

// identityEvidence is the reason to try a managed identity.
type identityEvidence int

const (
	identityDemanded  identityEvidence = iota // the user asked for it
	identityAnnounced                         // the host's variables name an endpoint
	identityGuessed                           // nothing else worked, and this may be an Azure VM
)

func (s settings) hasIdentityEndpoint() bool {
	return s.get("IDENTITY_ENDPOINT", "MSI_ENDPOINT", "ARM_MSI_ENDPOINT") != ""
}

func (s settings) managedIdentity(evidence identityEvidence) source {
	const name = "managed identity"
	if s.isOff("ARM_USE_MSI") {
		return unavailable(name, "turned off by ARM_USE_MSI")
	}
	mustProbe := evidence == identityGuessed
	return source{
		name:  name,
		final: evidence == identityDemanded,
		hint:  "check that this machine has a managed identity; AZURE_CLIENT_ID selects a user-assigned one",
		token: func(ctx context.Context, scope string) (grant, error) {
			if mustProbe && !s.metadataAnswers(ctx) {
				return grant{}, errors.New("no metadata service answered")
			}
			mustProbe = false
			return s.managedToken(ctx, scope)
		},
	}
}

// metadataAnswers leaves out the Metadata header, so the service refuses at once instead of fetching a token.
func (s settings) metadataAnswers(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+metadataHost+"/metadata/identity/oauth2/token", nil)
	if err != nil {
		return false
	}
	resp, err := s.transport(nil).Do(req)
	if err != nil {
		return false
	}
	resp.Body.Close()
	return true
}

func (s settings) managedToken(ctx context.Context, scope string) (grant, error) {
	ctx, cancel := context.WithTimeout(ctx, signInTimeout)
	defer cancel()
	var seen witness
	options := azidentity.ManagedIdentityCredentialOptions{ClientOptions: s.clientOptions(&seen)}
	options.Transport = s.transport(nil) // the endpoint is local to this host, so no proxy reaches it
	if address := s.get("ARM_MSI_ENDPOINT"); address != "" {
		endpoint, err := url.Parse(address)
		if err != nil || endpoint.Host == "" {
			return grant{}, errors.New("ARM_MSI_ENDPOINT is not a URL")
		}
		options.PerCallPolicies = []policy.Policy{metadataAt{endpoint}, &seen}
	}
	family := azureFamily
	if s.isOn("ARM_USE_MSI") {
		family = terraformFamily
	}
	if client := s.id(family, "CLIENT_ID"); client != "" {
		options.ID = azidentity.ClientID(client)
	}
	cred, err := azidentity.NewManagedIdentityCredential(&options)
	if err != nil {
		return grant{}, err
	}
	// MSAL keeps managed identity tokens in a process-wide cache, which any claims bypass. They are not sent.
	granted, err := seen.ask(ctx, cred, policy.TokenRequestOptions{Scopes: strings.Fields(scope), Claims: "{}"})
	granted.secondHand = true
	return granted, err
}

// metadataAt is a pipeline policy that sends the metadata service's requests to another endpoint.
type metadataAt struct{ endpoint *url.URL }

func (m metadataAt) Do(req *policy.Request) (*http.Response, error) {
	if raw := req.Raw(); raw.URL.Host == metadataHost {
		moved := *m.endpoint
		moved.RawQuery = raw.URL.RawQuery
		raw.URL, raw.Host = &moved, moved.Host
	}
	return req.Next()
}
