package web

import (
	"outcry/api/wire"
	"outcry/internal/auth"
	"outcry/outbox/webhooks"
	"outcry/projections/audit"
	"outcry/projections/notices"
)

// rows reads the page of a list that a parameter of the address names.
func rows[Row any](v *visit, path, cursor, limit string) wire.Page[Row] {
	return get[wire.Page[Row]](v, path, params{"cursor": v.Param(cursor), "limit": limit})
}

func outages(v *visit) error {
	return show(v, "console/outages", rows[wire.Outage](v, "/v1/outages", "cursor", "50"))
}

type keysPage struct {
	Keys  wire.Page[auth.Key]
	Reads wire.Page[audit.SecretRead]
}

func keys(v *visit) error {
	return show(v, "console/keys", keysPage{
		Keys:  rows[auth.Key](v, "/v1/keys", "cursor", "50"),
		Reads: rows[audit.SecretRead](v, "/v1/secret-reads", "reads_cursor", "25"),
	})
}

func listWebhooks(v *visit) error {
	return show(v, "console/webhooks", rows[webhooks.Endpoint](v, "/v1/webhooks", "cursor", "50"))
}

type failures = wire.Page[webhooks.Failure]

type webhookPage struct {
	webhooks.Endpoint
	Failures   failures
	Deliveries wire.Page[webhooks.Delivery]
	Attempts   wire.Page[webhooks.Attempt]
}

func webhook(v *visit) error {
	return show(v, "console/webhook", webhookPage{
		Endpoint:   get[webhooks.Endpoint](v, v.subject("webhooks"), nil),
		Failures:   get[failures](v, v.subject("webhooks", "failures"), nil),
		Deliveries: rows[webhooks.Delivery](v, v.subject("webhooks", "deliveries"), "cursor", "20"),
		Attempts:   rows[webhooks.Attempt](v, v.subject("webhooks", "attempts"), "calls_cursor", "20"),
	})
}

// NoticeOf reads what a delivery holds.
func (webhookPage) NoticeOf(d webhooks.Delivery) notices.Message {
	return decoded[notices.Message](d.Notice)
}
