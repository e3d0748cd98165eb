rule_files: [../../../../docs/deploy/alerts.yaml]

# Each case is healthy for ten minutes, and then is not.
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="outcry"}', values: 1x10 0x20 }
      - { series: outcry_database_up, values: 1x10 0x20 }
      - { series: outcry_database_fsync, values: 1x10 0x20 }
      - { series: outcry_partitions_unowned, values: 0x10 8x20 }
      - { series: outcry_overdue_seconds, values: 0.2x10 60x20 }
      - { series: 'outcry_bid_decisions_total{code="ACCEPTED"}', values: 0+1000x31 }
      - { series: 'outcry_bid_decisions_total{code="BUSY"}', values: 0x10 100+100x20 }
      - { series: 'outcry_bid_seconds_bucket{le="0.128"}', values: 0+1000x10 10000x20 }
      - { series: 'outcry_bid_seconds_bucket{le="1.024"}', values: 0+1000x31 }
      - { series: 'outcry_bid_seconds_bucket{le="+Inf"}', values: 0+1000x31 }
      - { series: outcry_commit_failures_total, values: 0x10 2+2x20 }
      - { series: outcry_outages, values: 3x10 4x20 }
      - { series: outcry_owner_damaged_streams_total, values: 0x10 1x20 }
      - { series: 'outcry_consumer_lag_seconds{consumer="notices"}', values: 0.1x10 60x20 }
      - { series: outcry_webhook_oldest_pending_seconds, values: 5x31 }
      - { series: 'outcry_webhook_deliveries{status="dead"}', values: 0x10 1x20 }
      - { series: outcry_connections, values: 10x10 95x20 }
      - { series: outcry_connections_limit, values: 100x31 }
      - { series: outcry_connections_cut_total, values: 0x10 5+5x20 }
    promql_expr_test:
      - expr: count(ALERTS)
        eval_time: 10m
        exp_samples: []
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 19m
        exp_samples: [{ labels: "{}", value: 14 }]
