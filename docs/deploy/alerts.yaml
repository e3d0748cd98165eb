# Prometheus alert rules. Each has a section of its name in docs/runbook.md.
# They expect the scrape job to be called outcry.
groups:
  - name: outcry
    rules:
      - alert: OutcryNodeDown
        expr: up{job="outcry"} == 0 or outcry_ready == 0
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} is not taking bids."

      - alert: OutcryDatabaseDown
        expr: outcry_database_up == 0
        for: 30s
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.instance }} cannot query PostgreSQL."

      - alert: OutcryFsyncOff
        expr: outcry_database_fsync == 0
        labels: { severity: page }
        annotations:
          summary: PostgreSQL has fsync off, so a power cut would lose answered bids.

      - alert: OutcryPartitionsUnowned
        expr: max(outcry_partitions_unowned) > 0
        for: 30s
        labels: { severity: page }
        annotations:
          summary: "{{ $value }} partitions have no owner."

      - alert: OutcryClosesOverdue
        expr: max(outcry_overdue_seconds) > 10
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "A close or an expiry is {{ $value | humanizeDuration }} overdue."

      - alert: OutcryBidsTurnedAway
        expr: >
          sum(rate(outcry_bid_decisions_total{code=~"BUSY|UNAVAILABLE"}[2m]))
          / sum(rate(outcry_bid_decisions_total[2m])) > 0.01
        for: 1m
        labels: { severity: page }
        annotations:
          summary: "{{ $value | humanizePercentage }} of bids get 503."

      - alert: OutcryBidsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(outcry_bid_seconds_bucket[5m]))) > 0.25
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: "The slowest 1% of bids take over {{ $value | humanizeDuration }}."

      - alert: OutcryCommitsFailing
        expr: increase(outcry_commit_failures_total[10m]) > 5
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} keeps having to decide its bids again."

      - alert: OutcryOutageRecorded
        expr: max(outcry_outages) > max(outcry_outages offset 10m)
        labels: { severity: ticket }
        annotations:
          summary: An outage was stored, and deadlines near it have moved.

      - alert: OutcryStreamDamaged
        expr: increase(outcry_owner_damaged_streams_total[15m]) > 0 or outcry_set_aside_streams > 0
        labels: { severity: page }
        annotations:
          summary: An auction's events cannot be decoded, and it has stopped.

      - alert: OutcryConsumerLagging
        expr: max by (consumer) (outcry_consumer_lag_seconds) > 10
        for: 2m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.consumer }} is {{ $value | humanizeDuration }} behind."

      - alert: OutcryWebhooksBacklogged
        expr: max(outcry_webhook_oldest_pending_seconds) > 900 or max(outcry_webhook_deliveries{status="dead"}) > 0
        for: 5m
        labels: { severity: ticket }
        annotations:
          summary: Webhook deliveries are late, or have been given up.

      - alert: OutcryConnectionsNearLimit
        expr: outcry_connections / outcry_connections_limit > 0.9
        for: 1m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} is at {{ $value | humanizePercentage }} of its connections."

      - alert: OutcryConnectionsCut
        expr: increase(outcry_connections_cut_total[5m]) > 0
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.instance }} is cutting slow clients to save memory."
