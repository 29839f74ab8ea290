package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"aksrest/internal/fault"
	"aksrest/internal/param"
)

// normalize finds the command, and rewrites arguments that are written as az
// takes them into the form that pflag does.
func (a *app) normalize(root *cobra.Command, args []string) (*cobra.Command, []string, error) {
	if len(args) > 0 && (args[0] == "help" || args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd) {
		cmd, _, _ := findCommand(root, args[1:])
		a.load(cmd)
		return cmd, args, nil
	}
	cmd, path, rest := findCommand(root, args)
	a.load(cmd)
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if at := slices.IndexFunc(rest, func(arg string) bool { return !isFlag(arg) }); cmd.HasSubCommands() && at == 0 {
		return cmd, nil, refuseUnknownCommand(cmd, rest)
	}
	rest, err := rewrite(cmd, rest)
	// Never nil, for which cobra would read the process's own arguments.
	return cmd, append(append([]string{}, path...), rest...), err
}

// findCommand takes the words that name a command out of the arguments.
func findCommand(root *cobra.Command, args []string) (cmd *cobra.Command, path, rest []string) {
	cmd = root
	for i, arg := range args {
		at := slices.IndexFunc(cmd.Commands(), func(child *cobra.Command) bool { return child.Name() == arg || child.HasAlias(arg) })
		if at < 0 || i > 0 && takesValue(root, args[i-1]) {
			rest = append(rest, arg)
			continue
		}
		cmd, path = cmd.Commands()[at], append(path, arg)
	}
	return cmd, path, rest
}

// takesValue is for a flag that stands before the command, whose own flags are not known yet.
func takesValue(root *cobra.Command, arg string) bool {
	if flag := lookupFlag(root, arg); flag != nil {
		return flag.NoOptDefVal == ""
	}
	return slices.Contains([]string{"-g", "--resource-group", "-n", "--name", "--cluster-name", "--fleet-name"}, arg)
}

// lookupFlag gives the flag that is spelt exactly as arg, or nil.
func lookupFlag(cmd *cobra.Command, arg string) *pflag.Flag {
	for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.Root().PersistentFlags()} {
		var flag *pflag.Flag
		if name, long := strings.CutPrefix(arg, "--"); long {
			flag = flags.Lookup(name)
		} else if len(arg) == 2 && arg[0] == '-' {
			flag = flags.ShorthandLookup(arg[1:])
		}
		if flag != nil {
			return flag
		}
	}
	return nil
}

// isFlag follows az: a lone dash, a negative number and text with a space are values.
func isFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	_, isNumber := param.ParseNumber(arg)
	return len(arg) > 1 && arg[0] == '-' && !isNumber && !strings.ContainsAny(name, " \n")
}

// rewrite gives each value as --flag=value, and the positional words last.
func rewrite(cmd *cobra.Command, args []string) ([]string, error) {
	var rewritten, positional []string
	var last *pflag.Flag
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		switch {
		case arg == "--" && cmd.Args != nil:
			positional, args = append(positional, args...), nil
		case !isFlag(arg) && cmd.Args == nil:
			return nil, leftoverWord(cmd, arg, last)
		case !isFlag(arg):
			positional = append(positional, arg)
		default:
			flag, values, rest, err := takeFlag(cmd, arg, args)
			if err != nil {
				return nil, err
			}
			for _, value := range values {
				rewritten = append(rewritten, "--"+flag.Name+"="+value)
			}
			last, args = flag, rest
		}
	}
	if len(positional) > 0 {
		rewritten = slices.Concat(rewritten, []string{"--"}, positional)
	}
	return rewritten, nil
}

// takeFlag reads one flag, and its values from the arguments after it.
func takeFlag(cmd *cobra.Command, arg string, args []string) (flag *pflag.Flag, values, rest []string, err error) {
	name, value, attached := strings.Cut(arg, "=")
	if flag = lookupFlag(cmd, name); flag == nil && arg[1] != '-' && lookupFlag(cmd, "-"+name) == nil {
		// As in -ojson.
		if flag = lookupFlag(cmd, arg[:2]); flag != nil && flag.NoOptDefVal != "" {
			flag = nil
		}
		value, attached = arg[2:], true
	}
	if flag == nil {
		return nil, nil, nil, unknownFlag(cmd, name)
	}
	following := slices.IndexFunc(args, isFlag)
	if following < 0 {
		following = len(args)
	}
	switch words := flag.Annotations[wordsAnnotation] != nil && cmd.Args == nil; {
	case words && attached:
		return flag, append([]string{value}, args[:following]...), args[following:], nil
	case attached:
		return flag, []string{value}, args, nil
	case flag.NoOptDefVal != "" && following > 0 && (strings.EqualFold(args[0], "true") || strings.EqualFold(args[0], "false")):
		return flag, []string{strings.ToLower(args[0])}, args[1:], nil
	case flag.NoOptDefVal != "":
		return flag, []string{flag.NoOptDefVal}, args, nil
	case following == 0 && flag.Annotations[clearsAnnotation] != nil:
		return flag, []string{""}, args, nil
	case following == 0:
		return nil, nil, nil, fault.Usagef("flag %s needs a value", name).
			WithHint("give one; a value that starts with a dash is written --%s=VALUE", flag.Name)
	case words:
		return flag, args[:following], args[following:], nil
	}
	return flag, args[:1], args[1:], nil
}

func unknownFlag(cmd *cobra.Command, name string) error {
	var known []string
	note := func(flag *pflag.Flag) { known = append(known, flag.Name) }
	cmd.Flags().VisitAll(note)
	cmd.Root().PersistentFlags().VisitAll(note)
	hint := "did you mean --" + fault.Nearest(strings.TrimLeft(name, "-"), known) + "? "
	if len(name) == 2 {
		hint = ""
	}
	if cmd.Flags().Lookup("set") != nil {
		hint += "A field without a flag takes --set PATH=VALUE. "
	}
	return fault.Usagef("unknown flag %s for `%s`", name, cmd.CommandPath()).WithHint("%sSee `%s --help`", hint, cmd.CommandPath())
}

func leftoverWord(cmd *cobra.Command, word string, last *pflag.Flag) error {
	switch {
	case last == nil:
		return fault.Usagef("unexpected argument %q", word).WithHint("names are given by flags, such as --name; see `%s --help`", cmd.CommandPath())
	case last.Annotations[secretAnnotation] != nil:
		return fault.Usagef("unexpected argument after --%s", last.Name).WithHint("put a value with spaces in quotes")
	case last.NoOptDefVal != "":
		return fault.Usagef("unexpected argument %q after --%s", word, last.Name).WithHint("a switch takes only true or false")
	}
	return fault.Usagef("unexpected argument %q after --%s", word, last.Name).WithHint("it takes one value; put a value with spaces in quotes")
}
