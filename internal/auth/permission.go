// Package auth says who is calling and what they may do. It checks API keys and bidder tokens from memory, so neither
// a bid nor a read waits for the database, and it knows nothing of HTTP routes.
package auth

import "slices"

// Role is a kind of caller. The zero Role is Anonymous.
type Role string

// The roles. All but the first two belong to API keys.
const (
	Anonymous Role = ""
	Bidder    Role = "bidder"
	Host      Role = "host"
	Support   Role = "support"
	Analyst   Role = "analyst"
	Audit     Role = "audit"
	Admin     Role = "admin"
)

// KeyRoles are the roles that an API key can have.
var KeyRoles = []Role{Host, Support, Analyst, Audit, Admin}

// Permission is something that a caller may be allowed to do. The zero Permission is granted to nobody.
type Permission string

// The permissions. Where one is granted to Bidder, it covers that bidder's own affairs: see Caller.ActingFor.
const (
	Public         Permission = "public"
	Bid            Permission = "bid"             // place a bid, buy now, decline an offer
	BidInBatches   Permission = "bid_in_batches"  // place many bidders' bids in one request
	BidForAbsent   Permission = "bid_for_absent"  // enter an absentee bid
	ManageAuctions Permission = "manage_auctions" // create, import, publish, amend, withdraw, approve, make offers
	MintTokens     Permission = "mint_tokens"
	ReportPayment  Permission = "report_payment"
	Pause          Permission = "pause"      // pause, resume, extend an offer, declare an outage
	Reschedule     Permission = "reschedule" // move a close later
	Correct        Permission = "correct"    // void, block, remove a strike, correct a result
	Moderate       Permission = "moderate"   // cancel a lot's sale, reverse a payment, take a listing down
	ReadIDs        Permission = "read_ids"
	ReadBidders    Permission = "read_bidders"   // standing, strikes, inbox
	ReadApprovals  Permission = "read_approvals" // with their spending limits
	ReadInvoices   Permission = "read_invoices"
	ReadStatements Permission = "read_statements"
	ReadTimelines  Permission = "read_timelines"
	ReadFeed       Permission = "read_feed"
	ReadResults    Permission = "read_results"
	ReadAnalytics  Permission = "read_analytics"
	ReadReserves   Permission = "read_reserves"
	ReadSecrets    Permission = "read_secrets"    // maxima, refused amounts, raw events, replay, export
	ReadOperations Permission = "read_operations" // keys, webhook endpoints, deliveries, nodes
	Administer     Permission = "administer"      // change keys and webhook endpoints
)

// grants is the whole of who may do what.
var grants = map[Permission][]Role{
	Public:         {Admin, Anonymous, Bidder, Host, Support, Analyst, Audit},
	Bid:            {Admin, Bidder, Host},
	BidInBatches:   {Admin, Host},
	BidForAbsent:   {Admin, Host},
	ManageAuctions: {Admin, Host},
	MintTokens:     {Admin, Host},
	ReportPayment:  {Admin, Host},
	Pause:          {Admin, Support},
	Reschedule:     {Admin, Host, Support},
	Correct:        {Admin, Support},
	Moderate:       {Admin, Host, Support},
	ReadIDs:        {Admin, Audit, Host, Support, Analyst},
	ReadBidders:    {Admin, Audit, Bidder, Host, Support},
	ReadApprovals:  {Admin, Audit, Host, Support},
	ReadInvoices:   {Admin, Audit, Bidder, Host, Support, Analyst},
	ReadStatements: {Admin, Audit, Bidder, Support},
	ReadTimelines:  {Admin, Audit, Support},
	ReadFeed:       {Admin, Audit, Host},
	ReadResults:    {Admin, Audit, Host, Analyst},
	ReadAnalytics:  {Admin, Audit, Analyst},
	ReadReserves:   {Admin, Audit, Host},
	ReadSecrets:    {Admin, Audit},
	ReadOperations: {Admin, Audit},
	Administer:     {Admin},
}

// Roles lists the roles that hold p.
func (p Permission) Roles() []Role { return slices.Clone(grants[p]) }

// Can reports whether the role holds p.
func (r Role) Can(p Permission) bool { return slices.Contains(grants[p], r) }
