package rig

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"aksrest/internal/emulator"
)

// Main is the body of a TestMain. It hides the user's settings, logins and
// kubeconfig from the commands, and points them at the emulator's endpoint.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "aksrest-home")
	if err == nil {
		err = isolate(home)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(home)
	m.Run()
}

func isolate(home string) error {
	var errs []error
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		switch family, _, _ := strings.Cut(name, "_"); family {
		case "AKSREST", "AZURE", "ARM", "GITHUB", "TF", "XDG", "HELM", "KUBECONFIG":
			if !strings.HasPrefix(name, "AKSREST_TEST_") {
				errs = append(errs, os.Unsetenv(name))
			}
		}
	}
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "AppData": home, "LocalAppData": home,
		"AKSREST_ENDPOINT": emulator.Endpoint, "AKSREST_SUBSCRIPTION": emulator.Subscription,
		"AKSREST_ACCESS_TOKEN": "rig-token", "ARM_USE_MSI": "false", "ARM_USE_CLI": "false",
	} {
		errs = append(errs, os.Setenv(name, value))
	}
	return errors.Join(errs...)
}
