package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"aksrest/internal/body"
	"aksrest/internal/resource"
	"aksrest/internal/schema"
)

func completeWith(cmd *cobra.Command, flag string, values ...string) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)) // the flag was just added
}

// completeSetPath completes the path of a --set one level at a time, and then its value.
func (a *app) completeSetPath(kind string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		path, _, err := body.ParseAssignment(typed)
		if err != nil {
			return nextPaths(a.catalog.Kind(kind), typed, true), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
		}
		field := a.catalog.Kind(kind).FieldAt(path)
		var choices []string
		if field != nil && field.Type == schema.Boolean {
			choices = []string{path.String() + "=true", path.String() + "=false"}
		}
		for _, value := range field.Enum() {
			choices = append(choices, path.String()+"="+value.Name)
		}
		return withPrefix(choices, typed), cobra.ShellCompDirectiveNoFileComp
	}
}

// nextPaths gives the paths that go on from what was typed. For --set they end
// as they would be continued, and read-only fields are left out.
func nextPaths(kind *resource.Kind, typed string, forSet bool) []string {
	stem := typed[:strings.LastIndexByte(typed, '.')+1]
	field := kind.Fields()
	if stem != "" {
		path, err := body.ParsePath(strings.TrimSuffix(stem, "."))
		if err != nil {
			return nil
		}
		if field, _ = explainedField(kind, path); field == nil {
			return nil
		}
	}
	var paths []string
	for _, child := range itemOf(field).Children() {
		ending := ""
		switch {
		case !forSet:
		case child.ReadOnly:
			continue
		case child.Type == schema.Object || child.Type == schema.Map:
			ending = "."
		case child.Type == schema.List && child.Elem().Type == schema.Object:
			ending = "[0]."
		default:
			ending = "="
		}
		paths = append(paths, stem+child.Name+ending)
	}
	return withPrefix(paths, typed)
}

func (a *app) completeExplain(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	name, path, _ := strings.Cut(typed, ".")
	kind := a.catalog.Kind(name)
	if kind == nil {
		return withPrefix(resource.KindNames(), typed), directive
	}
	paths := nextPaths(kind, path, false)
	for i := range paths {
		paths[i] = name + "." + paths[i]
	}
	return paths, directive
}

func withPrefix(choices []string, prefix string) []string {
	var kept []string
	for _, choice := range choices {
		if strings.HasPrefix(choice, prefix) {
			kept = append(kept, choice)
		}
	}
	return kept
}
