package main

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
)

func TestEverySubcommandHasHelpWithAnExampleAndEveryFlagAVariable(t *testing.T) {
	commands := newParser(new(cli)).Model.Leaves(true)
	require.NotEmpty(t, commands)
	for _, command := range commands {
		var words []string
		for node := command; node != nil; node = node.Parent {
			if node.Type != kong.ArgumentNode {
				words = append([]string{node.Name}, words...)
			}
		}
		name := strings.Join(words, " ")
		require.NotEmpty(t, command.Help, name)
		require.Contains(t, command.Detail, "Example", name)
		require.Contains(t, command.Detail, name)
		for _, flag := range command.Flags {
			require.NotEmpty(t, flag.Help, "%s --%s", name, flag.Name)
			require.Contains(t, flag.Envs, "OUTCRY_"+strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_")), name)
		}
	}
}
