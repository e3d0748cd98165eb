// Package projections holds the read models: what is derived from the event log to answer
// questions quickly. Each file says how one is written and how it is asked.
//
// Live is in each node's memory. The others are tables, which one consumer of the outbox
// writes and Rebuild can make again from the events alone. Nothing here decides anything,
// and nothing that decides reads from here.
package projections
