package cli

import (
	"github.com/spf13/cobra"

	"aksrest/internal/resource"
)

func (a *app) newArc() *cobra.Command {
	const kind = resource.Arc
	return noun("arc", "Connect any Kubernetes cluster to Azure Arc",
		a.newShow(kind, "arc show -g studio -n edge"),
		a.newList(kind, verb{use: "list", short: "List the Arc clusters of a group or of the subscription", examples: []string{"arc list -o table"}}),
	)
}
