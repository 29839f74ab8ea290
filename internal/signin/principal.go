package signin

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
)

// The families of variables, by prefix.
const (
	azureFamily     = "AZURE_"
	terraformFamily = "ARM_"
	taskFamily      = "AZURESUBSCRIPTION_" // exported by Azure Pipelines' tasks
)

// application is a service principal and the way to its login service.
type application struct {
	tenant, client string
	options        azcore.ClientOptions
	// local keeps MSAL from asking Microsoft's login service about a loopback authority.
	local bool
}

// builder makes a credential that is asked for one token.
type builder func(context.Context, application) (azcore.TokenCredential, error)

// id reads TENANT_ID or CLIENT_ID, first from the family that the proof came
// from, so that two principals in one environment are not mixed up.
func (s settings) id(family, suffix string) string {
	return s.get(family+suffix, azureFamily+suffix, terraformFamily+suffix)
}

// principal is a source that proves to Entra ID that it is an application.
// Each renewal builds a new credential, which starts with an empty MSAL cache.
func (s settings) principal(name, family, hint string, build builder) source {
	token := func(ctx context.Context, scope string) (grant, error) {
		var missing []string
		for _, suffix := range []string{"TENANT_ID", "CLIENT_ID"} {
			if s.id(family, suffix) == "" {
				missing = append(missing, family+suffix)
			}
		}
		if len(missing) > 0 {
			return grant{}, fmt.Errorf("%s must be set too", strings.Join(missing, " and "))
		}
		ctx, cancel := context.WithTimeout(ctx, signInTimeout)
		defer cancel()
		var seen witness
		cred, err := build(ctx, application{
			tenant:  s.id(family, "TENANT_ID"),
			client:  s.id(family, "CLIENT_ID"),
			options: s.clientOptions(&seen),
			local:   isLoopback(s.authority()),
		})
		if err != nil {
			return grant{}, err
		}
		return seen.ask(ctx, cred, policy.TokenRequestOptions{Scopes: strings.Fields(scope)})
	}
	return source{name: name, final: true, hint: hint, token: token}
}

// secretSources gives the principals that have a secret or a certificate.
func (s settings) secretSources() []source {
	var list []source
	for _, family := range []string{azureFamily, terraformFamily} {
		if s.get(family+"CLIENT_SECRET") != "" {
			list = append(list, s.withSecret(family))
		}
		if s.get(family+"CLIENT_CERTIFICATE_PATH", family+"CLIENT_CERTIFICATE") != "" {
			list = append(list, s.withCertificate(family))
		}
	}
	return list
}

func (s settings) withSecret(family string) source {
	variable := family + "CLIENT_SECRET"
	hint := fmt.Sprintf("check %[1]sTENANT_ID, %[1]sCLIENT_ID and %[2]s, or unset %[2]s to sign in another way", family, variable)
	return s.principal("service principal ("+variable+")", family, hint, func(_ context.Context, app application) (azcore.TokenCredential, error) {
		return azidentity.NewClientSecretCredential(app.tenant, app.client, s.get(variable),
			&azidentity.ClientSecretCredentialOptions{ClientOptions: app.options, DisableInstanceDiscovery: app.local})
	})
}

func (s settings) withCertificate(family string) source {
	variable, read := family+"CLIENT_CERTIFICATE_PATH", os.ReadFile
	if s.get(variable) == "" {
		variable, read = family+"CLIENT_CERTIFICATE", base64.StdEncoding.DecodeString
	}
	hint := fmt.Sprintf("check %[1]sTENANT_ID, %[1]sCLIENT_ID and %[2]s: PEM with an unencrypted RSA key, or PKCS #12 with %[1]sCLIENT_CERTIFICATE_PASSWORD", family, variable)
	return s.principal("service principal ("+variable+")", family, hint, func(_ context.Context, app application) (azcore.TokenCredential, error) {
		data, err := read(s.get(variable))
		if err != nil {
			return nil, err
		}
		certs, key, err := azidentity.ParseCertificates(data, []byte(s.Getenv(family+"CLIENT_CERTIFICATE_PASSWORD")))
		if err != nil {
			return nil, fmt.Errorf("not a usable certificate: %w", err)
		}
		return azidentity.NewClientCertificateCredential(app.tenant, app.client, certs, key,
			&azidentity.ClientCertificateCredentialOptions{
				ClientOptions:            app.options,
				DisableInstanceDiscovery: app.local,
				SendCertificateChain:     s.isOn("AZURE_CLIENT_SEND_CERTIFICATE_CHAIN"),
			})
	})
}
