package cli_test

import (
	"testing"

	"aksrest/internal/acceptance/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
