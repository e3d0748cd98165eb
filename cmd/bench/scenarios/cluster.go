package scenarios

import (
	"fmt"
	"time"
)

var clusterScenario = scenario{name: "cluster", run: cluster,
	about: "Three nodes with bids sent to any of them, beside one node, over 10,000 auctions. All share the same cores, so this shows what forwarding costs."}

func cluster(b *bench) {
	const nodes = 3
	one := b.outcry("One node", b.spreadPlan(), singles(connections))
	three := &side{name: "Three nodes", run: func(s *site) run {
		crowd := s.start(b.spreadPlan())
		for range nodes - 1 {
			s.serve()
		}
		s.awaitBalance(nodes)
		r := s.measure(b.length(), crowd.singles(connections))[0]
		crowd.audit()
		return r
	}}
	b.compare(three, one)
	b.report.Text(fmt.Sprintf("Three nodes ran at %s the rate of one.", ratio(three, one, run.rate)))
}

// awaitBalance returns once every partition has an owner, and each node about its share.
func (s *site) awaitBalance(nodes int) {
	const balanced = `
		SELECT count(*) FROM (
			SELECT FROM partitions WHERE NOT EXISTS (SELECT FROM partitions WHERE node IS NULL)
			GROUP BY node HAVING count(*) >= (SELECT count(*) FROM partitions) * 3 / 4 / $1
		) owners`
	for began := time.Now(); s.number(balanced, nodes) < int64(nodes); s.b.sleep(100 * time.Millisecond) {
		expect(time.Since(began) < time.Minute, "the partitions did not spread over %d nodes", nodes)
	}
}
