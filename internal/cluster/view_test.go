package cluster

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"outcry/internal/store/eventlog"
)

func TestEveryPartitionGoesToOneNodeAndNoNodeGetsMoreThanItsShare(t *testing.T) {
	nodes := []Node{{ID: uuid.UUID{0xff}}} // it is joining, and gets none
	for count := 1; count <= 8; count++ {
		nodes = append(nodes, Node{ID: uuid.UUID{byte(count)}, Eligible: true})
		var all eventlog.PartitionSet
		for _, node := range nodes {
			view := View{Nodes: nodes}
			view.assign(node.ID, false)
			require.Zero(t, all&view.Assigned())
			require.Equal(t, node.Eligible, view.Assigned() != 0)
			require.LessOrEqual(t, view.Assigned().Count(), (eventlog.Partitions+count-1)/count)
			all |= view.Assigned()
		}
		require.Equal(t, eventlog.AllPartitions, all)
	}
}
