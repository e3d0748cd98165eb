package domain

// RemovedTitle stands in for the title of a listing that has been taken down or erased.
const RemovedTitle = "Listing removed"

// Content is what a take-down hides of an auction's terms.
type Content struct {
	Title       string            `json:"title"`
	Description string            `json:"description,omitzero"`
	Images      []string          `json:"images,omitempty"`
	Details     map[string]string `json:"details,omitempty"`
}

func (t *Terms) content() *Content { return &Content{t.Title, t.Description, t.Images, t.Lot.Details} }

func (t Terms) with(c Content) *Terms {
	t.Title, t.Description, t.Images, t.Lot.Details = c.Title, c.Description, c.Images, c.Details
	return &t
}

func (t *Terms) takenDown() *Terms { return t.with(Content{Title: RemovedTitle}) }

// TakeDown hides an auction's content, and withdraws the auction if it is open.
type TakeDown struct {
	Promise
	Cause `json:"cause,omitzero"`
}

// AuctionTakenDown moves the content out of the auction's terms, so that no reader of those can show it. It comes
// before the withdrawal, which is the last thing that some watchers hear.
type AuctionTakenDown struct {
	Cause `json:"cause,omitzero"`
}

func (*AuctionTakenDown) Type() EventType { return "AuctionTakenDown" }

func (*AuctionTakenDown) evolve(a *Auction, at Instant) {
	a.TakenDownAt, a.Hidden, a.Terms = at, a.Terms.content(), a.Terms.takenDown()
}

func (c TakeDown) decide(s *State, f Facts) ([]Event, error) {
	if err := s.mustNotBeTakenDown(); err != nil {
		return nil, err
	}
	events := []Event{&AuctionTakenDown{c.stamped(f)}}
	if s.Status.Open() {
		events = append(events, &AuctionWithdrawn{Cause: c.stamped(f)})
	}
	return events, nil
}

func (a *Auction) mustNotBeTakenDown() error {
	if a.TakenDownAt != 0 {
		return refuse(CodeTakenDown, "the auction has been taken down")
	}
	return nil
}

// TermsWithHidden returns the terms with what a take-down has hidden put back, for admin and audit keys.
func (a *Auction) TermsWithHidden() *Terms {
	if a.Hidden == nil {
		return a.Terms
	}
	return a.Terms.with(*a.Hidden)
}

// HideAs takes from an earlier state of an auction what has since been taken down or erased.
func (a *Auction) HideAs(now *Auction) {
	if now.TakenDownAt != 0 && a.TakenDownAt == 0 {
		new(AuctionTakenDown).evolve(a, now.TakenDownAt)
	}
	if now.ErasedAt != 0 {
		new(AuctionErased).evolve(a, now.ErasedAt)
	}
}

// HoldsContent reports whether an event is of a type that has any of an auction's content, metadata or extra columns.
func HoldsContent(event Event) bool {
	switch event.(type) {
	case *AuctionCreated, *AuctionAmended:
		return true
	}
	return false
}

// TakenDown returns an earlier event of an auction without what its take-down hides.
func TakenDown(event Event) Event { return censored(event, (*Terms).takenDown) }

// censored returns a copy of an event that holds content, and any other event as it is. A patch is for auditors alone,
// and so loses all that an erasure takes.
func censored(event Event, censor func(*Terms) *Terms) Event {
	switch e := event.(type) {
	case *AuctionCreated:
		created := *e
		created.Terms = *censor(&e.Terms)
		return &created
	case *AuctionAmended:
		amended := *e
		amended.Terms, amended.Patch = *censor(&e.Terms), e.Patch.erased()
		return &amended
	}
	return event
}
