package scenarios

import (
	"fmt"
	"slices"
)

type scenario struct {
	name  string
	run   func(*bench)
	about string
}

// usual are the scenarios that run by default. Those without oneRun start their runs themselves.
var usual = []scenario{
	{"hot", hot, "One auction, 500 bidders, single requests on 256 connections."},
	{"spread", spread, "10,000 auctions, each with 15 of 50,000 bidders, single requests on 256 connections."},
	{"batch", batch, "One auction through `POST /v1/bids`, beside the row lock's single requests."},
	{"socket", socket, "One auction, bids over 256 WebSockets with one bid out on each, beside single requests."},
	{"sealed", sealed, "One second-price auction with 50,000 bidders, beside a timed one; then its close."},
	{"lone", lone, "One bid at a time, on one connection."},
	{"reads", reads, "Anonymous `GET /v1/auctions/{id}` on 256 connections, " +
		"beside gin sending the same bytes from memory."},
	{"mixed", oneRun(mixed), "30,000 reads and 7,000 bids a second together over 10,000 auctions, " +
		"timed from when each was due; then less, until it keeps up."},
	{"flash", oneRun(flash), "500 bidders with tokens on one `flash` auction for 60 s. " +
		"They think for 0.35-0.95 s, and 5% of requests are retries."},
	{"lag", oneRun(lag), "How far the slowest consumer of the outbox falls behind over 10,000 auctions: " +
		"a 60 s peak, then 70% of its rate."},
	{"overload", oneRun(overload), "Twice the peak rate over 10,000 auctions, as single requests and in batches."},
	{"close", oneRun(massClose), "100,000 auctions with two bids each end in the same instant, " +
		"while 10,000 others take 2,000 bids a second."},
	{"disk", disk, "How much each table grows for a bid, indexes included. " +
		"The event log is events, outbox and snapshots."},
	{"rebuild", oneRun(rebuild), "`outcry rebuild` over 10,000 auctions with 50 bids each, " +
		"from the command's start to its exit."},
	{"watchers", watchers, "10,000 WebSocket watchers of one auction. A push is timed from the decision of " +
		"the oldest bid that it is news of, which is before that bid's commit."},
	{"stream", oneRun(stream), "One auction with 1,000,000 events from 500 bidders: " +
		"export, verify, replay and explain, alone and then beside 1,000 bids a second on it."},
	{"cluster", cluster, "Three nodes with bids sent to any of them, beside one node, over 10,000 auctions. " +
		"All share the same cores, so this shows what forwarding costs."},
	{"import", oneRun(importLots), "Sheets of 500 and 50,000 lots into a new sale, as CSV and as xlsx, " +
		"then the same file again."},
	{"invoices", oneRun(invoices), "A sale of 50,000 lots with two bids each, won by 1,000 buyers: " +
		"one buyer's invoice, and all of them."},
	{"isolation", oneRun(isolation), "One caller's large work after another, " +
		"on a node with the limits of a 512 MiB container. Meanwhile others send 1,000 bids a second, " +
		"64 auctions close each second, notices are sent and keys are revoked."},
	{"pages", oneRun(pages), "The catalogue of a sale of 500 lots, " +
		"and the timeline of an auction with 100,000 bids, to the last byte from the server."},
	{"sweep", sweep, "Routes and commands, slowest first. The ordinary size is 4,000 auctions with 5 bids each, " +
		"half of them finished, one with 1,000 bids and a sale of 500 lots. " +
		"A read is the median of three; all else runs once."},
}

// scenarios are the usual ones, and then the slow ones.
var scenarios = append(usual, []scenario{
	{"soak", oneRun(soak), "The peak over 10,000 auctions for 10 minutes without a pause, in ten parts."},
	{"analytics", oneRun(analytics), "Analytics over 1,000,000 auctions that ended in the last 90 days, " +
		"with up to two bids each, from 1,000 sellers in 11 categories."},
	{"millions", oneRun(millions), "10,000,000 open auctions: a restart, " +
		"1,000 bids a second each on an auction that is not in memory, and lists."},
}...)

// oneRun gives a scenario one database from its start to its end.
func oneRun(run func(*bench)) func(*bench) {
	return func(b *bench) { b.Run(func() { run(b) }) }
}

// Help lists the scenarios.
func Help() string {
	list := "Scenarios:\n\n"
	for i, s := range scenarios {
		if i >= len(usual) {
			s.about = "(slow) " + s.about
		}
		list += fmt.Sprintf("  %-10s %s\n", s.name, s.about)
	}
	return list
}

func choose(names []string) (chosen []scenario, err error) {
	switch {
	case len(names) == 0:
		return usual, nil
	case slices.Contains(names, "all"):
		return scenarios, nil
	}
	for _, name := range names {
		i := slices.IndexFunc(scenarios, func(s scenario) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no scenario %q\n\n%s", name, Help())
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}
