package domain

import (
	"errors"
	"fmt"
)

// A Code names why something was refused. Clients rely on these.
type Code string

// The refusals of a bid, in the order in which they are checked.
const (
	CodeAuctionClosed     Code = "AUCTION_CLOSED"
	CodeAuctionNotLive    Code = "AUCTION_NOT_LIVE"
	CodeSellerCannotBid   Code = "SELLER_CANNOT_BID"
	CodeBidderBlocked     Code = "BIDDER_BLOCKED"
	CodeBidderNotApproved Code = "BIDDER_NOT_APPROVED"
	CodeBuyNowUnavailable Code = "BUY_NOW_UNAVAILABLE"
	CodeProxyNotAllowed   Code = "PROXY_NOT_ALLOWED"
	CodeAlreadyLeading    Code = "ALREADY_LEADING"
	CodeMaximumNotRaised  Code = "MAXIMUM_NOT_RAISED"
	CodeBidTooLow         Code = "BID_TOO_LOW"
	CodeBidTooHigh        Code = "BID_TOO_HIGH"
	CodeOverSpendingLimit Code = "OVER_SPENDING_LIMIT"
)

// The refusals of other commands.
const (
	CodeNotFound            Code = "NOT_FOUND"
	CodeAlreadyExists       Code = "ALREADY_EXISTS"
	CodeIdempotencyMismatch Code = "IDEMPOTENCY_MISMATCH"
	CodeExternalIDTaken     Code = "EXTERNAL_ID_TAKEN"
	CodeNotPaused           Code = "NOT_PAUSED"
	CodeUnfairToBidders     Code = "UNFAIR_TO_BIDDERS"
	CodeNotVoidable         Code = "NOT_VOIDABLE"
	CodeOfferExpired        Code = "OFFER_EXPIRED"
	CodeNotPayable          Code = "NOT_PAYABLE"
	CodeNoOpenOffer         Code = "NO_OPEN_OFFER"
	CodeCannotOffer         Code = "CANNOT_OFFER"
	CodeNoStrike            Code = "NO_STRIKE"
	CodeSalePublished       Code = "SALE_PUBLISHED"
	CodeSaleChanged         Code = "SALE_CHANGED"
	CodeSaleHasLots         Code = "SALE_HAS_LOTS"
	CodeTooManyBids         Code = "TOO_MANY_BIDS"
	CodeTotalTooLarge       Code = "TOTAL_TOO_LARGE"
	CodeTotalMismatch       Code = "TOTAL_MISMATCH"
	CodeNotCorrectable      Code = "NOT_CORRECTABLE"
	CodeNotPaid             Code = "NOT_PAID"
	CodeCannotRelist        Code = "CANNOT_RELIST"
	CodePreviewStale        Code = "PREVIEW_STALE"
	CodeTakenDown           Code = "TAKEN_DOWN"
	CodeNotTakenDown        Code = "NOT_TAKEN_DOWN"
)

// A Refusal is a well-formed command that the state of things does not allow.
type Refusal struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Field   string `json:"field,omitzero"` // set when one field is the cause
}

func (r *Refusal) Error() string { return r.Message }

// Is matches refusals by code, so errors.Is holds for one that crossed the network.
func (r *Refusal) Is(target error) bool {
	other, ok := target.(*Refusal)
	return ok && other.Code == r.Code
}

func refuse(code Code, format string, args ...any) error {
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...)}
}

func refuseField(code Code, field, format string, args ...any) error {
	return &Refusal{code, fmt.Sprintf(format, args...), field}
}

// Refusals that callers match with errors.Is.
var (
	ErrNoAuction = refuse(CodeNotFound, "there is no such auction")
	ErrNoSale    = refuse(CodeNotFound, "there is no such sale")
	ErrExists    = refuse(CodeAlreadyExists, "it has been created already")
	ErrMismatch  = refuse(CodeIdempotencyMismatch, "this idempotency key was used for a bid with other amounts")
)

// Invalid is a field whose value could never be accepted.
type Invalid struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (e *Invalid) Error() string { return e.Field + " " + e.Message }

func invalid(field, format string, args ...any) error {
	return &Invalid{Field: field, Message: fmt.Sprintf(format, args...)}
}

// ofItem places an *Invalid for a field within one item of an array.
func ofItem(array string, index int, err error) error {
	if bad, ok := errors.AsType[*Invalid](err); ok {
		bad.Field = fmt.Sprintf("%s[%d].%s", array, index, bad.Field)
	}
	return err
}
