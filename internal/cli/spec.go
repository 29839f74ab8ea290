package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aksrest/internal/converge"
	"aksrest/internal/document"
	"aksrest/internal/fault"
	"aksrest/internal/output"
	"aksrest/internal/resource"
	"aksrest/internal/spec"
)

// specFlags are the flags of plan, apply and destroy.
type specFlags struct {
	files, vars              []string
	location                 string
	prune, destroy, exitCode bool
}

// command gives the command that writes what the flags ask for.
func (s specFlags) command() string {
	switch {
	case s.destroy:
		return "aksrest destroy"
	case s.prune:
		return "aksrest apply --prune"
	}
	return "aksrest apply"
}

func (a *app) addSpecFlags(cmd *cobra.Command, s *specFlags) {
	inGroup(cmd, "Spec", func(flags *pflag.FlagSet) {
		flags.StringArrayVarP(&s.files, "file", "f", nil, "Spec in YAML or JSON, or - for stdin; later ones merge over earlier ones")
		flags.StringArrayVar(&s.vars, "var", nil, "Give a ${name} its value, as name=value; it wins over the spec's vars")
		annotate(flags.Lookup("file"), wordsAnnotation)
		annotate(flags.Lookup("var"), wordsAnnotation)
		flags.StringP("resource-group", "g", "", "Resource group, where the spec names none")
		flags.StringVarP(&s.location, "location", "l", "", "Region, where the spec names none")
		if !s.destroy {
			flags.BoolVar(&s.prune, "prune", false, "Also delete the pools and fleet members that the spec no longer names")
		}
	})
	_ = cmd.MarkFlagFilename("file", "yaml", "yml", "json") // the flag was just added
	a.addCheckFlags(cmd)
}

func (a *app) newPlan() *cobra.Command {
	var s specFlags
	return a.command(verb{
		use: "plan", short: "Show what apply would change, field by field; writes nothing",
		examples: []string{"plan -f examples/03-fleet.yaml", "plan -f examples/03-fleet.yaml -o mermaid"},
		flags: func(cmd *cobra.Command) {
			a.addSpecFlags(cmd, &s)
			inGroup(cmd, "Running", func(flags *pflag.FlagSet) {
				a.addDryRunFlag(flags)
				flags.BoolVar(&s.exitCode, "exit-code", false, "Exit 6 if changes are pending")
				flags.BoolVar(&s.destroy, "destroy", false, "Show what destroy would delete")
			})
		},
		run: func(ctx context.Context, _ []string) error { return a.plan(ctx, s) },
	})
}

func (a *app) newApply() *cobra.Command {
	return a.newSpecRun(specFlags{}, verb{
		use: "apply", short: "Create and change all that a spec names, each resource as soon as it can be",
		long: "It keeps no state file. Run again, it does only what is left.",
		examples: []string{
			"apply -f examples/03-fleet.yaml --report run.html",
			"apply -f examples/04-scenario.yaml -f examples/04-scenario.overrides.json --dry-run",
		},
	})
}

func (a *app) newDestroy() *cobra.Command {
	return a.newSpecRun(specFlags{destroy: true}, verb{
		use: "destroy", short: "Delete all that a spec names",
		long: "It spares existing and disabled entries, identities that other clusters still use,\n" +
			"and a resource group unless apply created it and it is empty.",
		examples: []string{"destroy -f examples/03-fleet.yaml --yes"},
	})
}

func (a *app) newSpecRun(s specFlags, v verb) *cobra.Command {
	v.flags = func(cmd *cobra.Command) {
		a.addSpecFlags(cmd, &s)
		a.addRunFlags(cmd)
		inGroup(cmd, "Running", func(flags *pflag.FlagSet) {
			flags.IntVar(&a.flags.parallel, "parallel", 0, "Most writes in flight at once; by default there is no limit")
		})
	}
	v.run = func(ctx context.Context, _ []string) error { return a.runSpec(ctx, s) }
	return a.command(v)
}

func (a *app) newSchema() *cobra.Command {
	return a.command(verb{
		use: "schema", short: "Print the JSON Schema of spec files, for editors", examples: []string{"schema > aksrest.schema.json"},
		run: func(context.Context, []string) error { return a.printer.Print("", spec.Schema(a.catalog)) },
	})
}

func (a *app) loadSpec(ctx context.Context, s specFlags) (job, error) {
	if len(s.files) == 0 {
		return job{}, fault.Usagef("--file is required").WithHint("give -f SPEC")
	}
	builder := a.newBuilder()
	options := spec.Options{
		Files: s.files, Vars: map[string]string{}, LookupEnv: os.LookupEnv, Subscription: a.subscription,
		ResourceGroup: a.settings.group(), Location: s.location, Prune: s.prune,
	}
	if s.location == "" {
		options.Location = a.settings.location()
	}
	if slices.Contains(s.files, "-") {
		data, err := interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.In, document.MaxBytes+1)) })
		if err != nil {
			return job{}, err
		}
		options.Stdin = bytes.NewReader(data)
	}
	for _, word := range s.vars {
		for _, pair := range resource.Pairs(flagField("var", word).Value, &builder.Findings) {
			options.Vars[pair.Key] = pair.Value.Text
		}
	}
	graph := spec.Load(builder, options)
	if s.destroy && len(builder.Findings.Errors) == 0 {
		graph, builder.Findings.Notes = resource.Teardown(graph), nil
	}
	_, err := a.settings.target()
	builder.Findings.Add(err)
	j, err := a.check(job{graph: graph, findings: &builder.Findings})
	if err == nil {
		a.tell(j.findings)
	}
	return j, err
}

// specRun is a spec's graph, fitted to what is live.
type specRun struct {
	graph  []*resource.Resource
	doomed []*resource.Resource // what the user must agree to
	spared []converge.Result    // what was taken out of the graph
}

// fit adds to a graph what --prune would delete, or takes out what destroy must leave.
func (a *app) fit(ctx context.Context, s specFlags, graph []*resource.Resource) (run specRun, err error) {
	a.engine.KeepLive = false
	switch {
	case s.destroy:
		if run.graph, run.spared, err = a.engine.Spare(ctx, a.catalog, graph); err != nil && ctx.Err() == nil {
			a.stderr().Warn(fault.Newf(fault.ClassOf(err), "cannot tell whether other clusters use the spec's identities: %w", err))
			err = nil
		}
		run.doomed = run.graph
	case s.prune:
		run.graph, run.doomed, err = a.engine.Prune(ctx, a.catalog, graph)
	default:
		run.graph = graph
	}
	return run, err
}

func (a *app) plan(ctx context.Context, s specFlags) error {
	if s.destroy && s.prune {
		return fault.Usagef("destroy does not prune").At(fault.Origin{Flag: "--prune"}).WithHint("give either --destroy or --prune")
	}
	if s.exitCode && a.flags.dryRun {
		return fault.Usagef("a dry run reads nothing, so it cannot find drift").At(fault.Origin{Flag: "--exit-code"}).WithHint("leave --dry-run out")
	}
	j, err := a.loadSpec(ctx, s)
	if err != nil {
		return err
	}
	if a.flags.dryRun {
		return a.rehearseSpec(s, j)
	}
	if ctx, err = a.connect(ctx); err != nil {
		return err
	}
	run, err := a.fit(ctx, s, j.graph)
	if err != nil {
		return err
	}
	results, err := a.engine.Plan(ctx, run.graph)
	if err = errors.Join(err, a.summarize("aksrest plan", append(results, run.spared...), true)); err != nil || !s.exitCode {
		return err
	}
	if slices.ContainsFunc(results, func(result converge.Result) bool { return result.Action != converge.Unchanged }) {
		return fault.Newf(fault.Differs, "changes are pending").WithHint("`%s` makes them", s.command())
	}
	return nil
}

func (a *app) runSpec(ctx context.Context, s specFlags) error {
	j, err := a.loadSpec(ctx, s)
	switch {
	case err != nil:
	case a.flags.dryRun:
		return a.rehearseSpec(s, j)
	case s.destroy && len(j.graph) > 0:
		err = a.mayAsk("delete " + listResources(j.graph))
	case s.prune:
		err = a.mayAsk("delete what the spec no longer names")
	}
	if err != nil {
		return err
	}
	if ctx, err = a.connect(ctx); err != nil {
		return err
	}
	run, err := a.fit(ctx, s, j.graph)
	if err == nil && len(run.doomed) > 0 {
		err = a.confirm(ctx, "delete "+listResources(run.doomed))
	}
	if err != nil {
		return err
	}
	results, err := a.converge(ctx, run.graph)
	return errors.Join(err, a.summarize(s.command(), append(results, run.spared...), false))
}

// rehearseSpec prints a dry run, and says which deletions only Azure's answers decide.
func (a *app) rehearseSpec(s specFlags, j job) error {
	isGroup := func(r *resource.Resource) bool { return r.Goal == resource.ToDiscard }
	switch {
	case a.settings.output == formatMermaid:
		return output.WriteMermaid(a.Out, sketch(j.graph))
	case s.prune:
		a.stderr().Note("a dry run reads nothing, so it prunes nothing; `aksrest plan --prune` shows what would go")
	case !slices.ContainsFunc(j.graph, isGroup):
	case a.settings.output == formatAz:
		a.stderr().Note("resource groups are left out, since az would delete them with all that they hold")
		j.graph = resource.Without(j.graph, isGroup)
	default:
		a.stderr().Note("a resource group is deleted only if apply created it and it is empty; `aksrest plan --destroy` shows what would go")
	}
	return a.printDryRun(j)
}

// sketch gives a graph's plan as a dry run sees it, with every write still to be made.
func sketch(graph []*resource.Resource) []converge.Result {
	results, places := make([]converge.Result, len(graph)), map[*resource.Resource]int{}
	for i, r := range graph {
		places[r] = i
		results[i] = converge.Result{Subject: converge.Subject{Index: i, ID: r.Path(), Kind: r.Kind.Name, Name: r.Label()}, Action: converge.Create}
		if r.Goal.Deletes() {
			results[i].Action = converge.Delete
		} else if r.Goal == resource.ToExist {
			results[i].Action = converge.Unchanged
		}
		for _, need := range r.Needs {
			results[i].Needs = append(results[i].Needs, places[need])
		}
	}
	return results
}

// listResources names what a question is about, the costliest to lose first.
func listResources(resources []*resource.Resource) string {
	const mostNamed = 20
	kinds := []string{resource.Cluster, resource.Nodepool, resource.Fleet, resource.Identity, resource.Group, resource.Member, resource.Grant}
	resources = slices.Clone(resources)
	slices.SortStableFunc(resources, func(a, b *resource.Resource) int {
		return slices.Index(kinds, a.Kind.Name) - slices.Index(kinds, b.Kind.Name)
	})
	var names, subscriptions []string
	for i, r := range resources {
		if r.Kind.Name != resource.Grant && !slices.Contains(subscriptions, r.ID.Subscription) {
			subscriptions = append(subscriptions, r.ID.Subscription)
		}
		switch {
		case i == mostNamed:
			names = append(names, fmt.Sprintf("%d more", len(resources)-mostNamed))
		case i > mostNamed:
		case r.Goal == resource.ToDiscard:
			names = append(names, r.String()+" (if apply created it, and it is empty)")
		default:
			names = append(names, r.String())
		}
	}
	if len(subscriptions) > 0 {
		names = append(names, "in subscription "+strings.Join(subscriptions, " and "))
	}
	return strings.Join(names, ", ")
}

// summarize prints for people, unless a format or a query asks for data.
func (a *app) summarize(title string, results []converge.Result, planned bool) error {
	if err := a.stderr().StepSummary(title, results, planned); err != nil {
		a.stderr().Warn(err)
	}
	switch format := a.settings.output; {
	case format == formatMermaid:
		return output.WriteMermaid(a.Out, results)
	case (format == "" || format == "table") && a.flags.query == "":
		return output.WriteSummary(a.Out, results, output.SummaryOptions{Planned: planned, Color: output.UseColor(isTerminal(a.Out), os.Getenv)})
	}
	return a.printer.Print("", output.SummaryTree(results))
}
