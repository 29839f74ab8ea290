package bench

import (
	"log"
	"os"
	"testing"

	"aksrest/internal/acceptance/rig"
)

// realHome keeps the folder that the rig hides, where the go command has its caches.
const realHome = "AKSREST_TEST_HOME"

func TestMain(m *testing.M) {
	if err := os.Setenv(realHome, os.Getenv("HOME")); err != nil {
		log.Fatal(err)
	}
	rig.Main(m)
}
