package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aksrest/internal/body"
	"aksrest/internal/resource"
	"aksrest/internal/schema"
)

// addReadFlags adds what every command that only reads takes, beside its names.
func (a *app) addReadFlags(cmd *cobra.Command) {
	a.addRequestFlags(cmd, "api-version")
	inGroup(cmd, "Running", a.addDryRunFlag)
}

// reading runs a command that only reads, and so has an empty dry run.
func (a *app) reading(ctx context.Context, j job, read func(context.Context, *resource.Resource) error) error {
	if a.flags.dryRun {
		return a.printRequests(nil, nil)
	}
	ctx, err := a.connect(ctx)
	if err != nil {
		return err
	}
	return read(ctx, j.named)
}

// readingNamed is reading for the resource that the flags name.
func (a *app) readingNamed(ctx context.Context, kind string, read func(context.Context, *resource.Resource) error) error {
	j, err := a.named(ctx, kind, resource.ToExist)
	if err != nil {
		return err
	}
	return a.reading(ctx, j, read)
}

func (a *app) newShow(kind string, examples ...string) *cobra.Command {
	return a.command(verb{
		use: "show", short: "Print one " + a.catalog.Kind(kind).Noun + " as ARM returns it", examples: examples,
		flags: func(cmd *cobra.Command) {
			a.addNameFlags(cmd, kind)
			a.addReadFlags(cmd)
		},
		run: func(ctx context.Context, _ []string) error {
			return a.readingNamed(ctx, kind, func(ctx context.Context, r *resource.Resource) error {
				live, err := a.readExisting(ctx, r)
				if err != nil {
					return err
				}
				shown := []body.Object{live}
				a.revealHyperscale(r, shown, func(version string) ([]body.Object, error) {
					preview, err := a.client.Get(ctx, resource.Address{Path: r.Path(), APIVersion: version}.URL())
					return []body.Object{preview}, err
				})
				return a.printer.Print(kind, shown[0])
			})
		},
	})
}

func (a *app) newList(kind string, v verb) *cobra.Command {
	var tags []string
	v.flags = func(cmd *cobra.Command) {
		inGroup(cmd, "Resource", func(flags *pflag.FlagSet) {
			if kind != resource.Group {
				addGroupFlag(flags)
			}
			if a.addParentFlag(flags, kind); kind != resource.Member {
				flags.StringArrayVar(&tags, "tag", nil, "List only those with all these tags, each as key=value or key")
				annotate(flags.Lookup("tag"), wordsAnnotation)
			}
		})
		a.addReadFlags(cmd)
	}
	v.run = func(ctx context.Context, _ []string) error { return a.list(ctx, kind, tags) }
	return a.command(v)
}

func (a *app) list(ctx context.Context, kind string, tags []string) error {
	id, err := a.id(kind, false)
	if err != nil {
		return err
	}
	// A list has no name and perhaps no group; what it has is checked as any id is.
	sample := resource.ID{Subscription: id.Subscription, Group: cmp.Or(id.Group, "any"), Parent: id.Parent, Name: "any"}
	j, err := a.buildOne(kind, resource.Input{ID: sample, Goal: resource.ToExist, Fields: a.flags.fields})
	if err != nil {
		return err
	}
	return a.reading(ctx, j, func(ctx context.Context, r *resource.Resource) error {
		read := func(version string) ([]body.Object, error) {
			items, _, err := a.client.List(ctx, resource.Address{Path: r.Kind.ListPath(id), APIVersion: version}.URL())
			return items, err
		}
		items, err := read(r.APIVersion)
		if err != nil {
			return err
		}
		a.revealHyperscale(r, items, read)
		listed := []any{}
		for _, item := range items {
			if !slices.ContainsFunc(tags, func(tag string) bool { return !hasTag(item, tag) }) {
				listed = append(listed, item)
			}
		}
		return a.printer.Print(kind, listed)
	})
}

func hasTag(live body.Object, tag string) bool {
	key, value, valued := strings.Cut(tag, "=")
	return resource.HasTag(live, key, value, !valued)
}

// revealHyperscale replaces each hyperscale cluster by its reading at the
// preview version, as no stable one shows such a control plane.
func (a *app) revealHyperscale(r *resource.Resource, clusters []body.Object, read func(version string) ([]body.Object, error)) {
	if r.Kind.Name != resource.Cluster || a.stated("api-version") != "" || !slices.ContainsFunc(clusters, resource.MayBeHyperscale) {
		return
	}
	previews, _ := read(schema.Preview) // once the preview is switched off, the stable reading stands
	for _, preview := range previews {
		at := slices.IndexFunc(clusters, func(stable body.Object) bool { return stable["id"] == preview["id"] })
		if at >= 0 && resource.IsHyperscale(preview) {
			clusters[at] = preview
		}
	}
}
